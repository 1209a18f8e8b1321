// The text of a PDF, with the page of each offset.
import { isBuiltIn } from "../core/built-ins.js";
import { DeclaimError, messageOf, SetupError } from "../core/errors.js";

export interface PdfText {
  /** The pages in order, with an empty line between two. */
  text: string;
  /** The page, from 1, that holds an offset of `text`. */
  pageAt(offset: number): number;
  /** The pages that are blank or scanned: they have no text, or only a page number. */
  pagesWithoutText: number[];
}

const PAGE_BREAK = "\n\n";
const PAGE_NUMBER_AT_MOST = /^\P{L}{0,12}$/u;

/** Reads the text that a PDF holds. It needs the package `unpdf`, and does not read pictures of text. */
export async function pdfText(bytes: Uint8Array | ArrayBuffer): Promise<PdfText> {
  if (!isBuiltIn(bytes, Uint8Array) && !isBuiltIn(bytes, ArrayBuffer))
    throw new SetupError("pdfText takes a file's bytes, as in pdfText(await readFile(path)).");
  const pages = await readPages(bytes);
  let length = 0;
  const ends = pages.map((page) => {
    if (page) length += page.length + PAGE_BREAK.length;
    return length;
  });
  const text = pages.filter(Boolean).join(PAGE_BREAK);
  return {
    text,
    pageAt(offset) {
      if (!(offset >= 0 && offset <= text.length)) throw new RangeError(`The text has no offset ${offset}.`);
      return ends.findIndex((end) => offset < end) + 1 || 1;
    },
    pagesWithoutText: pages.flatMap((page, index) => (PAGE_NUMBER_AT_MOST.test(page) ? index + 1 : [])),
  };
}

async function readPages(bytes: Uint8Array | ArrayBuffer): Promise<string[]> {
  const { getDocumentProxy } = await import("unpdf").catch((cause) => {
    throw new SetupError('pdfText needs the package unpdf. Run "npm install unpdf@1.7".', { cause });
  });
  let missing: SetupError | undefined;
  // Without its table, PDF.js drops all the text of a Chinese, Japanese or Korean font that the file does not hold.
  class BinaryDataFactory {
    async fetch({ kind, filename }: { kind: string; filename: string }): Promise<Uint8Array> {
      if (kind !== "cMapUrl") throw new Error("Nothing is drawn.");
      try {
        const { resolve } = process.getBuiltinModule("node:module").createRequire(`${process.cwd()}/`);
        return new Uint8Array(
          process.getBuiltinModule("node:fs").readFileSync(resolve(`pdfjs-dist/cmaps/${filename}`)),
        );
      } catch (cause) {
        missing = new SetupError(`This PDF needs the font table ${filename}. Run "npm install pdfjs-dist@5.6".`, {
          cause,
        });
        throw missing;
      }
    }
  }
  const pages: string[] = [];
  try {
    // PDF.js empties the array that it is given, and by default passes over what is broken.
    const options = { stopAtErrors: true, verbosity: 0, BinaryDataFactory, useWorkerFetch: false };
    const pdf = await getDocumentProxy(new Uint8Array(bytes).slice(), options);
    try {
      for (let page = 1; page <= pdf.numPages; page++)
        pages.push(textOf(await (await pdf.getPage(page)).getTextContent()));
    } finally {
      await pdf.destroy();
    }
  } catch (cause) {
    const isEncrypted = (cause as Error | undefined)?.name === "PasswordException";
    const problem = isEncrypted
      ? "is encrypted. Save a copy with no password."
      : `is broken, or is no PDF: ${messageOf(cause)}`;
    throw missing ?? new DeclaimError(`The file ${problem}`, { cause });
  }
  if (missing) throw missing;
  return pages;
}

/** A gap wider than a letter is a tab, so that the cells `2` and `250` do not read as the number `2 250`. */
function textOf({
  items,
}: {
  items: ({ str: string; width: number; height: number; hasEOL: boolean } | { type: string })[];
}): string {
  let [text, fontSize] = ["", 0];
  for (const item of items) {
    if (!("str" in item)) continue;
    fontSize = item.height || fontSize;
    text += (item.str === " " && item.width > fontSize ? "\t" : item.str) + (item.hasEOL ? "\n" : "");
  }
  return text.trim();
}

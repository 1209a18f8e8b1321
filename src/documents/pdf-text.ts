// The text of a PDF, with the page of each offset.
import { isBuiltIn } from "../core/built-ins.js";
import { DeclaimError, messageOf, SetupError } from "../core/errors.js";

export interface PdfText {
  /** The pages in order, with an empty line between two. */
  text: string;
  /** The page, from 1, that holds an offset of `text`. */
  pageAt(offset: number): number;
  /** The pages that are blank, or only pictures, as those of a scan are. */
  pagesWithoutText: number[];
}

const PAGE_BREAK = "\n\n";

/** Reads the text that a PDF holds. It needs the package `unpdf`, and does not read pictures of text. */
export async function pdfText(bytes: Uint8Array | ArrayBuffer): Promise<PdfText> {
  if (!isBuiltIn(bytes, Uint8Array) && !isBuiltIn(bytes, ArrayBuffer))
    throw new SetupError("pdfText takes a file's bytes, as in pdfText(await readFile(path)).");
  const pages = (await readPages(bytes)).map((page) => page.trim());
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
    pagesWithoutText: pages.flatMap((page, index) => (page ? [] : index + 1)),
  };
}

async function readPages(bytes: Uint8Array | ArrayBuffer): Promise<string[]> {
  const { extractText, getDocumentProxy } = await import("unpdf").catch((cause) => {
    throw new SetupError('pdfText needs the package unpdf. Run "npm install unpdf@1.7".', { cause });
  });
  try {
    // PDF.js empties the array that it is given, and by default passes over what it cannot read.
    const pdf = await getDocumentProxy(new Uint8Array(bytes).slice(), { stopAtErrors: true, verbosity: 0 });
    return (await extractText(pdf).finally(() => pdf.destroy())).text;
  } catch (cause) {
    const isEncrypted = (cause as Error | undefined)?.name === "PasswordException";
    const problem = isEncrypted
      ? "is encrypted. Save a copy with no password."
      : `is broken, or is no PDF: ${messageOf(cause)}`;
    throw new DeclaimError(`The file ${problem}`, { cause });
  }
}

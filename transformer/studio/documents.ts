// The text of a file that was picked on the page.
import { pdfText } from "../../src/entries/documents.js";
import { messageOf, utf8Decoder } from "../../src/entries/internal.js";
import { isPdf } from "../cases/job-input.js";
import type { DocumentText } from "./protocol.js";

/** `data` is the file in base64. */
export async function readDocument(name: string, data: string): Promise<DocumentText | { problem: string }> {
  const bytes = Buffer.from(data, "base64");
  try {
    if (!isPdf(name)) return { text: utf8Decoder(name)(bytes), pages: [], pagesWithoutText: [] };
    const { text, pageAt, pagesWithoutText } = await pdfText(bytes);
    if (text.trim() === "") return { problem: `${name} has no text. A scan needs OCR first.` };
    // A page can only start after an empty line.
    const starts = [0, ...[...text.matchAll(/(?<=\n\n)/g)].map(({ index }) => index)];
    const pages = starts.map((start) => ({ start, number: pageAt(start) }));
    return { text, pages: pages.filter(({ number }, at) => number !== pages[at - 1]?.number), pagesWithoutText };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

// The files in pdf/ were made for these tests, with ReportLab, fpdf2, groff and pypdf.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { quotePositions } from "../../src/codec/quoted-text.js";
import { pdfText } from "../../src/entries/documents.js";

const file = (name: string) => readFileSync(join(import.meta.dirname, "pdf", `${name}.pdf`));

test("gives each offset's page, reads columns in turn, and names a scanned page", async () => {
  const bytes = file("columns-and-scan");
  const { text, pageAt, pagesWithoutText } = await pdfText(bytes);
  expect(text).toBe("The tenant pays for main-\ntenance.\n\nLeft 1\nLeft 2\nRight 1\nRight 2");
  expect([0, text.indexOf("."), text.indexOf("Left"), text.length].map(pageAt)).toEqual([1, 1, 3, 3]);
  expect(() => pageAt(-1)).toThrow(RangeError);
  expect([pagesWithoutText, bytes]).toEqual([[2], file("columns-and-scan")]);
});

test("a scan with a page number is still a scan", async () => {
  expect(await pdfText(file("stamped"))).toMatchObject({ text: "1", pagesWithoutText: [1] });
});

test("a table's cells stay apart, and a quote finds a word that a line break splits", async () => {
  expect((await pdfText(file("table"))).text).toContain("Bun\t2\t250\n");
  expect(quotePositions((await pdfText(file("hyphens"))).text, "the building")).toHaveLength(1);
});

test.each([
  [file("locked"), "is encrypted"],
  [file("corrupt"), "is broken"],
  [file("table").subarray(0, 600), "is broken"],
  [file("japanese"), "npm install pdfjs-dist"],
  ["lease.pdf", "a file's bytes"],
])("a file that cannot be read whole is an error that names the cause (%#)", async (bytes, message) => {
  await expect(pdfText(bytes as Uint8Array)).rejects.toThrow(message);
});

// The rows of a job. They are read as they are needed, so a file of any size takes little memory.
import { createReadStream, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { CsvError, parse } from "csv-parse";
import { pdfText } from "../../src/entries/documents.js";
import {
  type CasesFile,
  type Cell,
  type Columns,
  csvReader,
  isSpreadsheet,
  type JsonObject,
  jsonRow,
  MOST_LINES_ABOVE,
  type Row,
  utf8Decoder,
} from "../../src/entries/internal.js";
import { converted } from "./job-table.js";

export interface InputRow {
  /** A file and a line, for messages. */
  source: string;
  /** Throws what is wrong with the row. */
  read(): Promise<Input>;
}

export interface Input {
  /** The columns that the output keeps. */
  entries: [string, Cell][];
  args: JsonObject;
  pageAt?(offset: number): number;
}

const DOCUMENT = /\.(txt|text|md|markdown|pdf)$/i;

/** The documents at any depth of a folder, and its other files. Hidden ones are in neither. */
export function filesIn(folder: string): { documents: string[]; others: string[] } {
  const names = (readdirSync(folder, { recursive: true }) as string[])
    .map((name) => name.replaceAll("\\", "/"))
    .filter((name) => !/(^|\/)\./.test(name) && statSync(join(folder, name)).isFile())
    .sort(new Intl.Collator("en", { numeric: true }).compare);
  return {
    documents: names.filter((name) => DOCUMENT.test(name)),
    others: names.filter((name) => !DOCUMENT.test(name)),
  };
}

export const isPdf = (name: string): boolean => /\.pdf$/i.test(name);

export function documentRows(folder: string, names: string[], columns: Columns): InputRow[] {
  const read = documentReader(columns, (file) => join(folder, file));
  return names.map((name) => ({ source: join(folder, name), read: () => read(name) }));
}

/** A parameter called `file` gets a document's name, and the first other that needs a string gets its text. */
export function documentReader({ input }: Columns, pathOf: (file: string) => string): (file: string) => Promise<Input> {
  const texts = input.keys.filter((key) => input.property(key).allows("string") && !input.property(key).isChoice);
  const parameter = texts.find((key) => key !== "file" && input.requires(key)) ?? texts[0];
  if (!parameter) throw new Error("To read a folder, the stub needs a string parameter for each document's text.");
  return async (file) => {
    const bytes = readFileSync(pathOf(file));
    const pdf = isPdf(file) ? await pdfText(bytes) : undefined;
    const text = pdf?.text ?? utf8Decoder("It")(bytes);
    if (text.trim() === "") throw new Error(`It has no text.${pdf ? " A scan needs OCR first." : ""}`);
    const entries: Input["entries"] = [["file", file]];
    if (pdf?.pagesWithoutText.length) entries.push(["pagesWithoutText", { json: `[${pdf.pagesWithoutText}]` }]);
    return { entries, args: { ...(input.declares("file") && { file }), [parameter]: text }, pageAt: pdf?.pageAt };
  };
}

/** `out` is the file that their columns are copied to. */
export async function* tableRows(
  { cases: file, slots }: CasesFile,
  columns: Columns,
  out = file,
): AsyncGenerator<InputRow> {
  const asInput = ({ line, read, entries }: Row): InputRow => ({
    source: `${file}:${line}`,
    async read() {
      const input = { args: read().args, entries: entries?.() ?? [] };
      return isSpreadsheet(out) === isSpreadsheet(file) ? input : converted(input, columns, isSpreadsheet(out));
    },
  });
  if (isSpreadsheet(file)) {
    for await (const row of csvRowsIn(file, columns)) yield asInput(row);
    return;
  }
  let line = 0;
  for await (const text of linesIn(file)) {
    const row = jsonRow(text, ++line, columns, slots);
    if (row) yield asInput(row);
  }
}

async function* csvRowsIn(file: string, columns: Columns): AsyncGenerator<Row> {
  const [first, rows]: [string[], Row[]] = [[], []];
  for await (const line of linesIn(file)) if (first.push(line) === MOST_LINES_ABOVE) break;
  const reader = csvReader(first, columns, (row) => rows.push(row));
  if (!reader) return yield* rows;
  const parser = parse(reader.options).on("error", () => {});
  const feed = (method: "write" | "end", text: string): Promise<void> =>
    new Promise((resolve, reject) => parser[method](text, (error?: unknown) => (error ? reject(error) : resolve())));
  try {
    let skipped = 0;
    for await (const line of linesIn(file)) {
      if (skipped++ >= reader.start) await feed("write", `${line}\n`);
      yield* rows.splice(0);
    }
    await feed("end", "");
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    reader.fail(error);
  }
  yield* rows;
}

/** Not `readline`, which also ends a line at U+2028, and reads any bytes as UTF-8. */
async function* linesIn(file: string): AsyncGenerator<string> {
  const decode = utf8Decoder(file);
  let rest = "";
  for await (const bytes of createReadStream(file)) {
    const lines = (rest + decode(bytes, { stream: true })).split(/\r\n|\r(?!$)|\n/);
    rest = lines.pop() as string;
    yield* lines;
  }
  yield* (rest + decode()).split("\r");
}

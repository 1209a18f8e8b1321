// Reads back the table that `declaim run` wrote.
import {
  type CasesFile,
  type Cell,
  Columns,
  isSpreadsheet,
  type Json,
  type JsonSchema,
  messageOf,
  Place,
  type RawCase,
  type Row,
  readText,
  rowsOf,
  SetupError,
} from "../../src/entries/internal.js";
import { documentReader } from "./job-input.js";
import { Table, withoutFormulaGuard } from "./job-table.js";
import type { OutputRow } from "./output-row.js";
import { passagesIn } from "./passages.js";
import { columnsOf, decodeArguments, type LoadedStub, throwIfAny } from "./read.js";

const placeWith = (properties: Record<string, JsonSchema>): Place =>
  Place.of({ parameters: { type: "object", properties }, wrapped: false });

/** `stub` gives the plain answer. For a job on a folder, `pathOf` finds the document that a row names. */
export async function readOutput(
  source: CasesFile,
  stub: LoadedStub,
  pathOf?: (file: string) => string,
): Promise<OutputRow[]> {
  const own = columnsOf(stub);
  const text = readText(source.cases);
  const columns = new OutputColumns(
    pathOf ? placeWith({ file: { type: "string" } }) : own.input,
    own.output,
    source.cases,
  );
  const rows = rowsOf(source, text, columns);
  columns.findAdded(rows);
  const readDocument = pathOf && documentReader(own, pathOf);
  const [found, errors]: [OutputRow[], string[]] = [[], []];
  for (const { line, read } of rows) {
    try {
      const { args: written, expected, ...rest } = read();
      const args = readDocument ? (await readDocument(String(written.file))).args : written;
      decodeArguments(args, stub);
      for (const [passage, place] of passagesIn(expected, own.output)) if (!place.declares("page")) delete passage.page;
      found.push({ line, args, answer: expected as Json, ...rest });
    } catch (error) {
      errors.push(`${source.cases}:${line}: ${messageOf(error)}`);
    }
  }
  if (found.length === 0 && !pathOf && /^(file,|\{"file":)/.test(text)) {
    const message = `${source.cases} has only the names of its documents. Give the folder that they are in.`;
    throw Object.assign(new SetupError(message), { name: "Documents:" });
  }
  throwIfAny(errors);
  if (found.every(({ answer, error }) => answer === undefined && !error))
    throw new SetupError(`${source.cases} has no answers of this stub. Open a file that declaim run wrote for it.`);
  return found;
}

/** Tells the columns that the job added from those of its input, which may have the same names. */
class OutputColumns extends Columns {
  private readonly answers: Columns;
  private table: Table;
  private hasAnswers = false;

  constructor(
    input: Place,
    private readonly result: Place,
    private readonly file: string,
  ) {
    super(input);
    this.answers = new Columns(placeWith({}), result);
    this.table = this.tableOf([], false);
  }

  findAdded(rows: Row[]): void {
    const names = [...new Set(rows.flatMap((row) => entriesOf(row).map(([name]) => name)))];
    const plain = this.tableOf(names, false);
    const first = names.findIndex((name) => plain.answerColumns.has(name));
    // An `isSure` before the answer is the input's.
    const isAssessed = names
      .slice(first + 1)
      .some((name) => /^(result\.)*isSure$/.test(name) && !plain.added.includes(name));
    this.table = isAssessed ? this.tableOf(names, true) : plain;
    this.hasAnswers = first >= 0;
  }

  override assemble<Value>(
    written: [string, Value][],
    toJson: Parameters<typeof Columns.prototype.assemble<Value>>[1],
  ): RawCase & Partial<OutputRow> {
    const { added, answerColumns } = this.table;
    const cells = isSpreadsheet(this.file)
      ? written.map(([name, cell]): [string, Value] => [name, withoutFormulaGuard(cell)])
      : written;
    const { args } = super.assemble(
      cells.filter(([name]) => !added.includes(name)),
      toJson,
    );
    // The call was made, so a required argument whose cell is empty was an empty text.
    for (const [name, cell] of cells) {
      const [, key, inner] = (cell === "" && this.find(name)?.path) || [];
      if (key && !inner && args[key] === undefined && this.input.requires(key)) args[key] = "";
    }
    const answer = cells.flatMap(([name, cell]): [string, Value][] => {
      const path = answerColumns.get(name);
      return path ? [[["expected", ...path].join("."), cell]] : [];
    });
    const byName = new Map(cells);
    const [confidence = "", isSure, ...rest] = added.slice(answerColumns.size).map((name) => byName.get(name));
    const error = byName.get(added.at(-1) as string);
    if (error && answer.every(([, cell]) => cell === "")) return { args, expected: undefined, error: String(error) };
    // In JSON lines, an answer whose fields are all absent has no column.
    const empty = this.hasAnswers ? {} : undefined;
    const expected = answer.length > 0 ? this.answers.assemble(answer, toJson).expected : empty;
    if (rest.length === 0 || confidence === "") return { args, expected };
    // A spreadsheet saves `true` as TRUE.
    return { args, expected, confidence: Number(confidence), isSure: /^true$/i.test(String(isSure)) };
  }

  /** The input had a column of some name if the output also has that name with `result.` before it. */
  private tableOf(names: string[], isAssessed: boolean, kept = names.filter((name) => this.find(name))): Table {
    const table = new Table(this.file, kept, this.result, false, isAssessed);
    const { added } = table;
    const taken = added.filter((name) => names.includes(`result.${name}`) && !added.includes(`result.${name}`));
    return taken.length > 0 ? this.tableOf(names, isAssessed, [...kept, ...taken]) : table;
  }
}

/** A row with a mistake is reported when it is read. */
function entriesOf({ entries }: Row): [string, Cell][] {
  try {
    return entries?.() ?? [];
  } catch {
    return [];
  }
}

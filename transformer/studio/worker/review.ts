// Goes through the output of `declaim run`, and turns its rows into cases. The files of cases are the only state.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { isObject, type Json, readText, rowsOf, SetupError, stubOf } from "../../../src/entries/internal.js";
import { trainingFileOf } from "../../cases/find.js";
import { readOutput } from "../../cases/job-output.js";
import { columnsOf } from "../../cases/read.js";
import { shownPath } from "../../project/describe.js";
import { stampOf } from "../../support/stamp.js";
import { readablePath, removeCase, writablePath } from "../project-files.js";
import type { Order, ReviewRow } from "../review-types.js";
import type { Attempt } from "./attempt.js";
import { quotedTexts } from "./quotes.js";
import { addCase } from "./save-case.js";

interface SavedCase {
  expected: Json;
  line: number;
  /** That of the next case. */
  nextLine?: number;
}

/** Takes the trial's step, if it has one, and sends the row that is then next. */
export async function review(attempt: Required<Attempt>): Promise<void> {
  const { stub, trial, name, source, emit, secrets } = attempt;
  const orders = await ordersOf(attempt);
  const order: Order = trial.order === "random" || !orders.unsure ? "random" : "unsure";
  if (order !== trial.order) emit({ type: "note", text: "This output has no confidences, so its order is random." });
  const files = { random: source.cases, unsure: shownPath(trainingFileOf(source.root, name)) };
  const cases = (kind: Order): Map<string, SavedCase> => casesIn(files[kind], attempt);
  const add = (kind: Order, { args }: ReviewRow): unknown =>
    addCase({ ...attempt, source: { ...source, cases: files[kind] } }, args);
  const remove = (kind: Order, { key }: ReviewRow): void => {
    const saved = cases(kind).get(key);
    if (saved) removeCase(source.root, basename(files[kind]), saved.line, saved.nextLine);
  };
  const skipped = new Set(trial.skipped.split(" "));
  // The sample must be the start of the random order, with no gaps. If it passed over the cases for training, it
  // would lack the hard inputs. So those come up again, and move to it.
  const next = (): ReviewRow | undefined => {
    const taken = order === "random" ? [cases("random"), skipped] : [cases("random"), cases("unsure"), skipped];
    return orders[order]?.find(({ key }) => !taken.some((keys) => keys.has(key)));
  };

  const asked = orders.random.find(({ key }) => key === trial.row);
  if (trial.step === "save" && asked && asked === next()) {
    // The page was shown no secret, so its answer is not the row's.
    const hidden = secrets.namesIn(asked);
    if (hidden.length > 0) throw new SetupError(`This row holds ${hidden.join(" and ")}, so it was not saved.`);
    add(order, asked);
    if (order === "random") remove("unsure", asked);
    emit({ type: "saved", file: files[order] });
  } else if (trial.step === "save") {
    emit({ type: "note", text: "Nothing was saved: the files changed while that row was shown. This one is next." });
  } else if (trial.step === "undo" && asked) {
    if (trial.expected && !cases("unsure").has(asked.key)) add("unsure", asked);
    remove(order, asked);
  }

  const [row, sample, training] = [next(), cases("random"), cases("unsure")];
  const trained = row && training.get(row.key)?.expected;
  const answer = trained === undefined ? row?.answer : trained;
  emit({
    type: "review",
    order,
    row,
    trained,
    quotes: answer === undefined ? [] : quotedTexts(stubOf(stub.fn).definition.output, row?.args, answer),
    total: orders.random.length,
    reviewed: orders.random.filter(({ key }) => sample.has(key) || training.has(key)).length,
    files: { random: { name: files.random, cases: sample.size }, unsure: { name: files.unsure, cases: training.size } },
  });
}

/** The distinct rows. With no confidences, they have only the random order. */
function ordersOf({ stub, trial, name, source }: Required<Attempt>) {
  if (!/\.(csv|jsonl)$/i.test(trial.file)) throw new SetupError("The output of declaim run is a .csv or .jsonl file.");
  const path = readablePath(source.root, trial.file);
  return cached(`${name} ${trial.folder}`, path, async (): Promise<{ random: ReviewRow[]; unsure?: ReviewRow[] }> => {
    const documentAt = (file: string): string => readablePath(source.root, `${trial.folder}/${file}`);
    const read = await readOutput({ ...source, cases: shownPath(path) }, stub, trial.folder ? documentAt : undefined);
    const rows = new Map(read.reverse().map((row) => [keyOf(row.args), row]));
    // By a hash of the arguments, so it is the same after a reload or a new run, and no answer has a say in it.
    const random = [...rows].map(([key, row]) => ({ key, ...row })).sort((a, b) => (a.key < b.key ? -1 : 1));
    if (random.every(({ confidence }) => confidence === undefined)) return { random };
    return { random, unsure: random.toSorted((a, b) => (a.confidence ?? -1) - (b.confidence ?? -1)) };
  });
}

/** By their keys. A row with no answer, or with a mistake, is no case. */
function casesIn(file: string, { stub, name, source }: Required<Attempt>): Map<string, SavedCase> {
  const path = writablePath(source.root, "cases", basename(file));
  return cached(name, path, () => {
    const rows = existsSync(path) ? rowsOf({ ...source, cases: path }, readText(path), columnsOf(stub)) : [];
    const cases = new Map<string, SavedCase>();
    for (const [at, { line, read }] of rows.entries()) {
      try {
        const { args, expected } = read();
        if (expected !== undefined)
          cases.set(keyOf(args), { expected: expected as Json, line, nextLine: rows[at + 1]?.line });
      } catch {}
    }
    return cases;
  });
}

/** The same for arguments that a file of cases cannot tell apart: a cell has no outer spaces, and may stand for `null`. */
function keyOf(args: unknown): string {
  const plain = (_key: string, value: unknown): unknown => {
    if (typeof value === "string") return value.trim().replace(/\r\n?/g, "\n") || undefined;
    if (!isObject(value)) return value ?? undefined;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  };
  return createHash("sha256").update(JSON.stringify(args, plain)).digest().toString("hex", 0, 12);
}

const known = new Map<string, { stamp: string; value: unknown }>();

/** What `read` gave, for as long as the file stays as it was. */
function cached<T>(purpose: string, path: string, read: () => T): T {
  const [key, stamp] = [`${purpose} ${path}`, stampOf(path)];
  if (known.get(key)?.stamp !== stamp) known.set(key, { stamp, value: read() });
  return known.get(key)?.value as T;
}

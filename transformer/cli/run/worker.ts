// The worker of `declaim run`. It reads the input twice: to check all of it, and then to call the stub.
import { createHash } from "node:crypto";
import { appendFileSync, closeSync, existsSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { bulk } from "../../../src/entries/bulk.js";
import {
  type Assessed,
  answerJson,
  assessorOf,
  type CasesFile,
  Columns,
  configure,
  counted,
  dollarsText,
  firstOf,
  messageOf,
  Place,
  plainDefinition,
  stubOf,
  withSettings,
} from "../../../src/entries/internal.js";
import { documentRows, filesIn, type Input, type InputRow, isPdf, tableRows } from "../../cases/job-input.js";
import { Table } from "../../cases/job-table.js";
import { decodeArguments, type LoadedStub, outputOf, throwIfAny } from "../../cases/read.js";
import { printable } from "../../project/print.js";
import { withDollars } from "../../runner/dollars.js";
import { modelNamed } from "../../runner/models.js";
import { Modules, type StubPlace } from "../../runner/modules.js";
import type { Secrets } from "../../runner/secrets.js";
import { serve } from "../../runner/serve.js";
import type { ProjectFlags, RunFlags } from "../flags.js";

export interface JobFlags extends ProjectFlags, RunFlags {
  out: string;
  model?: string;
  concurrency?: number;
  perMinute?: number;
  contextKey?: string;
  dryRun?: boolean;
}

interface Job extends JobFlags, Pick<CasesFile, "slots"> {
  place: StubPlace;
  input: string;
  journal: string;
}

type Rows = () => Iterable<InputRow> | AsyncIterable<InputRow>;

/** `run` gives how many rows failed. */
export type RunWorker = { run(job: Job): Promise<number> };

const say = (text: string): void => console.error(printable(text));

// By default V8 lets garbage grow to several times what is in use.
setFlagsFromString("--heap-growing-percent=25");

void serve(
  ({ setup, secrets }): RunWorker => ({
    async run(job) {
      const { input, slots, journal, out } = job;
      const { fn, form } = await new Modules(setup).load(job.place, say);
      const stub = { fn: configure(fn, { model: modelNamed(job.model) }), form };
      const found = stubOf(fn);
      const columns = new Columns(Place.of(form.input));
      const files = statSync(input).isDirectory() ? filesIn(input) : undefined;
      if (files?.others.length)
        say(`Left out, as they are not .txt, .md or .pdf: ${firstOf(files.others, 5, "").join(", ")}.`);
      const rows: Rows = () =>
        files ? documentRows(input, files.documents, columns) : tableRows({ cases: input, slots }, columns, out);

      const { count, names } = await check(rows, stub);
      if (count === 0) throw new Error(`${input} has no ${files ? "documents" : "rows"}.`);
      const calls = `${counted(count, "call")} of ${job.place.name}${found.parts ? ", and each may make several more" : ""}`;
      say(`${input}: ${calls}.${existsSync(journal) ? ` Those that ${journal} has are not made again.` : ""}`);
      if (job.dryRun) return 0;

      const hasPages = files?.documents.some(isPdf) ?? false;
      const result = Place.of(plainDefinition(found).output);
      const table = new Table(out, names, result, hasPages, !!assessorOf(found), files ? undefined : columns);
      // Set-up is done, so allow model calls.
      const [failed, dollars] = await withDollars(() =>
        withSettings({ harness: {} }, () => callAndWrite(job, stub, rows, count, table, secrets)),
      );
      if (dollars !== undefined) say(`This run cost ${dollarsText(dollars)}.`);
      return failed;
    },
  }),
);

/** Gives the number of rows, and the names of their columns. */
async function check(rows: Rows, stub: LoadedStub): Promise<{ count: number; names: string[] }> {
  const [names, errors]: [Set<string>, string[]] = [new Set(), []];
  let count = 0;
  for await (const { source, read } of rows()) {
    try {
      const { entries, args } = await read();
      outputOf(stub, decodeArguments(args, stub));
      const own = entries.map(([name]) => name);
      const twice = own.find((name, at) => own.indexOf(name) < at);
      if (twice) throw new Error(`Two columns are called "${twice}". Rename one.`);
      for (const name of own) names.add(name);
      count++;
    } catch (error) {
      errors.push(`${source}: ${messageOf(error)}`);
    }
  }
  throwIfAny(errors);
  return { count, names: [...names] };
}

async function callAndWrite(job: Job, stub: LoadedStub, rows: Rows, length: number, table: Table, secrets: Secrets) {
  const open = new Map<string, { at: number; source: string; input: Input; args: unknown[] }>();
  async function* inputs(): AsyncGenerator<{ id: string; args: unknown[] }> {
    const repeats = new Map<string, number>();
    let at = 0;
    for await (const { source, read } of rows()) {
      const input = await read();
      // Not its line, so that rows can be added and sorted between two runs.
      const hash = createHash("sha256").update(JSON.stringify(input.args)).digest().toString("hex", 0, 8);
      const id = `${hash}-${repeats.set(hash, (repeats.get(hash) ?? 0) + 1).get(hash)}`;
      const args = decodeArguments(input.args, stub);
      open.set(id, { at: at++, source, input, args });
      yield { id, args };
    }
  }

  const { out, journal, concurrency, perMinute, contextKey } = job;
  const results = bulk(stub.fn, Object.assign(inputs(), { length }), { journal, concurrency, perMinute, contextKey });
  const partial = `${out}.partial`;
  /** The lines that wait for an earlier one. */
  const waiting = new Map<number, string>();
  let [file, written, failed, reused] = [undefined as number | undefined, 0, 0, 0];
  for await (const result of results) {
    // By now the journal's lock keeps other jobs out.
    if (file === undefined) {
      rmSync(partial, { force: true });
      file = openSync(partial, "wx");
      appendFileSync(file, table.header);
    }
    const { at, source, input, args } = open.get(result.id) as NonNullable<ReturnType<typeof open.get>>;
    open.delete(result.id);
    reused += Number(result.isReused);
    try {
      if (!result.ok) throw result.error;
      const assessed = assessorOf(stubOf(stub.fn)) && (result.value as Assessed<unknown>);
      const json = answerJson(outputOf(stub, args), assessed ? assessed.value : result.value);
      waiting.set(at, table.line(input, { json, assessed }));
    } catch (cause) {
      const error = secrets.redact(messageOf(cause)) || "The call failed.";
      if (failed++ === 0) say(`${source}: ${error}`);
      waiting.set(at, table.line(input, { error }));
    }
    for (; waiting.has(written); waiting.delete(written++)) appendFileSync(file, waiting.get(written) as string);
  }
  closeSync(file as number);
  if (written !== length) throw new Error(`${job.input} changed while it was read. Run the job again.`);
  renameSync(partial, out);
  say(`Wrote ${counted(written, "row")} to ${out}: ${failed} failed, and ${reused} came from the journal.`);
  return failed;
}

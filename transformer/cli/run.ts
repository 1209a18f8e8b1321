// `declaim run`: a bulk job from a file or a folder to a table.
import { existsSync, statSync } from "node:fs";
import { Runner } from "../runner/runner.js";
import { UsageError } from "../support/usage-error.js";
import { checkFolderOf } from "./output.js";
import type { CompileWorker } from "./run/compile.js";
import type { JobFlags, RunWorker } from "./run/worker.js";

export async function run(name: string, input: string, flags: JobFlags): Promise<number> {
  const journal = `${flags.out}.journal`;
  checkPaths(input, flags.out, journal);
  const compiler = new Runner<CompileWorker>(require.resolve("./run/compile.js"), { build: { sources: {} } });
  const { build, ...stub } = await compiler.call("compile", flags.project, name).finally(() => compiler.end());
  const job = { ...flags, ...stub, input, journal };
  const runner = new Runner<RunWorker>(require.resolve("./run/worker.js"), { ...flags, build });
  return (await runner.call("run", job).finally(() => runner.end())) > 0 ? 1 : 0;
}

function checkPaths(input: string, out: string, journal: string): void {
  checkFolderOf(out);
  const [from, to] = [input, out].map((path) => statSync(path, { throwIfNoEntry: false, bigint: true }));
  if (!from) throw new UsageError(`There is no ${input} in ${process.cwd()}.`);
  if (!from.isDirectory() && !/\.([ct]sv|jsonl|ndjson)$/i.test(input))
    throw new UsageError(`The input must be a .csv or .jsonl file, or a folder of documents, and not ${input}.`);
  if (!/\.(csv|jsonl)$/i.test(out) || to?.isDirectory())
    throw new UsageError(`--out takes the name of a .csv or .jsonl file, and not ${out}.`);
  if (to?.ino === from.ino && to.dev === from.dev)
    throw new UsageError(`${out} is the input. Give --out another file.`);
  if (to?.size && !existsSync(journal))
    throw new UsageError(`${out} has no ${journal} from an earlier run, so it is not replaced. Move or delete it.`);
}

// `declaim learn`: trains small models for a stub, and writes their file.
import { basename, dirname, relative } from "node:path";
import { dollarsText } from "../../src/entries/internal.js";
import { isTrainingFile, trainingFileOf } from "../cases/find.js";
import { shownPath } from "../project/describe.js";
import { configPathOf } from "../project/open-project.js";
import { printable } from "../project/print.js";
import { buildWithStubs } from "../runner/build.js";
import { checkSameDeclaim, Runner } from "../runner/runner.js";
import { UsageError } from "../support/usage-error.js";
import { type Selected, selectStubs } from "./eval/run.js";
import type { LearnFlags } from "./learn/command.js";
import type { LearnWorker } from "./learn/worker.js";

export async function learn(name: string, flags: LearnFlags): Promise<number> {
  const { project, ...target } = selectStubs([name], flags)[0] as Selected;
  if (isTrainingFile(target.cases))
    throw new UsageError(`${target.cases} is only for training, and --cases needs inputs as they usually come.`);
  checkSameDeclaim(project);
  const training = shownPath(trainingFileOf(dirname(configPathOf(flags.project)), name));
  const out = training.replace(/train\.jsonl$/, "learned.json");
  const runner = new Runner<LearnWorker>(require.resolve("./learn/worker.js"), {
    ...flags,
    build: buildWithStubs(project),
  });
  const { summary, usesEmbed, dollars } = await runner
    .call("learn", { ...target, training }, out, flags)
    .finally(() => runner.end());
  const path = relative(dirname(target.file), out)
    .replaceAll("\\", "/")
    .replace(/^(?!\.\.\/)/, "./");
  const lines = [
    summary,
    dollars !== undefined && `The labels cost ${dollarsText(dollars)}.`,
    `Wrote ${out}. To use it, in a module beside ${shownPath(target.file)}:`,
    '  import { cascade, learned } from "declaim/confidence";',
    `  import file from ${JSON.stringify(path)} with { type: "json" };`,
    `  import { ${name} } from ${JSON.stringify(`./${basename(target.file).replace(/\.([cm]?)tsx?$/, ".$1js")}`)};`,
    `  export const fast${name.replace(/^./, (first) => first.toUpperCase())} = cascade(learned(${name}, file${usesEmbed ? ", { embed }" : ""}), ${name});`,
  ];
  console.log(printable(lines.filter(Boolean).join("\n")));
  return 0;
}

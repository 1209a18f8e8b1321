// The project as a worker runs it: as any build would have it, plus what a command needs to call its functions.
import { resolve } from "node:path";
import { objectOf, quote } from "../emit/code.js";
import { emitFile, type GeneratedFile } from "../emit/file.js";
import { editText } from "../hosts/edit-text.js";
import type { HookOptions } from "../hosts/node/hooks.js";
import type { CallPlan, FilePlan, ToolPlan } from "../plan/plan.js";
import type { OpenProject } from "../project/open-project.js";
import { mayHaveWork } from "../read/project.js";
import { argumentsPlan } from "./arguments.js";

/** The global function to which each stub's module hands its stubs, exported or not. */
export const REGISTER_STUBS = "declaim.stubs";

/** Each module hands over its stubs, with a decoder for each one's arguments. */
export function buildWithStubs(project: OpenProject): HookOptions {
  const { reader } = project;
  const { compiler } = reader;
  const files = compiler
    .fileNames()
    .filter((name) => compiler.originOf(name) === "project" && mayHaveWork(compiler.textOf(name)));
  const sources = files.map((fileName) => {
    const plan = reader.planOf(fileName);
    if (!plan || plan.stubs.length + plan.brokenStubs.length + plan.calls.length === 0)
      return [resolve(fileName), { code: compiler.textOf(fileName) }];
    const { code, map } = editText(compiler, fileName, withRegistration(plan));
    return [resolve(fileName), { code, map: map.toString() }];
  });
  return { sources: Object.fromEntries(sources), pathsConfig: project.configPath };
}

/** It comes before the file's own statements, so it runs even if one of them never ends. */
function withRegistration(plan: FilePlan): GeneratedFile {
  const { file, definitions } = emitWithTools(plan, plan.stubs.map(argumentsPlan));
  const stubs = objectOf(plan.stubs.map(({ name }, at) => [name, `[${name}, ${definitions[at]}]`]));
  return { ...file, head: `${file.head}\nglobalThis[${quote(REGISTER_STUBS)}]?.(${quote(plan.fileName)}, ${stubs});` };
}

/** A file's generated code, and an expression for the definition of each of `tools`, which its source doesn't name. */
export function emitWithTools(plan: FilePlan, tools: ToolPlan[]): { file: GeneratedFile; definitions: string[] } {
  const nowhere = { span: { start: 0, end: 0 }, insertAt: 0, needsComma: false };
  const added = tools.map((tool): CallPlan => ({ ...nowhere, kind: "tool", tool }));
  const { calls, ...file } = emitFile({ ...plan, calls: [...added, ...plan.calls] });
  const definitions = calls.slice(0, added.length).map(({ argument }) => argument);
  return { file: { ...file, calls: calls.slice(added.length) }, definitions };
}

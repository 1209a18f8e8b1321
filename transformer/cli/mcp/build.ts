// The project as the server runs it: as any build would have it, plus a tool for each function that the file exports.
import { list, quote } from "../../emit/code.js";
import { editText } from "../../hosts/edit-text.js";
import type { HookOptions } from "../../hosts/node/hooks.js";
import { isError } from "../../plan/diagnostics.js";
import type { FilePlan } from "../../plan/plan.js";
import { describeDiagnostic } from "../../project/describe.js";
import { formatDiagnostic } from "../../project/print.js";
import { Projects } from "../../project/projects.js";
import { readExportedTools } from "../../read/exported-tools.js";
import { buildWithStubs, emitWithTools } from "../../runner/build.js";
import { UsageError } from "../../support/usage-error.js";
import { DEFINITIONS, type Start } from "./start.js";

export function buildServer(
  file: string,
  tsconfig: string | undefined,
): { build: HookOptions; problems: Start["problems"] } {
  const projects = new Projects(tsconfig);
  try {
    const fileName = file.replaceAll("\\", "/");
    const project = projects.containing(fileName);
    const { reader } = project;
    const { compiler } = reader;
    if (!compiler.strictNullChecks)
      throw new UsageError(
        `Types lose their null without strictNullChecks. Set "strict": true in ${project.configPath}.`,
      );
    for (const error of reader.allPlans().flatMap(({ diagnostics }) => diagnostics.filter(isError)))
      console.error(formatDiagnostic(describeDiagnostic(reader, error)));

    const exported = readExportedTools(reader, fileName);
    const usable = exported.filter((one) => "tool" in one);
    const plan = reader.planOf(fileName) ?? emptyPlan(fileName, compiler.textOf(fileName));
    const { file: generated, definitions } = emitWithTools(
      plan,
      usable.map(({ tool }) => tool),
    );
    const pairs = list(usable.map(({ key }, at) => `[${quote(key)}, ${definitions[at]}]`));
    const tail = `${generated.tail}\nexport const ${DEFINITIONS} = ${pairs};`;
    const { code, map } = editText(compiler, fileName, { ...generated, tail });
    const { sources, pathsConfig } = buildWithStubs(project);
    return {
      build: { sources: { ...sources, [file]: { code, map: map.toString() } }, pathsConfig },
      problems: exported.flatMap((one): Start["problems"] => ("problem" in one ? [[one.key, one.problem]] : [])),
    };
  } finally {
    projects.close();
  }
}

function emptyPlan(fileName: string, text: string): FilePlan {
  const takenNames = new Set(text.match(/\$[\p{ID_Continue}$]*/gu));
  return { fileName, takenNames, stubs: [], brokenStubs: [], calls: [], registrations: {}, diagnostics: [] };
}

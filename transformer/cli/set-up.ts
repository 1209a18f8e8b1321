import type { OpenProject } from "../hosts/open-project.js";
import { CATALOGUE, type ProblemName } from "../plan/diagnostics.js";
import { type DiagnosticReport, shownPath } from "./describe.js";

const ENTRY = '{ "transform": "declaim/transformer", "transformProgram": true }';

/** What would keep the project's stubs from being compiled, or compiled rightly. */
export function checkSetUp({ configPath, reader, plugins }: OpenProject): DiagnosticReport[] {
  const reports: DiagnosticReport[] = [];
  const report = (name: ProblemName, message: string): void =>
    void reports.push({
      file: shownPath(configPath),
      line: 1,
      column: 1,
      severity: "error",
      code: CATALOGUE[name],
      name,
      message,
    });
  const entry = plugins.find(({ transform, name }) => /^declaim(\/|$)/.test(String(transform ?? name)));
  if (!entry) {
    report(
      "missing-plugin",
      `No transformer compiles the stubs. Add to compilerOptions: "plugins": [${ENTRY}], and build with tspc.`,
    );
  } else if (entry.transform !== "declaim/transformer" || entry.transformProgram !== true) {
    report("incomplete-plugin", `The plugin entry must be ${ENTRY}.`);
  }
  if (!reader.compiler.strictNullChecks) {
    report(
      "no-strict-null-checks",
      'Types lose their null without strictNullChecks. Set "strict": true in compilerOptions.',
    );
  }
  return reports;
}

import { parseArgs } from "node:util";
import type { Dialect } from "../../src/schema/dialect.js";
import { openProject } from "../hosts/open-project.js";
import { CATALOGUE } from "../plan/diagnostics.js";
import { diagnosticsOf } from "../read/registrations/find.js";
import { type DiagnosticReport, describeDiagnostic, describeStub, type StubReport } from "./describe.js";
import { asSent, dialectNamed } from "./dialects.js";
import { count, formatDiagnostic } from "./print.js";
import { checkSetUp } from "./set-up.js";

export function check(args: string[]): number {
  const { values } = parseArgs({
    args,
    options: { project: { type: "string", short: "p", default: "." }, dialect: { type: "string" } },
  });
  const dialect = values.dialect === undefined ? undefined : dialectNamed(values.dialect);
  const project = openProject(values.project);
  const { reader } = project;
  const plans = reader.allPlans();
  const setUp = checkSetUp(project);
  const inPackages = reader.registrations.filter(({ isOwn }) => !isOwn).flatMap(diagnosticsOf);
  const inSources = plans
    .flatMap(({ diagnostics }) => diagnostics)
    .filter(({ name }) => !setUp.some((one) => one.name === name));
  const stubs = dialect ? plans.flatMap((plan) => plan.stubs.map((stub) => describeStub(reader, plan, stub))) : [];
  const reports = [
    ...setUp,
    ...[...inSources, ...inPackages.filter(({ name }) => name === "registration-without-literals")].map((one) =>
      describeDiagnostic(reader, one),
    ),
    ...stubs.flatMap((stub) => lossesOfStrictMode(stub, dialect as Dialect)),
  ];
  for (const report of reports) console.log(formatDiagnostic(report));
  const errors = reports.filter(({ severity }) => severity === "error").length;
  const total = plans.reduce((sum, plan) => sum + plan.stubs.length + plan.brokenStubs.length, 0);
  console.log(
    `Checked ${count(total, "stub")}: ${count(errors, "error")}, ${count(reports.length - errors, "warning")}.`,
  );
  return errors > 0 ? 1 : 0;
}

function lossesOfStrictMode(stub: StubReport, dialect: Dialect): DiagnosticReport[] {
  const sent = asSent(stub, dialect);
  const { file, line, column } = stub;
  const parts = [
    { ...sent, what: stub.name },
    ...sent.tools.map((tool) => ({ ...tool, what: `${stub.name}'s tool ${tool.name}` })),
  ];
  return parts
    .filter(({ strict }) => !strict)
    .map(({ what, reasons }) => ({
      ...{ file, line, column, severity: "warning", name: "not-strict", code: CATALOGUE["not-strict"] },
      message: `${what} goes to ${dialect.name} without strict mode, and is validated here: ${reasons.join("; ")}.`,
    }));
}

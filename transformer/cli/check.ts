import type { Dialect } from "../../src/core/dialect.js";
import { CATALOGUE } from "../plan/diagnostics.js";
import { type DiagnosticReport, describeDiagnostic, describeStub, type StubReport } from "../project/describe.js";
import { asSent, dialectNamed } from "../project/dialects.js";
import { configPathOf, openProjects } from "../project/open-project.js";
import { count, formatDiagnostic } from "../project/print.js";
import { packageWarnings } from "../project/warnings.js";
import type { ProjectReader } from "../read/project.js";
import { UsageError } from "../support/usage-error.js";
import type { ProjectFlags, RunFlags } from "./flags.js";
import { checkCompiler, checkSetUp } from "./setup/check.js";

interface CheckFlags extends ProjectFlags, RunFlags {
  dialect?: string;
  live?: boolean;
}

export function check(flags: CheckFlags): number | Promise<number> {
  if (!flags.live && (flags.env ?? flags.setup) !== undefined) throw new UsageError("--env and --setup need --live.");
  const dialect = flags.dialect === undefined ? undefined : dialectNamed(flags.dialect);
  const configPath = configPathOf(flags.project);
  const unusable = checkCompiler(configPath);
  const projects = unusable ? [] : openProjects(configPath);
  const setUp = unusable ? [unusable] : checkSetUp({ configPath, projects });
  const readers = projects.map(({ reader }) => reader);
  const plans = readers.flatMap((reader) => reader.allPlans());
  const inStubs = readers.flatMap((reader) => checkStubs(reader, dialect));
  const reports = [...setUp, ...inStubs.filter(({ name }) => !setUp.some((one) => one.name === name))];
  for (const report of reports) console.log(formatDiagnostic(report));
  const errors = reports.filter(({ severity }) => severity === "error").length;
  const total = plans.reduce((sum, plan) => sum + plan.stubs.length + plan.brokenStubs.length, 0);
  console.log(
    `Checked ${count(total, "stub")}: ${count(errors, "error")}, ${count(reports.length - errors, "warning")}.`,
  );
  if (errors === 0)
    return flags.live ? import("./check-live.js").then(({ checkLive }) => checkLive(projects, flags)) : 0;
  if (flags.live) console.log("No request was sent. Fix the errors first.");
  return 1;
}

function checkStubs(reader: ProjectReader, dialect: Dialect | undefined): DiagnosticReport[] {
  const plans = reader.allPlans();
  const inSources = plans.flatMap(({ diagnostics }) => diagnostics);
  const stubs = dialect ? plans.flatMap((plan) => plan.stubs.map((stub) => describeStub(reader, plan, stub))) : [];
  return [
    ...[...inSources, ...packageWarnings(reader)].map((one) => describeDiagnostic(reader, one)),
    ...stubs.flatMap((stub) => lossesOfStrictMode(stub, dialect as Dialect)),
  ];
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

import { anthropicDialect } from "../../src/schema/anthropic.js";
import { type Dialect, type Lowered, neutralDialect } from "../../src/schema/dialect.js";
import { llamacppDialect } from "../../src/schema/llamacpp.js";
import { openaiDialect } from "../../src/schema/openai.js";
import { UsageError } from "../hosts/open-project.js";
import type { SchemaReport, StubReport } from "./describe.js";

export const DIALECTS: readonly Dialect[] = [neutralDialect, openaiDialect, anthropicDialect, llamacppDialect];

export function dialectNamed(given: string): Dialect {
  const dialect = DIALECTS.find(({ name }) => name === given.toLowerCase().replace(/[.-]/g, ""));
  if (dialect) return dialect;
  throw new UsageError(`Unknown dialect "${given}". The dialects are ${DIALECTS.map(({ name }) => name).join(", ")}.`);
}

export type Sent<Report extends SchemaReport> = Report & Omit<Lowered, "schema">;

/** A stub's schemas as one request sends them: the answer's first, then each tool's while the budget lasts. */
export function asSent(
  stub: StubReport,
  dialect: Dialect,
): Omit<Sent<StubReport>, "tools"> & { tools: Sent<SchemaReport>[] } {
  const budget: Lowered["schema"][] = [];
  const send = <Report extends SchemaReport>(report: Report): Sent<Report> => {
    const { schema, ...outcome } = dialect.lower(report.parameters);
    const excess = outcome.strict ? dialect.overBudget?.([...budget, schema]) : undefined;
    if (excess) return { ...report, strict: false, reasons: [excess], changes: [] };
    if (outcome.strict) budget.push(schema);
    return { ...report, parameters: schema, ...outcome };
  };
  const answer = stub.answer === "value" ? send(stub) : { ...stub, strict: true, reasons: [], changes: [] };
  return { ...answer, tools: stub.tools.map(send) };
}

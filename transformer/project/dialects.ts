import { lowerInTurn } from "../../src/call/request.js";
import type { Dialect, Lowered } from "../../src/core/dialect.js";
import { DIALECTS as ALL_DIALECTS } from "../../src/schema/dialects.js";
import { allSchemas } from "../../src/schema/keywords.js";
import type { SchemaReport, StubReport } from "./describe.js";
import { UsageError } from "./open-project.js";

export const DIALECTS: readonly Dialect[] = Object.values(ALL_DIALECTS).filter(({ name }) => name !== "local");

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
  const lower = lowerInTurn(dialect);
  const send = <Report extends SchemaReport>(report: Report): Sent<Report> => {
    const { schema, ...lowered } = lower(report.parameters);
    return { ...report, parameters: schema, ...lowered };
  };
  const answer =
    stub.answer === "value" ? send(withStandIns(stub)) : { ...stub, strict: true, reasons: [], changes: [] };
  return { ...answer, tools: stub.tools.map(send) };
}

/** A type parameter has no schema until a call. A string stands in for it, so that the rest is shown as it is sent. */
function withStandIns(stub: StubReport): StubReport {
  if (!stub.typeParameters) return stub;
  const parameters = structuredClone(stub.parameters);
  for (const [name, parameter] of Object.entries(stub.typeParameters)) {
    for (const schema of allSchemas(parameters).filter(({ $comment }) => $comment === `TypeParameter:${name}`)) {
      const note = `In place of this string goes ${name}, the schema that a call gives as ${parameter}.`;
      Object.assign(schema, { type: "string", description: [schema.description, note].filter(Boolean).join("\n") });
    }
  }
  return { ...stub, parameters };
}

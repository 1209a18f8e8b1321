import { join } from "node:path";
import { indent, literal } from "../emit/code.js";
import { isError } from "../plan/diagnostics.js";
import { describeDiagnostic, describeStub, type SchemaReport, type StubReport } from "../project/describe.js";
import { asSent, dialectNamed, type Sent } from "../project/dialects.js";
import { openProjects, UsageError } from "../project/open-project.js";
import { count, formatDiagnostic, printable } from "../project/print.js";
import { generatedCode } from "../project/print-code.js";
import { didYouMean } from "../read/spelling.js";
import { readCatalog } from "../studio/catalog.js";
import { isPage, renderPage } from "../studio/html.js";
import type { ProjectFlags } from "./flags.js";
import { checkOutputFile, checkOutputFolder, type OutputKind, writeOutput } from "./output.js";

interface InspectFlags extends ProjectFlags {
  dialect?: string;
  json?: boolean;
  code?: boolean;
  out?: string;
  html?: string;
}

const PAGE: OutputKind = { name: "a page", example: "stubs.html", recognizes: isPage };

export function inspect(names: string[], flags: InspectFlags): number {
  const dialect = flags.dialect === undefined ? undefined : dialectNamed(flags.dialect);
  if (flags.html !== undefined) checkOutputFile("--html", flags.html, PAGE);
  const projects = openProjects(flags.project);
  const plans = projects.flatMap(({ reader }) => reader.allPlans().map((plan) => ({ reader, plan })));
  const errors = plans.flatMap(({ reader, plan }) =>
    plan.diagnostics.filter(isError).map((error) => describeDiagnostic(reader, error)),
  );
  for (const error of errors) console.error(formatDiagnostic(error));

  const known = plans.flatMap(({ plan }) => [...plan.stubs, ...plan.brokenStubs].map(({ name }) => name));
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new UsageError(`No stub is named "${unknown}".${didYouMean(unknown, known)}`);
  const reports = plans.flatMap(({ reader, plan }) =>
    plan.stubs
      .filter(({ name }) => names.length === 0 || names.includes(name))
      .map((stub): Report => {
        const report = describeStub(reader, plan, stub);
        return {
          ...(dialect ? asSent(report, dialect) : report),
          code: flags.code ? generatedCode(plan, stub) : undefined,
        };
      }),
  );

  if (flags.out !== undefined) writeSchemas(flags.out, reports, known);
  if (flags.html !== undefined) writeOutput(flags.html, renderPage({ catalog: readCatalog(projects, names) }).html);
  if (flags.json) console.log(JSON.stringify(reports, undefined, 2));
  else if (flags.code) console.log(reports.map(({ file, line, code }) => `// ${file}:${line}\n${code}`).join("\n\n"));
  else if (flags.out !== undefined) console.log(`Wrote ${count(reports.length, "schema")} to ${flags.out}.`);
  else if (flags.html !== undefined) console.log(`Wrote ${flags.html}.`);
  else if (reports.length > 0) console.log(printable(reports.map(forPerson).join("\n\n")));
  else if (known.length === 0) console.log("No stubs found.");
  const broken = plans.flatMap(({ plan }) => plan.brokenStubs);
  const hasFailed = names.length > 0 ? broken.some(({ name }) => names.includes(name)) : errors.length > 0;
  return hasFailed ? 1 : 0;
}

type Report = StubReport & Partial<Sent<StubReport>> & { code?: string };

function writeSchemas(folder: string, reports: Report[], allNames: string[]): void {
  checkOutputFolder("--out", folder, allNames);
  const files = reports.map(({ name, file, parameters }) => {
    // Some file systems ignore case.
    const isShared = allNames.filter((other) => other.toLowerCase() === name.toLowerCase()).length > 1;
    const prefix = isShared ? `${file.replace(/^(\.\.\/)+|\.\w+$/g, "").replaceAll("/", ".")}.` : "";
    const path = join(folder, `${prefix}${name}.json`);
    const recognizes = (text: string): boolean => hasSameForm(JSON.parse(text), parameters);
    checkOutputFile("--out", path, { name: "a schema", example: `${name}.json`, recognizes });
    return { path, parameters };
  });
  for (const { path, parameters } of files) writeOutput(path, `${JSON.stringify(parameters, undefined, 2)}\n`);
}

/** A schema's file has no mark of declaim's, and may have been through a formatter. So it is told by its keywords. */
function hasSameForm(existing: object, schema: object): boolean {
  const keywords = ["$schema", "$id", "type", "properties", "required", "additionalProperties"];
  return keywords.every((keyword) => keyword in existing === keyword in schema);
}

function forPerson(stub: Report): string {
  const settings = Object.entries({ model: stub.model, ...stub.options }).filter(([, value]) => value !== undefined);
  const lines = [
    ...(stub.description === undefined ? [] : [stub.description]),
    ...settings.map(([name, value]) => `${name}: ${value}`),
    ...Object.entries(stub.typeParameters ?? {}).map(([name, parameter]) => `type ${name}: the schema in ${parameter}`),
    ...stub.messages.map(({ role, text }) => `${role}:\n${indent(text)}`),
    stub.answer === "value"
      ? schemaText(`schema ${stub.schemaName}`, stub)
      : `answer: ${stub.answer === "text" ? "text" : "tool calls"}`,
    ...stub.tools.map((tool) =>
      schemaText(`tool ${tool.name}${tool.description ? ` (${tool.description})` : ""}`, tool),
    ),
    ...stub.registrations.map(({ name, type, file }) => `registration ${name}: ${type}, from ${file}`),
  ];
  return `${stub.signature}\n${indent([`${stub.file}:${stub.line}`, ...lines].join("\n"))}`;
}

function schemaText(
  title: string,
  { parameters, strict, reasons = [], changes = [] }: SchemaReport & Partial<Sent<SchemaReport>>,
): string {
  const mode = strict === undefined ? "" : strict ? ", strict" : ", not strict";
  const notes = [...reasons, ...changes].map((note) => `- ${note}`);
  return `${title}${mode}:\n${indent([literal(parameters), ...notes].join("\n"))}`;
}

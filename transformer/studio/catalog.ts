// All that the page shows of a project without running any of it.
import { basename, dirname } from "node:path";
import { rootSchema } from "../emit/schema.js";
import type { Diagnostic } from "../plan/diagnostics.js";
import type { FilePlan, StubPlan } from "../plan/plan.js";
import { describeDiagnostic, describeStub, placeOf, type StubReport, shownPath } from "../project/describe.js";
import { asSent, DIALECTS } from "../project/dialects.js";
import type { OpenProject } from "../project/open-project.js";
import { generatedCode } from "../project/print-code.js";
import type { ProjectReader } from "../read/project.js";
import { diagnosticsOf, type Registration } from "../read/registrations/find.js";
import type { StubPlace } from "../runner/modules.js";
import { type FoundStub, stubsOf } from "../runner/stubs.js";
import { formsOf } from "./form.js";
import type {
  Catalog,
  DialectView,
  Entry,
  Problem,
  SchemaView,
  StubDetails,
  StubEntry,
  TypeEntry,
} from "./protocol.js";

export function stubId({ file, name }: StubPlace): string {
  return `${shownPath(file)}:${name}`;
}

function typeId(file: string, name: string, type: string): string {
  return `${file}:${name}<${type}>`;
}

/** With `names`, it has only those stubs, and the types that they use. */
export function readCatalog(projects: readonly OpenProject[], names: readonly string[] = []): Catalog {
  const isWhole = names.length === 0;
  const claimed = new Set<Diagnostic>();
  const plans = projects.flatMap(({ reader }) => reader.allPlans().map((plan) => ({ reader, plan })));
  const all = plans.flatMap(({ reader, plan }) => stubEntries(reader, plan, claimed));
  const wrappers = projects.flatMap(stubsOf).flatMap((found) => wrapperEntry(found, all) ?? []);
  const stubs = distinct([...all, ...wrappers]).filter(({ name }) => isWhole || names.includes(name));
  const registered = projects.flatMap(({ reader }) => reader.registrations.map((one) => typeEntry(reader, one)));
  const sources = sourcesOfDeclared(registered);
  const types = registered.filter(({ id }) => !sources.has(id));
  for (const { details } of stubs) if (details) details.types = details.types.map((id) => sources.get(id) ?? id);
  const used = new Set(stubs.flatMap(({ details }) => details?.types ?? []));
  const problems = plans.flatMap(({ reader, plan }) =>
    plan.diagnostics.filter((one) => isWhole && !claimed.has(one)).map((one) => describeDiagnostic(reader, one)),
  );
  return {
    project: basename(dirname(projects[0]?.configPath ?? "")),
    stubs,
    types: distinct(types).filter(({ id }) => isWhole || used.has(id)),
    problems,
  };
}

/** A project sees another's registration in a `.d.ts`. This gives the id of its source, where that is listed too. */
function sourcesOfDeclared(types: TypeEntry[]): Map<string, string> {
  const isDeclared = ({ file }: TypeEntry): boolean => /\.d\.[cm]?ts$/.test(file);
  const pairs = types
    .filter((one) => isDeclared(one) && !one.file.includes("node_modules/"))
    .flatMap(({ id, name, signature }) => {
      const source = types.find((other) => !isDeclared(other) && other.name === name && other.signature === signature);
      return source ? [[id, source.id] as const] : [];
    });
  return new Map(pairs);
}

/** Two projects can share a file. */
function distinct<T extends Entry>(entries: T[]): T[] {
  const seen = new Set<string>();
  return entries.filter(({ id }) => !seen.has(id) && seen.add(id));
}

function stubEntries(reader: ProjectReader, plan: FilePlan, claimed: Set<Diagnostic>): StubEntry[] {
  const text = reader.compiler.textOf(plan.fileName);
  const entries = new Map<string, StubEntry>();
  for (const site of [...plan.stubs, ...plan.brokenStubs].sort((a, b) => a.span.start - b.span.start)) {
    const start = commentStart(text, site.span.start);
    const own = plan.diagnostics.filter(({ span }) => span.start >= start && span.start < site.span.end);
    for (const diagnostic of own) claimed.add(diagnostic);
    const problems: Problem[] = own.map((one) => describeDiagnostic(reader, one));
    const id = stubId({ file: plan.fileName, name: site.name });
    const overloaded = entries.get(id);
    if (overloaded) {
      overloaded.problems.push(...problems);
      continue;
    }
    const { file, line } = placeOf(reader, plan.fileName, site.span.start);
    const entry: StubEntry = { id, name: site.name, file, line, signature: site.signature, problems };
    if ("turns" in site) {
      const stub = site as StubPlan;
      Object.assign(entry, { description: stub.description, details: detailsOf(reader, plan, stub) });
    }
    entries.set(id, entry);
  }
  return [...entries.values()];
}

/** What a wrapper changes shows only when it runs, so its views are those of the declared stub. */
function wrapperEntry({ project, place, site }: FoundStub, declared: StubEntry[]): StubEntry | undefined {
  const { name, wraps } = place;
  const details = wraps && declared.find(({ id }) => id === stubId(wraps))?.details;
  if (!wraps || !details) return undefined;
  const { file, line } = placeOf(project.reader, place.file, site.span.start);
  const description = `It wraps ${wraps.name}. Prompt, Schema and Code show what that stub asks of a model.`;
  const { signature } = site;
  return {
    id: stubId(place),
    name,
    file,
    line,
    signature,
    description,
    problems: [],
    details: { ...details, settings: {} },
  };
}

/** Where the doc comment before a declaration opens. A prompt may itself hold an opening mark. */
function commentStart(text: string, declaration: number): number {
  const end = text.lastIndexOf("*/", declaration);
  const start = text.indexOf("/**", text.lastIndexOf("*/", end - 1) + 1);
  return start >= 0 && start < end ? start : declaration;
}

function detailsOf(reader: ProjectReader, plan: FilePlan, stub: StubPlan): StubDetails {
  const report = describeStub(reader, plan, stub);
  const tags = {
    model: report.model,
    ...report.options,
    tools: stub.tools.map(({ name }) => name).join(", ") || undefined,
    check: stub.check?.value.written,
  };
  const settings = Object.entries(tags).flatMap(([tag, value]) => (value === undefined ? [] : [[tag, String(value)]]));
  return {
    answer: report.answer,
    settings: Object.fromEntries(settings),
    templates: report.messages,
    dialects: dialectViews(report),
    code: generatedCode(plan, stub),
    types: report.registrations.map(({ file, name, type }) => typeId(file, name, type)),
    ...formsOf(stub),
  };
}

function dialectViews(report: StubReport): DialectView[] {
  return DIALECTS.map((dialect) => {
    const { tools, schemaName, parameters, strict, reasons, changes } = asSent(report, dialect);
    const answer: SchemaView = { role: "answer", name: schemaName, parameters, strict, reasons, changes };
    const others = tools.map((tool): SchemaView => ({ role: "tool", ...tool }));
    return { name: dialect.name, schemas: report.answer === "value" ? [answer, ...others] : others };
  });
}

function typeEntry(reader: ProjectReader, registration: Registration): TypeEntry {
  const { info, node } = registration;
  const { name, description, typeName } = info;
  const { file, line } = placeOf(reader, info.file, node.getStart());
  const shape = reader.shapeOf(registration);
  const neutral = info.parameters ?? (shape && rootSchema(shape, name).parameters);
  const dialects = DIALECTS.flatMap((dialect): DialectView[] => {
    if (!neutral) return [];
    const { schema, ...lowered } = dialect.lower(neutral);
    return [{ name: dialect.name, schemas: [{ role: "type", name, parameters: schema, ...lowered }] }];
  });
  const problems = diagnosticsOf(registration).map((one) => describeDiagnostic(reader, one));
  return { id: typeId(file, name, typeName), name, file, line, signature: typeName, description, problems, dialects };
}

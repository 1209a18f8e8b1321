import type ts from "typescript";
import { type Diagnostic, isError, type Report } from "../plan/diagnostics.js";
import type { FilePlan } from "../plan/plan.js";
import type { Shape } from "../plan/shape.js";
import { compiledCalls } from "./calls.js";
import type { Compiler } from "./compiler.js";
import { References } from "./references.js";
import { readWire } from "./registrations/apply.js";
import { diagnosticsOf, findRegistrations, type Registration } from "./registrations/find.js";
import { findRenamedCalls } from "./renamed-calls.js";
import type { FileContext } from "./stubs/context.js";
import { findStubs } from "./stubs/find.js";
import { readStub, siteOf } from "./stubs/stub.js";
import { spanOf } from "./syntax.js";
import { verify } from "./types/invalid.js";
import { TypeReader } from "./types/reader.js";

export const WORK_PATTERN =
  /@prompt|\bdeclare\s+function\b|\b(schemaOf|registerType|TypeCodec|proxyStubs)\b|declaim\/temporal|\b(tool|activities)(\s*\(|\s+as\s)|(=|default)\s*(\w+\.)?tool\s*[;\r\n]/;

/** A file whose text fails this test has nothing for declaim, and needs no compiler to say so. */
export function mayHaveWork(text: string): boolean {
  return WORK_PATTERN.test(text);
}

/** A TypeScript file of the project that is no declaration file. */
export function isOwnSource(compiler: Compiler, fileName: string): boolean {
  return /(?<!\.d(\.\w+)?)\.[cm]?tsx?$/.test(fileName) && compiler.originOf(fileName) === "project";
}

/** Reads the files of one program. It keeps what it learns, so a changed program needs a new one. */
export class ProjectReader {
  private readonly plans = new Map<string, FilePlan | undefined>();
  private readonly references: References;
  private renamedCalls: Diagnostic[] | undefined;
  private found: Registration[] | undefined;

  constructor(readonly compiler: Compiler) {
    this.references = new References(compiler);
  }

  get registrations(): readonly Registration[] {
    this.found ??= findRegistrations(this.compiler);
    return this.found;
  }

  /** The plan of every source file that has one, in the order of their names. */
  allPlans(): FilePlan[] {
    return [...this.compiler.fileNames()].sort().flatMap((fileName) => this.planOf(fileName) ?? []);
  }

  planOf(fileName: string): FilePlan | undefined {
    const { compiler } = this;
    if (!this.plans.has(fileName)) {
      const hasWork =
        isOwnSource(compiler, fileName) &&
        (mayHaveWork(compiler.textOf(fileName)) || this.renamedCallsIn(fileName).length > 0);
      this.plans.set(fileName, hasWork ? this.read(compiler.sourceFile(fileName)) : undefined);
    }
    return this.plans.get(fileName);
  }

  /** A registration's wire type, whether or not a stub uses it. Absent for a generic one. */
  shapeOf(registration: Registration): Shape | undefined {
    if (registration.info.isFactory || registration.problems.some(isError)) return undefined;
    const types = this.typesFor(registration.node.getSourceFile());
    const { name, description } = registration.info;
    const target = types.complete(undefined, undefined, (site) =>
      readWire(types, registration, { ...site, scope: { known: new Map(), inside: registration } }, { path: [] }),
    );
    return { kind: "named", name, description, target };
  }

  private renamedCallsIn(fileName: string): Diagnostic[] {
    this.renamedCalls ??= findRenamedCalls(this.compiler);
    return this.renamedCalls.filter((diagnostic) => diagnostic.fileName === fileName);
  }

  /** Reads types for code that is generated into `file`. */
  typesFor(file: ts.SourceFile): TypeReader {
    return new TypeReader(
      this.compiler,
      () => this.registrations,
      (symbol) => this.references.to(symbol, file),
    );
  }

  private read(file: ts.SourceFile): FilePlan | undefined {
    const { fileName, text } = file;
    const diagnostics = this.renamedCallsIn(fileName);
    const report: Report = (name, span, message, fix) => void diagnostics.push({ name, message, fileName, span, fix });
    const context: FileContext = { compiler: this.compiler, types: this.typesFor(file), report };
    const takenNames = new Set(text.match(/\$[\p{ID_Continue}$]*/gu));
    const plan: FilePlan = {
      fileName,
      takenNames,
      stubs: [],
      brokenStubs: [],
      calls: [],
      registrations: {},
      diagnostics,
    };
    const unlessErrors = <T>(read: () => T | undefined): T | undefined => {
      const mark = diagnostics.length;
      const result = read();
      return diagnostics.slice(mark).some(isError) ? undefined : result;
    };
    const [stubs, calls] = [findStubs(context, file), compiledCalls(context, file)];
    const first = stubs[0]?.node.name ?? calls[0]?.[0];
    // Without it the checker erases every `null` and `undefined`, and the schema would be wrong.
    const lacksNullChecks = first !== undefined && !this.compiler.strictNullChecks;
    if (lacksNullChecks)
      report(
        "no-strict-null-checks",
        spanOf(first),
        'Types lose their null without strictNullChecks. Set "strict": true in tsconfig.json.',
      );
    for (const { node, comment } of stubs) {
      const stub = unlessErrors(() => readStub(context, node, comment));
      if (stub && !lacksNullChecks) plan.stubs.push(stub);
      else plan.brokenStubs.push(siteOf(context, node));
    }
    for (const [call, read] of lacksNullChecks ? [] : calls) {
      const compiled = unlessErrors(() => read(context, call));
      if (compiled) plan.calls.push(compiled);
    }
    for (const registration of /registerType|TypeCodec/.test(text) ? this.registrations : []) {
      const { file: home, name, description, parameters } = registration.info;
      if (home !== fileName) continue;
      diagnostics.push(...diagnosticsOf(registration));
      const shape = this.shapeOf(registration);
      const span = spanOf(registration.wireNode ?? registration.node);
      if (shape) verify(shape, { direction: "read", root: "$", span, allowsOneOf: true }, report);
      plan.registrations[registration.declaredName] = { name, description, parameters };
    }
    diagnostics.sort((a, b) => a.span.start - b.span.start);
    return first || diagnostics[0] || Object.keys(plan.registrations)[0] ? plan : undefined;
  }
}

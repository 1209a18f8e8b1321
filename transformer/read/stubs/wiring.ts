// The tags that tie a stub to other values: @tools, @check and @model.

import type ts from "typescript";
import { SUGGESTED_OPENAI_MODEL } from "../../../src/core/model-names.js";
import { PROVIDER_ENTRIES, parseModelName } from "../../../src/providers/names.js";
import type { Span } from "../../plan/diagnostics.js";
import type { Callable, StubPlan, ToolUse } from "../../plan/plan.js";
import type { Compiler } from "../compiler.js";
import {
  awaitedResult,
  callSignatures,
  firstDeclaration,
  isAbsence,
  isSymbol,
  isType,
  markerOf,
  propertyType,
  show,
  unionMembers,
} from "../queries.js";
import type { StubContext } from "./context.js";
import { parametersOf } from "./parameters.js";
import type { Result } from "./result.js";
import type { Resolved } from "./scope.js";
import { entriesOf, type Section, solePath, spanOfValue, textOfSection } from "./sections.js";
import { suggest } from "./suggest.js";
import { readTool } from "./tools.js";

function callable(compiler: Compiler, { value, symbol }: Resolved): Callable {
  return { value, isMethod: isSymbol(compiler, symbol, "Method", "Property", "Accessor") };
}

export function readTools(context: StubContext, sections: Section[], result: Result | undefined, at: Span): ToolUse[] {
  const { compiler, scope, report } = context;
  const tools: ToolUse[] = [];
  const typedCalls = callsByName(compiler, result?.callTypes ?? []);
  const signatures = new Map<string, ts.Signature | undefined>();
  for (const section of sections) {
    const entries = entriesOf(section);
    if (entries.length === 0) report("bad-tag-value", section.span, "@tools needs names, as in @tools search, refund.");
    for (const { word, span, path } of entries) {
      if (!path) report("bad-tag-value", span, `"${word}" is not a name. Write @tools search, refund.`);
      const found = path && scope.resolve(path, { span, within: "module" });
      if (!path || !found) continue;
      const name = path.written.split(".").at(-1) ?? path.written;
      if (signatures.has(name)) report("bad-tool", span, `Two tools are named ${name}. Import one under another name.`);
      const [signature] = callSignatures(compiler, found.type);
      signatures.set(name, signature);
      if (signature && markerOf(compiler, awaitedResult(compiler, signature), "declaim.tool")) {
        report("bad-tool", span, `${name} makes a tool. Write const myTool = ${name}(…), and name that in @tools.`);
        continue;
      }
      const isReady = markerOf(compiler, found.type, "declaim.tool") !== undefined;
      const tool = isReady ? undefined : readTool(context, { ...found, declaration: found.declaration, name, span });
      tools.push({ ...callable(compiler, found), name, tool, isTyped: typedCalls !== undefined });
    }
  }
  const mismatch = typedCalls && callMismatch(compiler, typedCalls, signatures);
  if (mismatch) report("tool-call-mismatch", at, mismatch);
  return tools;
}

/** Each kind of call in a `ToolCall<{ … }>`, unless the stub can give calls of any name. */
function callsByName(compiler: Compiler, callTypes: readonly ts.Type[]): [string, ts.Type][] | undefined {
  const named = callTypes.flatMap((type): [string, ts.Type][] => {
    const name = compiler.literalValueOf(propertyType(compiler, type, "name") ?? type);
    return typeof name === "string" ? [[name, type]] : [];
  });
  return named.length > 0 && named.length === callTypes.length ? named : undefined;
}

/** Whether `name` really narrows `args` and `run` for every call that the stub can give. */
function callMismatch(
  compiler: Compiler,
  calls: [string, ts.Type][],
  signatures: Map<string, ts.Signature | undefined>,
): string | undefined {
  const entries = [...signatures.keys()].map((name) => `${name}: typeof ${name}`).join("; ");
  const advice = entries ? `Write ToolCall<{ ${entries} }>.` : "Name it in @tools.";
  for (const [name, signature] of signatures) {
    if (!signature)
      return `${name} is no function, so a ToolCall type cannot describe it. Name its function in @tools.`;
  }
  for (const [name, call] of calls) {
    const signature = signatures.get(name);
    if (!signature) return `The ToolCall type has "${name}", which is not in @tools. ${advice}`;
    if (!argumentsFit(compiler, signature, call))
      return `The ToolCall type gives "${name}" other arguments than the tool has. ${advice}`;
    if (!resultFits(compiler, signature, call))
      return `The ToolCall type gives "${name}" another result than the tool has. ${advice}`;
  }
  const missing = [...signatures.keys()].find((tool) => !calls.some(([name]) => name === tool));
  return missing && `The ToolCall type lacks the tool "${missing}". ${advice}`;
}

function argumentsFit(compiler: Compiler, signature: ts.Signature, call: ts.Type): boolean {
  const { checker } = compiler;
  const typed = compiler.typeArgumentsOf(propertyType(compiler, call, "args") ?? call);
  const real = parametersOf(compiler, compiler.signatureParts(signature).parameters);
  return (
    typed.length === real.length &&
    real.every(({ type }, index) => checker.isTypeAssignableTo(type, typed[index] as ts.Type))
  );
}

function resultFits(compiler: Compiler, signature: ts.Signature, call: ts.Type): boolean {
  const [run] = callSignatures(compiler, propertyType(compiler, call, "run") ?? call);
  return (
    run !== undefined &&
    compiler.checker.isTypeAssignableTo(awaitedResult(compiler, signature), awaitedResult(compiler, run))
  );
}

function isRest(compiler: Compiler, parameter: ts.Symbol): boolean {
  return (firstDeclaration(compiler, parameter) as ts.ParameterDeclaration | undefined)?.dotDotDotToken !== undefined;
}

export function readCheck(
  { compiler, scope, report }: StubContext,
  section: Section,
  result: Result | undefined,
  stubParameters: readonly ts.Symbol[],
): Callable | undefined {
  const { checker } = compiler;
  const span = spanOfValue(section);
  const path = solePath(section);
  if (!path)
    return void report("bad-tag-value", section.span, "@check takes one function's name, as in @check isSafe.");
  const name = path.written;
  const found = scope.resolve(path, { span, within: "module" });
  if (!found || !result) return undefined;
  const refuse = (message: string): undefined => void report("bad-check", span, message);
  if (result.stream)
    return refuse("A stream's items are given before @check could run. Register a branded type to check each.");
  const [signature] = callSignatures(compiler, found.type);
  if (!signature) return refuse(`${name} is a ${show(compiler, found.type)}, not a function.`);
  const given = [result.answers, ...stubParameters.map((parameter) => [checker.getTypeOfSymbol(parameter)])];
  const { parameters, isGeneric } = compiler.signatureParts(signature);
  for (const [index, parameter] of isGeneric ? [] : parameters.entries()) {
    const own = stubParameters[index - 1];
    if (isRest(compiler, parameter) || (own && isRest(compiler, own))) break;
    const declaration = firstDeclaration(compiler, parameter) as ts.ParameterDeclaration | undefined;
    const wanted = checker.getTypeOfSymbol(parameter);
    const fits = given[index]?.every((type) => checker.isTypeAssignableTo(type, wanted));
    if (fits ?? declaration?.questionToken ?? declaration?.initializer) continue;
    const call = `${name}(${["value", ...stubParameters.map((one) => one.name)].join(", ")})`;
    return refuse(
      `The check is called as ${call}, which does not fit its parameter ${parameter.name}: ${show(compiler, wanted)}.`,
    );
  }
  const ignored = isGeneric ? undefined : ignoredVerdict(compiler, signature, result);
  if (ignored) {
    return refuse(`${name} returns ${show(compiler, ignored)}, which would pass every reply. Throw, or return false.`);
  }
  for (const [parameter, { value }] of scope.parameters) {
    // The check's first parameter is the value.
    if ("argument" in value.root && value.root.argument + 1 < parameters.length) scope.tested.add(parameter);
  }
  return callable(compiler, found);
}

/** A check's result, if it looks like a message or a report. A validator that throws may give the value back. */
function ignoredVerdict(compiler: Compiler, check: ts.Signature, result: Result): ts.Type | undefined {
  const verdict = awaitedResult(compiler, check);
  const isPlain = (type: ts.Type): boolean =>
    isAbsence(compiler, type) || isType(compiler, type, "BooleanLike", "NumberLike", "Unknown");
  const isSound =
    unionMembers(compiler, verdict).every(isPlain) || compiler.checker.isTypeAssignableTo(verdict, result.type);
  return isSound ? undefined : verdict;
}

export function readModel({ compiler, scope, report }: StubContext, section: Section): StubPlan["model"] {
  const text = textOfSection(section);
  const span = spanOfValue(section);
  const path = solePath(section, { needsBraces: true });
  if (path) {
    const found = scope.resolve(path, { span, within: "module" });
    if (
      !found ||
      isType(compiler, found.type, "Any") ||
      propertyType(compiler, compiler.checker.getNonNullableType(found.type), "generate")
    )
      return found?.value;
    return void report(
      "bad-tag-value",
      span,
      `{${path.written}} is a ${show(compiler, found.type)}, not a model such as openai("${SUGGESTED_OPENAI_MODEL}").`,
    );
  }
  const named = parseModelName(text);
  if (named && (named.provider === "local" || !/\s/.test(named.name))) return named;
  const providers = Object.keys(PROVIDER_ENTRIES);
  const { advice, fix } = suggest({ written: text.split(":")[0] ?? "", start: span.start }, named ? [] : providers);
  report(
    "bad-tag-value",
    span,
    `@model takes provider:name or {value}.${advice} The providers are ${providers.join(", ")}.`,
    fix,
  );
  return undefined;
}

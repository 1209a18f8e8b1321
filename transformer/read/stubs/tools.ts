import type ts from "typescript";
import type { Span } from "../../plan/diagnostics.js";
import { bare } from "../../plan/graph.js";
import type { Slot, ToolInput, ToolPlan } from "../../plan/plan.js";
import type { ObjectShape, Property, Shape } from "../../plan/shape.js";
import { asDescription, type Doc, readDoc } from "../comments.js";
import type { Compiler } from "../compiler.js";
import { constantOf } from "../constant.js";
import {
  ancestorsOf,
  builtInName,
  callSignatures,
  firstDeclaration,
  isAbsence,
  isType,
  markerOf,
  originOfNode,
  propertyType,
  show,
  unionMembers,
} from "../queries.js";
import { SAFE_NAME } from "../registrations/literals.js";
import { is } from "../syntax.js";
import { refine } from "../types/constraints.js";
import { documented } from "../types/doc-tags.js";
import { verify } from "../types/invalid.js";
import { innerSite } from "../types/site.js";
import { constraintIn, isConstraintTag, STRAY_ADVICE } from "../types/stray-tags.js";
import { readPresent } from "../types/unions.js";
import type { FileContext } from "./context.js";
import { schemaTypeParameter } from "./generics.js";

export interface ToolSource {
  name: string;
  type: ts.Type;
  declaration: ts.Node | undefined;
  span: Span;
}

export function readTool(context: FileContext, { name, type, declaration, span }: ToolSource): ToolPlan | undefined {
  const { compiler, types, report } = context;
  const refuse = (message: string): undefined => void report("bad-tool", span, `The tool ${name} ${message}`);
  const [signature, overload] = callSignatures(compiler, type);
  if (!signature) return refuse(`is a ${show(compiler, type)}, not a function.`);
  if (overload) return refuse("is overloaded. Wrap it in a function with one signature.");
  const parts = compiler.signatureParts(signature);
  if (parts.isGeneric) return refuse("is generic. Wrap it in a function with concrete types.");
  const inner = wrappedBy(compiler, parts) ?? parts;
  if (!SAFE_NAME.test(name))
    return refuse("needs a name of up to 64 ASCII letters, digits and _, as providers take no other.");
  const holder = inner.parameters.find((one) => holdsToolContext(compiler, compiler.checker.getTypeOfSymbol(one)));
  if (holder)
    return refuse("has a ToolContext inside an object, which the model writes. Make it a parameter of its own.");
  const docs = [declaration, inner.declaration].map((node) => readDoc(compiler, node, ["param", "returns"]));
  const doc = docs.find(({ description, tags }) => description || tags.length > 0) ?? { tags: [] };
  const stray = originOfNode(compiler, inner.declaration) === "project" && strayTagIn(doc);
  if (stray) return refuse(`has @${stray} in the function's own comment, ${STRAY_ADVICE}`);
  const input = readInput(context, inner.parameters, doc);
  verify(input.shape, { direction: "read", root: name, span }, report);

  const returned = compiler.checker.getReturnTypeOfSignature(signature);
  const awaited = compiler.checker.getAwaitedType(returned) ?? returned;
  if (unionMembers(compiler, awaited).every((member) => isAbsence(compiler, member))) {
    return { ...input, name, description: doc.description };
  }
  const unusable = unionMembers(compiler, awaited)
    .map((member) => whyNoResult(compiler, member))
    .find(Boolean);
  if (unusable) return refuse(unusable);
  const result = types.complete(parts.declaration?.type, parts.declaration?.type, (site) =>
    types.read(awaited, awaited === returned ? site : innerSite(compiler, site, 0)),
  );
  verify(result, { direction: "write", root: `${name}()`, span }, report);
  return { ...input, name, description: doc.description, result };
}

type SignatureParts = ReturnType<Compiler["signatureParts"]>;

/** The stub whose parameters a `Wrapper` has, such as the one that was given to `assess`. */
function wrappedBy(
  compiler: Compiler,
  { declaration, parameters: [rest] }: SignatureParts,
): SignatureParts | undefined {
  if (!rest || !is(compiler, declaration?.parent, "TypeAliasDeclaration")) return undefined;
  const { tags } = readDoc(compiler, declaration.parent);
  if (!tags.some(({ name, text }) => name === "declaim" && text === "Wrapper")) return undefined;
  const args = compiler.checker.getTypeOfSymbol(rest);
  const label = compiler.checker.isTupleType(args) ? compiler.firstLabelOf(args) : undefined;
  const signature =
    is(compiler, label, "Parameter") &&
    compiler.checker.getSignatureFromDeclaration(label.parent as ts.SignatureDeclaration);
  const inner = signature ? compiler.signatureParts(signature) : undefined;
  // A generic function's own parameters do not have the types that it was given.
  const types = compiler.typeArgumentsOf(args);
  const fits = (parameter: ts.Symbol, index: number): boolean =>
    compiler.checker.isTypeAssignableTo(compiler.checker.getTypeOfSymbol(parameter), types[index] as ts.Type);
  return inner?.parameters.length === types.length && inner.parameters.every(fits) ? inner : undefined;
}

/** What a stub may return, and a tool may not. */
function whyNoResult(compiler: Compiler, type: ts.Type): string | undefined {
  const isStream = [type, ...ancestorsOf(compiler, type)].some((one) =>
    /^Async(Iterable|Generator)/.test(builtInName(compiler, one) ?? ""),
  );
  if (isStream) return "returns a stream, but the model takes a result whole. Return a promise of the whole value.";
  const items = compiler.checker.isArrayType(type) ? compiler.typeArgumentsOf(type) : [type];
  const hasCalls = items
    .flatMap((item) => unionMembers(compiler, item))
    .some((item) => markerOf(compiler, item, "declaim.toolCall"));
  return hasCalls ? "returns tool calls, which nothing would run. Give it a return type without ToolCall." : undefined;
}

/** A function's parameters as the properties of one object. */
export function readInput(context: FileContext, parameters: readonly ts.Symbol[], doc: Doc): ToolInput {
  const { compiler } = context;
  const described = parameterDocs(doc);
  const shape: ObjectShape = { kind: "object", properties: [] };
  const taken = new Set(parameters.map(({ name }) => name));
  const slots = parameters.map((parameter, index): Slot => {
    const type = compiler.checker.getTypeOfSymbol(parameter);
    if (isToolContext(compiler, type)) return { kind: "context", isRequired: needsContext(compiler, type) };
    const declaration = firstDeclaration(compiler, parameter) as ts.ParameterDeclaration | undefined;
    const isNamed = !declaration || is(compiler, declaration.name, "Identifier");
    const typeName = schemaTypeParameter(compiler, type);
    if (typeName !== undefined) {
      const description = described.get(parameter.name) ?? `The JSON Schema of ${typeName}.`;
      const schema: Shape = { kind: "record", key: { kind: "string" }, item: { kind: "json" } };
      shape.properties.push({ name: parameter.name, shape: schema, optional: false, description });
      return { kind: "schema", key: parameter.name };
    }
    const property = readParameter(context, isNamed ? parameter.name : `argument${index + 1}`, type, declaration);
    property.description ??= described.get(property.name);
    const object = bare(property.shape);
    const isPattern =
      is(compiler, declaration?.name, "ObjectBindingPattern") && object.kind === "object" && !object.rest;
    if (isPattern && object.properties.every(({ name }) => !taken.has(name)) && !hasChecks(property.shape)) {
      const defaults = patternDefaults(declaration.name);
      for (const inner of object.properties) {
        taken.add(inner.name);
        shape.properties.push({
          ...inner,
          shape: withDefault(compiler, inner.shape, defaults.get(inner.name)),
          description: inner.description ?? described.get(inner.name),
        });
      }
      return { kind: "pattern", keys: object.properties.map(({ name }) => name) };
    }
    shape.properties.push(property);
    return { kind: declaration?.dotDotDotToken ? "rest" : "one", key: property.name };
  });
  return { shape, slots };
}

/** A part of one, such as `Pick<ToolContext, "context">`, counts too: the model must never write the context. */
function isToolContext(compiler: Compiler, type: ts.Type): boolean {
  const properties = propertiesOf(compiler, type);
  return (
    markerOf(compiler, compiler.checker.getNonNullableType(type), "declaim.toolContext") !== undefined ||
    (properties.length > 0 && properties.every((property) => isOfToolContext(compiler, property)))
  );
}

function holdsToolContext(compiler: Compiler, type: ts.Type): boolean {
  const isOne = (property: ts.Symbol): boolean =>
    isOfToolContext(compiler, property) || isToolContext(compiler, compiler.checker.getTypeOfSymbol(property));
  return !isToolContext(compiler, type) && propertiesOf(compiler, type).some(isOne);
}

function propertiesOf(compiler: Compiler, type: ts.Type): readonly ts.Symbol[] {
  const present = compiler.checker.getNonNullableType(type);
  return isType(compiler, present, "Object", "Intersection") ? compiler.checker.getPropertiesOfType(present) : [];
}

function isOfToolContext(compiler: Compiler, property: ts.Symbol): boolean {
  if (property.name !== "context" && property.name !== "signal") return false;
  const owner = firstDeclaration(compiler, property)?.parent;
  if (!is(compiler, owner, "InterfaceDeclaration") || owner.name.text !== "ToolContext") return false;
  return markerOf(compiler, compiler.checker.getTypeAtLocation(owner.name), "declaim.toolContext") !== undefined;
}

function needsContext(compiler: Compiler, toolContext: ts.Type): boolean {
  const context = propertyType(compiler, compiler.checker.getNonNullableType(toolContext), "context");
  const mayLack = (member: ts.Type): boolean =>
    isAbsence(compiler, member) || isType(compiler, member, "Any", "Unknown");
  return context !== undefined && !unionMembers(compiler, context).some(mayLack);
}

/** The defaults in a pattern such as `{ limit = 10 }`, by the name of the property. */
function patternDefaults(pattern: ts.ObjectBindingPattern): Map<string, ts.Expression | undefined> {
  return new Map(
    pattern.elements.map((element) => [
      ((element.propertyName ?? element.name) as ts.Identifier).text,
      element.initializer,
    ]),
  );
}

/** Only shows the default: the function fills it in itself. */
function withDefault(compiler: Compiler, shape: Shape, initializer: ts.Expression | undefined): Shape {
  const initial = initializer && constantOf(compiler, initializer);
  return initial === undefined ? shape : refine(shape, { keywords: { default: initial }, checks: [] });
}

function hasChecks(shape: Shape): boolean {
  if (shape.kind === "refined") return shape.checks.length > 0 || hasChecks(shape.base);
  return shape.kind === "named" && hasChecks(shape.target);
}

function readParameter(
  { compiler, types }: FileContext,
  name: string,
  type: ts.Type,
  declaration: ts.ParameterDeclaration | undefined,
): Property {
  const { shape: read = { kind: "undefined" }, mayBeAbsent } = types.complete(declaration?.type, declaration, (site) =>
    readPresent(types, type, site),
  );
  const { shape, description } = documented(compiler, declaration, read);
  const isRestList = declaration?.dotDotDotToken !== undefined && shape.kind === "array";
  return {
    name,
    shape: withDefault(compiler, shape, declaration?.initializer),
    optional: mayBeAbsent || isRestList || Boolean(declaration?.initializer ?? declaration?.questionToken),
    description,
  };
}

/** A constraint among a function's tags, or in the text of a `@param`. In a stub, a line of the prompt may look like one. */
function strayTagIn({ tags }: Doc): string | undefined {
  const isStub = tags.some(({ name }) => name === "prompt");
  const inParameters = tags.flatMap(({ name, text }) => (name === "param" && constraintIn(text)) || []);
  const own = isStub ? [] : tags.filter(({ name, text }) => isConstraintTag(name, text)).map(({ name }) => name);
  // The default that holds is the function's own, which a comment may repeat.
  return [...inParameters, ...own].find((name) => !name.startsWith("default"));
}

/** From `@param {type} [options.name=default] - text`, by the last name of each. A parameter's own beats a property's. */
function parameterDocs({ tags }: Doc): Map<string, string | undefined> {
  const pattern =
    /^(?:\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}\s*)?(?:\[([^\]=]+)[^\]]*\]|(?:\.\.\.)?([^\s:]+))\s*[-–—:]?\s*([\s\S]*)/;
  const described = new Map<string, string | undefined>();
  for (const { name, text } of tags) {
    const [, optional, plain, about = ""] = (/^(param|arg|argument)$/.test(name) && pattern.exec(text)) || [];
    const path = (optional ?? plain)?.split(".") ?? [];
    const key = path.at(-1);
    if (key && (path.length === 1 || !described.has(key))) described.set(key, asDescription(about));
  }
  return described;
}

import type ts from "typescript";
import type { Traits } from "../../../src/codec/encode/writer.js";
import { isError, type Problem } from "../../plan/diagnostics.js";
import { bare } from "../../plan/graph.js";
import type { CustomShape, Shape } from "../../plan/shape.js";
import type { Compiler } from "../compiler.js";
import { ancestorsOf, callSignatures, isSymbol, isType, show, unionMembers } from "../queries.js";
import { invalid, noJsonForm, registrationToWrite } from "../types/invalid.js";
import type { TypeReader } from "../types/reader.js";
import { type Scope, type Site, siteAt } from "../types/site.js";
import { argumentSite } from "../types/written-arguments.js";
import { duplicateProblem, type Registration } from "./find.js";
import { fitParameters } from "./hand-written.js";
import { type Bindings, matchAlias, matchParts } from "./match.js";

interface Match {
  registration: Registration;
  bindings: Bindings;
  instance: ts.Type;
}

/** The shape of a type by its registration, if it has one. One that only nearly covers it is an error. */
export function readRegistered(
  reader: TypeReader,
  type: ts.Type,
  parts: readonly ts.Type[],
  site: Site,
  readUnregistered: () => Shape,
): Shape {
  const { compiler } = reader;
  const { inside } = site.scope;
  // Nor does a registration that this one replaces apply in its place.
  if (inside?.parts.length === parts.length && matchParts(compiler, inside.parts, parts)) {
    const shape = readUnregistered();
    const advice =
      "A registration doesn't apply inside its own wire type: give that an interface, which may be recursive.";
    return shape.kind === "invalid" ? noJsonForm(show(compiler, type), advice) : shape;
  }
  const [best, ...others] = matchesOf(reader, type, parts, site);
  if (!best) {
    const inherited = parts
      .flatMap((part) => ancestorsOf(compiler, part))
      .filter((ancestor) => isSymbol(compiler, compiler.symbolOf(ancestor), "Class"))
      .flatMap((ancestor) => matchesOf(reader, ancestor, [ancestor], site));
    if (inherited[0]) return narrower(reader, type, inherited[0], site);
    const shape = readUnregistered();
    const wider = shape.kind === "invalid" && widerInstance(reader, type, site);
    return wider ? narrower(reader, type, wider, site) : shape;
  }
  const { registration } = best;
  const conflicting = others.find(
    (other) =>
      (other.registration.isOwn === registration.isOwn && rank(other) === rank(best)) ||
      (!matchParts(compiler, other.registration.parts, registration.parts) && other.registration.parts.length !== 1),
  );
  if (conflicting) return problemAt(duplicateProblem(registration, conflicting.registration));
  const isBrand = parts.some((part) => !isType(compiler, part, "Object"));
  return parts.length > registration.parts.length && !isBrand
    ? narrower(reader, type, best, site)
    : readCustom(reader, best, site);
}

/** The more a registration says of a type, the better it fits. */
function rank({ registration }: Match): number {
  return registration.parts.length * 4 + Number(registration.isOwn) * 2 + Number(!registration.info.isFactory);
}

function matchesOf(
  { compiler, registrations }: TypeReader,
  type: ts.Type,
  parts: readonly ts.Type[],
  site: Site,
): Match[] {
  const found = registrations().flatMap((registration) => {
    if (registration === site.scope.inside) return [];
    const byAlias = registration.parts.length > 1 ? matchAlias(compiler, registration.type, type) : undefined;
    const bindings = byAlias ?? matchParts(compiler, registration.parts, parts);
    return bindings ? [{ registration, bindings, instance: parts[0] as ts.Type }] : [];
  });
  return found.sort((a, b) => rank(b) - rank(a));
}

/** The registration of `DateTime<boolean>` can write a `DateTime<true>`, which is what luxon's own functions give. */
function widerInstance({ compiler, registrations }: TypeReader, type: ts.Type, site: Site): Match | undefined {
  const symbol = compiler.symbolOf(type);
  if (!isSymbol(compiler, symbol, "Class", "Interface")) return undefined;
  const found = registrations()
    .filter((one) => one !== site.scope.inside && !one.info.isFactory && compiler.symbolOf(one.type) === symbol)
    .filter((one) => compiler.checker.isTypeAssignableTo(type, one.type));
  const [registration, second] = found.some(({ isOwn }) => isOwn) ? found.filter(({ isOwn }) => isOwn) : found;
  return registration && !second ? { registration, bindings: new Map(), instance: type } : undefined;
}

function problemAt({ name, message }: Problem): Shape {
  return invalid(name, (path) => `At ${path}: ${message}`);
}

function narrower(reader: TypeReader, type: ts.Type, match: Match, site: Site): Shape {
  const [name, { info }] = [show(reader.compiler, type), match.registration];
  const message = (path: string): string =>
    `${name}, at ${path}, is narrower than ${info.typeName}, which is all that the registration "${info.name}" ` +
    `can produce. Write ${info.typeName}, or else: ${registrationToWrite(name)}`;
  return invalid("unregistered-subclass", message, readCustom(reader, match, site));
}

function readCustom(reader: TypeReader, { registration, bindings, instance }: Match, site: Site): Shape {
  const { info, symbol, problems } = registration;
  const error = problems.find(isError);
  if (error) return problemAt(error);
  const reference = symbol && reader.referenceTo(symbol);
  if (!reference) {
    const message =
      `The registration "${info.name}" in ${info.file} cannot be imported through a public specifier. ` +
      "Import the entry of its package that exports it, or register the type in the project.";
    return problemAt({ name: "unreachable-registration", message });
  }
  const read = (): Shape => {
    const bound = [...bindings].map(
      ([parameter, type]) => [parameter, { type, site: argumentSite(reader.compiler, site, instance, type) }] as const,
    );
    const scope: Scope = { known: new Map(), inside: registration, bindings: new Map(bound) };
    return readWire(reader, registration, { ...site, scope }, reference);
  };
  const { name, description } = info;
  // An instance of a generic registration is already known by its type, in the scope that it was met in.
  if (info.isFactory) return { kind: "named", name, description, target: read() };
  return Object.assign(reader.named(info, reader.rootScope, name, undefined, read), { description });
}

/** Also run for a registration that no stub uses, so that its own file reports its mistakes. */
export function readWire(
  reader: TypeReader,
  registration: Registration,
  site: Site,
  reference: CustomShape["reference"],
): CustomShape {
  const { info, wire, wireNode } = registration;
  const custom: CustomShape = {
    kind: "custom",
    registration: info,
    reference,
    wire: reader.read(wire, siteAt(site, wireNode)),
    traits: traitsOf(reader.compiler, registration),
  };
  reader.atEnd(() => {
    if (leadsTo(custom.wire, custom, new Set())) {
      const message = `The wire type of "${info.name}" leads back to it with no object or array in between.`;
      custom.wire = problemAt({ name: "circular-wire-type", message });
    } else if (info.parameters) {
      const fitted = fitParameters(info.parameters, custom.wire);
      const message = `The parameters of "${info.name}" do not fit its wire type: ${fitted}. Fix them, or leave them out to have the schema generated.`;
      custom.wire = typeof fitted === "string" ? problemAt({ name: "parameters-mismatch", message }) : fitted;
    }
  });
  return custom;
}

function leadsTo(shape: Shape, goal: Shape, seen: Set<Shape>): boolean {
  const core = bare(shape);
  if (core === goal) return true;
  if (seen.has(core)) return false;
  seen.add(core);
  const next = core.kind === "union" ? core.members : core.kind === "custom" ? [core.wire] : [];
  return next.some((inner) => leadsTo(inner, goal, seen));
}

const MOST_TRAITS = 12;

function traitsOf(compiler: Compiler, { type, parts, info }: Registration): Traits {
  const { checker } = compiler;
  const symbol = compiler.symbolOf(type);
  const name = isSymbol(compiler, symbol, "Class", "Interface") ? (symbol?.name ?? info.name) : info.name;
  const primitives = { StringLike: "string", NumberLike: "number", BigIntLike: "bigint", BooleanLike: "boolean" };
  for (const [flag, kind] of Object.entries(primitives)) {
    if (parts.some((part) => isType(compiler, part, flag as keyof typeof primitives))) return { name, typeof: kind };
  }
  // The other parts of an intersection may be brands, which no value really has.
  const properties = checker
    .getPropertiesOfType(parts[0] ?? type)
    .filter((property) => !isSymbol(compiler, property, "Optional") && !/^(__|#)/.test(String(property.escapedName)))
    .map((property): [string, unknown[]?] => {
      const values = unionMembers(compiler, checker.getTypeOfSymbol(property)).map((one) =>
        compiler.literalValueOf(one),
      );
      const isTag = values.length === 1 && values[0] !== undefined && typeof values[0] !== "bigint";
      return isTag ? [property.name, values] : [property.name];
    })
    .sort((a, b) => b.length - a.length || (a[0] < b[0] ? -1 : 1));
  return {
    name,
    typeof: callSignatures(compiler, type).length > 0 ? "function" : "object",
    properties: properties.slice(0, MOST_TRAITS),
    isClass: isSymbol(compiler, symbol, "Class") || undefined,
  };
}

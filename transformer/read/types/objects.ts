import type ts from "typescript";
import { joinLines } from "../../plan/keywords.js";
import type { ObjectShape, Property, Shape } from "../../plan/shape.js";
import { readDoc } from "../comments.js";
import type { Compiler } from "../compiler.js";
import {
  ancestorsOf,
  builtInName,
  callSignatures,
  firstDeclaration,
  intersectionParts,
  isSymbol,
  isType,
  markerOf,
  originOfNode,
  show,
} from "../queries.js";
import { annotationOf, hasKind } from "../syntax.js";
import { readAnyObject } from "./any.js";
import { readClass } from "./classes.js";
import { documented, TAGS } from "./doc-tags.js";
import { noJsonForm, registrationToWrite } from "./invalid.js";
import { readListLike, readTuple } from "./lists.js";
import { orderProperties } from "./order.js";
import { applyPassage, badQuote, QUOTE_MARKER } from "./quotes.js";
import type { TypeReader } from "./reader.js";
import { innerSite, type Site, siteAt } from "./site.js";
import { replacesValues, type Source, sourcesOf } from "./sources.js";
import { NUMERIC_KEY } from "./strings.js";
import { readPresent } from "./unions.js";
import { mentionsAlias } from "./written-arguments.js";

const MARKER = /^(typia\.tag|declaim\.(oneOf|quote|passage))$/;

const NAMELESS_ADVICE = "Leave it out, with Omit or Pick, or write a type of your own that has only data.";

/** Reads an object type that has no registration, or an intersection of such types. */
export function readObject(reader: TypeReader, type: ts.Type, site: Site): Shape {
  const { compiler } = reader;
  const { checker } = compiler;
  if (checker.isTupleType(type)) return readTuple(reader, type, site);
  const builtIn = readBuiltIn(reader, type, site);
  if (builtIn) return builtIn;
  const refuse = (why: string, whenWritten?: Shape): Shape => {
    const name = show(compiler, site.branded ?? type);
    // A registration matches by declaration, so a copy of a nameless type would match nothing.
    const advice = name.startsWith("{") ? NAMELESS_ADVICE : registrationToWrite(name);
    return noJsonForm(name, `${why} ${advice}`, whenWritten);
  };
  const symbol = compiler.symbolOf(type);
  const isConstructor = checker.getSignaturesOfType(type, compiler.enums.SignatureKind.Construct).length > 0;
  if (isConstructor || callSignatures(compiler, type).length > 0) {
    return noJsonForm(show(compiler, type), "It is a function. Leave it out, with Omit or Pick.");
  }
  if (markerOf(compiler, type, QUOTE_MARKER) && checker.getPropertiesOfType(type).length === 1) return badQuote();
  const properties = checker.getPropertiesOfType(type).filter(({ name }) => !MARKER.test(name));
  const ancestors = ancestorsOf(compiler, type);
  const list = isSymbol(compiler, symbol, "Class") ? undefined : readListLike(reader, type, site);
  if (list) return list;
  if (ancestors.some((ancestor) => builtInName(compiler, ancestor) === "Uint8Array")) {
    return refuse("Write Uint8Array, or else:", { kind: "bytes" });
  }
  if (isSymbol(compiler, symbol, "Class")) return readClass(reader, type, site);
  if (intersectionParts(compiler, type).some((part) => isInstance(compiler, part))) {
    return refuse("Its values are instances of a class.");
  }
  const method = orderProperties(
    compiler,
    properties.filter((property) => isSymbol(compiler, property, "Method")),
    [],
  )[0];
  if (method) return refuse(`It has methods, such as ${method.name.replace(/^__@(\w+).*/, "[Symbol.$1]")}().`);
  return applyPassage(compiler, type, readFields(reader, type, properties, site));
}

function isInstance(compiler: Compiler, type: ts.Type): boolean {
  const isPlatformClass = (part: ts.Type): boolean =>
    builtInName(compiler, part) !== undefined && isSymbol(compiler, compiler.symbolOf(part), "Variable");
  return (
    isSymbol(compiler, compiler.symbolOf(type), "Class") || [type, ...ancestorsOf(compiler, type)].some(isPlatformClass)
  );
}

function readBuiltIn(reader: TypeReader, type: ts.Type, site: Site): Shape | undefined {
  const { compiler } = reader;
  const argument = (index: number): Shape =>
    reader.read(compiler.typeArgumentsOf(type)[index] as ts.Type, innerSite(compiler, site, index));
  switch (compiler.checker.isArrayType(type) ? "Array" : builtInName(compiler, type)) {
    case "Array":
      return { kind: "array", item: argument(0) };
    case "Set":
    case "ReadonlySet":
      return { kind: "set", item: argument(0) };
    case "Map":
    case "ReadonlyMap":
      return { kind: "map", key: argument(0), item: argument(1) };
    case "Date":
      return { kind: "date" };
    case "URL":
      return { kind: "url" };
    case "Uint8Array":
      return { kind: "bytes" };
    case "String":
    case "Number":
    case "Boolean":
      return noJsonForm(show(compiler, type), `Write ${show(compiler, type).toLowerCase()}.`);
    case "Object":
      return readAnyObject(compiler, "Object", site);
    case "Promise":
      return noJsonForm(show(compiler, type), "Write the type that it resolves to.");
    default:
      return undefined;
  }
}

/** An object of these properties and the type's index signature. The properties' own types are read later. */
export function readFields(reader: TypeReader, type: ts.Type, given: readonly ts.Symbol[], site: Site): Shape {
  const { compiler } = reader;
  // A key that is a symbol is a brand, which no value really has.
  const properties = given.filter(({ escapedName }) => !String(escapedName).startsWith("__@"));
  reader.spend(type, properties.length);
  const rest = readIndexSignature(reader, type, site);
  if (rest && "kind" in rest) return rest;
  if (rest && properties.length === 0) return { kind: "record", ...rest };
  const object: ObjectShape = { kind: "object", properties: [], rest };
  reader.later(() => {
    const own = firstDeclaration(compiler, compiler.symbolOf(type));
    const starts = own && originOfNode(compiler, own) !== "lib" ? [own, ...site.around] : site.around;
    const template = hasKind(compiler, own, "MappedType") ? annotationOf(own) : undefined;
    const sources = sourcesOf(compiler, properties, site);
    const ordered = orderProperties(compiler, properties, starts, sources);
    object.properties = ordered.flatMap((one) => readProperty(reader, one, site, template, sources.get(one)));
    const kept = new Set(object.properties.map(({ name }) => name));
    object.forbidden = ordered.map(({ name }) => name).filter((name) => !kept.has(name));
  });
  return object;
}

/** `template` is the type that a mapped type gives its properties. */
function readProperty(
  reader: TypeReader,
  property: ts.Symbol,
  site: Site,
  template?: ts.TypeNode,
  source?: Source,
): Property[] {
  const { compiler } = reader;
  const first = firstDeclaration(compiler, property);
  const type = compiler.checker.getTypeOfSymbol(property);
  // `{ [K in keyof T]: number }` takes the names of T's properties, and not their constraints.
  const isReplaced = template !== undefined && replacesValues(compiler, template);
  const copied = isReplaced || source?.isReplaced ? undefined : source?.declaration;
  const isOwnCopy = copied !== undefined && originOfNode(compiler, copied) === "project";
  const declarations = isOwnCopy ? [copied] : compiler.declarationsOf(property);
  const annotation = first ? annotationOf(first) : innerSite(compiler, site, 1).node;
  const copiedAnnotation =
    isOwnCopy && mentionsAlias(compiler, annotationOf(copied)) ? annotationOf(copied) : undefined;
  const node = isReplaced ? template : (copiedAnnotation ?? annotation);
  let { shape, mayBeAbsent } = readPresent(reader, type, {
    ...siteAt(site, node, first ?? node),
    source: first ?? copied,
  });
  if (!shape) return [];
  let description: string | undefined;
  // An intersection's property has a declaration in each part, and the constraints of all of them hold.
  for (const declaration of declarations) {
    const result = documented(compiler, declaration, shape, template !== undefined || isOwnCopy);
    shape = isReplaced ? shape : result.shape;
    description = joinLines(
      description,
      isReplaced ? readDoc(compiler, declaration, TAGS).description : result.description,
    );
  }
  return [
    { name: property.name, shape, optional: mayBeAbsent || isSymbol(compiler, property, "Optional"), description },
  ];
}

function readIndexSignature(reader: TypeReader, type: ts.Type, site: Site): ObjectShape["rest"] | Shape {
  const { compiler } = reader;
  const signatures = compiler.checker
    .getIndexInfosOfType(type)
    .filter(({ keyType }) => !isType(compiler, keyType, "ESSymbol"));
  const widest = signatures.find(({ keyType }) => isType(compiler, keyType, "String")) ?? signatures[0];
  if (!widest) return undefined;
  const value = compiler.indexedType(widest);
  const isCovered = (other: ts.IndexInfo): boolean =>
    other === widest || (isType(compiler, widest.keyType, "String") && compiler.indexedType(other) === value);
  if (!signatures.every(isCovered)) return noJsonForm(show(compiler, type), "Give it one index signature.");
  const member = (firstDeclaration(compiler, compiler.symbolOf(type)) as ts.TypeLiteralNode | undefined)?.members?.find(
    ({ kind }) => kind === compiler.enums.SyntaxKind.IndexSignature,
  );
  const at = member ? siteAt(site, annotationOf(member)) : innerSite(compiler, site, 1);
  const { shape } = readPresent(reader, value, at);
  if (!shape) return undefined;
  const isNumeric = intersectionParts(compiler, widest.keyType).some((part) => isType(compiler, part, "NumberLike"));
  const key = isNumeric ? NUMERIC_KEY : reader.read(widest.keyType, innerSite(compiler, site, 0));
  return { key, item: documented(compiler, member, shape).shape };
}

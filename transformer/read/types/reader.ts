import type ts from "typescript";
import { bare } from "../../plan/graph.js";
import type { Named, Reference, Shape } from "../../plan/shape.js";
import { readDoc } from "../comments.js";
import type { Compiler } from "../compiler.js";
import { firstDeclaration, intersectionParts, isSymbol, isType, originOfNode, show } from "../queries.js";
import { readRegistered } from "../registrations/apply.js";
import type { Registration } from "../registrations/find.js";
import { annotationOf, hasKind, is } from "../syntax.js";
import { readAny, readAnyObject } from "./any.js";
import { isAmong, refine } from "./constraints.js";
import { documented } from "./doc-tags.js";
import { readIntersection } from "./intersections.js";
import { invalid, noJsonForm } from "./invalid.js";
import { nameOf, ownDeclaration } from "./names.js";
import { readObject } from "./objects.js";
import { aliasNamedBy, type Scope, type Site, siteAt } from "./site.js";
import { readTemplate } from "./strings.js";
import { isComputedFromParameter, ON_TYPE_PARAMETERS, stubParameterName } from "./type-parameters.js";
import { applyTags, isTag } from "./typia-tags.js";
import { readMembers, writtenMembers } from "./unions.js";
import { followSyntax, withArguments } from "./written-arguments.js";

/** How often one generic declaration may nest inside itself, each time with new type arguments. */
const MOST_NESTING = 24;
const MOST_TYPES = 20_000;
/** The properties that one use may read, plus its visits to objects and unions. All of FHIR takes 23,000. */
const MOST_WORK = 70_000;
/** A file that has one oversized type fails anyway, and must not take as long again for each other use of it. */
const SUSPECT_WEIGHT = 10;

const PRIMITIVES = [
  ["String", "string"],
  ["Number", "number"],
  ["Boolean", "boolean"],
  ["BigInt", "bigint"],
  ["Null", "null"],
] as const;

const UNFINISHED = noJsonForm("The type", "It refers to itself with nothing in between.");

const OVERSIZED = invalid(
  "oversized-type",
  (path) =>
    `The type at ${path} reaches too many other types for a schema that a model could read. ` +
    "Write an interface of your own, with only the properties that you need and plain types for them. " +
    "Pick helps only if it leaves out each property that leads to the other types.",
);

/** Turns the types of one file into shapes. A type that many stubs use is read once. */
export class TypeReader {
  readonly rootScope: Scope = { known: new Map() };
  private readonly pending: (() => void)[] = [];
  private readonly finishing: (() => void)[] = [];
  private readonly recursive = new Set<Shape>();
  /** Why the type at hand is read no further. */
  private cutShort: Shape | undefined;
  private types = 0;
  private work = 0;
  /** The parts of types that were found oversized. */
  private readonly suspects = new Set<unknown>();

  constructor(
    readonly compiler: Compiler,
    /** Asked for only when a type is read, as finding them means a look at every file. */
    readonly registrations: () => readonly Registration[],
    /** How this file's generated code can reach a declaration. */
    readonly referenceTo: (symbol: ts.Symbol) => Reference | undefined,
  ) {}

  /** Runs `read` with a site for `node`, and completes all that it started. */
  complete<T>(node: ts.TypeNode | undefined, context: ts.Node | undefined, read: (site: Site) => T): T {
    this.types = 0;
    this.work = 0;
    // With every key from the start, the many copies of a site are several times quicker to make.
    const root: Site = {
      scope: this.rootScope,
      node,
      written: undefined,
      around: [],
      source: undefined,
      branded: undefined,
      lineage: [],
    };
    const result = read(siteAt(root, node, context));
    // Last in, first out: going deep first finds a type that never ends before its breadth has grown.
    for (let task = this.pending.pop(); task; task = this.pending.pop()) if (!this.cutShort) task();
    for (const task of this.finishing.splice(0)) task();
    if (this.cutShort === OVERSIZED) for (const type of this.rootScope.known.keys()) this.suspects.add(type);
    // What was cut short must not be taken for the truth about a harmless type.
    if (this.cutShort) {
      this.rootScope.known.clear();
      this.rootScope.variants?.clear();
    }
    this.cutShort = undefined;
    return result;
  }

  later(task: () => void): void {
    this.pending.push(task);
  }

  /** Counts towards the limit on a type's size. */
  spend(type: ts.Type, work: number): void {
    this.work += this.suspects.has(type) ? work * SUSPECT_WEIGHT : work;
  }

  /** For what needs whole shapes. */
  atEnd(task: () => void): void {
    this.finishing.push(task);
  }

  read(type: ts.Type, given: Site, branded?: ts.Type): Shape {
    const { compiler } = this;
    const bound = given.scope.bindings?.get(type);
    if (bound) return this.read(bound.type, { ...bound.site, lineage: given.lineage });
    const site = { ...given, node: followSyntax(compiler, given) };
    const alias = aliasNamedBy(compiler, site.node);
    const own = ownDeclaration(compiler, type);
    if (alias && alias !== own && compiler.checker.getTypeFromTypeNode(alias.type) === type) {
      const scope = site.scope.outer ?? site.scope;
      const inner = { ...siteAt(site, alias.type), scope, written: undefined, lineage: [] };
      return this.named(alias, scope, alias.name.text, alias, () => this.read(type, inner));
    }
    // What is left of `Percent | null` without its null.
    const isNarrowed = is(compiler, alias?.type ?? site.node, "UnionType") && !isType(compiler, type, "Union");
    const member = isNarrowed && writtenMembers(compiler, [type], site, undefined)?.[0]?.node;
    if (member && member !== site.node) return this.read(type, { ...site, node: member });
    if (!isType(compiler, type, "Object", "Union", "Intersection")) return this.leaf(type, site);
    // Alone, as in `OneOf<"names"> | "Unknown"`, it is a string too.
    if (compiler.symbolOf(type)?.name === "OneOf" && isTag(compiler, type))
      return applyTags(compiler, { kind: "string" }, [type]);
    const isPlain = own !== undefined && !(own as ts.InterfaceDeclaration).typeParameters;
    const generic = mappedSource(compiler, type) ?? own ?? compiler.symbolOf(type) ?? compiler.targetOf(type);
    // Meeting a declaration for the first time is progress, of which there can be only so much.
    const earlier = site.lineage.includes(generic) ? site.lineage : new Set(site.lineage);
    const lineage = isPlain ? [] : [...earlier, generic];
    const { scope, written } = withArguments(compiler, site, isPlain ? own : undefined);
    const known = scope.known.has(type);
    this.spend(type, 1);
    const isOversized = !known && (++this.types > MOST_TYPES || this.work > MOST_WORK);
    const nesting = lineage.filter((one) => one === generic).length;
    // A type that doubles at each level is oversized long before it is that deep.
    if (!known && nesting > (isOversized ? MOST_NESTING / 4 : MOST_NESTING)) {
      const name = nameOf(compiler, type, 0) ?? genericName(compiler, lineage) ?? "The type";
      const advice = "Make it refer to itself with the same type arguments, or limit its depth.";
      this.cutShort ??= invalid("endless-type", (path) => `${name} expands without end, at ${path}. ${advice}`);
    }
    if (isOversized) this.cutShort ??= OVERSIZED;
    if (!known && this.cutShort) return this.cutShort;
    const inner = {
      ...(own ? siteAt(site, annotationOf(own), own) : site),
      scope,
      written,
      lineage,
      source: site.node ?? site.source,
      branded,
    };
    return this.named(type, scope, nameOf(compiler, type), own, () => this.composite(type, inner));
  }

  /** Reads once what `key` stands for, and lets it refer to itself meanwhile. */
  named(
    key: unknown,
    scope: Scope,
    name: string | undefined,
    declaration: ts.Node | undefined,
    read: () => Shape,
  ): Shape {
    const known = scope.known.get(key);
    if (known?.kind === "named" && known.target === UNFINISHED) this.recursive.add(known);
    if (known) return known;
    const named: Named = { kind: "named", name, target: UNFINISHED };
    scope.known.set(key, named);
    const target = read();
    const core = bare(target);
    // A package's comment on a registered type is about its API, and not about the JSON that stands for it.
    const isManual = core.kind === "custom" && originOfNode(this.compiler, declaration) === "package";
    const { shape, description } = documented(this.compiler, isManual ? undefined : declaration, target);
    named.target = shape;
    named.description = description;
    if (core.kind === "custom" && shape === target && key !== core.registration) {
      // The registration has the say on the name, and on the description if it gives one.
      if (!this.recursive.has(named) && (!description || core.registration.description)) {
        scope.known.set(key, target);
        return target;
      }
      named.name = undefined;
    }
    if (name !== undefined || this.recursive.has(named) || ["object", "class", "custom"].includes(core.kind))
      return named;
    // One union may be written in two orders, so a type with no name is read afresh at each place.
    scope.known.delete(key);
    return shape;
  }

  private leaf(type: ts.Type, site: Site): Shape {
    const { compiler } = this;
    const value = compiler.literalValueOf(type);
    if (typeof value === "bigint") {
      const check = { test: isAmong([String(value)], "bigint"), expected: `"${value}"` };
      return refine({ kind: "bigint" }, { keywords: { enum: [String(value)] }, checks: [check] });
    }
    if (value !== undefined && (typeof value !== "number" || Number.isFinite(value))) {
      const member = compiler.symbolOf(type);
      const declaration = firstDeclaration(compiler, member);
      const { description } = readDoc(compiler, declaration);
      const name = typeof value === "number" ? (declaration as ts.EnumMember | undefined)?.name : undefined;
      const meaning = [name && "text" in name ? name.text : "", description].filter(Boolean).join(". ");
      return { kind: "literals", literals: [meaning ? { value, meaning } : { value }] };
    }
    for (const [flag, kind] of PRIMITIVES) if (isType(compiler, type, flag)) return { kind };
    if (isType(compiler, type, "Undefined", "Void")) return { kind: "undefined" };
    if (isType(compiler, type, "Unknown")) return { kind: "json" };
    const name = stubParameterName(compiler, type);
    if (name !== undefined) return { kind: "typeParameter", name };
    if (isType(compiler, type, "TemplateLiteral", "StringMapping")) return readTemplate(compiler, type);
    if (isType(compiler, type, "Any")) return readAny(compiler, type, site);
    if (isType(compiler, type, "NonPrimitive")) return readAnyObject(compiler, "object", site);
    return noJsonForm(show(compiler, type), adviceOn(compiler, type));
  }

  private composite(type: ts.Type, site: Site): Shape {
    const { compiler } = this;
    if (isType(compiler, type, "Boolean")) return { kind: "boolean" };
    if (isType(compiler, type, "Union")) return readMembers(this, compiler.partsOf(type), site, type);
    const all = intersectionParts(compiler, type);
    const tags = all.length > 1 ? all.filter((part) => isTag(compiler, part)) : [];
    const parts = all.filter((part) => !tags.includes(part));
    const base = readRegistered(this, type, parts, site, () => this.unregistered(type, parts, site));
    return applyTags(compiler, base, tags);
  }

  private unregistered(type: ts.Type, parts: readonly ts.Type[], site: Site): Shape {
    const { compiler } = this;
    const isBound = (part: ts.Type): boolean => site.scope.bindings?.has(part) ?? false;
    if (parts.some((part) => isComputedFromParameter(compiler, part) && !isBound(part))) {
      return noJsonForm(show(compiler, type), ON_TYPE_PARAMETERS);
    }
    const instance = instanceBehindReadonly(compiler, type);
    if (instance) return this.read(instance, siteAt(site, undefined));
    return isType(compiler, type, "Intersection")
      ? readIntersection(this, type, parts, site)
      : readObject(this, type, site);
  }
}

/** `Readonly<Date>` is a `Date`, though to the checker it is a new object with a function in each property. */
function instanceBehindReadonly(compiler: Compiler, type: ts.Type): ts.Type | undefined {
  const { symbol, typeArguments: [inner] = [] } = compiler.aliasOf(type) ?? {};
  const isReadonly =
    symbol?.name === "Readonly" && symbol === compiler.resolveName("Readonly", compiler.enums.SymbolFlags.Type);
  return isReadonly && inner && isSymbol(compiler, compiler.symbolOf(inner), "Class", "Interface") ? inner : undefined;
}

/** What a mapped type was made from: `DeepPartial` over fifty types is not one type nested fifty times. */
function mappedSource(compiler: Compiler, type: ts.Type): ts.Node | undefined {
  if (!hasKind(compiler, firstDeclaration(compiler, compiler.symbolOf(type)), "MappedType")) return undefined;
  const [first] = [...compiler.checker.getPropertiesOfType(type)].sort((a, b) => (a.name < b.name ? -1 : 1));
  return firstDeclaration(compiler, first);
}

function genericName(compiler: Compiler, lineage: readonly unknown[]): string | undefined {
  const isGeneric = (one: unknown): boolean =>
    is(compiler, one as ts.Node, "TypeAliasDeclaration", "InterfaceDeclaration");
  return (lineage.findLast(isGeneric) as ts.InterfaceDeclaration | undefined)?.name.text;
}

function adviceOn(compiler: Compiler, type: ts.Type): string {
  if (isType(compiler, type, "Never")) return "No value has this type.";
  if (isType(compiler, type, "EnumLike")) return "Give each member of the enum a constant value.";
  if (isType(compiler, type, "ESSymbolLike")) return "Write a union of strings instead.";
  return ON_TYPE_PARAMETERS;
}

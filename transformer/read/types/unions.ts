import type ts from "typescript";
import type { Literal, Shape, ShapeOf } from "../../plan/shape.js";
import type { Compiler } from "../compiler.js";
import { isAbsence, isType, unionMembers } from "../queries.js";
import { is } from "../syntax.js";
import { noJsonForm } from "./invalid.js";
import { orderMembers } from "./order.js";
import type { TypeReader } from "./reader.js";
import { aliasNamedBy, type Site } from "./site.js";
import { followSyntax } from "./written-arguments.js";

/** Reads some or all of the members of a union. */
export function readMembers(reader: TypeReader, members: readonly ts.Type[], site: Site, whole?: ts.Type): Shape {
  const written = writtenMembers(reader.compiler, members, site, whole);
  const parts =
    written ?? orderMembers(reader.compiler, members, site.around).map((type) => ({ type, node: undefined }));
  return unionOf(parts.map(({ type, node }) => reader.read(type, { ...site, node })));
}

/** Reads a type without its `undefined`, unless there is nothing else to it. */
export function readPresent(reader: TypeReader, type: ts.Type, site: Site): { shape?: Shape; mayBeAbsent: boolean } {
  const { compiler } = reader;
  const all = unionMembers(compiler, type);
  const members = all.filter((member) => !isAbsence(compiler, member));
  if (members.length === all.length) return { shape: reader.read(type, site), mayBeAbsent: false };
  return { shape: members.length > 0 ? readMembers(reader, members, site) : undefined, mayBeAbsent: true };
}

/** The members as the source groups and names them, if it spells exactly these. */
export function writtenMembers(
  compiler: Compiler,
  members: readonly ts.Type[],
  site: Site,
  whole: ts.Type | undefined,
): { type: ts.Type; node?: ts.TypeNode }[] | undefined {
  const missing = new Set(members);
  const found: { type: ts.Type; node: ts.TypeNode }[] = [];
  const generic: ts.TypeNode[] = [];
  const seen = new Set<ts.Node>();
  const visit = (given: ts.TypeNode | undefined): void => {
    const node = given && followSyntax(compiler, site, given);
    if (!node || seen.has(node)) return;
    seen.add(node);
    if (is(compiler, node, "UnionType")) return void node.types.forEach(visit);
    const type = compiler.checker.getTypeFromTypeNode(node);
    const parts = unionMembers(compiler, type);
    if (type !== whole && parts.every((part) => missing.has(part))) {
      found.push({ type, node });
      for (const part of parts) missing.delete(part);
    } else if (isType(compiler, type, "Union")) {
      visit(aliasNamedBy(compiler, node)?.type);
    } else if (site.written && isType(compiler, type, "Object")) {
      generic.push(node);
    }
  };
  visit(site.node);
  // `T[]` is not the type that it spells here, but nothing else is left for it to be.
  const [[type], [node]] = [missing, generic];
  if (type && node && missing.size === 1 && generic.length === 1) return [{ type, node }, ...found];
  // A mapped type may have added null to what was written.
  if (type && missing.size === 1 && isType(compiler, type, "Null")) return [...found, { type }];
  return missing.size === 0 ? found : undefined;
}

const NEVER = noJsonForm("never", "No value has this type.");

/** Joins literals that differ in nothing but their value. */
function unionOf(shapes: Shape[]): Shape {
  const members: Shape[] = [];
  const groups = new Map<string, { index: number; literals: Literal[] }>();
  for (const shape of shapes.flatMap((shape) => (shape.kind === "union" ? shape.members : [shape]))) {
    const base = shape.kind === "refined" ? shape.base : shape;
    if (base.kind !== "literals") {
      members.push(shape);
      continue;
    }
    for (const literal of base.literals) {
      const key = JSON.stringify([typeof literal.value, shape.kind === "refined" && { ...shape, base: undefined }]);
      const group = groups.get(key) ?? { index: members.push(shape) - 1, literals: [] };
      groups.set(key, group);
      group.literals.push(literal);
    }
  }
  for (const { index, literals } of groups.values()) {
    const first = members[index] as ShapeOf<"refined" | "literals">;
    const distinct = [...new Map(literals.map((literal) => [literal.value, literal])).values()];
    const isBoolean = distinct.length === 2 && typeof distinct[0]?.value === "boolean";
    const base: Shape = isBoolean ? { kind: "boolean" } : { kind: "literals", literals: distinct };
    members[index] = first.kind === "refined" ? { ...first, base } : base;
  }
  return members.length > 1 ? { kind: "union", members } : (members[0] ?? NEVER);
}

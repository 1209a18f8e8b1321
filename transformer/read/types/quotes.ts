import type ts from "typescript";
import type { Shape } from "../../plan/shape.js";
import type { Compiler } from "../compiler.js";
import { isSymbol, markerOf } from "../queries.js";
import { invalid } from "./invalid.js";

export const QUOTE_MARKER = "declaim.quote";

export function badQuote(): Shape {
  return invalid("bad-quote", (path) => `At ${path}, write string & Quote<"name of a parameter">, with one name.`);
}

/** A shape with the `Quote` among its tags, if there is one. */
export function applyQuote(compiler: Compiler, shape: Shape, tags: readonly ts.Type[]): Shape {
  const [marker, another] = tags.flatMap((tag) => markerOf(compiler, tag, QUOTE_MARKER) ?? []);
  if (!marker) return shape;
  const parameter = compiler.literalValueOf(marker);
  return (typeof parameter === "string" && !another && quoted(shape, parameter)) || badQuote();
}

/** Marks an object that is a `Passage`, or that extends one. */
export function applyPassage(compiler: Compiler, type: ts.Type, shape: Shape): Shape {
  const marker = markerOf(compiler, type, "declaim.passage");
  if (!marker || shape.kind !== "object") return shape;
  const parameter = compiler.literalValueOf(marker);
  const properties = compiler.checker.getPropertiesOfType(type);
  const own = properties.filter((one) => /^(text|start|end)$/.test(one.name) && !isSymbol(compiler, one, "Optional"));
  if (
    typeof parameter === "string" &&
    own.length === 3 &&
    !properties.some(({ name }) => /^(before|after)$/.test(name))
  )
    return Object.assign(shape, { passageOf: parameter });
  const rule = 'with one name. It keeps text, start and end, and can have no property "before" or "after"';
  return invalid("bad-quote", (path) => `At ${path}, write Passage<"name of a parameter">, ${rule}.`);
}

/** The quote goes innermost, so that constraints and a registration's `parse` get the text's own spelling. */
function quoted(shape: Shape, parameter: string): Shape | undefined {
  const around = (inner: Shape, wrap: (inner: Shape) => Shape): Shape | undefined => {
    const result = quoted(inner, parameter);
    return result && wrap(result);
  };
  switch (shape.kind) {
    case "named":
      return around(shape.target, (target) => ({ ...shape, target }));
    case "refined":
      return around(shape.base, (base) => ({ ...shape, base }));
    case "custom":
      return around(shape.wire, (wire) => ({ ...shape, wire }));
    case "invalid":
      return shape;
    case "literals":
      return shape.literals.every(({ value }) => typeof value === "string")
        ? { kind: "quote", parameter, base: shape }
        : undefined;
    case "string":
    case "template":
    case "oneOf":
      return { kind: "quote", parameter, base: shape };
    default:
      return undefined;
  }
}

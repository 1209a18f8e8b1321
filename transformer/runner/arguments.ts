import type { StubPlan, ToolPlan } from "../plan/plan.js";
import type { Shape } from "../plan/shape.js";

/** A stub's arguments, from a form or a file of cases, are decoded as a tool's are. */
export function argumentsPlan(stub: StubPlan): ToolPlan {
  const { shape, slots } = stub.input();
  return { name: `${stub.name}Arguments`, shape: readable(shape, new Map()), slots };
}

/** A copy of any part of a shape's graph, with a stand-in for each shape that has no decoder. */
function readable<Part>(part: Part, copies: Map<unknown, unknown>): Part {
  if (typeof part !== "object" || part === null) return part;
  if (copies.has(part)) return copies.get(part) as Part;
  const shape = part as unknown as Shape;
  if (shape.kind === "oneOf") return { kind: "string" } as Part;
  if (shape.kind === "quote") return readable(shape.base, copies) as Part;
  if (shape.kind === "typeParameter") return { kind: "json" } as Part;
  if (shape.kind === "invalid") return readable(shape.whenWritten ?? { kind: "json" }, copies) as Part;
  const copy = (Array.isArray(part) ? [] : { ...part }) as Record<string, unknown>;
  copies.set(part, copy);
  for (const [key, inner] of Object.entries(part)) copy[key] = HOLDS_SHAPES.test(key) ? readable(inner, copies) : inner;
  return copy as Part;
}

const HOLDS_SHAPES = /^(\d+|item|items|key|members|rest|last|properties|shape|fields|base|target)$/;

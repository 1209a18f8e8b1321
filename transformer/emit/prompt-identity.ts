// What a calibration knows a stub's prompt by. It is the same from every compiler, bundler and machine.
import { hash } from "node:crypto";
import type { Piece, TurnPlan, Value } from "../plan/plan.js";

/** Of the template as it is written. */
export function promptHash(turns: readonly TurnPlan[]): string {
  const written = turns.map((turn) => [turn.role, "pieces" in turn ? turn.written : turn.value.written]);
  return hash("sha256", JSON.stringify(written), "base64url").slice(0, 6);
}

/** The values of the module that the template shows or tests, such as a constant with rules. Functions are not called. */
export function moduleValuesIn(turns: readonly TurnPlan[]): Value[] {
  const values = turns.flatMap((turn) => ("pieces" in turn ? turn.pieces.flatMap(valuesIn) : turn.value));
  return values.flatMap(moduleValues);
}

function valuesIn(piece: Piece): Value[] {
  if (typeof piece === "string") return [];
  const inner = piece.format === "if" ? [...piece.body, ...piece.otherwise] : "body" in piece ? piece.body : [];
  return [piece.value, ...inner.flatMap(valuesIn)];
}

function moduleValues(value: Value): Value[] {
  const { root } = value;
  if ("argument" in root || "loop" in root) return [];
  return "callee" in root ? root.args.flatMap(moduleValues) : [value];
}

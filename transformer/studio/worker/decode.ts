import {
  boundTo,
  dialectInEffect,
  encodeValue,
  type Json,
  leavesOf,
  NEUTRAL,
  outputFor,
  parseReply,
  parseSettings,
  resolveOptions,
  SetupError,
  type Stub,
  stubOf,
} from "../../../src/entries/internal.js";
import { dialectNamed } from "../../project/dialects.js";
import { type Attempt, argumentsOf, printed } from "./attempt.js";

/** Reads a pasted reply as a call would. */
export function decode({ stub, trial, name, emit }: Attempt): void {
  const [{ definition, configured }] = leavesOf(stubOf(stub.fn)) as [Stub];
  if (definition.answer !== "value") throw new SetupError(`The answer of ${name} has no schema.`);
  const args = definition.choices || definition.bind ? argumentsOf(stub, trial.input) : [];
  const output = outputFor(boundTo(definition, args), args);
  const dialect = dialectInEffect(dialectNamed(trial.dialect), output.parameters);
  const { limits, prose } = resolveOptions(configured).settings;
  const value = parseReply(output, trial.reply, parseSettings(output, { dialect, limits, prose }));
  emit({ type: "result", value: encodeValue(output.encode, value, NEUTRAL) as Json, printed: printed(value), at: 0 });
}

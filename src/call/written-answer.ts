import { sameValue } from "../codec/decode/equality.js";
import { NEUTRAL } from "../codec/encode/encode.js";
import type { DialectName } from "../core/dialect.js";
import type { Limits } from "../core/limits.js";
import { type BoundContract, parseSettings, serializeReply } from "../function-schema/function-schema.js";
import { readStored } from "../reply/stored.js";

/** An accepted answer, as text. Saved chats and journals hold these. */
export interface WrittenAnswer {
  text: string;
  dialect: DialectName;
}

/**
 * The answer as its serializer writes it, which needs no repair, so that no later rule for replies can refuse it. The model's
 * own text is kept if the value would not come back the same, as after a schema's transform.
 */
export function writeAnswer(contract: BoundContract | undefined, given: WrittenAnswer, value: unknown): WrittenAnswer {
  if (!contract || contract.awaitChecks) return given;
  try {
    const text = serializeReply(contract, value, NEUTRAL);
    if (text === given.text) return given;
    const written: WrittenAnswer = { text, dialect: "neutral" };
    return sameValue(readAnswer(contract, written), value) ? written : given;
  } catch {
    // A type that is only ever read may have no working `serialize`.
    return given;
  }
}

/** Reads it in the form that it was saved in, whether or not the schema would be sent in that form today. */
export function readAnswer(
  contract: BoundContract,
  { text, dialect }: WrittenAnswer,
  limits?: Partial<Limits>,
): unknown {
  return readStored(contract, text, parseSettings(contract, { dialect, limits }));
}

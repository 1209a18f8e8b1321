import type { DialectName } from "../core/dialect.js";
import type { Limits } from "../core/limits.js";
import { type BoundContract, parseSettings } from "../function-schema/function-schema.js";
import { readStored } from "../reply/stored.js";

/** An accepted answer, as the model wrote it. Saved chats and journals hold these. */
export interface WrittenAnswer {
  text: string;
  dialect: DialectName;
}

/** Reads it in the form that it was saved in, whether or not the schema would be sent in that form today. */
export function readAnswer(
  contract: BoundContract,
  { text, dialect }: WrittenAnswer,
  limits?: Partial<Limits>,
): unknown {
  return readStored(contract, text, parseSettings(contract, { dialect, limits }));
}

import type { JsonSchema } from "../core/json.js";
import type { Message } from "../core/messages.js";
import type { Grammar } from "./grammar.js";
import { allSchemas } from "./keywords.js";

/** The key under which the schema of a `Quote` holds its text. JSON has no symbols, so it is never sent or recorded. */
export const QUOTED: unique symbol = Symbol();

/** The text of a `Quote` in one call. It brings the code that only quotes need, so other programs bundle none. */
export interface Quoted {
  /** The text's own spelling of a quote, if that is a passage. */
  find(quote: string): string | undefined;
  /** Adds rules for the JSON strings that are passages, and gives an expression for one. */
  rule(grammar: Grammar): string;
  /** The grammar of a whole document. */
  grammarOf(root: JsonSchema): string;
  /** The messages, with each answer's quotes in the order of its text, as far as that grammar allows. */
  inTextOrder(messages: readonly Message[], root: JsonSchema): Message[];
}

export type QuotedSchema = JsonSchema & { [QUOTED]?: Quoted };

/** The text of a document's first quote, if it has one. */
export function quotedIn(root: JsonSchema): Quoted | undefined {
  return (allSchemas(root) as QuotedSchema[]).find((schema) => schema[QUOTED])?.[QUOTED];
}

/** Gives a schema's text to its copy. */
export function keepQuoted(original: QuotedSchema | undefined, copy: QuotedSchema): void {
  if (original?.[QUOTED]) copy[QUOTED] = original[QUOTED];
}

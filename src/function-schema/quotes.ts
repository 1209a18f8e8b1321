// Stubs with a `Quote`: each call binds the result's schema and decoder to the texts in its arguments.
import type { Contract } from "../codec/contract.js";
import type { Decoder, Reader } from "../codec/decode/reader.js";
import { needsArguments } from "../codec/decode/scalar-reader.js";
import type { At } from "../codec/decode/walker.js";
import { Passages } from "../codec/quoted-text.js";
import { SetupError } from "../core/errors.js";
import type { JsonSchema } from "../core/json.js";
import type { Message } from "../core/messages.js";
import { Grammar } from "../schema/grammar.js";
import { allSchemas } from "../schema/keywords.js";
import { QUOTED, type Quoted, type QuotedSchema } from "../schema/quoted.js";
import { passageRule } from "./quote-grammar.js";
import { inTextOrder } from "./quote-order.js";
import { Scope } from "./scope.js";

/** The `$comment` of a quote in a generated schema. A `OneOf`'s own may follow it. */
const MARK = /^Quote:(\S+) ?(.*)/;

export class Source implements Quoted {
  readonly inTextOrder = inTextOrder;
  private index: Passages | undefined;
  /** A reply may repeat a quote many times, and is decoded more than once. */
  private readonly found = new Map<string, string | undefined>();

  constructor(readonly text: string) {}

  get passages(): Passages {
    this.index ??= new Passages(this.text);
    return this.index;
  }

  find(quote: string, allowsCuts = false): string | undefined {
    const key = `${allowsCuts} ${quote}`;
    if (!this.found.has(key)) this.found.set(key, this.passages.find(quote, allowsCuts));
    return this.found.get(key);
  }

  rule(grammar: Grammar): string {
    return passageRule(grammar, this.text);
  }

  grammarOf(root: JsonSchema): string {
    const grammar = new Grammar();
    return grammar.print(grammar.json(root));
  }
}

export const sources = /* @__PURE__ */ new Scope<ReadonlyMap<string, Source>>();

/** `base` reads the string's own type. With `isChoice` that is a list of values, whose spelling stands. */
export function parseQuote(
  json: unknown,
  reader: Reader,
  at: At,
  parameter: string,
  base: Decoder,
  isChoice = false,
): unknown {
  // A string that is still being written may yet turn out to be no passage.
  if (typeof json === "symbol") return undefined;
  if (!reader.checksArguments) return base(json, reader, at);
  const source = sources.current?.get(parameter);
  if (!source) throw needsArguments(`Quote<"${parameter}">`);
  const given = isChoice ? base(json, reader, at) : reader.string(json, at);
  if (typeof given !== "string") return undefined;
  const passage = source.find(given, reader.settings.allowsCutQuotes);
  if (passage !== undefined) return isChoice ? given : base(passage, reader, at);
  return reader.fail(json, at, expectedQuote(source, given, parameter));
}

export function expectedQuote(source: Source, given: string, parameter: string): string {
  const advice = source.find(given, true) ? ", with whole words, and whole numbers with their signs" : "";
  return `a passage copied exactly from the given ${parameter}${advice}`;
}

interface Quoting {
  name: string;
  output: Contract;
  messages(args: unknown[], prompt: never): ({ role: "example"; value: unknown } | Message)[];
}

export type Bind = <Definition extends Quoting>(definition: Definition, args: unknown[]) => Definition;

/** Gives a stub's `bind`. `textsIn` picks the quoted arguments of a call, and `first` binds a generic stub's types. */
export function bindQuotes(textsIn: (args: unknown[]) => Record<string, unknown>, first?: Bind): Bind {
  return (unbound, args) => {
    const definition = first?.(unbound, args) ?? unbound;
    const { name, output } = definition;
    const texts = new Map<string, Source>();
    for (const [parameter, given] of Object.entries(textsIn(args))) {
      const text = given ?? "";
      if (typeof text !== "string") {
        throw new SetupError(`${name}: "${parameter}" is the text of a Quote, so it must be a string.`);
      }
      texts.set(parameter, new Source(text));
    }
    let parameters: JsonSchema | undefined;
    const bound = {
      ...output,
      decode: sources.under(texts, output.decode),
      // A learned stub makes no request, and so needs no schema.
      get parameters(): JsonSchema {
        parameters ??= withTexts(output.parameters, texts);
        return parameters;
      },
    };
    return { ...definition, quoted: texts, output: bound };
  };
}

/** A copy of a generated schema, in which each quote carries its text in place of its mark. */
function withTexts(root: JsonSchema, texts: ReadonlyMap<string, Source>): JsonSchema {
  const copy = structuredClone(root);
  for (const schema of allSchemas(copy) as QuotedSchema[]) {
    const [, parameter, rest] = MARK.exec(String(schema.$comment)) ?? [];
    if (parameter === undefined) continue;
    schema[QUOTED] = texts.get(parameter);
    if (rest) schema.$comment = rest;
    else delete schema.$comment;
  }
  return copy;
}

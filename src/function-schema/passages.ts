// Stubs with a `Passage`. A program holds, stores and sends it as `{ text, start, end }`. A model cannot count
// characters, so it is asked for `{ text, before?, after? }`.
import type { Decoder, Reader } from "../codec/decode/reader.js";
import { needsArguments } from "../codec/decode/scalar-reader.js";
import { type At, describe } from "../codec/decode/walker.js";
import type { Encoder, Writer } from "../codec/encode/writer.js";
import { CONTEXT_WORDS, type Passage, type QuotePosition } from "../codec/quoted-text.js";
import { isObject, type JsonObject, type JsonSchema } from "../core/json.js";
import { allSchemas } from "../schema/keywords.js";
import { contextOf, placesOf } from "./passage-places.js";
import { type Bind, bindQuotes, expectedQuote, Source, sources } from "./quotes.js";
import { Scope } from "./scope.js";

/** Hears of each passage that is read, before any registered type's `parse` gets it. */
export const onPassage = /* @__PURE__ */ new Scope<(passage: Passage<string>, parameter: string) => void>();

/** `base` reads the object with its position. */
export function parsePassage(json: unknown, reader: Reader, at: At, parameter: string, base: Decoder): unknown {
  if (typeof json === "symbol" || !reader.checksArguments) return base(json, reader, at);
  if (!reader.isWhole(json, true)) return undefined;
  const source = sources.current?.get(parameter);
  if (!source) throw needsArguments(`Passage<"${parameter}">`);
  const isAsked = isObject(json) && json.start === undefined && json.end === undefined;
  const value = (isAsked ? locate(json, reader, at, parameter, base, source) : base(json, reader, at)) as
    | Passage<string>
    | undefined;
  if (!value) return undefined;
  if (!standsIn(source.text, value)) {
    const expected = `no start and end, or those of its text in the given ${parameter}`;
    return reader.fail(json, at, expected, `${describe(value.text)} at ${value.start} to ${value.end}`);
  }
  onPassage.current?.(value, parameter);
  return value;
}

function standsIn(whole: string, { text, start, end }: Passage<string>): boolean {
  return (
    Number.isInteger(start) &&
    start >= 0 &&
    start < end &&
    end === start + text?.length &&
    whole.startsWith(text, start)
  );
}

function locate(json: JsonObject, reader: Reader, at: At, parameter: string, base: Decoder, source: Source): unknown {
  const { before, after, ...given } = json;
  const text = typeof given.text === "string" ? given.text : "";
  const places = placesOf(source, text, { before, after }, reader.settings.allowsCutQuotes);
  const [place, other] = places;
  const { kept } = reader;
  // It is read even if it has no place, as a union chooses its member by the keys and tags that are known.
  const found = place ? { text: source.text.slice(place.start, place.end), ...place } : { start: 0, end: 0 };
  const value = base({ ...given, ...found }, reader, at);
  // The keys that were counted are not those that were written.
  if (reader.kept > kept) reader.kept -= Number(before === undefined) + Number(after === undefined);
  reader.keysRead = Number.NaN;
  if (!value || (place && !other)) return value;
  if (!place) return reader.fail(text, at, expectedQuote(source, text, parameter));
  const choices = places.slice(0, 5).map((one) => JSON.stringify(contextOf(source, one)));
  const expected = `the words beside the one that is meant, as in ${choices.join(" or ")}`;
  return reader.fail(json, at, expected, `${describe(text)}, which could be in ${places.length} places`);
}

/** An example's answer, with the text that its passages are in. */
class Example {
  constructor(
    readonly value: unknown,
    readonly textOf: (parameter: string) => unknown,
  ) {}
}

const exampleSources = /* @__PURE__ */ new Scope<(parameter: string) => Source>();

export function serializePassage(value: unknown, writer: Writer, at: At, parameter: string, base: Encoder): unknown {
  const json = base(value, writer, at);
  const source = exampleSources.current?.(parameter);
  if (!source || !isObject(json)) return json;
  const { start, end, ...words } = json;
  const context = standsIn(source.text, value as Passage<string>) && contextOf(source, value as QuotePosition);
  return { ...words, ...(writer.form.nullForAbsent && { before: null, after: null }), ...context };
}

function withExamples(encode: Encoder): Encoder {
  return (value, writer, at) => {
    if (!(value instanceof Example)) return encode(value, writer, at);
    const known: Record<string, Source> = Object.create(null);
    const sourceOf = (parameter: string): Source => (known[parameter] ??= new Source(String(value.textOf(parameter))));
    return exampleSources.under(sourceOf, encode)(value.value, writer, at);
  };
}

/** The schema that a model gets. */
function askForWords(root: JsonSchema): JsonSchema {
  const parameters = structuredClone(root);
  for (const schema of allSchemas(parameters)) {
    const [, parameter] = /^Passage:(\S+)/.exec(String(schema.$comment)) ?? [];
    if (parameter === undefined) continue;
    const { start, end, ...properties } = schema.properties ?? {};
    const quote = (description: string, base?: JsonSchema): JsonSchema => ({
      type: "string",
      ...base,
      description: [base?.description, description].filter(Boolean).join("\n"),
      $comment: `Quote:${parameter}`,
    });
    schema.properties = {
      ...properties,
      text: quote(`Copied exactly from the given ${parameter}.`, properties.text),
      before: quote(CONTEXT_WORDS.before),
      after: quote(CONTEXT_WORDS.after),
    };
    schema.required = schema.required?.filter((key) => key !== "start" && key !== "end");
    delete schema.$comment;
  }
  return parameters;
}

/** Gives a stub's `bind`, as `bindQuotes` does. */
export function bindPassages(textsIn: (args: unknown[]) => Record<string, unknown>, first?: Bind): Bind {
  return bindQuotes(textsIn, (unbound, args) => {
    const definition = first?.(unbound, args) ?? unbound;
    const { output, messages } = definition;
    return {
      ...definition,
      output: { ...output, parameters: askForWords(output.parameters), encode: withExamples(output.encode) },
      exampleAnswer: (given: unknown[], expected: unknown) => new Example(expected, (name) => textsIn(given)[name]),
      // An example in the stub's comment has no arguments, so its text is the message that it answers.
      messages: (given, prompt) =>
        messages(given, prompt).map((turn, index, turns) => {
          const { content } = Object(turns[index - 1]);
          return turn.role === "example" ? { ...turn, value: new Example(turn.value, () => content) } : turn;
        }),
    };
  });
}

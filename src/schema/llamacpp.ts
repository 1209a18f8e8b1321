import type { Dialect, DialectName, Lowered } from "../core/dialect.js";
import type { JsonSchema } from "../core/json.js";
import { allSchemas } from "./keywords.js";
import { lower } from "./lower.js";
import { quotedIn } from "./quoted.js";

/** llama.cpp spells out each repetition, and refuses a long one. */
export const LONGEST_REPETITION = 1000;

export const GRAMMAR_FORMATS: readonly unknown[] = ["date", "time", "date-time", "uuid"];

/**
 * The pieces of a regular expression that llama.cpp gets right. It matches a pattern against the JSON text, so no
 * piece may match a quote or a backslash; and one that it can't read, such as `\d`, fails the whole grammar.
 */
const PATTERN_PIECES = [
  /[\w !#%&',/:;<=>@`~-]/,
  /\\[.^$*+?()[\]{}|]/,
  /\[-?(?:[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|[\w !#%&'*+,./:;=?@~])+-?\]/,
  /\((?!\?)|\)(?!\{)/,
  /[*+?]|\{\d{1,3}(?:,\d{0,3})?\}/,
];
const GRAMMAR_PATTERN = new RegExp(`^\\^(?:${PATTERN_PIECES.map((piece) => piece.source).join("|")})*\\$$`);

/** The constraints that both grammars have. */
function acceptsLocally(keyword: string, value: unknown): boolean {
  if (keyword === "format") return GRAMMAR_FORMATS.includes(value);
  if (/^m..(Length|Items)$/.test(keyword)) return Number(value) <= LONGEST_REPETITION;
  return keyword === "enum" || keyword === "const";
}

function accepts(keyword: string, value: unknown): boolean {
  if (keyword === "pattern") return GRAMMAR_PATTERN.test(String(value));
  // A fraction is cut off, which can shut out valid values, and a huge bound overflows.
  if (/^(m..imum|exclusiveM..imum)$/.test(keyword)) return Number.isSafeInteger(value);
  return acceptsLocally(keyword, value);
}

function lowerForServer(neutral: JsonSchema): Lowered {
  const lowered = lower(neutral, { name: "llamacpp", accepts, allowsOpenSchemas: true });
  if (!lowered.strict) return lowered;
  const nodes = allSchemas(lowered.schema);
  // The server reads `{}` as "any object".
  for (const node of nodes.filter(({ type, anyOf, $ref }) => !type && !anyOf && !$ref)) {
    node.type = ["string", "number", "boolean", "null", "array", "object"];
  }
  const toRoot = nodes.filter(({ $ref }) => $ref === "#");
  if (toRoot.length > 0) {
    const { $defs = {}, ...root } = lowered.schema;
    let name = "Root";
    while (Object.hasOwn($defs, name)) name += "0";
    for (const node of toRoot) node.$ref = `#/$defs/${name}`;
    lowered.schema.$defs = { ...$defs, [name]: root };
    lowered.changes.push("$: the root is repeated as a definition, as the server refuses a reference to it");
  }
  return lowered;
}

/** For llama.cpp's server and what is built on it, such as Ollama. */
export const llamacppDialect: Dialect = { name: "llamacpp", lower: lowerForServer };

/** For the grammar that `local` writes, which knows no patterns and no bounds on numbers. */
function lowerLocally(schema: JsonSchema, name: DialectName): Lowered {
  return lower(schema, { name, accepts: acceptsLocally, allowsOpenSchemas: true });
}

const withOptionalKeys: Dialect = { name: "llamacpp", lower: (schema) => lowerLocally(schema, "llamacpp") };

/** Every key is required, and `null` if absent. With a `Quote`, optional keys stay so, and can follow the text's order. */
export const localDialect: Dialect = {
  name: "local",
  lower: (schema) => lowerLocally(schema, "local"),
  forAnswer: (schema) => quotedIn(schema) && withOptionalKeys,
};

import type { Dialect } from "./dialect.js";
import { lower } from "./lower.js";

/** The part of regular expressions that llama.cpp turns into a grammar: anchored, with no classes such as `\d`. */
const GRAMMAR_PATTERN = /^\^(?:[^\\(|.]|\\[.^$*+?()[\]{}|]|\((?!\?))*\$$/;

function accepts(keyword: string, value: unknown): boolean {
  switch (keyword) {
    case "format":
      return ["date", "time", "date-time", "uuid"].includes(String(value));
    case "pattern":
      // A negated class would let the model write past the string's closing quote.
      return GRAMMAR_PATTERN.test(String(value)) && !String(value).includes("[^");
    case "minLength":
    case "maxLength":
    case "minItems":
    case "maxItems":
      // The grammar spells out each repetition, and a long one is refused.
      return Number(value) <= 1000;
    default:
      return keyword === "enum" || keyword === "const" || /^(m..imum|exclusiveM..imum)$/.test(keyword);
  }
}

/** For llama.cpp's server and what is built on it, such as Ollama. */
export const llamacppDialect: Dialect = {
  name: "llamacpp",
  lower: (schema) => lower(schema, { name: "llamacpp", accepts, allowsOpenSchemas: true }),
};

/** For node-llama-cpp, whose grammar writes every property, and knows fewer constraints. */
export const localDialect: Dialect = {
  name: "local",
  lower: (schema) =>
    lower(schema, {
      name: "local",
      accepts: (keyword, value) => /^(enum|const|m..Items|m..Length)$/.test(keyword) && accepts(keyword, value),
      allowsOpenSchemas: true,
    }),
};

// "declaim/runtime": what generated code imports. Its exports are part of `CODE_FORMAT`.
import { SetupError } from "../core/errors.js";

export { attach, call } from "../call/generated-stub.js";
export { tool } from "../call/make-tool.js";
export { parseDay, serializeDay } from "../codec/day.js";
export { bindPassages, parsePassage, serializePassage } from "../function-schema/passages.js";
export { bindQuotes, parseQuote } from "../function-schema/quotes.js";
export {
  bindTypes,
  parameterAllowsNull,
  parseParameter,
  serializeParameter,
} from "../function-schema/type-parameters.js";
export { compose, each, isTrue } from "../prompt/logic.js";
export { itemStream } from "../stream/items.js";
export { partStream } from "../stream/parts.js";
export { textStream } from "../stream/text.js";

/** Makes a value at its first use, and keeps it. */
export function once<T>(make: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= make();
    return value;
  };
}

/** An instance of a class with data fields. An optional field that the data lacks keeps the class's own default. */
export function assign<T extends object>(instance: T, data: object): T {
  return Object.defineProperties(instance, Object.getOwnPropertyDescriptors(data));
}

/** The part of a tool's input that one destructured parameter takes. */
export function pick(input: object, keys: readonly string[]): object {
  return Object.fromEntries(Object.entries(input).filter(([key]) => keys.includes(key)));
}

/** The body of a stub that was emitted in spite of build errors. */
export function broken(name: string): never {
  throw new SetupError(`${name} has build errors. "npx declaim check" lists them.`);
}

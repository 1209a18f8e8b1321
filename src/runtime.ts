// "declaim/runtime": what generated code imports. Users' built code relies on it, so nothing here is ever removed.
export { attach, call } from "./call/stub.js";
export { tool } from "./tools/tool.js";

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

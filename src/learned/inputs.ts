// A call's arguments, as the texts that the small models read.
import type { StubDefinition } from "../call/definition.js";
import { isBuiltIn } from "../core/built-ins.js";

/** Sorted, as the order in which they are declared means nothing. */
export function parameterNames({ parameters = {} }: StubDefinition): string[] {
  return Object.keys(parameters).sort();
}

/** One text for each of `parameterNames`. A string stays as it is, so a position in it is one in the argument. */
export function inputTexts(definition: StubDefinition, args: readonly unknown[]): string[] {
  return parameterNames(definition).map((name) => {
    const path = definition.parameters?.[name] ?? [];
    if (name === definition.restParameter) return textOf(args.slice(path[0] as number), name);
    const argument = path.reduce<unknown>((outer, key) => Object(outer)[key], args);
    return textOf(argument, name);
  });
}

export function textOf(value: unknown, key: string, outer: unknown[] = []): string {
  if (typeof value === "string") return value;
  if (value == null || typeof value === "function" || outer.includes(value)) return "";
  // With its magnitude, so that near numbers have something in common.
  if (typeof value === "number" || typeof value === "bigint")
    return `${key} ${value} ${key} ${value < 0 ? "n" : "p"}${Math.round(2 * Math.log2(Math.abs(Number(value)) + 1))}`;
  if (typeof value !== "object") return `${key} ${String(value)}`;
  if (ArrayBuffer.isView(value)) return `${key} bytes`;
  const inside = (inner: unknown, name = key): string => textOf(inner, name, [...outer, value]);
  if ("toJSON" in value && typeof value.toJSON === "function") return inside(value.toJSON());
  const isList = Array.isArray(value) || isBuiltIn(value, Set) || isBuiltIn(value, Map);
  const keys = Object.keys(value).sort();
  const texts = isList ? [...value].map((item) => inside(item)) : keys.map((one) => inside(Object(value)[one], one));
  return texts.filter(Boolean).join("\n");
}

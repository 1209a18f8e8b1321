// Finds the values of a result that are a `Quote`, by the marks in its schema.
import { alternatives, isObject, type Json, type JsonSchema, stubOf } from "../../../src/entries/internal.js";
import type { LoadedStub } from "../../cases/read.js";
import type { QuotedText } from "../protocol.js";

const MARK = /^Quote:(\S+)/;

/** `input` has the arguments by name, and `result` is as its serializer wrote it. */
export function quotedTexts({ fn }: LoadedStub, input: unknown, result: Json): QuotedText[] {
  const { parameters: root, wrapped } = stubOf(fn).definition.output;
  const texts = new Map<string, QuotedText>();

  function visit(value: Json, schemas: unknown[], path: string): void {
    const members = schemas.filter(isObject).flatMap((schema) => alternatives(schema, root));
    if (typeof value === "string") {
      const parameters = members.flatMap(({ $comment }) => MARK.exec(String($comment))?.[1] ?? []);
      for (const parameter of new Set(parameters)) add(parameter, path || "value", value);
    } else if (Array.isArray(value)) {
      for (const [at, item] of value.entries()) {
        const inner = members.map(({ prefixItems, items }) => prefixItems?.[at] ?? items);
        visit(item, inner, `${path}[${at}]`);
      }
    } else if (isObject(value)) {
      const fitting = members.filter((member) => mayBe(value, member));
      for (const [key, field] of Object.entries(value)) {
        const inner = fitting.map(({ properties, additionalProperties }) => properties?.[key] ?? additionalProperties);
        visit(field as Json, inner, path ? `${path}.${key}` : key);
      }
    }
  }

  function add(parameter: string, path: string, quote: string): void {
    const text = isObject(input) ? input[parameter] : undefined;
    if (typeof text !== "string") return;
    const source = texts.get(parameter) ?? { parameter, text, quotes: [] };
    source.quotes.push({ path, quote });
    texts.set(parameter, source);
  }

  visit(result, [wrapped ? root.properties?.value : root], "");
  return [...texts.values()];
}

/** Tells a union's members apart, by their required keys and their tags. */
function mayBe(value: Record<string, unknown>, { required = [], properties }: JsonSchema): boolean {
  return required.every(
    (key) => Object.hasOwn(value, key) && (properties?.[key]?.enum?.includes(value[key] as Json) ?? true),
  );
}

// Finds the values of a result that are a `Quote` or a `Passage`, by the marks in its schema.
import {
  alternatives,
  type BoundContract,
  formatPath,
  isObject,
  type Json,
  type JsonSchema,
} from "../../../src/entries/internal.js";
import type { QuotedText } from "../protocol.js";

type Path = (string | number)[];

/** `input` has the arguments by name, and `result` is as the serializer of `output` wrote it. */
export function quotedTexts(
  { parameters: root, wrapped }: Pick<BoundContract, "parameters" | "wrapped">,
  input: unknown,
  result: Json,
): QuotedText[] {
  const texts = new Map<string, QuotedText>();

  function visit(value: Json, schemas: unknown[], path: Path): void {
    const members = schemas.filter(isObject).flatMap((schema) => alternatives(schema, root));
    if (typeof value === "string") {
      for (const parameter of parametersOf("Quote", members)) add(parameter, path, value);
    } else if (Array.isArray(value)) {
      for (const [at, item] of value.entries()) {
        const inner = members.map(({ prefixItems, items }) => prefixItems?.[at] ?? items);
        visit(item, inner, [...path, at]);
      }
    } else if (isObject(value)) {
      const fitting = members.filter((member) => mayBe(value, member));
      // The page shows a passage as its text alone, which must hide no other field.
      const { text, start, end, ...others } = value;
      for (const parameter of parametersOf("Passage", fitting))
        add(parameter, Object.keys(others).length > 0 ? [...path, "text"] : path, text as string, start as number);
      for (const [key, field] of Object.entries(value)) {
        const inner = fitting.map(({ properties, additionalProperties }) => properties?.[key] ?? additionalProperties);
        visit(field as Json, inner, [...path, key]);
      }
    }
  }

  function add(parameter: string, path: Path, quote: string, start?: number): void {
    const text = isObject(input) ? input[parameter] : undefined;
    if (typeof text !== "string") return;
    const source = texts.get(parameter) ?? { parameter, text, quotes: [] };
    source.quotes.push({ path: formatPath(path), quote, start });
    texts.set(parameter, source);
  }

  visit(result, [wrapped ? root.properties?.value : root], []);
  return [...texts.values()];
}

function parametersOf(mark: "Quote" | "Passage", members: JsonSchema[]): Set<string> {
  return new Set(members.flatMap(({ $comment }) => new RegExp(`^${mark}:(\\S+)`).exec(String($comment))?.[1] ?? []));
}

/** Tells a union's members apart, by their required keys and their tags. */
function mayBe(value: Record<string, unknown>, { required = [], properties }: JsonSchema): boolean {
  return required.every(
    (key) => Object.hasOwn(value, key) && (properties?.[key]?.enum?.includes(value[key] as Json) ?? true),
  );
}

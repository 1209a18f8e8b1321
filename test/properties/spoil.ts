import fc from "fast-check";

const STRANGERS = [null, true, 0, 1, -1, 0.5, 10, 128, "", "a", "A", "abcd", "1", "1px", [], [1], ["a"], {}, { a: 1 }];

/** A change to JSON: one value replaced, removed or added. */
export const spoilers = fc
  .tuple(fc.nat(), fc.constantFrom("replace", "remove", "add"), fc.constantFrom(...STRANGERS))
  .map(([choice, change, stranger]) => (json: unknown) => {
    const holder = { json: structuredClone(json) };
    const places = [[holder, "json"]];
    for (const [parent, key] of places) {
      const value = parent[key];
      if (typeof value === "object" && value) places.push(...Object.keys(value).map((inner) => [value, inner]));
    }
    const [parent, key] = places[choice % places.length];
    if (change === "replace" || parent === holder) parent[key] = stranger;
    else if (Array.isArray(parent)) parent.splice(Number(key), ...(change === "add" ? [0, stranger] : [1]));
    else if (change === "add") parent.b = stranger;
    else delete parent[key];
    return holder.json;
  });

const PIECES = [
  ..."{}[]\",:'\\\n “”#0-.e",
  "```",
  "//",
  "/*",
  "*/",
  "<think>",
  "</think>",
  "null",
  "\ud800",
  "__proto__",
];

/** A few edits to text, at any place. */
export const mutators = fc
  .array(fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom("", ...PIECES)), { minLength: 1, maxLength: 4 })
  .map((edits) => (text: string) => {
    return edits.reduce((edited, [place, length, piece]) => {
      const at = place % (edited.length + 1);
      return edited.slice(0, at) + piece + edited.slice(at + length);
    }, text);
  });

/** JSON written as models write it when they are careless, with no change to what it says. */
export const dressers = fc
  .record({
    quote: fc.constantFrom('"', "'"),
    bareKeys: fc.boolean(),
    python: fc.boolean(),
    separator: fc.constantFrom(",", ", ", ",\n", "\n", ", // a note\n", " /* a note */,"),
    trailing: fc.constantFrom("", ","),
    frame: fc.constantFrom("#", "```json\n#\n```", "Here's the result [1]:\n#\nThat's all.", '<think>{"a": [</think>#'),
  })
  .map(({ quote, bareKeys, python, separator, trailing, frame }) => {
    const quoted = (text: string) => quote + JSON.stringify(text).slice(1, -1).replaceAll("'", "\\'") + quote;
    const joined = (items: string[]) => items.join(separator) + (items.length > 0 ? trailing : "");
    const write = (json: unknown): string => {
      if (typeof json === "string") return quoted(json);
      if (Array.isArray(json)) return `[${joined(json.map(write))}]`;
      if (typeof json !== "object" || json === null)
        return (python && { true: "True", false: "False", null: "None" }[String(json)]) || String(json);
      const name = (key: string) => (bareKeys && /^\w+$/.test(key) ? key : quoted(key));
      return `{${joined(Object.entries(json).map(([key, value]) => `${name(key)}: ${write(value)}`))}}`;
    };
    return (json: unknown) => frame.replace("#", () => write(json));
  });

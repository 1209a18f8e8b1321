// Types as source text, each with a generator of its values.
import fc from "fast-check";

export interface Generated {
  source: string;
  values: fc.Arbitrary<unknown>;
}

// Keys are few, so that members of a union overlap; some are ones that the wire forms use.
const KEYS = ["a", "b", "c", "key", "value", "rest", "a b"];
const text = fc.oneof(fc.string({ maxLength: 6 }), fc.constantFrom("a", "A", "1", "true", "null", "[]", "é\n'\"\\"));
const finite = fc.oneof(fc.integer({ min: -3, max: 12 }), fc.double({ noNaN: true, noDefaultInfinity: true }));
const few = (item: fc.Arbitrary<unknown>, minLength = 0) => fc.array(item, { minLength, maxLength: 2 });
const type = (source: string, values: fc.Arbitrary<unknown>): Generated => ({ source, values });
const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

export const DECLARATIONS = `
  type Tree<T> = { item: T; children: Tree<T>[] };
  enum Level { Low, High }
`;

/** Types whose values are JSON as they stand. */
const PLAIN = [
  type("string", text),
  type("number", finite.map(asJson)),
  type("boolean", fc.boolean()),
  type("null", fc.constant(null)),
  type('"a"', fc.constant("a")),
  type('("b" | "a" | 1)', fc.constantFrom("b", "a", 1)),
  type("Level", fc.constantFrom(0, 1)),
  type(
    "`${number}px`",
    fc.integer().map((size) => `${size}px`),
  ),
  type("(number & tags.Minimum<0> & tags.ExclusiveMaximum<10>)", fc.integer({ min: 0, max: 9 })),
  type('(number & tags.Type<"uint32">)', fc.nat()),
  type("(string & tags.MinLength<1> & tags.MaxLength<3>)", fc.string({ minLength: 1, maxLength: 3 })),
  type('(string & tags.Pattern<"^[a-c]+$">)', fc.stringMatching(/^[a-c]{1,3}$/)),
  type('(string & tags.Format<"uuid">)', fc.uuid({ version: 4 })),
];

const CONVERTED = [
  type("Date", fc.date({ min: new Date("0000-01-01"), max: new Date("9999-12-31"), noInvalidDate: true })),
  type("bigint", fc.bigInt()),
  type(
    "URL",
    fc.webUrl().map((url) => new URL(url)),
  ),
  type("Uint8Array", fc.uint8Array({ maxLength: 5 })),
  type(
    "Set<string>",
    few(text).map((items) => new Set(items)),
  ),
];

const ANY_JSON = type("unknown", fc.jsonValue({ maxDepth: 2 }).map(asJson));

function objectOf(fields: [key: string, type: Generated, isOptional: boolean][]): Generated {
  const source = fields.map(([key, { source }, isOptional]) => `"${key}"${isOptional ? "?" : ""}: ${source}`);
  const requiredKeys = fields.filter(([, , isOptional]) => !isOptional).map(([key]) => key);
  const model = Object.fromEntries(fields.map(([key, { values }]) => [key, values]));
  return type(`{ ${source.join("; ")} }`, fc.record(model, { requiredKeys, noNullPrototype: true }));
}

function tupleOf(required: Generated[], last: Generated, ending: string): Generated {
  const written = { none: [], optional: [`(${last.source})?`], rest: [`...(${last.source})[]`] }[ending];
  const more = fc.array(last.values, { maxLength: { none: 0, optional: 1, rest: 2 }[ending] });
  return type(
    `[${[...required.map(({ source }) => source), ...written].join(", ")}]`,
    fc.tuple(fc.tuple(...required.map(({ values }) => values)), more).map((parts) => parts.flat()),
  );
}

function unionOf(members: Generated[]): Generated {
  return type(`(${members.map(({ source }) => source).join(" | ")})`, fc.oneof(...members.map(({ values }) => values)));
}

function treeOf({ source, values }: Generated): Generated {
  const node = (children) => fc.record({ item: values, children }, { noNullPrototype: true });
  return type(`Tree<${source}>`, node(few(node(fc.constant([])))));
}

/**
 * Only `"overlapping"` types have unions of any members, and only `"converted"` ones have values that are not JSON: a
 * `Date` and a string that looks like one are the same on the wire. typia 12 is asked about `"simple"` types alone, as
 * it misjudges overlapping members, and takes a list for an object with the key "0".
 */
export function types(depth: number, family: "simple" | "overlapping" | "converted"): fc.Arbitrary<Generated> {
  const leaf = fc.constantFrom(...PLAIN, ...(family === "converted" ? [...CONVERTED, ANY_JSON] : []));
  if (depth === 0) return leaf;
  const key = fc.constantFrom(...KEYS, ...(family === "simple" ? [] : ["0"]));
  const inner = fc.oneof({ arbitrary: leaf, weight: 1 }, { arbitrary: types(depth - 1, family), weight: 2 });
  const fields = fc.uniqueArray(fc.tuple(key, inner, fc.boolean()), {
    minLength: 1,
    maxLength: 3,
    selector: ([key]) => key,
  });
  const tagged = (fields, index) =>
    objectOf([["kind", type(`"k${index}"`, fc.constant(`k${index}`)), false], ...fields]);
  const common = [
    fields.map(objectOf),
    fields.map(objectOf),
    inner.map(({ source, values }) => type(`(${source})[]`, few(values))),
    inner.map(({ source, values }) => type(`((${source})[] & tags.MinItems<1>)`, few(values, 1))),
    inner.map(({ source, values }) =>
      type(`Record<string, ${source}>`, fc.dictionary(key, values, { maxKeys: 2, noNullPrototype: true })),
    ),
    fc.tuple(few(inner, 1), inner, fc.constantFrom("none", "optional", "rest")).map((parts) => tupleOf(...parts)),
    inner.map((member) => unionOf([member, PLAIN[3]])),
    fc.tuple(fields, fields).map((members) => unionOf(members.map(tagged))),
    inner.map(treeOf),
  ];
  if (family === "simple") return fc.oneof(...common);
  if (family === "overlapping") {
    const members = fc.oneof(inner, fields.map(objectOf));
    const union = fc.array(members, { minLength: 2, maxLength: 3 }).map(unionOf);
    return fc.oneof(...common, union, union, union);
  }
  const map = fc.tuple(fc.constantFrom(PLAIN[0], PLAIN[1], CONVERTED[1]), inner).map(([key, item]) =>
    type(
      `Map<${key.source}, ${item.source}>`,
      few(fc.tuple(key.values, item.values)).map((pairs) => new Map(pairs)),
    ),
  );
  return fc.oneof(...common, map);
}

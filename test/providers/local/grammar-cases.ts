export const object = (properties, required = Object.keys(properties), more = {}) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
  ...more,
});
const [string, number] = [{ type: "string" }, { type: "number" }];
const odd = 'a "b" \\ \n é ] |';

/** Schemas, with texts that their grammar must take and texts that it must not. */
export const grammarCases = [
  {
    name: "anyOf",
    schema: object({ a: { anyOf: [string, number] } }),
    takes: ['{"a":"x\\n\\u00e9"}', '{ "a": -1.5e3 }'],
    refuses: ['{"a":null}', '{"a":01}', '{"a":"\n"}', "{}", '{"a":1,"b":1}', '{\n"a":1}'],
  },
  {
    name: "a list of types",
    schema: { type: ["integer", "boolean", "null"] },
    takes: ["3", "true", "null"],
    refuses: ["3.5", '"3"', ""],
  },
  {
    name: "optional properties",
    schema: object({ a: number, b: number, c: number }, ["b"]),
    takes: ['{"b":2}', '{"a":1,"b":2}', '{"b":2, "c":3}', '{"a":1,"b":2,"c":3}'],
    refuses: ["{}", '{"a":1,"c":3}', '{,"b":2}', '{"b":2,}', '{"a":null,"b":2}'],
  },
  {
    name: "only optional properties",
    schema: object({ a: number, b: number }, []),
    takes: ["{}", '{"a":1}', '{"b":2}', '{"a":1,"b":2}'],
    refuses: ['{,"b":2}', '{"a":1"b":2}'],
  },
  { name: "an empty object", schema: object({}), takes: ["{}", "{ }"], refuses: ['{"a":1}'] },
  {
    name: "a record",
    schema: { type: "object", additionalProperties: number, propertyNames: { enum: ["x", "y"] } },
    takes: ["{}", '{"y":1,"x":2}'],
    refuses: ['{"z":1}', '{"x":"1"}'],
  },
  {
    name: "named and free keys",
    schema: object({ id: string }, ["id"], { additionalProperties: number }),
    takes: ['{"id":"a"}', '{"id":"a","x":1,"y":2}'],
    refuses: ['{"x":1}', '{"id":"a","x":true}'],
  },
  {
    name: "a tuple with an optional item",
    schema: { type: "array", prefixItems: [string, number], minItems: 1, items: false },
    takes: ['["a"]', '["a", 1]'],
    refuses: ["[]", '["a",1,2]', "[1]"],
  },
  {
    name: "a tuple with a rest",
    schema: { type: "array", prefixItems: [string], minItems: 1, items: number },
    takes: ['["a"]', '["a",1,2]'],
    refuses: ['["a","b"]'],
  },
  {
    name: "bounds on a list",
    schema: { type: "array", items: number, minItems: 2, maxItems: 3 },
    takes: ["[1,2]", "[1,2,3]"],
    refuses: ["[]", "[1]", "[1,2,3,4]"],
  },
  { name: "an empty list", schema: { type: "array", maxItems: 0 }, takes: ["[]"], refuses: ["[1]"] },
  {
    name: "bounds on a string",
    schema: { type: "string", minLength: 1, maxLength: 2 },
    takes: ['"a"', '"\\n\\""'],
    refuses: ['""', '"abc"'],
  },
  {
    name: "large bounds",
    schema: {
      type: "array",
      maxItems: 1000,
      items: { anyOf: [1000, 50_000].map((maxLength) => ({ ...string, maxLength })) },
    },
    takes: ['["a","b"]'],
    refuses: ["[1]"],
  },
  {
    name: "formats",
    schema: { anyOf: ["date", "time", "date-time", "uuid"].map((format) => ({ ...string, format })) },
    takes: ['"2024-02-29"', '"23:00:00Z"', '"2024-02-29T23:00:00.5+01:00"', '"123e4567-e89b-12d3-a456-426614174000"'],
    refuses: ['"2024-13-01"', '"2024-02-29T23:00"', '"tomorrow"'],
  },
  {
    name: "odd keys and literals",
    schema: object({ [odd]: { enum: [odd, 1, null] }, b: { const: false } }),
    takes: [odd, 1, null].map((value) => JSON.stringify({ [odd]: value, b: false })),
    refuses: [JSON.stringify({ [odd]: "a", b: false }), JSON.stringify({ [odd]: 1, b: true })],
  },
  {
    name: "any JSON",
    schema: object({ a: {} }),
    takes: ['{"a":null}', '{"a":{"b":[1,{"c":["d",true]}]}}'],
    refuses: ['{"a":}', '{"a":[1,]}'],
  },
  {
    name: "recursion through the root",
    schema: object({ next: { anyOf: [{ $ref: "#" }, { type: "null" }] } }),
    takes: ['{"next":{"next":{"next":null}}}'],
    refuses: ['{"next":{"next":1}}'],
  },
  {
    name: "definitions that refer to each other",
    schema: object({ a: { $ref: "#/$defs/A" } }, ["a"], {
      $defs: { A: { type: "array", items: { $ref: "#/$defs/B" } }, B: object({ b: { $ref: "#/$defs/A" } }) },
    }),
    takes: ['{"a":[{"b":[{"b":[]}]}]}'],
    refuses: ['{"a":[{"b":[[]]}]}'],
  },
];

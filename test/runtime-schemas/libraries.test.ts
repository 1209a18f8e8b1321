import { expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { serve } from "../calls/support.js";
import { declaim } from "../support/compile.js";
import { DIALECTS, issuesOf, schemaFrom, validate } from "./support.js";

const Booking = z
  .object({
    code: z.string().regex(/^[a-z]+$/i),
    day: z.iso.date().transform((day) => new Date(day)),
    guests: z.number().default(1),
    tags: z.record(z.string(), z.number()).optional(),
  })
  .refine(({ guests }) => guests < 9, { message: "too many guests", path: ["guests"] });

test("refinements, transforms and defaults run on the repaired reply, in any dialect", () => {
  const schema = schemaFrom(Booking);
  const booking = { code: "AB", day: new Date("2026-01-31"), guests: 1 };
  expect(schema.parse("Here it is:\n{code: 'AB', day: '2026-01-31'}")).toEqual(booking);
  const lowered = '{"code":"AB","day":"2026-01-31","guests":null,"tags":[{"key":"a","value":"2"}]}';
  expect(schema.parse(lowered, { dialect: "openai" })).toEqual({ ...booking, tags: { a: 2 } });
  expect(issuesOf(schema, { code: "AB", day: "2026-01-31", guests: 9 })).toEqual([
    "$.guests: a value that passes this check: too many guests",
  ]);
  expect(validate(schema, { code: "AB", day: "2026-01-31" })).toEqual({ value: booking });
});

test("a transform runs once", () => {
  const schema = schemaFrom(z.number().transform((number) => number * 2));
  expect([schema.parse('{"value":2}'), schema.parse('{"value":"2"}')]).toEqual([4, 4]);
});

test("the library's own coercions, fallbacks and rule for unknown keys hold", () => {
  const split = z.preprocess((text) => String(text).split(","), z.array(z.string()));
  const schema = schemaFrom(z.object({ size: z.enum(["s", "other"]).catch("other"), list: split }));
  expect(schema.parse('{"size":"xl","list":"a,b"}')).toEqual({ size: "other", list: ["a", "b"] });
  const reply = '{"a":1,"colour":2}';
  expect(schemaFrom(z.object({ a: z.number() })).parse(reply)).toEqual({ a: 1 });
  expect(schemaFrom(z.looseObject({ a: z.number() })).parse(reply)).toEqual({ a: 1, colour: 2 });
  expect(issuesOf(schemaFrom(z.strictObject({ a: z.number() })), reply)[0]).toContain("Unrecognized key");
});

test("a key that the library would drop is not lost if it was meant for a declared one", () => {
  const schema = schemaFrom(z.object({ firstName: z.string().optional() }));
  expect(schema.parse('{"first_name":"A"}')).toEqual({ firstName: "A" });
  expect(issuesOf(schema, { error: "I cannot" })).toEqual(["$: an object with the keys firstName"]);
});

test("a call waits for an asynchronous refinement, and parse says that it cannot", async () => {
  const asked: string[] = [];
  const isFree = async (name: string) => asked.push(name) > 0 && name !== "taken";
  const schema = schemaFrom(z.object({ name: z.string().refine(isFree, "the name is taken") }));
  const { model, requests } = await serve(['{"name":"taken"}', '{"name":"free"}']);
  const chat = await new declaim.Chat({ model }).addUserMessage("Pick a name.").submit(schema);
  expect(chat.value).toEqual({ name: "free" });
  expect(requests[1].messages.at(-1).content).toContain(
    "$.name: expected a value that passes this check: the name is taken",
  );
  expect(new Set(asked)).toEqual(new Set(["taken", "free"]));
  expect(() => schema.parse('{"name":"free"}')).toThrow("validates asynchronously");
  expect(await schema["~standard"].validate({ name: "free" })).toEqual({ value: { name: "free" } });
});

test("a coerced date is asked for as a string, and is never a guess", () => {
  const schema = schemaFrom(
    z.object({ due: z.coerce.date().min(new Date("2000-01-01")), all: z.coerce.date().array() }),
  );
  expect(schema.parameters.properties?.due).toEqual({ type: "string", format: "date-time" });
  const value = schema.parse('{"due":"2027-05-01","all":["2027-05-01T10:00:00+02:00"]}');
  expect(value).toEqual({ due: new Date("2027-05-01"), all: [new Date("2027-05-01T08:00:00Z")] });
  for (const dialect of DIALECTS)
    expect(schema.parse(schema.serialize(value, { dialect }), { dialect })).toEqual(value);
  expect(issuesOf(schema, { due: "1999-01-01", all: [] })).toEqual([expect.stringContaining("Too small")]);
  for (const wrong of [null, true, 2027, "May 1", "2027-02-30", "soon"])
    expect(issuesOf(schema, { due: "2027-05-01", all: [wrong] })).toEqual([expect.stringContaining("$.all[0]")]);
});

test("no value is coerced out of nothing", () => {
  for (const field of [z.coerce.number(), z.coerce.string(), z.coerce.boolean()])
    expect(issuesOf(schemaFrom(z.object({ a: field })), { a: null })).toEqual([expect.stringContaining("$.a")]);
  const schema = schemaFrom(z.object({ a: z.coerce.number(), b: z.coerce.number().nullable() }));
  expect(issuesOf(schema, { a: "", b: 1 })).toEqual(["$.a: number"]);
  expect(schema.parse('{"a":"0","b":null}')).toEqual({ a: 0, b: null });
});

test("no value is coerced out of one that means something else", () => {
  const { boolean, number, string, bigint } = z.coerce;
  const schema = schemaFrom(z.object({ b: boolean(), n: number(), s: string(), i: bigint() }));
  const exact = { b: 1, n: "007", s: 5, i: "12345678901234567890" };
  expect(schema.parse(JSON.stringify(exact))).toEqual({ b: true, n: 7, s: "5", i: 12345678901234567890n });
  const wrong = {
    b: ["no", "false", "0", 2, []],
    n: [[], [5], true, " ", "1.500"],
    s: [{}, ["a", "b"]],
    i: [true, ""],
  };
  for (const [key, values] of Object.entries(wrong))
    for (const value of values)
      expect(() => schema.parse(JSON.stringify({ ...exact, [key]: value }))).toThrow("does not fit");
});

test("a saved chat keeps an answer that a coercion guessed at", () => {
  const text = '{"n":null,"b":"yes"}';
  const chat = declaim.Chat.fromJSON({
    format: "declaim-chat",
    version: 1,
    messages: [{ role: "assistant", content: text }],
    usage: { inputTokens: 0, outputTokens: 0 },
    answer: { text, dialect: "neutral" },
  });
  const schema = schemaFrom(z.object({ n: z.coerce.number(), b: z.coerce.boolean() }));
  expect(chat.valueAs(schema)).toEqual({ n: 0, b: true });
});

test("what the library makes from JSON, or checks itself, is accepted", () => {
  const schema = schemaFrom(
    z.object({
      id: z.coerce.bigint(),
      day: z.preprocess((text) => new Date(String(text)), z.date()),
      twice: z.string().regex(/(a)\1/).meta({ formats: [] }),
    }),
  );
  const value = { id: 12345678901234567890n, day: new Date("2027-05-01"), twice: "aa" };
  expect(schema.parse('{"id":"12345678901234567890","day":"2027-05-01","twice":"aa"}')).toEqual(value);
});

test("what has no JSON Schema is refused", () => {
  expect(() => schemaFrom(z.object({ at: z.date() }))).toThrow(/zod cannot give this schema as JSON Schema: Date/);
  expect(() => schemaFrom(mini.string() as never)).toThrow("must both validate and give JSON Schema");
  expect(() => schemaFrom({ name: z.string() })).toThrow("z.object");
  expect(() => schemaFrom({ type: "object", properties: { name: z.string() } })).toThrow("z.object");
});

test("a FunctionSchema can be given another name", () => {
  const schema = schemaFrom(schemaFrom({ type: "integer" }), { name: "count" });
  expect([schema.name, schema.parse("3")]).toEqual(["count", 3]);
});

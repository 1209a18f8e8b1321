import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fromStored, withoutFiles } from "../../transformer/studio/page/entered.js";
import { Renames } from "../../transformer/studio/renames.js";
import { ROOT } from "../support/compile.js";
import { formsIn, Session, stub } from "./forms.js";

const details = formsIn(`
  import { type Attachment, type FunctionSchema, type OneOf, type Quote, registerType, type TextStream } from "declaim";
  enum Level { Low, High }
  interface Endless { next: Endless }
  type Sum = { op: "add"; left: Sum; right: Sum } | { op: "times"; left: Sum; right: Sum } | { op: "is"; value: number };
  class Money { #cents = 0; get cents() { return this.#cents; } }
  export const money = registerType<Money, string>({ name: "money", parse: () => new Money(), serialize: () => "" });
  ${stub("number", "x: number")}
  ${stub("mixed", "x: Date | string | number | bigint | URL | Uint8Array | Set<Level> | Money | [1, string?]")}
  ${stub("string", "x: string")}
  ${stub("level", 'x: "low" | "high"')}
  ${stub("either", "x: string | number")}
  ${stub("optional", "x?: { name: string }")}
  ${stub("renamed", "y: string")}
  ${stub("contact", "x: { name: string } | { name: string; email: string }")}
  ${stub("longerContact", "x: null | { name: string } | { name: string; email: string; phone: string }")}
  ${stub("attachment", "x: Attachment")}
  ${stub("record", "x: Record<string, number>")}
  ${stub("recursive", "x: Sum, _y?: Endless")}
  ${stub("defaults", "x: { /** @default 3 */ size: number; /** @minimum 2 */ least: number }")}
  ${stub("generic<T>", "x: T, schema: FunctionSchema<T>", "Promise<{ found: T }>")}
  ${stub("quoted", "x: string, all: string[]", 'Promise<{ city: string & Quote<"x">; one: string & OneOf<"all"> }>')}
  ${stub("items", "", "AsyncIterable<{ at: Date }>")}
  ${stub("story", "", "TextStream")}
  ${stub("parts", "", "AsyncIterable<TextStream>")}
`);
const open = (name: string, entered?: object) => new Session(details[name].form, entered);

const sent = ({ editor: { outcome } }: Session) => (outcome.failure ? outcome.failure.message : outcome.value.x);

describe("controls", () => {
  test.each([
    [" 4.50 ", 4.5],
    ["+.5", 0.5],
    ["1e21", 1e21],
    ...["abc", "", "1,5", "0x10", '"4"', "null"].map((text) => [text, "$.x: expected a number."]),
    ...["12345678901234567890", "1e999"].map((text) => [text, expect.stringContaining("would be rounded")]),
  ])("%j as a number gives %j", (text, expected) => {
    const session = open("number");
    session.use("$.x", text);
    expect(sent(session)).toEqual(expected);
  });

  test("members are labelled as the source writes them, and a number is never sent as a string", () => {
    const { form } = details.mixed;
    const { members } = form[form[0].fields[0].type];
    expect(members.map((member) => form[member].label).join(" | ")).toBe(
      "Date | string | number | bigint | URL | Uint8Array | Set<Level> | Money | [1, string?]",
    );
    const session = open("mixed");
    session.use("Kind of $.x", "", 2);
    session.use("$.x", "abc");
    expect(sent(session)).toBe("$.x: expected a number.");
  });

  test.each([
    ["Note: soon", "Note: soon"],
    ["https://a.example/b", "https://a.example/b"],
    ["https://a.example", expect.stringContaining("would be sent as the URL https://a.example/.")],
    ["2026-01-31T09:30:00+01:00", expect.stringContaining("would be sent as the Date 2026-01-31T08:30:00.000Z.")],
  ])("%s, as a string beside a Date and a URL, is not respelt unseen", (text, expected) => {
    const session = open("mixed");
    session.use("Kind of $.x", "", 1);
    session.use("$.x", text);
    expect(sent(session)).toEqual(expected);
  });

  test("the member that was picked is found again after its union is edited", () => {
    const session = open("contact");
    session.use("Kind of $.x", "", 1);
    session.use("$.x.email", "a@example.com");
    expect(sent(open("longerContact", session.entered))).toEqual({ name: "", email: "a@example.com", phone: "" });
    session.use("Kind of $.x", "", 0);
    expect(sent(session)).toEqual({ name: "" });
  });

  test("an attachment is a file of a format that models take", async () => {
    const session = open("attachment");
    expect(sent(session)).toBe("$.x: expected a file.");
    await session.use("$.x", "plain text");
    expect(sent(session)).toContain("expected a PNG, JPEG, GIF or WebP image, or a PDF");
    await session.use("$.x", "%PDF-1.7");
    expect(sent(session)).toEqual({ type: "pdf", mediaType: "application/pdf", data: btoa("%PDF-1.7") });
    expect(sent(open("attachment", withoutFiles(session.entered)))).toContain("Pick picked.txt again");
  });

  test("a record takes any key, once", () => {
    const session = open("record");
    for (const at of [1, 2]) {
      session.use("Add to $.x");
      session.use(`Key ${at} of $.x`, "__proto__");
    }
    expect(sent(session)).toBe('$.x: expected the key "__proto__" only once.');
    session.use("Key 2 of $.x", "b");
    expect(JSON.stringify(sent(session))).toBe('{"__proto__":0,"b":0}');
  });

  test("a blank form has the defaults, and is finite for a recursive type", () => {
    expect(sent(open("defaults"))).toEqual({ size: 3, least: 2 });
    const session = open("recursive");
    session.use("Give $._y");
    expect(session.editor.outcome.value).toEqual({ x: { op: "is", value: 0 }, _y: null });
  });

  test("a deep value of a recursive union is read with no blow-up", () => {
    const leaf = { op: "is", value: 1 };
    const x = Array.from({ length: 60 }).reduce((left) => ({ op: "times", left, right: { ...leaf } }), leaf);
    expect(sent(open("recursive", { value: { x } }))).toEqual(x);
  });

  test("a generic stub takes its schema as JSON", () => {
    const session = open("generic");
    session.use("$.x", "[1]");
    expect(session.editor.outcome.value).toEqual({ x: [1], schema: { type: "string" } });
  });

  test.each([
    ["quoted", { city: "Rome", one: "a" }, ["$.city", "$.one"]],
    ["generic", { found: { any: [1] } }, ["$.found"]],
    ["items", [{ at: "2026-01-31T09:30:00.000Z" }], ["$[0].at"]],
    ["story", "Once", ["$"]],
  ])("the result of %s has a form", (name, value, boxes) => {
    const session = new Session(details[name].resultForm, { value });
    expect(session.editor.outcome).toEqual({ value });
    expect(session.controls.filter(({ tag }) => tag === "textarea").map(({ label }) => label)).toEqual(boxes);
  });

  test("a stream of parts has none", () => expect(details.parts.resultForm).toBeUndefined());
});

describe("what was typed", () => {
  test.each([
    ["string", "high", "level", "high", "high"],
    ["number", "42", "either", 42, "42"],
    ["string", "42", "either", "42", "42"],
    ["number", "4.50", "mixed", 4.5, "4.50"],
    ["number", "abc", "string", "abc", "abc"],
    ["string", "mid", "level", '$.x: expected "low" | "high".', "mid"],
    ["string", "42", "number", "$.x: expected number, but this is a JSON string.", '"42"'],
    ["number", "42", "string", "$.x: expected string, but this is a JSON number.", "42"],
    ["string", "Ada", "record", "$.x: expected Record<string, number>.", '"Ada"'],
    ["string", "Ada", "renamed", "$.x: expected no value, as the type has no place for one.", '"Ada"'],
  ])("as a %s, %j stays when the type becomes that of %s", (before, text, after, expected, shows) => {
    const session = open(before);
    session.use("$.x", text);
    session.form = details[after].form;
    expect([sent(session), session.shows("$.x")]).toEqual([expected, shows]);
  });

  test("goes to a renamed parameter when its key is corrected", () => {
    const session = open("renamed", { value: { x: "Ada" } });
    session.use("Key 1 of $", "y");
    expect(session.editor.outcome).toEqual({ value: { y: "Ada" } });
  });

  test("in another member comes back, also after the type is edited", () => {
    const session = open("contact");
    session.use("$.x.name", "Bo");
    session.use("Kind of $.x", "", 1);
    session.use("$.x.email", "a@example.com");
    session.use("Kind of $.x", "", 0);
    expect(sent(session)).toEqual({ name: "Bo" });
    session.form = details.longerContact.form;
    session.use("Kind of $.x", "", 2);
    expect(sent(session)).toEqual({ name: "", email: "a@example.com", phone: "" });
  });

  test("in an optional comes back, also after an edit as JSON", () => {
    const session = open("optional", { value: { x: { name: "Ada" } } });
    session.use("Give $.x");
    expect(session.editor.outcome).toEqual({ value: {} });
    session.entered = { ...session.entered, text: "{ }" };
    session.switchTab();
    session.use("Give $.x");
    expect(sent(session)).toEqual({ name: "Ada" });
  });

  test("as a key keeps its row, though an object sorts numbers first", () => {
    const session = open("record", { value: { x: { a: 1, b: 2 } } });
    session.use("Key 2 of $.x", "7");
    expect([session.shows("Key 2 of $.x"), sent(session)]).toEqual(["7", { a: 1, 7: 2 }]);
  });
});

describe("as JSON", () => {
  test.each([
    ['{"x": 1,', "Expected JSON: "],
    ['{"x": 12345678901234567890}', "would be rounded"],
    ['{"x": 1, "x": 2}', "each key once"],
  ])("%s is not sent, and stays as text", (text, message) => {
    const session = open("number", { text });
    expect(sent(session)).toContain(message);
    expect(session.editor.switched()).toBeUndefined();
  });

  test.each([
    ['{"x": 1, "y": 2}', "$.y: expected no value, as the type has no place for one.", "$.y", "2"],
    ['{"x": "4"}', "$.x: expected number, but this is a JSON string.", "$.x", '"4"'],
    ["[1]", "$: expected { x }.", "$", "[\n  1\n]"],
  ])("%s is not sent, and the form shows it with its issue", (text, message, label, shows) => {
    const session = open("number", { text });
    expect(sent(session)).toBe(message);
    session.switchTab();
    expect([sent(session), session.shows(label)]).toEqual([message, shows]);
  });

  test("a missing value is not filled in unseen", () => {
    expect(sent(open("number", { text: "{}" }))).toBe("$.x: expected number.");
  });

  test("an edit reaches the form, with its escapes as JSON has them", () => {
    const session = open("contact", { text: String.raw`{"x": {"email": "C:\\new\neq", "name": ""}}` });
    session.switchTab();
    expect([session.entered.text, sent(session)]).toEqual([undefined, { name: "", email: "C:\\new\neq" }]);
  });

  test("what each release stored still opens", () => {
    const stored = JSON.parse(readFileSync(join(ROOT, "test/data/studio-arguments.json"), "utf8"));
    expect(stored.map((entered) => sent(open("contact", fromStored(entered))))).toEqual(
      Array(3).fill({ name: "Ada", email: "a@example.com" }),
    );
    const draft = { kind: "object", keys: ["x"], declared: 1, parts: [{ kind: "text", text: "4.50" }] };
    expect(sent(open("number", fromStored({ version: 2, draft })))).toBe(4.5);
    const session = open(
      "contact",
      fromStored(JSON.parse(readFileSync(join(ROOT, "test/data/studio-arguments-3.json"), "utf8"))),
    );
    expect(sent(session)).toEqual({ name: "Bo" });
    session.use("Kind of $.x", "", 1);
    expect(sent(session)).toEqual({ name: "Ada", email: "a@example.com" });
  });
});

test("a stub is followed through a rename, a move, and an edit in which it is missing", () => {
  const entry = (file, name, line, prompt = "Go.") => ({
    id: `${file}:${name}`,
    file,
    name,
    line,
    signature: `${name}(): T`,
    details: prompt && { templates: [prompt] },
  });
  const renames = new Renames();
  const find = (...stubs) => Object.fromEntries(renames.find(stubs));
  expect(find(entry("a", "one", 1), entry("a", "two", 2))).toEqual({});
  expect(find(entry("a", "zero", 1), entry("a", "one", 2), entry("a", "two", 3))).toEqual({});
  expect(find(entry("a", "nil", 1), entry("b", "one", 1), entry("a", "dos", 3))).toEqual({
    "a:zero": "a:nil",
    "a:one": "b:one",
    "a:two": "a:dos",
  });
  expect(find(entry("b", "one", 1), entry("c", "other", 1))).toEqual({});
  expect(find(entry("a", "nil", 1), entry("a", "two", 9))).toEqual({ "a:dos": "a:two" });
  // Another stub on a deleted one's line is no rename, and one with errors is not judged yet.
  expect(find(entry("a", "fresh", 1, "Stop."), entry("a", "zwei", 9, ""))).toEqual({});
  expect(find(entry("a", "nil", 1), entry("a", "zwei", 9))).toEqual({ "a:two": "a:zwei" });
});

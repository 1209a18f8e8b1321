// What a call tells the model of prose and of doubtful escapes, and what it then accepts.
import { describe, expect, test } from "vitest";
import { call, drain, given, speaking } from "../stream/support.js";
import { declaim, load } from "../support/compile.js";

const app = await load(`
  /** @prompt Copy {text} */
  export declare function copy(text: string): Promise<{ text: string }>;
  /** @prompt Copy {page} */
  export declare function copyPage(page: { text: string }): Promise<{ text: string }>;
  /** @prompt List. */
  export declare function list(): AsyncIterable<{ text: string }>;
  export const written: string[] = [];
  /** Writes a file. */
  function write(text: string): { text: string } { written.push(text); return { text: "one\\fpage" }; }
  /**
   * @prompt {task}
   * @tools write
   */
  export declare function work(task: string): Promise<{ text: string }>;
`);

const A = '{"text":"a"}';
async function ask(prompt: string, replies, options = {}, traits = {}, stub = app.copy) {
  const model = speaking(
    replies.map((reply) => [reply].flat()),
    traits,
  );
  const result = await declaim
    .configure(stub, { model, ...options })(prompt)
    .catch((error) => error);
  return { result, asked: model.requests.length, told: model.requests.at(-1).messages.at(-1).content };
}

describe("prose", () => {
  test("costs one retry, which may confirm the JSON, correct it or withdraw it", async () => {
    const { result, asked, told } = await ask("a", [`Zum Beispiel: {"text":"b"}`, A]);
    expect([result, asked]).toEqual([{ text: "a" }, 2]);
    expect(told).toMatch(/Zum Beispiel.*true answer.*corrected JSON.*no JSON/s);
  });

  test("is sent back each time, and a reply with no JSON is not pressed for some", async () => {
    expect(await ask("a", [`Mock data: ${A}`])).toMatchObject({ result: { name: "ParseError" }, asked: 3 });
    const { result, told } = await ask("a", [`Mock data: ${A}`, "The text has none."]);
    expect([result.name, told]).toEqual(["ParseError", expect.stringContaining("send no JSON")]);
  });

  test("is reported together with the JSON's own issues", async () => {
    expect((await ask("a", ['I found {"text":1}', A])).told).toMatch(/I found.*\$\.text: expected string/s);
  });

  test("can be ignored", async () => {
    expect(await ask("a", [`I found ${A}.`], { prose: "ignore" })).toMatchObject({ result: { text: "a" }, asked: 1 });
  });

  test("is not the text beside a tool call", async () => {
    const reply = ["Let me give you that.", call("copy", A)];
    expect(await ask("a", [reply], {}, { mode: "tool" })).toMatchObject({ result: { text: "a" }, asked: 1 });
  });

  test("in a tool's arguments keeps the tool from running", async () => {
    const replies = [call("write", '{"text":"x" /* and more */}'), A];
    expect((await ask("a", replies, {}, {}, app.work)).told).toContain("and more");
    expect(app.written).not.toContain("x");
    await ask("a", replies, { prose: "ignore" }, {}, app.work);
    expect(app.written).toContain("x");
  });

  test("keeps a stream from giving the JSON after it", async () => {
    const mock = [...'Mock data:\n{"value":[{"text":"b"}]}'];
    expect(await drain(given(app.list, mock, [`{"value":[${A}]}`])())).toEqual({ values: [{ text: "a" }] });
    const { values } = await drain(declaim.stream(given(app.copy, [...'Mock data:\n{"text":"b"}'], [A]), "a"));
    expect(values).toEqual([{ text: "a" }]);
  });

  test("that corrects items which a stream has given ends it with an error", async () => {
    const first = [...'{"value":[{"text":"b"}]}\nNein, a.'];
    expect((await drain(given(app.list, first, [`{"value":[${A}]}`])())).error?.name).toBe("ParseError");
  });
});

describe.each(["page one\fpage two", "Vitamin D:\ttake daily", "setup();\neq(a, b);"])("the escape in %j", (text) => {
  const json = JSON.stringify({ text });

  test("is accepted at once if the prompt holds the text", async () => {
    expect(await ask(text, [json])).toMatchObject({ result: { text }, asked: 1 });
    expect(await ask(text, [call("copy", json)], {}, { mode: "tool" })).toMatchObject({ result: { text }, asked: 1 });
    await ask(text, [call("write", json), A], {}, {}, app.work);
    expect(app.written.pop()).toBe(text);
  });

  test("is judged by the decoded text of an argument that is shown as JSON", async () => {
    const spelt = JSON.stringify(text).slice(1, -1);
    const askPage = (text: string) => ask({ text } as never, [json], {}, {}, app.copyPage);
    expect(await askPage(text)).toMatchObject({ result: { text }, asked: 1 });
    expect(await askPage(spelt)).toMatchObject({ result: { name: "ParseError" } });
    expect(await ask(json, [json])).toMatchObject({ result: { name: "ParseError" } });
  });

  test("is otherwise doubted once", async () => {
    expect(await ask("it", [json])).toMatchObject({ result: { text }, asked: 2 });
    expect(await ask("it", ['{"text":1}', json])).toMatchObject({ result: { text }, asked: 3 });
    expect(await ask("it", [call("copy", json)], {}, { mode: "tool" })).toMatchObject({ result: { text }, asked: 2 });
    expect(await ask("it", [call("write", json), call("write", json), A], {}, {}, app.work)).toMatchObject({
      asked: 3,
    });
    expect(app.written.splice(0).filter((one) => one === text)).toEqual([text]);
  });

  test("is never accepted if the prompt holds the backslash", async () => {
    const spelt = JSON.stringify(text).slice(1, -1);
    expect(await ask(spelt, [json])).toMatchObject({ result: { name: "ParseError" }, asked: 3 });
    expect(await ask(`${text} ${spelt}`, [json])).toMatchObject({ result: { name: "ParseError" } });
  });

  test("is still refused by parse", () => {
    expect(() => declaim.inspect(app.copy).output.parse(json)).toThrow("may mean either");
  });
});

test("an ordinary escape that was copied from the prompt is doubted once", async () => {
  const [path, copied] = [String.raw`app\tests`, String.raw`{"text":"app\tests"}`];
  const corrected = await ask(`the folder ${path}`, [copied, JSON.stringify({ text: path })]);
  expect(corrected).toMatchObject({ result: { text: path }, asked: 2, told: expect.stringContaining(path) });
  expect(await ask(path, [copied])).toMatchObject({ result: { text: "app\tests" }, asked: 2 });
  expect(await ask(String.raw`lib\tests`, [copied])).toMatchObject({ asked: 1 });
  await ask(path, [call("write", copied), A], {}, {}, app.work);
  expect(app.written).not.toContain("app\tests");
});

test("a tool's result holds its strings decoded", async () => {
  const replies = [call("write", A), '{"text":"one\\fpage"}'];
  expect(await ask("it", replies, {}, {}, app.work)).toMatchObject({ result: { text: "one\fpage" }, asked: 2 });
});

test("a saved chat keeps an answer whose escape was accepted", async () => {
  const { output } = declaim.inspect(app.copy);
  const model = speaking([['{"text":"a\\fpage"}']]);
  const chat = await new declaim.Chat({ model }).addUserMessage("Go.").submit(output);
  const next = await chat.addUserMessage("Again.").submit(output);
  expect(declaim.Chat.fromJSON(JSON.stringify(next)).valueAs(output)).toEqual({ text: "a\fpage" });
});

test("a run-time schema keeps an answer that only looks like an echo of it", () => {
  const properties = { type: { type: "string" }, id: { type: "number" }, name: { type: "string" } };
  const { parse } = declaim.schemaFrom({ type: "object", properties });
  for (const json of [
    { type: "object", id: 7, properties: { name: "x" } },
    { type: "object", properties: { name: "x" } },
  ])
    expect(parse(JSON.stringify(json))).toEqual(json);

  const open = declaim.schemaFrom({ type: "object", properties: { name: properties.name } });
  const [echo, data] = [{}, { id: 7 }].map((more) => ({ type: "object", ...more, properties: { name: "x" } }));
  expect([echo, data].map((json) => open.parse(JSON.stringify(json)))).toEqual([{ name: "x" }, data]);
});

test("a bare value loses only the markup around it", () => {
  const [number, string] = ["number", "string"].map((type) => declaim.schemaFrom({ type }));
  for (const text of ["Answer: 2*3", "Answer: 2**3", "Answer: 1__0", "1:30", "Time 1:30"])
    for (const prose of ["send-back", "ignore"] as const) expect(() => number.parse(text, { prose })).toThrow();
  for (const text of ["Answer: **6**.", "**Answer:** `6`", "**Answer: 6.**", "```txt\n6\n```"])
    expect(number.parse(text)).toBe(6);
  expect(string.parse('Answer: "a*b __init__"')).toBe("a*b __init__");
  expect(() => number.parse("```mock\n6\n```")).toThrow("mock");
  expect(number.parse("```mock\n6\n```", { prose: "ignore" })).toBe(6);
});

test.each(["a•b", "a،b", "a＆b", "a／b"])("%s is not a list's only item", (tags) => {
  const schema = declaim.schemaFrom({ type: "object", properties: { tags: { type: "array" } } });
  expect(() => schema.parse(JSON.stringify({ tags }))).toThrow("expected array");
});

test("a zod schema sends back an error that it would drop", async () => {
  const { z } = await import("zod");
  const { parse } = declaim.schemaFrom(z.object({ total: z.number() }));
  const others = ['"errMsg":"x"', '"errormessage":"x"', '"success":false', '"status":"error"'];
  expect(parse('{"total":0,"success":true,"status":"paid","errand":"x"}')).toEqual({ total: 0 });
  for (const member of ['"error":{"message":"unreadable"}', '"error":true', '"Error":"unreadable"', ...others])
    expect(() => parse(`{"total":0,${member}}`)).toThrow("an answer with no key");
  expect(declaim.schemaFrom(z.object({ error: z.boolean() })).parse('{"error":true}')).toEqual({ error: true });
});

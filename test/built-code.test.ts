// Published libraries hold generated code. One frozen build of the current format must keep running: where a change
// breaks it, give `CODE_FORMAT` the next number, and freeze a build of that in its place.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { CODE_FORMAT } from "../src/codec/code-format.js";
import { chatServer } from "./support/chat-server.js";
import { compile, declaim, project, providers, ROOT } from "./support/compile.js";

const BUILT = join(ROOT, `test/data/built/format-${CODE_FORMAT}.js`);

const server = await chatServer();
afterAll(() => server.close());
const model = providers.compatible("test-model", { baseURL: server.url, apiKey: "dummy" });
const PRICE = { toolCalls: [{ name: "price", arguments: '{"item":"tea"}' }] };

async function collect(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

describe("the frozen build", async () => {
  const folder = project({ "main.js": readFileSync(BUILT, "utf8") });
  const main = await import(pathToFileURL(join(folder, "main.js")).href);
  const call = (stub, ...args) => declaim.configure(main[stub], { model, context: 2 })(...args);

  test("parses and serializes every kind of type", () => {
    const json = {
      ...{ text: "a@b.co", count: 255, flag: true, level: "low", size: "2px", big: "12", any: [null], pair: ["a"] },
      ...{ at: "2026-01-01T00:00:00.000Z", link: "https://example.com/", bytes: "AP8=", set: [1], record: { a: 1 } },
      ...{ map: [{ key: "k", value: { cents: 1 } }], open: { known: "a", other: "b" }, point: { x: 1, label: "p" } },
      ...{ mixed: [{ kind: "b", n: 1 }, 2, null], constructor: "c", note: null },
    };
    const value = main.everything.parse(JSON.stringify(json));
    expect(value).toMatchObject({ big: 12n, at: new Date(json.at), point: expect.any(main.Point), limit: 3 });
    expect(JSON.parse(main.everything.serialize(value))).toEqual({ ...json, limit: 3 });
    expect(() => main.everything.parse(JSON.stringify({ ...json, text: "a", count: 256 }))).toThrow(
      /\$\.text[\s\S]*\$\.count/,
    );
  });

  test("renders its messages, runs its tool and applies its check", async () => {
    server.reply(PRICE, '{"total":{"cents":100},"shop":"x"}', '{"total":{"cents":6},"shop":"x"}');
    const { total } = await call("quote", ["x"], [{ role: "user", content: "Two" }], "https://example.com/a.png");
    expect(total.cents).toBe(6);
    const sent = JSON.stringify(server.requests.at(-1).messages);
    for (const part of ["Be brief.", "Two", "- x 1. x", "example.com/a.png", '{\\"cents\\":6}', "Too dear."])
      expect(sent).toContain(part);
  });

  test("renders its blocks, binds its type parameter and checks its quote", async () => {
    server.reply('{"said":"Rome"}', '{"said":"Oslo","more":[1]}');
    expect(await call("find", "To Oslo", ["Look"], main.numbers)).toEqual({ said: "Oslo", more: [1] });
    expect(server.requests.at(-1).messages.map(({ content }) => content)).toContain("Look. To Oslo");
    expect(main.priceTool.parameters.required).toEqual(["item"]);
  });

  test("hands over tool calls, and streams", async () => {
    server.reply(PRICE, "Hello", '{"value":[{"cents":1},{"cents":2}]}', PRICE);
    expect((await (await call("choose")).run()).cents).toBe(6);
    expect(await call("words").text()).toBe("Hello");
    expect((await collect(call("prices"))).map(({ cents }) => cents)).toEqual([1, 2]);
    expect(await collect(call("parts"))).toMatchObject([{ name: "price" }]);
  });
});

describe("code of another format", async () => {
  const { errors, read } = compile(`
    import { inspect, schemaOf, tool } from "declaim";
    import { schemaOf as clientSchemaOf } from "declaim/client";
    import { activities } from "declaim/temporal";
    interface Order { total: number }
    /** @prompt Go. */
    declare function order(): Promise<Order>;
    function price(item: string) { return item.length; }
    export const uses = {
      schema: () => schemaOf<Order>(),
      stub: () => inspect(order).output,
      tool: () => tool(price),
      client: () => clientSchemaOf<Order>(),
      activities: () => activities({ order }),
    };`);
  const code = read("main.js").replaceAll(`codeFormat: ${CODE_FORMAT}`, `codeFormat: ${CODE_FORMAT + 1}`);
  const { uses } = await import(pathToFileURL(join(project({ "main.js": code }), "main.js")).href);

  test.each(Object.keys(uses))("says what to rebuild, at the use of its %s", (use) => {
    expect(errors).toEqual([]);
    expect(uses[use]).toThrow(declaim.SetupError);
    expect(uses[use]).toThrow(/was built by another version of declaim.*Rebuild the project or package/);
  });
});

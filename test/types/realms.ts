// Under Jest, what `structuredClone` gives is from another realm than the program's own classes.
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { fingerprint, sameValue } from "../../src/codec/decode/equality.js";
import { Chat, defineTool, schemaFrom } from "../../src/entries/index.js";
import { scripted, toolCall } from "../../src/entries/testing.js";
import { isTrue } from "../../src/prompt/logic.js";

const SOURCE = "({ list: [1], map: new Map([[1, new Date(0)]]), set: new Set([2]), bytes: new Uint8Array([3]) })";
const own = { list: [1], map: new Map([[1, new Date(0)]]), set: new Set([2]), bytes: new Uint8Array([3]) };

test("values are compared by their content", () => {
  expect(sameValue(runInNewContext(SOURCE), own)).toBe(true);
  expect(sameValue(runInNewContext("new Set([1])"), runInNewContext("new Set([2])"))).toBe(false);
  expect(fingerprint(runInNewContext(SOURCE))).toBe(fingerprint(own));
});

test("an empty Set is false", () => {
  expect(isTrue(runInNewContext("new Set()"))).toBe(false);
});

test("a tool's result keeps its content", async () => {
  const run = () => runInNewContext('[new Map([["a", new Set([1])]]), new Error("No.")]');
  const look = defineTool({ name: "look", input: schemaFrom({ type: "object" }), run });
  const start = new Chat({ model: scripted(toolCall("look", {}), "Done."), tools: [look] });
  const chat = await start.addUserMessage("Look.").complete();
  expect(chat.messages.find(({ role }) => role === "tool").content).toBe('[[{"key":"a","value":[1]}],"Error: No."]');
});

// The data frames that users copy: each keeps all of a reply's data, or refuses the reply.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { dataFrame as inChat } from "../../examples/chat/src/frame.js";
import { declaim, load, ROOT } from "../support/compile.js";
import { issuesOf } from "./wire.js";

const [, code] = /^```ts\n(import [^\n]*"arquero";[\s\S]*?)^```$/m.exec(readFileSync(`${ROOT}/README.md`, "utf8"));
const { output } = declaim.inspect((await load(code)).addCalories);

test("the README's keeps a column that the first row lacks, and an empty cell", () => {
  const frame = output.parse('{"rows":[{"name":"egg"},{"name":null,"calories":90,"constructor":true}]}');
  expect(JSON.parse(output.serialize(frame)).rows).toEqual([
    { name: "egg", calories: null, constructor: null },
    { name: null, calories: 90, constructor: true },
  ]);
});

test("a column that arquero would lose is refused", () => {
  expect(issuesOf(output, '{"rows":[{"__proto__":1}]}')[0].expected).toContain("__proto__");
  expect(() => inChat.parse({ columns: ["__proto__"], data: [[1]] })).toThrow(/__proto__/);
});

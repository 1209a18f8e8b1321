// The typed data frame, as the docs have it.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { declaim, load, ROOT } from "../support/compile.js";
import { testing } from "../testing/fixture.js";

const { chunked } = createRequire(import.meta.url)("../../dist/src/entries/documents.js");
const page = readFileSync(join(ROOT, "docs/custom-types.md"), "utf8");
const { ingredients } = await load(/^\/\/ frame\.ts\n(.*?)^```$/ms.exec(page)?.[1] as string);
const rows = (...rows: object[]) => testing.reply(JSON.stringify({ rows }));
const [FLOUR, SALT] = [
  { name: "flour", grams: 500 },
  { name: "salt", grams: 9, note: "fine" },
];

test("a frame's columns are checked", async () => {
  const model = testing.scripted(rows({ name: "flour", grams: "a cup" }), rows(FLOUR, SALT));
  const frame = await declaim.configure(ingredients, { model })("Bread.");
  expect(model.requests[1]?.messages.at(-1)?.content).toContain("$.rows[0].grams: expected number");
  expect([frame.columnNames(), frame.objects()]).toEqual([
    ["name", "grams", "note"],
    [FLOUR, SALT],
  ]);
  expect(JSON.parse(declaim.inspect(ingredients).output.serialize(frame))).toEqual({ rows: [FLOUR, SALT] });
});

test("the rows of all the chunks make one frame", async () => {
  const model = testing.scripted(rows(FLOUR), rows(), rows(SALT));
  const read = declaim.configure(chunked(ingredients, { argument: "text", chunkSize: 8 }), { model });
  expect((await read("Flour.\nKnead.\nSalt.")).objects()).toEqual([FLOUR, SALT]);
});

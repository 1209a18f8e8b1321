import { expect, test } from "vitest";
import { tableOf } from "../../transformer/studio/page/table.js";

test("a list of objects is a table, with a column for every key", () => {
  expect(tableOf([{ a: 1 }, { constructor: 2 }])).toEqual({
    columns: ["a", "constructor"],
    rows: [
      [1, undefined],
      [undefined, 2],
    ],
  });
});

test("names beside rows are a table, in either order", () => {
  expect(tableOf({ rows: [[1, 2]], headers: ["a", "b"] })).toEqual({
    columns: ["a", "b"],
    rows: [[1, 2]],
    rowsKey: "rows",
  });
});

test.each([
  [{ columns: ["a"], data: [[1, 2]] }],
  [{ columns: ["a"], data: [[1]], note: "more" }],
  [{ tags: ["a", "b"], points: [[1, 2]] }],
  [[{ a: 1 }, null]],
])("%j is no table, which would hide or mislabel a part", (value) => {
  expect(tableOf(value)).toBeUndefined();
});

import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test, vi } from "vitest";
import { declaim } from "../support/compile.js";
import { typeTable } from "./table.js";

const MAY = "2027-05-01";
const may = new Date(MAY);
const day = { type: "string", format: "date" };

const { exports } = await typeTable(
  `/** @format date */
  type Day = Date;
  interface Terms { /** @format date */ due: Date | null; /** @format date */ paid?: Date[]; at?: Date }
  export const terms = schemaOf<Terms>();
  /** @prompt {#if days}{#each days as day}{day} {/each}{/if} */
  export declare function pick(days: Set<Day>, names: Set<string>): Promise<string & OneOf<"names">>;`,
  [
    {
      type: "Day",
      schema: day,
      pairs: [
        [MAY, may],
        ["0042-02-28", new Date("0042-02-28")],
      ],
      bad: ["2027-02-29", "2027-05-01T09:30:00Z", "2027-05-01T00:00:00+02:00", "1 May 2027", "2027-05", 0],
    },
    { type: 'Date & tags.Format<"date">', schema: day, pairs: [[MAY, may]] },
    { type: "Map<Day, Day | number>", pairs: [[[{ key: MAY, value: MAY }], new Map([[may, may]])]] },
    {
      type: "Terms",
      pairs: [
        [
          { due: MAY, paid: [MAY], at: may.toJSON() },
          { due: may, paid: [may], at: may },
        ],
      ],
    },
  ],
);

test("a day may be written as its midnight in UTC", () => {
  expect(exports.terms.parse(JSON.stringify({ due: may }))).toEqual({ due: may });
});

test.each(["Asia/Tokyo", "America/Los_Angeles"])("a midnight is its day in %s, and another time is refused", (zone) => {
  vi.stubEnv("TZ", zone);
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const due of [may, new Date(2027, 4, 1)]) expect(exports.terms.serialize({ due })).toBe(`{"due":"${MAY}"}`);
  expect(() => exports.terms.serialize({ due: new Date("2027-05-01T22:10:00Z") })).toThrow(/a Date at midnight/);
});

test("a Set and a Date from another realm are as any other", () => {
  const [days, none, names] = runInNewContext(`[new Set([new Date("${MAY}")]), new Set(), new Set(["a"])]`);
  const { render, outputFor } = declaim.inspect(exports.pick);
  expect(render(days, names)[0].content.trim()).toBe(MAY);
  expect(outputFor(none, names).parameters.properties.value.enum).toEqual(["a"]);
});

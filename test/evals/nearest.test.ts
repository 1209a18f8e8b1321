import { expect, test } from "vitest";
import { nearest } from "../../src/evals/nearest.js";

const casesOf = (...texts) => texts.map((text, at) => ({ args: [text], expected: at }));
const picked = (cases) => cases.map(({ expected }) => expected);

test("a rare word counts for more than common ones, and unrelated cases fill the rest", () => {
  const cases = casesOf("zzz", "the bus", "the tea", "the train", "Lost CARD!");
  expect(picked(nearest(cases, 1)("the card"))).toEqual([4]);
  expect(picked(nearest(cases, 2)("card"))).toEqual([4, 0]);
  expect(nearest(cases, 9)("")).toHaveLength(5);
});

test("many common words do not outweigh the one that matters", () => {
  const cases = casesOf("refund please", ...["pay", "stop", "move", "call"].map((verb) => `how do I ${verb}`));
  expect(picked(nearest(cases, 1)("how do I refund"))).toEqual([0]);
});

test("later picks cover the words that the first ones lack", () => {
  const others = ["one", "two", "three", "four", "five", "six"];
  const cases = casesOf(...others.map((word) => `rain ${word}`), ...others.map((word) => `Oslo ${word}`));
  const texts = nearest(cases, 4)("rain in Oslo").map(({ args }) => args[0]);
  expect(texts).toEqual(["rain one", "Oslo one", "rain two", "Oslo two"]);
});

test.each([
  ["明日の東京の天気", ["大阪で昼ご飯", "東京の天気はどう"]],
  ["อากาศวันนี้", ["ข้าวผัดอร่อย", "พรุ่งนี้อากาศดี"]],
  ["cafe\u0301", ["tea", "un café"]],
  ["constructor", ["__proto__", "a constructor"]],
  [{ mail: { subject: "invoice" } }, [{ mail: { subject: "party" } }, { mail: new Set(["late invoice"]) }]],
])("finds the text in %j", (query, texts) => {
  expect(picked(nearest(casesOf(...texts), 1)(query))).toEqual([1]);
});

test("among 10,000 cases, common words do not hide the match", () => {
  const cases = casesOf(...Array.from({ length: 10_000 }, (_, at) => `what is the w${at % 100} in c${at % 101}`));
  expect(picked(nearest(cases, 1)("what is the w34 in c22"))).toEqual([1234]);
});

test("embeddings rank by cosine, are made once, and are tried again after a failure", async () => {
  const vectors = { east: [10, 0], north: [0, 1], up: [1, 5] };
  const asked = [];
  const embed = async (texts) => {
    if (asked.push(texts) === 1) throw new Error("busy");
    return texts.map((text) => vectors[text]);
  };
  const pick = nearest(casesOf("east", "north"), 1, { embed });
  await expect(pick("up")).rejects.toThrow("busy");
  expect((await Promise.all([pick("up"), pick("east")])).map(picked)).toEqual([[1], [0]]);
  expect(asked.slice(1)).toEqual([["east", "north"], ["up"], ["east"]]);
});

test("refuses what it cannot use", async () => {
  expect(() => nearest(casesOf("a"), 0)).toThrow(/count must be a whole number/);
  expect(() => nearest(["a"], 1)).toThrow(/list of cases/);
  await expect(nearest(casesOf("a", "b"), 1, { embed: () => [[1]] })("a")).rejects.toThrow(/as many vectors/);
  await expect(nearest(casesOf("a", "b"), 1, { embed: () => [[1], [1, 2]] })("a")).rejects.toThrow(/one length/);
});

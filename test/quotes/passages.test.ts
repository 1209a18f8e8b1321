import { describe, expect, test } from "vitest";
import { Passages, quotePositions } from "../../src/codec/quoted-text.js";
import { LONGEST_TEXT, passageRule } from "../../src/function-schema/quote-grammar.js";
import { Grammar } from "../../src/schema/grammar.js";
import { matches } from "../providers/local/gbnf.js";

function grammarOf(text) {
  const grammar = new Grammar();
  return grammar.print(passageRule(grammar, text));
}

function randomText(alphabet, length, seed) {
  let state = seed;
  return Array.from({ length }, () => {
    state = (state * 48271) % 2147483647;
    return alphabet[state % alphabet.length];
  }).join("");
}

const CUTS = [
  ["Book a table", "Boo"],
  ["Book a table", "ook a"],
  ["в Москве", "Москв"],
  ["un cafe\u0301s", "s"],
  ["main\u00adtenance", "main"],
  ["main-\ntenance", "tenance"],
  ["main-\ntenance", "main-"],
  ["1500 euros", "500"],
  ["1500 euros", "15"],
  ["1,250.00", "250.00"],
  ["1,250.00", "1,250"],
  ["1,250.00", "1,"],
  ["1.250,00 €", "250,00"],
  ["1.250,00 €", "1.250"],
  ["1,25,000", "25,000"],
  ["1 500 euros", "500 euros"],
  ["1\u202f250.00", "250.00"],
  ["1’250.50", "250.50"],
  ["3,5 kg", "5 kg"],
  ["-15.59", "15.59"],
  ["total: −15.59", "15.59"],
  ["paid -$15.59", "$15.59"],
  ["15.59- due", "15.59"],
  ["温度-5度", "5度"],
  ["a .5 mm tip", "5 mm"],
  ["1.5e-3", "1.5"],
  ["10² m", "10"],
  ["１，５００円", "５００円"],
  ["١٥٠٠", "٥٠٠"],
];

const WHOLE = [
  ["Joe's well-known bar", "Joe"],
  ["Joe's well-known bar", "known"],
  ["a well-known bar", "-known"],
  ["a - b", "-"],
  ["run 5km", "5"],
  ["买iPhone手机", "iPhone"],
  ["서울에서", "서울"],
  ["It is 1,250.00.", "1,250.00"],
  ["for $15.59, or", "15.59"],
  ["at -15.59", "-15.59"],
  ["10-15 days", "15 days"],
  ["5%-8%", "8%"],
  ["2027-05-01", "05"],
  ["COVID-19", "19"],
  ["- 15 eggs", "15"],
  ["No.5", "5"],
  ["7,42,17.50", "42"],
  ["48.85,2.35", "2.35"],
  ["Tea 2 250.00", "250.00"],
  ["in 2020 500 came", "500"],
  ["1500 or 500", "500"],
];

describe("the check", () => {
  test.each([
    ["a line break", "in New\r\n   York now", "New York", "New\r\n   York"],
    ["a space that doesn't break", "for 10\u00a0km", "10 km", "10\u00a0km"],
    ["white space of the model's own", "in New York now", " New\n\tYork\n", "New York"],
    ["curly quotes", "at “Joe’s” bar", `"Joe's"`, "“Joe’s”"],
    ["straight quotes", `at "Joe's" bar`, "„Joe’s“", `"Joe's"`],
    ["a separate accent", "le cafe\u0301 noir", "café", "cafe\u0301"],
    ["a joined accent", "le café noir", "cafe\u0301", "café"],
    ["Hangul in letters", "서울에서".normalize("NFD"), "서울", "서울".normalize("NFD")],
    ["a ligature", "the ﬁnal oﬀer", "final offer", "ﬁnal oﬀer"],
    ["other widths", "ＡＢ１のｶﾞｽ代", "AB1のガス", "ＡＢ１のｶﾞｽ"],
    ["a wrapped line of Japanese", "明日は東京\n都庁へ行く", "東京都庁", "東京\n都庁"],
    ["Thai", "ฉันอยู่กรุงเทพวันนี้", "กรุงเทพ", "กรุงเทพ"],
    ["a word that a line break splits", "for main-\r\n  tenance work", "maintenance", "main-\r\n  tenance"],
    [
      "two such words",
      "well-\nknown main\u00ad\ntenance",
      "well-known maintenance",
      "well-\nknown main\u00ad\ntenance",
    ],
    ["such a word on one line", "for main-\ntenance", "main- tenance", "main-\ntenance"],
    ["a name before a line break", "in Berlin-\nBrandenburg", "Berlin", "Berlin"],
    ["a soft hyphen", "for main\u00adtenance\u00ad work", "maintenance", "main\u00adtenance"],
    ["a space of no width", "\u200bsee a\u200bb \u200b c", "see ab c", "see a\u200bb \u200b c"],
    ["a hyphen that doesn't break", "an e\u2011mail", "e-mail", "e\u2011mail"],
    ["a minus sign", "at \u221215.59 euros", "-15.59", "\u221215.59"],
    ["two spellings, of which the quote has one", "it’s so, it's so", "it's", "it's"],
  ])("finds a passage with %s", (_, text, quote, passage) => {
    expect(new Passages(text).find(quote)).toBe(passage);
  });

  test.each([
    ["another case", "in Paris", "paris"],
    ["a lost accent", "le café", "cafe"],
    ["a lost separate accent", "le cafe\u0301", "cafe"],
    ["words run together", "it is not able", "notable"],
    ["a word split", "it is notable", "not able"],
    ["another dash", "9–5", "9-5"],
    ["a power as digits", "10² m", "102"],
    ["added punctuation", "in Paris now", "Paris."],
    ["an omission", "one two three", "one ... three"],
    ["single quotes for double", "“a”", "'a'"],
    ["half a character", "ok 😀", "\ud83d"],
    ["part of an emoji", "👩‍👩‍👧 👍🏽", "👍"],
    ["a flag made of two others", "🇩🇪🇸🇪", "🇪🇸"],
    ["a lost hyphen", "they re-sign", "resign"],
    ["an added hyphen", "they resign", "re-sign"],
    ["nothing", "a b", ""],
    ["only white space", "a b", " "],
  ])("finds none with %s", (_, text, quote) => {
    expect(new Passages(text).find(quote)).toBeUndefined();
  });

  test.each(CUTS)("%j has no passage %j, but in a case", (text, quote) => {
    expect([new Passages(text).find(quote), new Passages(text).find(quote, true)]).toEqual([undefined, quote]);
    expect(matches(grammarOf(text), JSON.stringify(quote))).toBe(false);
  });

  test.each(WHOLE)("%j has the passage %j", (text, quote) => {
    expect(new Passages(text).find(quote)).toBe(quote);
    expect(matches(grammarOf(text), JSON.stringify(quote))).toBe(true);
  });

  test("positions are those of the text as it is, for every occurrence", () => {
    expect(quotePositions("\ufeff😀 Joe’s  bar, Joe's\nbar", "Joe's bar")).toEqual([
      { start: 4, end: 14 },
      { start: 16, end: 25 },
    ]);
    expect(quotePositions("at least east", "east")).toEqual([{ start: 9, end: 13 }]);
    expect(quotePositions("a a a", "a a").map(({ start }) => start)).toEqual([0, 2]);
    expect(quotePositions("aaa", "b")).toEqual([]);
  });
});

describe("the grammar", () => {
  test.each([1, 2, 3, 4])("allows exactly the passages of random text %i", (seed) => {
    const alphabet = ["a", "a", "1", "1", ".", "-", "東", '"', "\\", "😀"];
    const text = randomText(alphabet, 40, seed);
    const grammar = grammarOf(text);
    const characters = [...text];
    const tries = Array.from({ length: 100 }, (_, at) => [
      randomText(alphabet, 1 + (at % 6), seed * 1000 + at * 7919),
      characters.slice(at % 40, (at % 40) + 1 + (at % 13)).join(""),
    ]).flat();
    const allowed = tries.filter((quote) => matches(grammar, JSON.stringify(quote)));
    expect(allowed).toEqual(tries.filter((quote) => new Passages(text).find(quote)));
    expect(tries.filter((quote) => new Passages(text).find(quote, true))).toEqual(
      tries.filter((quote) => text.includes(quote)),
    );
    expect(allowed.length).toBeLessThan(tries.length);
  });

  test("allows the text's spelling and the plain one, and only what the check takes", () => {
    const text = " At Joe’s\r\n  cafe\u0301,\u0000 ok ";
    const takes = ["Joe’s\r\n  cafe\u0301", "Joe's café", ",\u0000 ok", "At"];
    const refuses = ["", " ", " At", "At ", "cafe", "Joe's  café", "At ok", "joe"];
    const grammar = grammarOf(text);
    expect([...takes, ...refuses].filter((quote) => matches(grammar, JSON.stringify(quote)))).toEqual(takes);
    expect(takes.filter((quote) => new Passages(text).find(quote))).toEqual(takes);
  });

  test("allows each spelling of a split word", () => {
    const grammar = grammarOf("for main-\ntenance, re\u00adpair");
    const takes = ["maintenance", "main-tenance", "for main-\ntenance", "repair", "re\u00adpair"];
    expect([...takes, "main tenance", "re-pair"].filter((quote) => matches(grammar, JSON.stringify(quote)))).toEqual(
      takes,
    );
  });

  test.each([
    ["words", ["the ", "cat ", "sat", "s ", "on", ".\n"]],
    ["Chinese", Array.from({ length: 2000 }, (_, at) => String.fromCodePoint(0x4e00 + at))],
    ["two letters", ["a", "b"]],
    ["one letter", ["a"]],
  ])("grows in step with a text of %s", (_, alphabet) => {
    const text = randomText(alphabet, LONGEST_TEXT, 1).slice(0, LONGEST_TEXT);
    const { length } = grammarOf(text);
    expect(length).toBeGreaterThan(text.length);
    expect(length).toBeLessThan(text.length * 90);
  });

  test("allows any string past the longest text", () => {
    expect(matches(grammarOf("a".repeat(LONGEST_TEXT + 1)), '"b"')).toBe(true);
  });
});

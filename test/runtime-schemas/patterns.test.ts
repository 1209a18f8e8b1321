import { expect, test } from "vitest";
import { issuesOf, isValid, object, STRING, schemaFrom } from "./support.js";

test.each(["^(a+)+$", "^(?=(a+)+$)", "(?<=^(a|a)+)$"])("%s does not backtrack, wherever it stands", (pattern) => {
  const text = `${"a".repeat(200)}!`;
  expect(issuesOf(schemaFrom(object({ a: { ...STRING, pattern } })), { a: text })).toHaveLength(1);
  expect(isValid(schemaFrom({ propertyNames: { pattern } }), { [text]: 1 })).toBe(false);
  const keyed = schemaFrom({ patternProperties: { [pattern]: STRING } });
  expect([isValid(keyed, { [text]: 1 }), isValid(keyed, { aa: 1 })]).toEqual([true, false]);
});

const TEXTS = [
  ...[
    "",
    "a",
    "ab",
    "ba",
    "a\n",
    "a\rb",
    "a\u2028b",
    "\u00a0",
    "\ufeff",
    "\v",
    "\b",
    "\0",
    "é",
    "Ω",
    "😀",
    "a😀",
    "🇳🇴",
  ],
  ...["a b", "a-b", "-", "[", "a{,2}", "1", "٣", "1.50", ".", "a..b", "aB1", "PT", "PT1H", "P1W"],
];

test.each([
  ...[
    /^.$/u,
    /^a.b$/u,
    /a$/u,
    /^\s$/u,
    /^[^\S]$/u,
    /^\d$/u,
    /^\w+$/u,
    /\bb/u,
    /^\0$/u,
    /\cJ/u,
    /^(?<x>a)b??$/u,
    /a|^$/u,
  ],
  ...[/\u{1F600}/u, /^\uD83D\uDE00$/u, /^\p{Letter}+$/u, /\p{Script=Greek}/u, /^\P{L}$/u, /\p{Regional_Indicator}/u],
  ...["[^]", "[]", "[\\b]", "[[]", "^[\\d-a-z]+$", "^[\\s-a]$", "^a{,2}$"].map((source) => new RegExp(source)),
  ...[/^(?!\.)(?!.*\.\.)[a-z.]+$/u, /^(?=.*\d)(?=.*[A-Z]).{3,}$/u, /^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$/u, /(?<!a)b/u],
  ...[/^P(?:\d+W|(?=T\d)(T(?=\d)(\d+H)?)?)$/u, /^(?!😀).(?=😀)/u],
])("%s means what it does in JavaScript", (expression) => {
  const schema = schemaFrom({ pattern: expression.source });
  expect(TEXTS.filter((text) => isValid(schema, text))).toEqual(TEXTS.filter((text) => expression.test(text)));
});

test.each<[string, string, number[]]>([
  ["^.{1001,3500}$", "a", [1000, 1001, 2000, 2001, 2002, 3500, 3501]],
  ["^a{2000,}$", "a", [1999, 2000, 2500]],
  ["^(?:[a-z]{1,63}\\.){1,127}$", "ab.", [0, 1, 15, 16, 17, 127, 128]],
])("%s counts past RE2's own limit", (pattern, unit, counts) => {
  const [schema, texts] = [schemaFrom({ pattern }), counts.map((count) => unit.repeat(count))];
  expect(texts.map((text) => isValid(schema, text))).toEqual(texts.map((text) => new RegExp(pattern).test(text)));
});

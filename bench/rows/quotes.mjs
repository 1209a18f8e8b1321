// Quotes in a long text: ten times the text, with ten times the quotes, should take ten times as long.
import { pathToFileURL } from "node:url";
import { interleave } from "../measure.mjs";
import { compiled, DECLAIM_PLUGIN } from "../prepare.mjs";
import { atMost, figures, ratio } from "../report.mjs";

const SOURCE = `import type { Quote } from "declaim";
/** @prompt {text} */
export declare function cite(text: string): Promise<{ quotes: (string & Quote<"text">)[] }>;`;

const WORDS =
  "the buyer shall pay a deposit to seller within days of notice and goods remain at risk until delivery".split(" ");

/** A contract with few different words, so that short passages recur, and a quote from every other clause. */
function documentOf(length) {
  let state = 1;
  const word = () => {
    state = (state * 48271) % 2147483647;
    return WORDS[state % WORDS.length];
  };
  const words = (count) => Array.from({ length: count }, word).join(" ");
  const [clauses, quotes] = [[], []];
  for (let size = 0; size < length; size += clauses.at(-1).length) {
    const passage = `${words(4)}\n${words(3)} ${clauses.length},250.00`;
    if (clauses.length % 2 === 0) quotes.push(passage.replace("\n", " "));
    clauses.push(`The ${words(6)} “${word()}” ${passage}. `);
  }
  return { text: clauses.join("").slice(0, length), quotes: quotes.slice(0, -1) };
}

/** CPU ms. */
async function sample(work) {
  const start = process.cpuUsage();
  if (!work()) throw new Error("A quote was not found.");
  const { user, system } = process.cpuUsage(start);
  return { figure: (user + system) / 1000 };
}

export async function quotes() {
  const { inspect, quotePositions } = await import("declaim");
  const { cite } = await import(pathToFileURL(compiled("quotes", SOURCE, DECLAIM_PLUGIN)).href);
  const { passageRule } = await import("../../dist/src/function-schema/quote-grammar.js");
  const { Grammar } = await import("../../dist/src/schema/grammar.js");
  const grammarOf = ({ text }) => {
    const grammar = new Grammar();
    return grammar.print(passageRule(grammar, text));
  };
  const rows = [
    [
      "Check a reply's quotes, in 100 KB",
      100_000,
      ({ text, quotes }) => inspect(cite).outputFor(text).parse(JSON.stringify({ quotes })),
    ],
    [
      "`quotePositions` of each, in 100 KB",
      100_000,
      ({ text, quotes }) => quotes.every((quote) => quotePositions(text, quote).length > 0),
    ],
    // A text of over 51,200 characters gets no grammar.
    ["Write the grammar of 5 KB", 5000, grammarOf],
  ];
  const lines = {};
  for (const [name, length, work] of rows) {
    const [usual, long] = [documentOf(length), documentOf(10 * length)];
    const samplers = { "As named": () => sample(() => work(usual)), "Ten times that": () => sample(() => work(long)) };
    await interleave(samplers, 2);
    lines[name] = await interleave(samplers, 7);
  }
  return {
    text: figures("CPU ms", lines),
    targets: Object.entries(lines).map(([name, results]) =>
      atMost(`${name}: CPU for ten times the work`, ratio(results, "Ten times that", "As named"), 15),
    ),
  };
}

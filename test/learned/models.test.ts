import { describe, expect, test } from "vitest";
import { Characters } from "../../src/codec/characters.js";
import { seededRandom } from "../../src/core/random.js";
import { Chain, transitionFactors } from "../../src/learned/models/chain.js";
import { predictor } from "../../src/learned/models/predict.js";
import { train } from "../../src/learned/models/train.js";
import { CITIES, range, sentence, TOPICS } from "./fixture.js";

async function trained(task, examples) {
  const predict = predictor(await train({ heads: [], slots: [], ...task }, examples));
  return async (text) => {
    const prediction = await predict([text], () => new Characters(text));
    return { ...prediction, found: prediction.tagged?.spans.map(({ start, end }) => text.slice(start, end)) };
  };
}

/** An example from its pieces, of which every second one is a span. */
function marked(...pieces) {
  const endOf = (at) => pieces.slice(0, at).join("").length;
  const spans = pieces.flatMap((_, at) => (at % 2 ? { slot: 0, start: endOf(at), end: endOf(at + 1) } : []));
  return { texts: [pieces.join("")], labels: [], spans };
}

const trips = range(60, (at) => marked(`${sentence(at)} on the way to `, CITIES[at % 7], at % 2 ? "" : " by train"));
const cityTagger = (count) => trained({ slots: [{ text: 0, count }] }, trips);

test("a chain's probabilities are those of all its paths, counted one by one", () => {
  const [tags, length, random] = [5, 4, seededRandom(1)];
  const scores = range(length, () => range(tags, () => 4 * random()));
  const transitions = range(tags * tags, () => 2 * random());
  const paths = range(tags ** length, (number) => range(length, (at) => Math.floor(number / tags ** at) % tags));
  const pairsOf = (path) => path.map((tag, at) => [path[at - 1] ?? 0, tag]);
  // Tags 2 and 4 go on with the spans that 1 and 3 begin.
  const isValid = ([from, to]) => (to !== 2 && to !== 4) || from === to || from === to - 1;
  const weightOf = (path) =>
    pairsOf(path).every(isValid)
      ? Math.exp(pairsOf(path).reduce((sum, [from, to], at) => sum + scores[at][to] + transitions[from * tags + to], 0))
      : 0;
  const sumOver = (times) => paths.reduce((sum, path) => sum + weightOf(path) * times(path), 0);
  const expected = (times) => expect.closeTo(sumOver(times) / sumOver(() => 1), 5);

  const chain = new Chain(
    scores.map((own) => Float64Array.from(own)),
    transitionFactors(transitions, tags),
  );
  const pairs = new Float64Array(tags * tags);
  expect(chain.marginals(pairs).map((own) => [...own])).toEqual(
    range(length, (at) => range(tags, (tag) => expected((path) => Number(path[at] === tag)))),
  );
  const timesIn = (path, pair) => pairsOf(path).filter(([from, to]) => from * tags + to === pair).length;
  expect([...pairs]).toEqual(range(tags * tags, (pair) => expected((path) => timesIn(path, pair))));
  const steps = pairsOf([1, 2, 0, 3]).map(([from, to], at) => chain.step(at, from, to));
  expect(steps.reduce((product, step) => product * step)).toEqual(expected((path) => Number(path.join("") === "1203")));
});

describe("a tagger", () => {
  test.each([
    ["many", 2, 0],
    ["optional", 1, 0],
    ["one", 1, 1],
  ])("keeps the count %j, and doubts an answer that the count forced", async (count, ofTwo, ofNone) => {
    const tag = await cityTagger(count);
    const [two, none] = [await tag("on the way to Oslo on the way to Lima"), await tag("where is the kettle today")];
    expect([two.found.length, none.found.length]).toEqual([ofTwo, ofNone]);
    expect([two.tagged.probability > 0.5, none.tagged.probability > 0.5]).toEqual([ofTwo === 2, ofNone === 0]);
  });

  test("has no answer where a required span has no word", async () => {
    expect((await (await cityTagger("one"))(" ")).tagged).toBeUndefined();
  });

  test("finds a span after 5,000 words, with a probability that is a number", async () => {
    const tag = await cityTagger("one");
    const { found, tagged } = await tag(`${range(1000, sentence).join(" ")} on the way to New York`);
    expect(found).toEqual(["New York"]);
    expect(tagged.probability).toBeGreaterThan(0);
    expect(tagged.probability).toBeLessThanOrEqual(1);
  });

  test("takes a new name for like the examples, and new words around a known name for unlike them", async () => {
    const name = (at) => `Z${((at + 7) ** 5).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}`;
    const named = range(60, (at) => marked(`${sentence(at)} on the way to `, name(at)));
    const tag = await trained({ slots: [{ text: 0, count: "one" }] }, named);
    expect(await tag(`${sentence(61)} on the way to Ulm`)).toMatchObject({ found: ["Ulm"], isFamiliar: true });
    expect((await tag(`my aunt sold the piano to ${name(1)}`)).isFamiliar).toBe(false);
  });

  test("finds a span in a script with no spaces", async () => {
    const [days, places] = [
      ["明日", "今日", "来週", "週末", "今夜"],
      ["東京", "大阪", "名古屋", "札幌", "福岡", "鹿児島"],
    ];
    const examples = range(29, (at) => marked(`${days[at % 5]}は`, places[at % 6], "へ行きます"));
    const tag = await trained({ slots: [{ text: 0, count: "one" }] }, examples);
    expect((await tag("今夜は仙台へ行きます")).found).toEqual(["仙台"]);
  });
});

describe("a classifier", () => {
  const labelled = (text, label) => ({ texts: [text], labels: [label], spans: [] });

  test("chooses a label in a script with no spaces", async () => {
    const [openings, topics] = [
      ["请问", "我想知道", "告诉我", "你好"],
      ["明天会下雨吗", "车票多少钱"],
    ];
    const examples = openings.flatMap((opening) => topics.map((topic, label) => labelled(opening + topic, label)));
    const classify = await trained({ heads: [2] }, examples);
    expect((await classify("今天下雨")).heads[0][0]).toBeGreaterThan(0.8);
    expect((await classify("买车票")).heads[0][1]).toBeGreaterThan(0.8);
  });

  test("gives a text that is repeated 1,000 times about the probabilities that it has twice", async () => {
    const examples = range(60, (at) => labelled(sentence(at), at % 3));
    const classify = await trained({ heads: [TOPICS.length] }, examples);
    const [[twice], [long]] = await Promise.all(
      [2, 1000].map(async (times) => (await classify(`${sentence(61)} `.repeat(times))).heads),
    );
    expect(twice[1]).toBeGreaterThan(0.9);
    expect(long).toEqual(twice.map((probability) => expect.closeTo(probability, 2)));
  });
});

// Ranks texts by the words that they share with a query, with BM25.
import MiniSearch from "minisearch";

const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** A search takes time for each text that has one of its words. The rarest words say most, and are kept up to this many hits. */
const MOST_HITS = 60_000;
/** What is left of a word's weight after each pick that has it, so that the picks cover the query's other words too. */
const WEIGHT_LEFT = 0.7;

function wordsOf(text: string): string[] {
  const words =
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}\p{M}]+|\p{Extended_Pictographic}/gu) ?? [];
  return words.flatMap((word) => {
    if (!UNSPACED.test(word)) return word;
    // Where no space ends a word, pairs of characters stand in.
    const characters = [...word];
    return characters.length < 2 ? word : characters.slice(1).map((second, at) => characters[at] + second);
  });
}

/** The texts that have a word, and its score in each. */
interface Hits {
  ids: Int32Array;
  scores: Float32Array;
}

/** Word by word, as MiniSearch multiplies a longer query's score by the words matched, which lets common ones win. */
function indexOf(texts: readonly string[]): Map<string, Hits> {
  const search = new MiniSearch({ fields: ["text"], tokenize: (text) => text.split(" "), processTerm: (word) => word });
  const words = texts.map(wordsOf);
  search.addAll(words.map((some, id) => ({ id, text: some.join(" ") })));
  const hitsOf = (word: string): Hits => {
    const found = search.search(word);
    return { ids: Int32Array.from(found, ({ id }) => id), scores: Float32Array.from(found, ({ score }) => score) };
  };
  return new Map([...new Set(words.flat())].map((word) => [word, hitsOf(word)]));
}

function rarest(words: string[], index: Map<string, Hits>): Hits[] {
  const known = [...new Set(words)].flatMap((word) => index.get(word) ?? []);
  let count = 0;
  return known
    .sort((a, b) => a.ids.length - b.ids.length)
    .filter(({ ids }, at) => {
      count += ids.length;
      return at === 0 || count <= MOST_HITS;
    });
}

function add(totals: Float64Array, { ids, scores }: Hits, weight: number): void {
  for (let at = 0; at < ids.length; at++) (totals[ids[at] as number] as number) += weight * (scores[at] as number);
}

/** The first of the highest totals, or -1 if none is above 0. */
function highest(totals: Float64Array): number {
  let [best, most] = [-1, 0];
  for (let at = 0; at < totals.length; at++) {
    if ((totals[at] as number) <= most) continue;
    best = at;
    most = totals[at] as number;
  }
  return best;
}

export type RankByWords = (query: string, isAllowed: (id: number) => boolean) => Iterable<number>;

/** Gives the indexes of the texts that share a word with the query, best first. The index is built at first use. */
export function rankByWords(texts: readonly string[]): RankByWords {
  let index: Map<string, Hits> | undefined;
  return function* (query, isAllowed) {
    index ??= indexOf(texts);
    const weights = new Map(rarest(wordsOf(query), index).map((hits) => [hits, 1]));
    const totals = new Float64Array(texts.length);
    for (const hits of weights.keys()) add(totals, hits, 1);
    for (let id = highest(totals); id >= 0; id = highest(totals)) {
      totals[id] = Number.NEGATIVE_INFINITY;
      if (!isAllowed(id)) continue;
      yield id;
      for (const word of new Set(wordsOf(texts[id] as string))) {
        const hits = index.get(word) as Hits;
        const weight = weights.get(hits);
        if (weight === undefined) continue;
        add(totals, hits, weight * (WEIGHT_LEFT - 1));
        weights.set(hits, weight * WEIGHT_LEFT);
      }
    }
  };
}

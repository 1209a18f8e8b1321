import { editsBetween } from "../../src/core/spelling.js";

/** The name that `word` is most like, within `most` edits. Case is ignored. */
export function nearest(word: string, names: Iterable<string>, most = word.length > 7 ? 2 : 1): string | undefined {
  const scored = [...names].map((name) => ({ name, edits: editsBetween(word.toLowerCase(), name.toLowerCase()) }));
  return scored.filter(({ edits }) => edits <= most).sort((a, b) => a.edits - b.edits)[0]?.name;
}

export function didYouMean(word: string, names: Iterable<string>, write = (name: string) => `"${name}"`): string {
  const name = nearest(word, names, Math.max(2, Math.floor(word.length / 2)));
  return name === undefined ? "" : ` Did you mean ${write(name)}?`;
}

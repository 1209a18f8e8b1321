/** Edits between two words, a swap of neighbours counting as one. */
function distance(first: string, second: string): number {
  const rows = [Array.from({ length: second.length + 1 }, (_, column) => column)];
  const at = (row: number, column: number): number => rows[row]?.[column] ?? Number.POSITIVE_INFINITY;
  for (let row = 1; row <= first.length; row++) {
    const current = [row];
    rows.push(current);
    for (let column = 1; column <= second.length; column++) {
      const isSwap = first[row - 1] === second[column - 2] && first[row - 2] === second[column - 1];
      const changed = at(row - 1, column - 1) + Number(first[row - 1] !== second[column - 1]);
      const swapped = isSwap ? at(row - 2, column - 2) + 1 : changed;
      current.push(Math.min(at(row - 1, column) + 1, at(row, column - 1) + 1, changed, swapped));
    }
  }
  return at(first.length, second.length);
}

/** The name that `word` is most like, within `most` edits. Case is ignored. */
export function nearest(word: string, names: Iterable<string>, most = word.length > 7 ? 2 : 1): string | undefined {
  const scored = [...names].map((name) => ({ name, edits: distance(word.toLowerCase(), name.toLowerCase()) }));
  return scored.filter(({ edits }) => edits <= most).sort((a, b) => a.edits - b.edits)[0]?.name;
}

export function didYouMean(word: string, names: Iterable<string>, write = (name: string) => `"${name}"`): string {
  const name = nearest(word, names, Math.max(2, Math.floor(word.length / 2)));
  return name === undefined ? "" : ` Did you mean ${write(name)}?`;
}

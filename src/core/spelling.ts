/** An edit adds, drops or changes a letter, or swaps two neighbours, which is the commonest typo. */
export function editsBetween(word: string, other: string): number {
  // For each start of `word`, the edits to each start of `other`.
  const rows = [Array.from({ length: other.length + 1 }, (_, length) => length)];
  const edits = (i: number, j: number): number => rows[i]?.[j] ?? Infinity;
  for (let i = 1; i <= word.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= other.length; j++) {
      const changed = edits(i - 1, j - 1) + Number(word[i - 1] !== other[j - 1]);
      const swapped = word[i - 1] === other[j - 2] && word[i - 2] === other[j - 1] ? edits(i - 2, j - 2) : Infinity;
      row.push(Math.min(changed, swapped + 1, edits(i - 1, j) + 1, edits(i, j - 1) + 1));
    }
  }
  return edits(word.length, other.length);
}

// What the prose before a piece of JSON says of it.

const ILLUSTRATING = new RegExp(
  `\\b(?:${[
    /(?:e\.g\.|(?:would|might|could) look|placeholder|hypothetical)[^.!?)\n]{0,40}/,
    /for (?:example|instance)[^.!?)\n]{0,150}/,
    /(?:an example(?: (?:would|might|could) be)?|the (?:format|template) is)[:*]{0,3}/,
  ]
    .map(({ source }) => source)
    .join("|")})\\s*(?:\`\`\`\\w*\\s*)?$`,
  "i",
);

export function illustrates(before: string): boolean {
  return ILLUSTRATING.test(before);
}

/** The JSON starts a line, or follows a colon, a fence or a tag. It is not in the middle of a sentence. */
export function opensLine(before: string): boolean {
  const line = before.slice(before.lastIndexOf("\n") + 1).trim();
  return /^(`+\w*)?$|[^"']:\**\s*`*$|>$/.test(line.slice(-20));
}

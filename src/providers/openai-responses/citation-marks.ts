// After a search, a model may write U+E200 "cite" U+E202 "turn0search1" U+E201. The server leaves these in JSON.
const MARKS = /( ?)(?:\ue200[\w\ue202-]*\ue201?|[\ue201\ue202])+(?=([\p{L}\p{N}])?)/gu;

/** An end that the next piece may make part of a mark, or of its escape. */
const OPEN_END = / ?(?:\ue200[\w\ue202-]*\ue201?)*(?:\\+(?:u(?:e(?:20?)?)?)?)?$/i;

/** Takes citation marks out of a text that comes in pieces. */
export class MarkFilter {
  private held = "";

  constructor(private readonly isJson: boolean) {}

  add(piece: string, isLast: boolean): string {
    let text = this.held + piece;
    if (this.isJson)
      text = text.replace(/\\\\|\\u(e20[0-2])/gi, (all, code) => (code ? JSON.parse(`"\\u${code}"`) : all));
    const end = isLast ? text.length : text.search(OPEN_END);
    this.held = text.slice(end);
    // The space before a mark goes with it, unless a word follows.
    return text.slice(0, end).replace(MARKS, (_, space, word) => (word ? space : ""));
  }
}

// A text as a reader sees it. The check of a `Quote` and its grammar both work from these characters.

/** The plain form of a hyphen and the line break after it, inside a word. */
export const WORD_BREAK = "-\n";

/** Soft hyphens, spaces of no width, joiners and marks of direction. */
const INVISIBLE = String.raw`\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff`;

// Intl.Segmenter takes quadratic time on Node 20.
const CHARACTER = new RegExp(
  [
    String.raw`(\p{White_Space}[\p{White_Space}${INVISIBLE}]*)`,
    String.raw`([-\u00ad\u2010\u2011](?<=\p{L}\p{M}*.)[ \t]*[\n\r\f\u2028]\s*(?=\p{L}))`,
    `([${INVISIBLE}])`,
    String.raw`\p{RI}{2}`,
    String.raw`.(?:[\p{M}\p{EMod}\u1160-\u11ff\uff9e\uff9f\u{e0020}-\u{e007f}]|\u200d\p{ExtPict})*`,
  ].join("|"),
  "suy",
);

/** Ligatures, and forms of another width. Other compatibility forms change the meaning: 10² is not 102. */
const PRESENTATION_FORM = /^[\ufb00-\ufb06\uff01-\uffee]/;
const UNSPACED_SCRIPT = /^[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** Of a script that has capitals. In the others, a word often has no space before its particles or the next word. */
const CASED_LETTER = /^(?=\p{L})[\p{Cased}\p{sc=Latin}]/u;
const DIGIT = /^\p{Nd}/u;

/** In these patterns, `\d` is a digit of any script. */
const NUMBER = new RegExp(
  [
    // A minus sign, but not the dash of `10-15`, `5%-8%` or `B-52`.
    String.raw`(?:(?:−|[-‐‑–－](?<![\p{Cased}\d)-].|\d[\p{L}\p{Sc}%°].))\p{Sc}?)?`,
    String.raw`(?:\.(?<![\p{L}\d.)].))?`,
    "(?:",
    // 1,250.00 and 1,25,000
    String.raw`\d{1,3}(?:(?:[,，]\d\d){0,6}[,，]\d{3})+(?!\d)`,
    // 1 250,00. A plain space more likely parts two columns in `2 250.00`, and two values in `A4 250`.
    String.raw`|(?<!\p{Cased})\d{1,3}(?: \d{3}){1,6}(?!\.?\d)(?:,\d+)?`,
    String.raw`|\d{1,3}(?:[\u00a0\u2007\u2009\u202f]\d{3})+(?!\d)(?:,\d+)?`,
    // 1.250,00, but not the commas of a list such as `7,42,17`.
    String.raw`|(?<!\d,)\d+(?:[.'’]\d{3})*,\d+(?![.,]?\d)`,
    String.raw`|\d+`,
    ")",
    String.raw`(?:[.．'’٫٬]\d+)*(?:[eE][-+−]?\d+)?[¼-¾⅐-⅞²³¹⁰⁴-⁹⁻]*`,
    // The minus of a receipt: 15.59-
    String.raw`(?:-(?<=[.,]\d\d-)(?!\S))?`,
  ]
    .join("")
    .replaceAll("\\d", "\\p{Nd}"),
  "gu",
);

function plainOf(written: string): string {
  return written
    .normalize(PRESENTATION_FORM.test(written) ? "NFKC" : "NFC")
    .replace(/[‘’‚‛‹›ʼ]/, "'")
    .replace(/[“”„‟«»]/, '"')
    .replace(/[‐‑−]/, "-");
}

/** A character has its accents, and a run of white space is one. There is none for white space at the text's ends. */
export class Characters {
  /** Each character in the form that all of its forgiven spellings share. */
  readonly plain: string[] = [];
  /** Where each starts and ends in the text. What lies between two is invisible. */
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** For each offset of the text, 1 if a number goes on there. */
  private insideNumber: Uint8Array | undefined;

  constructor(readonly text: string) {
    this.starts = new Int32Array(text.length);
    this.ends = new Int32Array(text.length);
    const known = new Map<string, string>();
    for (let at = 0; at < text.length; ) {
      const code = text.charCodeAt(at);
      // Most characters need no pattern: printable ASCII that is no hyphen, with nothing attached to it.
      if (code > 32 && code < 127 && code !== 45 && text.charCodeAt(at + 1) < 127) {
        this.add(text.charAt(at), at, ++at);
        continue;
      }
      CHARACTER.lastIndex = at;
      const [written, space, wordBreak, invisible] = CHARACTER.exec(text) as RegExpExecArray;
      if (wordBreak) {
        this.add(WORD_BREAK, at, at + 1);
      } else if (space) {
        if (this.plain.length > 0 && at + space.length < text.length) this.add(" ", at, at + space.length);
      } else if (!invisible) {
        if (!known.has(written)) known.set(written, plainOf(written));
        this.add(known.get(written) as string, at, at + written.length);
      }
      at += written.length;
    }
    this.starts = this.starts.subarray(0, this.plain.length);
  }

  private add(plain: string, start: number, end: number): void {
    const index = this.plain.push(plain) - 1;
    this.starts[index] = start;
    this.ends[index] = end;
  }

  /** A character as the text spells it, up to the next one. */
  written(index: number): string {
    return this.text.slice(this.starts[index], this.starts[index + 1] ?? this.ends[index]);
  }

  /** Whether the letters of a ligature stand at an index, one by one. */
  spells(letters: string, index: number): boolean {
    return /^[a-z]{2,3}$/.test(letters) && [...letters].every((letter, at) => this.plain[index + at] === letter);
  }

  /** Whether a character is white space beside a script that has no spaces between its words. */
  isLayout(index: number): boolean {
    return this.plain[index] === " " && (this.is(UNSPACED_SCRIPT, index - 1) || this.is(UNSPACED_SCRIPT, index + 1));
  }

  /** Whether a passage may start or end just before a character: not inside a word or a number. */
  isBoundary(index: number): boolean {
    if (this.plain[index] === WORD_BREAK) return this.partsTwoWords(index);
    if (this.plain[index - 1] === WORD_BREAK) return this.partsTwoWords(index - 1);
    if (this.continues(CASED_LETTER, index) || this.continues(DIGIT, index)) return false;
    this.insideNumber ??= this.markNumbers();
    return !this.insideNumber[this.starts[index] ?? 0];
  }

  /** Of a `WORD_BREAK`: `Berlin-Brandenburg` has two words, and `main-tenance` may be one. */
  private partsTwoWords(index: number): boolean {
    const isCased = this.is(CASED_LETTER, index - 1) && this.is(CASED_LETTER, index + 1);
    return !isCased || (this.is(/^\p{Ll}/u, index - 1) && this.is(/^\p{Lu}/u, index + 1));
  }

  private continues(kind: RegExp, index: number): boolean {
    return this.is(kind, index - 1) && this.is(kind, index);
  }

  private is(kind: RegExp, index: number): boolean {
    return kind.test(this.plain[index] ?? "");
  }

  private markNumbers(): Uint8Array {
    const inside = new Uint8Array(this.text.length);
    for (const { 0: number, index } of this.text.matchAll(NUMBER)) inside.fill(1, index + 1, index + number.length);
    return inside;
  }
}

import { isRounded, isUnclearEscape, parsed } from "../codec/decode/json-text.js";
import { type JsonObject, setOwn } from "../core/json.js";

/** Enough for a Windows path, which shows that a backslash after it may be meant. */
const TAIL_LENGTH = 260;

export type Container = JsonObject | unknown[];

/** What the next character may be. `next` is a comma or a closing bracket, and `letters` follow an escape such as `\t`. */
type Expecting = "value" | "key" | "colon" | "next" | "string" | "escape" | "letters" | "word";

const [QUOTE, BACKSLASH] = [0x22, 0x5c];

/**
 * One JSON object or array, built as its text comes. It reads only what the parser of whole replies reads the same
 * way: JSON, with trailing commas and raw line breaks in strings. At anything else it is `"broken"`, and stays as it is.
 *
 * A scalar enters the tree with the comma or bracket after it, since `1` may become `1000` and a quote may be an
 * unescaped one. Until then, a symbol of its own stands for a string.
 */
export class JsonTree {
  status: "open" | "closed" | "broken" = "open";
  /** Set by whatever a reader could see, which a key or half a number is not. The reader clears it. */
  hasChanged = false;
  readonly root: Container;
  private readonly open: Container[];
  /** The keys of each open container, in the order that they came. */
  private readonly keys: string[][] = [[]];
  private expecting: Expecting;
  private key = "";
  private isKey = false;
  /** The string or word that is being read. */
  private token = "";
  // Kept apart from the token: to look at the end of a long string that was built in pieces is to copy it.
  private endsInHalf = false;
  /** The last characters of the open string, from its quote on, with each backslash doubled as it was written. */
  private tail = "";
  private escape = "";
  /** A scalar that waits for its comma or bracket. */
  private scalar: unknown;

  constructor(
    bracket: string,
    private readonly maxDepth: number,
  ) {
    this.root = bracket === "{" ? {} : [];
    this.open = [this.root];
    this.expecting = bracket === "{" ? "key" : "value";
  }

  /** Whether a value of this tree may still change. */
  isOpen(json: unknown): boolean {
    return typeof json === "symbol" || (typeof json === "object" && this.open.includes(json as Container));
  }

  /** An open object's keys. The list grows with the object. */
  keysOf(json: JsonObject): readonly string[] | undefined {
    return this.keys[this.open.indexOf(json)];
  }

  /** What it costs to copy the open containers, counted in properties, given the cost of an item and of a character. */
  width(item: number, character: number): number {
    let width = this.token.length * character;
    for (let level = 0; level < this.open.length; level++) {
      const container = this.open[level];
      width += Array.isArray(container) ? container.length * item : (this.keys[level] as string[]).length;
    }
    return width;
  }

  /** The open string so far, without half a character at its end. */
  get growingString(): string {
    return this.endsInHalf ? this.token.slice(0, -1) : this.token;
  }

  /** Reads from `start` on, and gives the index at which it stopped. */
  write(text: string, start: number): number {
    let index = start;
    while (index < text.length && this.status === "open") {
      if (this.expecting === "string") index = this.readString(text, index);
      else if (this.read(text.charAt(index))) index++;
      else this.status = "broken";
    }
    return index;
  }

  private readString(text: string, start: number): number {
    let [end, code] = [start, 0];
    for (; end < text.length; end++) {
      code = text.charCodeAt(end);
      if (code === QUOTE || code === BACKSLASH) break;
    }
    if (end > start) this.append(text.slice(start, end));
    if (end === text.length) return end;
    if (code === BACKSLASH) this.expecting = "escape";
    else this.endString();
    return end + 1;
  }

  private append(piece: string): void {
    this.token += piece;
    this.tail = (this.tail + (piece === "\\" ? "\\\\" : piece.slice(-TAIL_LENGTH))).slice(-TAIL_LENGTH);
    this.hasChanged ||= !this.isKey;
    this.endsInHalf = endsInHalfCharacter(piece);
  }

  private endString(): void {
    if (this.isKey) this.key = this.token;
    else this.scalar = this.token;
    this.expecting = this.isKey ? "colon" : "next";
  }

  /** Returns whether the character can stand here. */
  private read(character: string): boolean {
    if (this.expecting === "escape") return this.readEscape(character);
    if (this.expecting === "letters") return this.readLetters(character);
    if (this.expecting === "word") return this.readWord(character);
    if (character === " " || character === "\n" || character === "\r" || character === "\t") return true;
    const container = this.open.at(-1) as Container;
    const isList = Array.isArray(container);
    const mayClose = this.expecting === "next" || this.expecting === (isList ? "value" : "key");
    if (mayClose && character === (isList ? "]" : "}")) return this.close();
    switch (this.expecting) {
      case "next":
        this.expecting = isList ? "value" : "key";
        return character === "," && this.commit();
      case "key":
        return character === '"' && this.startString(true);
      case "colon":
        this.expecting = "value";
        // A repeated key would replace what has been given.
        return character === ":" && !Object.hasOwn(container, this.key);
      default:
        return this.startValue(character);
    }
  }

  private startValue(character: string): boolean {
    if (character === '"') {
      this.add(Symbol());
      return this.startString(false);
    }
    if (character === "{" || character === "[") {
      if (this.open.length >= this.maxDepth) return false;
      const container = character === "{" ? {} : [];
      this.add(container);
      this.open.push(container);
      this.keys.push([]);
      this.expecting = character === "{" ? "key" : "value";
      return true;
    }
    this.token = character;
    this.expecting = "word";
    return /[-\dtfn]/.test(character);
  }

  private startString(isKey: boolean): true {
    this.isKey = isKey;
    this.token = "";
    this.tail = '"';
    this.endsInHalf = false;
    this.expecting = "string";
    return true;
  }

  private readEscape(character: string): boolean {
    this.escape += character;
    if (/^u.{0,3}$/s.test(this.escape)) return true;
    if (!/^[bfnrt]$/.test(this.escape)) return this.endEscape();
    this.expecting = "letters";
    return true;
  }

  /** `\t` is held back with the letters after it, which may make it LaTeX's `\times`. */
  private readLetters(character: string): boolean {
    const isLetter = /^[a-z]{2,13}$/i.test(this.escape + character);
    // After `\b`, an escaped backslash makes it a pattern's.
    if (isLetter || this.escape + character === "b\\") {
      this.escape += character;
      return true;
    }
    if (isUnclearEscape(`${this.tail}\\${this.escape}${character}`, this.tail.length)) return false;
    const isEscaped = this.escape === "b\\";
    if (isEscaped) this.escape = "b";
    this.endEscape();
    if (isEscaped) this.expecting = "escape";
    this.write(character, 0);
    return this.status === "open";
  }

  private endEscape(): boolean {
    const meant = this.escape === "'" ? "'" : parsed(`"\\${this.escape}"`)?.json;
    if (typeof meant !== "string") return false;
    this.append(meant);
    this.escape = "";
    this.expecting = "string";
    return true;
  }

  private readWord(character: string): boolean {
    if (!",]} \n\r\t".includes(character)) {
      this.token += character;
      return true;
    }
    this.scalar = parsed(this.token)?.json;
    this.expecting = "next";
    return this.scalar !== undefined && !isRounded(this.token) && this.read(character);
  }

  private add(value: unknown): void {
    this.hasChanged = true;
    const container = this.open.at(-1) as Container;
    if (Array.isArray(container)) {
      container.push(value);
      return;
    }
    const keys = this.keys.at(-1) as string[];
    if (keys.at(-1) !== this.key) keys.push(this.key);
    setOwn(container, this.key, value);
  }

  private commit(): true {
    if (this.scalar === undefined) return true;
    const container = this.open.at(-1);
    if (typeof this.scalar === "string" && Array.isArray(container)) container.pop();
    this.add(this.scalar);
    this.scalar = undefined;
    return true;
  }

  private close(): true {
    this.commit();
    this.hasChanged = true;
    this.open.pop();
    this.keys.pop();
    this.expecting = "next";
    if (this.open.length === 0) this.status = "closed";
    return true;
  }
}

/** Whether text ends between the halves of a surrogate pair. */
export function endsInHalfCharacter(text: string): boolean {
  return (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;
}

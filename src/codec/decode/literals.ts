// Which of an enum's values is meant by another spelling.
import { booleanFrom, numberFrom } from "./coerce.js";

export interface LiteralIndex {
  values: ReadonlySet<unknown>;
  /** Each string under its folded spelling. */
  folded: ReadonlyMap<string, string[]>;
}

/** `In Progress` for `in_progress`. */
export function foldWords(text: string): string {
  return text.toLowerCase().replace(/(?<=\p{L})[ -](?=\p{L})/gu, "_");
}

export function indexOf(all: readonly unknown[]): LiteralIndex {
  const values = new Set(all);
  const folded = new Map<string, string[]>();
  for (const value of values) {
    if (typeof value === "string") folded.set(foldWords(value), [...(folded.get(foldWords(value)) ?? []), value]);
  }
  return { values, folded };
}

export function literalFrom(json: unknown, { values, folded }: LiteralIndex): unknown {
  if (typeof json !== "string") return undefined;
  if (values.has(json)) return json;
  const text = json.trim();
  const scalars = [numberFrom(json), booleanFrom(json)].filter((value) => value !== undefined && values.has(value));
  const [match, another] = [...(folded.get(foldWords(text)) ?? []), ...scalars];
  const isOtherSymbol = typeof match === "string" && caseMatters(text, match);
  return another !== undefined || isOtherSymbol ? undefined : match;
}

/** Units in which `m` is milli and `M` mega, or `b` bits and `B` bytes. */
const UNIT = /^m(?:[wvajgmslbn]|wh|ah|hz|pa|ev|bar|mol)$|^[kmgt](?:ib|bps|bit)$/i;
const TWO_LETTER_WORD = /^(?:no|ok|on|up|go|in|id|mr|dr)$/i;

/** Whether two spellings that differ in case may be two symbols, as are `mW` and `MW`, `Mb` and `MB`, or `Co` and `CO`. */
export function caseMatters(given: string, declared: string): boolean {
  const [first = "", second = ""] = [given, declared].map((text) => /^\p{L}*/u.exec(text)?.[0]);
  // `km/h` and `mg/dL` start with a symbol, and `in_progress` with a word.
  const isSymbol = /^\p{L}{2,4}(?:$|[/²³\d])/u.test(declared) && first !== second;
  if (!isSymbol || TWO_LETTER_WORD.test(first)) return false;
  const isMixed = (text: string): boolean => /^.+\p{Lu}/u.test(text) && /\p{Ll}/u.test(text) && !/^i\p{Lu}/u.test(text);
  if (UNIT.test(first) && (first[0] !== second[0] || first.length > 2)) return true;
  if (first.length > 3) return false;
  return isMixed(first) || isMixed(second) || (first.length === 2 && /^\p{Lu}.\p{Lu}/u.test(first + second));
}

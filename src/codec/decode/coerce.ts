// Other spellings of a value that have one reading. Each function gives `undefined` where there is none, or several.
import { isObject } from "../../core/json.js";
import { readJson } from "./json-text.js";

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** `1.500` is fifteen hundred in much of the world. */
const DOTTED_THOUSANDS = /^-?[1-9]\d{0,2}\.\d{3}$/;

export function numberFrom(json: unknown): number | undefined {
  const text = typeof json === "string" ? json.trim().replace(/^\+(?=\d)/, "") : "";
  if (!JSON_NUMBER.test(text) || DOTTED_THOUSANDS.test(text)) return undefined;
  const value = Number(text);
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : undefined;
}

export function booleanFrom(json: unknown): boolean | undefined {
  const text = typeof json === "string" ? json.trim().toLowerCase() : "";
  return text === "true" ? true : text === "false" ? false : undefined;
}

/** RFC 3339 for other forms of ISO 8601: a space before the time, no seconds, a zone with no colon. */
export function dateTimeFrom(text: string): string {
  const [, day, time, seconds = ":00", zone = ""] =
    /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:[\d.]+)? ?(Z|UTC|[+-]\d\d:?\d\d)$/.exec(text) ?? [];
  return day ? `${day}T${time}${seconds}${zone.replace("UTC", "Z").replace(/(\d\d)(\d\d)/, "$1:$2")}` : text;
}

/** An object or array that was written as JSON inside a string. */
export function containerFrom(text: string): unknown {
  const read = /^\s*[[{]/.test(text) ? readJson(text) : undefined;
  return read?.loss ? undefined : read?.json;
}

/** The numbers in a text that JavaScript writes another way, such as `1.10` and `1e3`. */
export function respeltNumbers(text: string): Set<number> {
  const numbers = text.match(/(?<=[:,[]\s{0,40})[+.\d-][\d.e+-]*/gi) ?? [];
  return new Set(numbers.filter((written) => String(Number(written)) !== written).map(Number));
}

/** One word, address or date. A script with no capitals may have no spaces either, so three of its letters may be a sentence. */
const ONE_WORD =
  /^(?![[{])(?!(?:\P{Lo}*\p{Lo}){3})(?:[a-z]+:\/\/[^\s,;|]+|[^\s,;|&+/，、；・｜＆＋／،؛•·]+)(?<![.!?。！？])$/u;

/** Words that stand for no item. */
const NO_ITEM =
  /^[^\p{L}\p{N}\p{So}]*(?:(?:no|none|not|nothing|null|nil|empty|undefined|error|sorry|un(?:known|available|clear|sure|specified)|refused|declined|can['’]t|无|無|没有|なし|없음|нет|keine?|nichts|aucune?|rien|nada|ningun[oa]|nenhuma?|nessun[oa])\W*)?$/iu;

/** Whether a value in place of a list is its only item. Several words never are: they may be two items, or a remark. */
export function isOneItem(json: unknown): boolean {
  if (typeof json === "string") return json.length < 1000 && ONE_WORD.test(json) && !NO_ITEM.test(json);
  // A 0 may be the count of the items.
  return isObject(json) ? Object.keys(json).length > 0 : typeof json === "number" && json !== 0;
}

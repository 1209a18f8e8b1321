// A form's state: a JSON value, with notes on what JSON cannot hold. It knows no types, so editing one changes nothing here.
import { isObject, type Json } from "../../../src/entries/internal-browser.js";

export interface Entered {
  /** Where it or a required field is missing, the form shows and sends the type's blank. */
  value?: Json;
  notes?: Notes;
  /** The text of the JSON tab, while that is open. The value is then the form as it was left. */
  text?: string;
}

interface Notes {
  /** As typed, if that is not how the value prints. While it doesn't parse, it is the value too. */
  text?: string;
  /** The name of the file that was picked. */
  file?: string;
  /** The types that it was entered as, innermost first. They decide which member of a union shows it. */
  labels?: string[];
  /** What was entered in a union's other members. */
  others?: Entered[];
  /** What an optional field held when it was unticked. */
  unticked?: Entered;
  /** An object's keys in order, each with its text. The two differ while the text repeats another key. */
  keys?: [key: string, text: string][];
  parts?: Record<string, Notes | undefined>;
}

/** A field of an object, or an item of a list. */
export interface Part {
  key: string;
  keyText: string;
  entered: Entered;
}

export function partsOf({ value, notes }: Entered): Part[] {
  const values = new Map<string, Json>(typeof value === "object" ? Object.entries(value ?? {}) : []);
  const [texts, inner] = [new Map(notes?.keys), new Map(Object.entries(notes?.parts ?? {}))];
  return [...new Set([...texts.keys(), ...values.keys(), ...inner.keys()])].map((key) => ({
    key,
    keyText: texts.get(key) ?? key,
    entered: { value: values.get(key), notes: inner.get(key) },
  }));
}

export function objectOf(parts: Part[]): Entered {
  const given = parts.flatMap(({ key, entered: { value } }) => (value === undefined ? [] : [[key, value]]));
  const inner = Object.fromEntries(parts.map(({ key, entered }) => [key, entered.notes]));
  return {
    value: Object.fromEntries(given),
    notes: { keys: parts.map((one) => [one.key, one.keyText]), parts: inner },
  };
}

export function listOf(items: Entered[]): Entered {
  const parts = Object.fromEntries(items.map(({ notes }, at) => [at, notes]));
  return { value: items.map(({ value }) => value ?? null), notes: { parts } };
}

function mapParts(whole: Entered, change: (part: Part) => Entered): Entered {
  const { value, notes } = whole;
  if (typeof value !== "object" || value === null) return whole;
  const parts = partsOf(whole).map((part) => ({ ...part, entered: change(part) }));
  const changed = Array.isArray(value) ? listOf(parts.map(({ entered }) => entered)) : objectOf(parts);
  return { ...whole, value: changed.value, notes: { ...notes, ...changed.notes } };
}

/** After an edit as JSON. Unchanged parts keep their notes, and the others keep what was put aside. */
export function withValue(old: Entered, value: Json | undefined): Entered {
  if (JSON.stringify(old.value) === JSON.stringify(value)) return { value, notes: old.notes };
  const before = new Map(partsOf(old).map(({ key, entered }) => [key, entered]));
  const parts = isObject(value) ? old.notes?.parts : undefined;
  const next = { value, notes: { others: old.notes?.others, parts } };
  return mapParts(next, ({ key, entered }) => withValue(before.get(key) ?? {}, entered.value));
}

/** For storage that is too small for the files. Their names stay, so that the form can ask for them again. */
export function withoutFiles(entered: Entered): Entered {
  if (!entered.notes) return entered;
  const { file, others, unticked } = entered.notes;
  const notes = { ...entered.notes, others: others?.map(withoutFiles), unticked: unticked && withoutFiles(unticked) };
  if (file !== undefined) return { value: null, notes };
  return mapParts({ ...entered, notes }, (part) => withoutFiles(part.entered));
}

/** Version 2 of the stored form was a tree of controls. */
interface Draft extends Pick<Entered, "value" | "text"> {
  kind: "text" | "choice" | "file" | "list" | "object" | "union";
  name?: string;
  data?: string;
  label: string;
  keys: string[];
  parts: Draft[];
}

export type StoredForm = Entered & { version?: number; draft?: Draft };

export function fromStored(stored: StoredForm): Entered {
  return stored.draft ? { ...fromDraft(stored.draft), text: stored.text } : stored;
}

function fromDraft({ kind, value, text, name, data, label, keys, parts = [] }: Draft): Entered {
  const inner = parts.map(fromDraft);
  if (kind === "list") return listOf(inner);
  if (kind === "object") return objectOf(keys.map((key, at) => ({ key, keyText: key, entered: inner[at] ?? {} })));
  if (kind === "union") return { ...inner[0], notes: { ...inner[0]?.notes, labels: [label] } };
  return { value: text ?? data ?? value ?? null, notes: { text, file: name } };
}

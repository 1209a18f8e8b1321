// How a type shows what was entered. The controls are drawn from this, and its `value` is what is sent.
import { isObject, type Json } from "../../../src/entries/internal-browser.js";
import type { Form, FormField, FormType, ListControl, ObjectControl, Syntax } from "../form-types.js";
import { type Entered, type Part, partsOf } from "./entered.js";
import { dataOf, type Leaf, readFile, readMember, readText, textOf } from "./leaves.js";

export interface Shown extends Leaf {
  type: FormType;
  entered: Entered;
  /** The value is not of this type, as after the type was edited. */
  isMisfit?: boolean;
  /** How badly it fits, to choose among a union's members. */
  cost: number;
  text?: string;
  parts?: ShownPart[];
  member?: Shown;
}

/** An optional field that is left out has no `shown`. */
export type ShownPart = Part & { field?: FormField; shown?: Shown };

type Reading = Omit<Shown, "type" | "entered" | "cost">;

const COST = { blank: 1, unparsed: 1e2, misfit: 1e5, wrongTag: 1e9, wrongKind: 1e13 };
const NO_SUCH_PART: FormType = { kind: "choice", options: [], label: "no value, as the type has no place for one" };
const BLANKS: Record<Syntax, Json> = {
  string: "",
  url: "",
  number: 0,
  bigint: "0",
  json: null,
  date: new Date().toISOString().replace(/T.*/, "T00:00:00Z"),
};

export function isTag(type: FormType): boolean {
  return type.kind === "choice" && type.options.length === 1;
}

export class Viewer {
  /** Each member of a union is tried, which without this would take exponential time in a recursive type. */
  private readonly known = new WeakMap<object, Shown[]>();

  constructor(private readonly form: Form) {}

  typeAt(index: number | undefined): FormType {
    return this.form[index ?? -1] ?? NO_SUCH_PART;
  }

  /** The type of an item, in a list of `length` items. */
  itemType({ items, rest, last }: ListControl, at: number, length: number): FormType {
    return this.typeAt(last[at - (length - last.length)] ?? items[at] ?? rest);
  }

  blank(type: FormType): Entered {
    return { value: this.show(type, {}).value, notes: { labels: [type.label] } };
  }

  show(type: FormType, given: Entered): Shown {
    const isBlank = given.value === undefined;
    const entered = isBlank ? { ...given, value: type.initial } : given;
    const { value = null, notes } = entered;
    const known = typeof value === "object" && value ? (this.known.get(value) ?? []) : [];
    const same = known.find((one) => one.type === type && one.entered.notes === notes);
    if (same) return same;
    const reading = this.read(type, entered) ?? { value, expected: type.label, isMisfit: true };
    const own = reading.isMisfit ? COST[isTag(type) ? "wrongTag" : "misfit"] : reading.expected ? COST.unparsed : 0;
    const inner = reading.parts?.reduce((sum, { shown }) => sum + (shown?.cost ?? 0), 0) ?? reading.member?.cost ?? 0;
    const shown = { ...reading, type, entered, cost: own + inner + (isBlank ? COST.blank : 0) };
    if (typeof value === "object" && value) this.known.set(value, [...known, shown]);
    return shown;
  }

  /** Gives nothing if the type's control has no way to show the value. */
  private read(type: FormType, entered: Entered): Reading | undefined {
    const { value } = entered;
    switch (type.kind) {
      case "text":
        return textReading(type.syntax, type.label, entered);
      case "choice":
        if (value === undefined) return { value: type.options[0]?.value ?? null };
        return type.options.some((option) => option.value === value) ? { value } : undefined;
      case "file":
        return fileReading(type.isAttachment, entered);
      case "list":
        return value === undefined || Array.isArray(value) ? this.list(type, partsOf(entered)) : undefined;
      case "object":
        return value === undefined || isObject(value) ? this.object(type, partsOf(entered)) : undefined;
      case "union": {
        const members = type.members.map((member) => this.typeAt(member));
        const member = this.memberFor(value === undefined ? [members[type.start] as FormType] : members, entered);
        return { ...readMember(members, members.indexOf(member.type), member.value), member };
      }
    }
  }

  private list(type: ListControl, given: Part[]): Reading {
    const length = Math.max(given.length, type.required + type.last.length);
    const parts = Array.from({ length }, (_, at) => {
      const entered = given[at]?.entered ?? {};
      return { key: `${at}`, keyText: `${at}`, entered, shown: this.show(this.itemType(type, at, length), entered) };
    });
    return { value: parts.map(({ shown }) => shown.value), parts };
  }

  private object({ fields, rest }: ObjectControl, given: Part[]): Reading {
    const declared = fields.map((field): ShownPart => {
      const { key } = field;
      const entered = given.find((part) => part.key === key)?.entered ?? {};
      if (field.isOptional && entered.value === undefined) return { key, keyText: key, entered, field };
      const shown = this.show(this.typeAt(field.type), entered.notes?.unticked ?? entered);
      return { key, keyText: key, entered, field, shown };
    });
    const others = given
      .filter(({ key, entered }) => entered.value !== undefined && !fields.some((field) => field.key === key))
      .map((part) => ({ ...part, shown: this.show(this.typeAt(rest), part.entered) }));
    const parts = [...declared, ...others];
    const seen = new Set<string>();
    const repeat = parts.find(({ keyText }) => seen.has(keyText) || !seen.add(keyText));
    const value = Object.fromEntries(parts.flatMap(({ keyText, shown }) => (shown ? [[keyText, shown.value]] : [])));
    return { value, parts, expected: repeat && `the key "${repeat.keyText}" only once` };
  }

  /** The member that it was entered as, unless only another fits. With no such member, the one that fits best. */
  memberFor(members: FormType[], entered: Entered): Shown {
    const all = members.map((member) => this.show(member, entered));
    const costOf = ({ cost, isMisfit }: Shown): number => cost + (isMisfit ? COST.wrongKind : 0);
    const best = all.reduce((first, second) => (costOf(second) < costOf(first) ? second : first));
    const picked = entered.notes?.labels?.flatMap((label) => all.filter(({ type }) => type.label === label)).at(-1);
    return picked && (picked.cost < COST.misfit || best.cost >= COST.misfit) ? picked : best;
  }
}

function textReading(syntax: Syntax, label: string, { value = BLANKS[syntax], notes }: Entered): Reading {
  const isSame = (leaf: Leaf): boolean => JSON.stringify(leaf.value) === JSON.stringify(value);
  const typed = notes?.text === undefined ? undefined : { ...readText(syntax, notes.text), text: notes.text };
  if (typed && (typed.text === value || isSame(typed))) return typed;
  const text = textOf(syntax, value);
  if (syntax === "json") return { value, text };
  const leaf = readText(syntax, text);
  if (isSame(leaf)) return { ...leaf, text };
  const kind = value === null ? "null" : `a JSON ${Array.isArray(value) ? "array" : typeof value}`;
  return { value, text, isMisfit: true, expected: `${label}, but this is ${kind}` };
}

function fileReading(isAttachment: boolean, { value = null, notes }: Entered): Reading | undefined {
  const name = notes?.file;
  if (value === null) {
    const again = `a file. Pick ${name} again, as it was too large to keep through a reload`;
    return { value, expected: name ? again : "a file" };
  }
  const data = dataOf(value);
  const leaf = data === undefined ? undefined : readFile(data, isAttachment);
  if (name !== undefined || leaf?.value === value) return leaf;
  const read = leaf?.value;
  const isSame =
    isObject(read) && isObject(value) && Object.keys({ ...read, ...value }).every((key) => read[key] === value[key]);
  return isSame ? leaf : undefined;
}

export function pathTo(path: string, { type }: Shown, key: string): string {
  return type.kind === "list" ? `${path}[${key}]` : path ? `${path}.${key}` : key;
}

/** Each as a sentence. JSON text shows no blanks, so there a missing value is an issue too. */
export function issuesOf(shown: Shown, path: string, isJson = false): string[] {
  const { expected, member, parts = [] } = shown;
  const own = expected ? [path ? `${path}: expected ${expected}.` : `Expected ${expected}.`] : [];
  const inner = parts.flatMap(({ keyText, entered, shown: part }) => {
    if (!part) return [];
    const place = pathTo(path, shown, keyText);
    return isJson && entered.value === undefined
      ? `${place}: expected ${part.type.label}.`
      : issuesOf(part, place, isJson);
  });
  return [...own, ...(member ? issuesOf(member, path, isJson) : inner)];
}

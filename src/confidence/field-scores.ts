// Each path in the value gets the probability of the tokens that wrote it.
import { foldKey } from "../codec/decode/keys.js";
import type { Place } from "../codec/place.js";
import type { WireForm } from "../core/dialect.js";
import type { JsonObject } from "../core/json.js";
import { absentKeys, stepTo } from "./paths.js";
import { type Span, textOf } from "./spans.js";
import type { Tokens } from "./tokens.js";

interface Property {
  inner: Place;
  step: string;
  /** Its value is written as `{ value }`, since null stands for its absence. */
  isBoxed: boolean;
  /** The model could have left its key out, so the key's tokens count too. */
  isChosen: boolean;
}

/** What is the same for all objects at one place. */
interface Layout {
  declared: Map<string, Property>;
  hasFixedKeys: boolean;
}

/** Walks a value, in neutral JSON, beside the text in which the model wrote it. */
export class FieldScores {
  readonly fields: Record<string, number> = {};
  private readonly layouts = new Map<Place, Layout>();

  constructor(
    private readonly text: string,
    private readonly tokens: Tokens,
    private readonly form: WireForm,
  ) {}

  /** Scores the paths inside a value. Where the text has another shape, each gets the probability of all of it. */
  addInside(json: unknown, span: Span, place: Place, path: string): void {
    if (typeof json !== "object" || json === null) return;
    if (Array.isArray(json)) {
      const items = span.kind === "object" && place.isTuple ? this.tupleItems(span, json.length) : span.children;
      if (items.length === json.length && (span.kind === "array" || place.isTuple)) {
        for (const [index, item] of items.entries()) {
          // Unless it is in a tuple, the model chose that there is one more item.
          const start = place.isTuple ? item.start : item.lead;
          this.add(json[index], item, start, item.end, place.item(index), `${path}[${index}]`);
        }
        return;
      }
    } else if (span.kind === "object" || (span.kind === "array" && this.form.recordEntries)) {
      this.addProperties(json as JsonObject, span, place, path);
      return;
    }
    this.addAll(json, this.tokens.probability(span.start, span.end), path);
  }

  private add(json: unknown, span: Span, start: number, end: number, place: Place, path: string): void {
    this.fields[path] = this.tokens.probability(start, end);
    this.addInside(json, span, place, path);
  }

  private addAll(json: unknown, probability: number, path: string): void {
    if (typeof json !== "object" || json === null) return;
    for (const [key, inner] of Array.isArray(json) ? json.entries() : Object.entries(json)) {
      this.fields[path + stepTo(key)] = probability;
      this.addAll(inner, probability, path + stepTo(key));
    }
  }

  private addProperties(json: JsonObject, span: Span, place: Place, path: string): void {
    const written = this.byKey(span, json, place);
    const { declared, hasFixedKeys } = this.layoutOf(place);
    for (const key of Object.keys(json).concat(absentKeys(json, place))) {
      const { inner, step, isBoxed, isChosen } = declared.get(key) ?? this.describe(key, place, false);
      const child = written.get(key);
      const value = Object.hasOwn(json, key) ? json[key] : undefined;
      if (child) {
        // A number could have gone on, so what ends it counts, unless that is the choice of the next key.
        const end = child.end + Number(hasFixedKeys && child.kind === "word" && typeof value === "number");
        const start = isChosen ? child.lead : child.start;
        this.add(value, (isBoxed && child.children[0]) || child, start, end, inner, path + step);
      } else {
        const probability = this.probabilityOfAbsence(key, written, span, place);
        this.fields[path + step] = probability;
        this.addAll(value, probability, path + step);
      }
    }
  }

  private layoutOf(place: Place): Layout {
    let layout = this.layouts.get(place);
    if (layout) return layout;
    const hasFixedKeys =
      !place.takesOtherKeys && (this.form.nullForAbsent || place.keys.every((key) => place.requires(key)));
    layout = {
      hasFixedKeys,
      declared: new Map(place.keys.map((key) => [key, this.describe(key, place, hasFixedKeys)])),
    };
    this.layouts.set(place, layout);
    return layout;
  }

  private describe(key: string, place: Place, hasFixedKeys: boolean): Property {
    const [inner, isOptional] = [place.property(key), !place.requires(key)];
    const isBoxed = this.form.nullForAbsent && isOptional && place.declares(key) && inner.allows("null");
    return { inner, step: stepTo(key), isBoxed, isChosen: isOptional && !hasFixedKeys };
  }

  /** A property was left out where the next one begins, or where the object ends. A passage's position is its words'. */
  private probabilityOfAbsence(key: string, written: Map<string, Span>, span: Span, place: Place): number {
    const { tokens } = this;
    if (place.isPassage || !place.declares(key)) return tokens.probability(span.start, span.end);
    const atEnd = tokens.probability(span.children.at(-1)?.end ?? span.start + 1, span.end);
    const nextKey = place.keys.slice(place.keys.indexOf(key)).find((later) => written.has(later));
    const next = nextKey === undefined ? undefined : written.get(nextKey);
    return next ? Math.min(atEnd, tokens.probability(next.lead, next.keyEnd)) : atEnd;
  }

  /** The spans of an object's values, or of a record's that was written as entries, by the keys that the value has. */
  private byKey({ kind, children }: Span, json: JsonObject, place: Place): Map<string, Span> {
    const spans = new Map<string, Span>();
    for (const child of children) {
      const member = kind === "array" ? this.asMember(child) : child;
      if (member?.key === undefined) continue;
      const { key } = member;
      const isKnown = Object.hasOwn(json, key) || place.declares(key);
      const meant = isKnown ? key : place.keys.find((declared) => foldKey(declared) === foldKey(key));
      if (meant !== undefined && !spans.has(meant)) spans.set(meant, member);
    }
    return spans;
  }

  private asMember({ lead, children }: Span): Span | undefined {
    const [key, value] = ["key", "value"].map((name) => children.find((child) => child.key === name));
    return key && value && { ...value, lead, key: textOf(this.text, key.start, key.end) };
  }

  /** A tuple that is written as an object. An optional item that is absent may be there as null. */
  private tupleItems({ children }: Span, length: number): Span[] {
    const numbered = children.filter(({ key }) => key !== "rest").sort((a, b) => Number(a.key) - Number(b.key));
    const rest = children.find(({ key }) => key === "rest")?.children ?? [];
    return [...numbered, ...rest].slice(0, length);
  }
}

// Makes one value of the chunks' answers, by their type.

import { type At, formatPath } from "../codec/decode/walker.js";
import type { Place } from "../codec/place.js";
import { isBuiltIn } from "../core/built-ins.js";
import { groupBy } from "../core/group-by.js";
import { type JsonObject, setOwn } from "../core/json.js";
import { type Item, join } from "./join.js";
import { MergeError } from "./merge-error.js";
import { childrenOf, dataOf, handOver, identity, isEmpty, isRecord, passages, wires } from "./part-values.js";
import type { Range } from "./split.js";

/** Which of the chunks' values stands; the property that makes items one; or a function, which may be a stub. */
// biome-ignore lint/suspicious/noExplicitAny: a path is a string, so the type of its values is the user's to write
export type MergeRule = "first" | "last" | { key: string } | ((values: any[]) => unknown);

interface Site {
  place: Place;
  path: At[];
  /** The path as rules name it, with no index or free key. */
  field: string;
  /** The values that stand here in another answer. */
  find(answer: unknown): unknown[];
}

const own = (value: unknown, key: string): unknown => {
  const data = dataOf(value);
  return isRecord(data) && Object.hasOwn(data, key) ? data[key] : undefined;
};

export class Merger {
  constructor(
    /** By `fieldName`. */
    private readonly rules: ReadonlyMap<string, MergeRule>,
    private readonly answersIn: (ranges: Range[]) => Promise<unknown[]>,
  ) {}

  merge(answers: Item[], place: Place): Promise<unknown> {
    return this.value(answers, { place, path: [], field: "", find: (answer) => [answer] });
  }

  private async value(all: Item[], site: Site): Promise<unknown> {
    const given = all.filter(({ value }) => value != null);
    if (given.length === 0) return all.some(({ value }) => value === null) ? null : undefined;
    const values = given.map(({ value }) => value);
    const rule = this.rules.get(site.field);
    if (typeof rule === "function") return rule(values.filter((one) => !isRecord(one) || !isEmpty(one)).map(handOver));
    // A chunk that found nothing may say so with an empty list or string.
    if (typeof rule === "string")
      return values[rule === "first" ? "find" : "findLast"]((one) => !isEmpty(one)) ?? values[0];
    const found = given.map(({ value, chunk }) => ({ value: dataOf(value), chunk }));
    const merged = await this.container(found, site, rule?.key);
    if (merged === undefined) return this.agreed(values, site);
    if (values.some((one) => wires.has(one as object))) wires.set(merged, { data: merged });
    return merged;
  }

  /** Gives nothing unless all the values are of one kind that can be merged. */
  private async container(found: Item[], site: Site, key: string | undefined): Promise<object | undefined> {
    const values = found.map(({ value }) => value);
    const inner = found.flatMap(({ value, chunk }) => childrenOf(value).map((one) => ({ value: one, chunk })));
    if (values.every((one) => isBuiltIn(one, Map))) return this.map(inner, site);
    if (values.every((one) => isBuiltIn(one, Set))) {
      const items = await (key === undefined ? join(inner, async () => []) : this.byKey(inner, site, key));
      return new Set([...groupBy(items, ({ value }) => identity(value, true)).values()].map(([first]) => first?.value));
    }
    if (values.every(Array.isArray) && !site.place.isTuple)
      return (await (key === undefined ? this.joined(inner, site) : this.byKey(inner, site, key))).map(
        ({ value }) => value,
      );
    if (!values.every(isRecord) || values.some((one) => passages.has(one))) return undefined;
    const place = site.place.fitting(values);
    return place && this.object(found, { ...site, place });
  }

  private async object(found: Item[], { place, path, field, find }: Site): Promise<JsonObject> {
    const merged: JsonObject = {};
    const fields = found.flatMap(({ value, chunk }) =>
      Object.entries(value as JsonObject).map(([key, value]) => ({ key, value, chunk })),
    );
    for (const [key, same] of groupBy(fields, ({ key }) => key)) {
      const value = await this.value(same, {
        place: place.property(key),
        path: [...path, key],
        field: place.propertyField(field, key),
        find: (answer) => find(answer).map((one) => own(one, key)),
      });
      if (value !== undefined) setOwn(merged, key, value);
    }
    return merged;
  }

  private async map(entries: Item[], site: Site): Promise<Map<unknown, unknown>> {
    const merged = new Map<unknown, unknown>();
    const part = (entry: unknown, index: number): unknown => (entry as unknown[])[index];
    for (const [id, same] of groupBy(entries, ({ value }) => identity(part(value, 0)))) {
      const key = part(same[0]?.value, 0);
      const value = await this.value(
        same.map(({ value, chunk }) => ({ value: part(value, 1), chunk })),
        {
          place: site.place.item(0).property("value"),
          path: [...site.path, typeof key === "string" ? key : merged.size],
          field: `${site.field}[].value`,
          find: (answer) =>
            itemsAt(site, answer).flatMap((entry) => (identity(part(entry, 0)) === id ? [part(entry, 1)] : [])),
        },
      );
      merged.set(key, value);
    }
    return merged;
  }

  private joined(items: Item[], site: Site): Promise<Item[]> {
    return join(items, async (ranges) => (await this.answersIn(ranges)).map((answer) => itemsAt(site, answer)));
  }

  /** Items with the same key are merged as objects are. Those with none follow them, and stay apart. */
  private async byKey(items: Item[], site: Site, key: string): Promise<Item[]> {
    const idOf = (item: unknown): string | undefined =>
      isEmpty(own(item, key)) ? undefined : identity(own(item, key));
    const groups = groupBy(items, ({ value }) => idOf(value));
    const merged: Item[] = [];
    for (const [id, same] of groups) {
      if (id === undefined) continue;
      const value = await this.value(same, {
        place: site.place.item(0),
        path: [...site.path, merged.length],
        field: `${site.field}[]`,
        find: (answer) => itemsAt(site, answer).filter((item) => idOf(item) === id),
      });
      merged.push({ ...(same[0] as Item), value });
    }
    return [...merged, ...(await this.joined(groups.get(undefined) ?? [], site))];
  }

  private agreed(values: unknown[], { path, field }: Site): unknown {
    const distinct = groupBy(values, (value) => identity(value));
    if (distinct.size === 1) return values[0];
    const shown = [...distinct.keys()].slice(0, 5).map((id) => id.slice(1, -1).slice(0, 200));
    const rule = `{ ${JSON.stringify(rulePath(field))}: "first" }`;
    throw new MergeError(
      `The chunks differ at ${formatPath(path)}: ${shown.join(", ")}. Decide it with the option merge, as in ${rule}. A rule may also be "last" or a function.`,
      [{ path: formatPath(path), expected: "one value", received: shown.join(", ") }],
      [...distinct.values()].map(([first]) => first),
    );
  }
}

function itemsAt({ find }: Site, answer: unknown): unknown[] {
  return find(answer).flatMap((list) => childrenOf(dataOf(list)));
}

/** For the option `merge`: `lines[].price` is `$.lines[*].price`. */
function rulePath(field: string): string {
  return (/^(\[|$)/.test(field) ? `$${field}` : `$.${field}`).replaceAll("[]", "[*]");
}

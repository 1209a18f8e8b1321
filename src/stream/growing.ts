// The decoded value of a container that is read more than once. It is copied when it changes, and only then.
import { type JsonObject, setOwn } from "../json.js";
import type { JsonTree } from "./json-tree.js";

export class GrowingObject {
  private value: JsonObject = {};
  private readonly settled = new Set<string>();

  /** The members that have not been decoded whole. */
  takeNew(json: JsonObject, tree: JsonTree): JsonObject {
    const members: JsonObject = {};
    for (const key of Object.keys(json)) {
      if (this.settled.has(key)) continue;
      setOwn(members, key, json[key]);
      if (!tree.isOpen(json[key])) this.settled.add(key);
    }
    return members;
  }

  merge(decoded: JsonObject): JsonObject {
    const before = this.value;
    for (const key of Object.keys(decoded)) {
      const member = decoded[key];
      if (member === undefined || member === before[key]) continue;
      if (this.value === before) this.value = { ...before };
      setOwn(this.value, key, member);
    }
    return this.value;
  }
}

export class GrowingList {
  /** How many items have been decoded whole. */
  settled = 0;
  private value: unknown[] = [];
  /** Where the items last taken begin. */
  private start = 0;

  /** The items that have not been decoded whole. */
  takeNew(json: unknown[], tree: JsonTree): unknown[] {
    this.start = this.settled;
    this.settled = tree.isOpen(json.at(-1)) ? json.length - 1 : json.length;
    return json.slice(this.start);
  }

  merge(decoded: unknown[]): unknown[] {
    const { start, value } = this;
    if (start + decoded.length > this.settled && decoded.at(-1) === undefined) decoded.pop();
    const isSame =
      start + decoded.length <= value.length && decoded.every((item, index) => item === value[start + index]);
    if (isSame) return value;
    this.value = value.slice();
    for (const [index, item] of decoded.entries()) this.value[start + index] = item;
    return this.value;
  }
}

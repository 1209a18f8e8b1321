import type { JsonObject } from "../../core/json.js";
import { containerFrom, isOneItem, respeltNumbers } from "./coerce.js";
import { answerWithout, reportsFailure } from "./failure-key.js";
import { keyMeantBy, misspeltKeys, respell } from "./keys.js";
import { type Decoder, Reader } from "./reader.js";
import { type At, describe, formatPath } from "./walker.js";

/** Reads JSON that a model wrote. It repairs slips in keys and containers, and refuses those that would lose data. */
export class ReplyReader extends Reader {
  private decodedStrings: Map<string, unknown> | undefined;
  private respeltNumbers: Set<number> | undefined;

  protected override respell(input: JsonObject, keys: readonly string[]): JsonObject | undefined {
    const misspelt = misspeltKeys(input, keys);
    const respelt = misspelt.length === 0 ? input : this.coerce(respell(input, misspelt));
    if (!respelt) this.kept += misspelt.length;
    return respelt;
  }

  /** An unknown key is left out, unless it may have been meant for a declared one. */
  protected override checkLeftOut(input: JsonObject, keys: readonly string[], isValid: boolean): void {
    if (!isValid && (this.trials === 0 || this.ruledOut)) return;
    for (const key of Object.keys(input)) {
      if (keys.includes(key)) continue;
      const meant = keyMeantBy(key, input, keys);
      if (isValid && meant === undefined && reportsFailure(key, input[key])) {
        this.fail(input[key], key, answerWithout(key), `the error ${describe(input[key])}`);
        continue;
      }
      // So that no other member of a union wins by leaving it out.
      if (meant !== undefined) this.kept++;
      if (!isValid || (meant === undefined && !this.settings.refusesUnknownKeys)) continue;
      const allowed = keys.length > 0 ? `only the keys ${keys.join(", ")}` : "no keys";
      const advice = `its value under the key ${describe(meant)}, once, or nothing if it is something else`;
      this.fail(key, key, meant === undefined ? allowed : advice, "an unknown key");
    }
  }

  protected override listOfOne(json: unknown, at: At, item: Decoder): unknown[] | undefined {
    // Not within a list, where `[1, 2]` could be one row or two; nor in a union, where another member may be meant.
    if (!this.lenient || typeof at !== "string" || this.isMemberOnTrial || !isOneItem(json)) return undefined;
    const outer = this.loneItem;
    this.loneItem = json;
    const { value, kept } = this.attempt(() => this.each([json], at, item));
    this.loneItem = outer;
    if (value) this.kept += kept;
    return this.coerce(value as unknown[] | undefined);
  }

  /** A number stands for its digits, if those are the ones that were written. */
  protected override keyAsText(key: unknown): unknown {
    const { source } = this.settings;
    if (typeof key !== "number" || source === undefined) return key;
    this.respeltNumbers ??= respeltNumbers(source);
    return this.respeltNumbers.has(key) ? key : String(key);
  }

  protected override decodeString(json: unknown, at: At): unknown {
    if (!this.lenient || typeof json !== "string") return undefined;
    // Each member of a union must get the same objects, or what is known about them is worked out again.
    this.decodedStrings ??= new Map();
    const id = `${this.depth}${formatPath([at])}${json}`;
    if (this.trials === 0 || !this.decodedStrings.has(id)) this.decodedStrings.set(id, containerFrom(json));
    return this.coerce(this.decodedStrings.get(id));
  }
}

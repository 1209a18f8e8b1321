// An activity's arguments and result as JSON, for both sides. It runs in the workflow sandbox, so it imports little.
import { checkCodeFormat } from "../codec/code-format.js";
import type { Contract } from "../codec/contract.js";
import { RelayedReader } from "../codec/decode/relayed-reader.js";
import { type At, describe, formatPath } from "../codec/decode/walker.js";
import { encodeValue, NEUTRAL } from "../codec/encode/encode.js";
import { isBuiltIn } from "../core/built-ins.js";
import { describeIssues, type Issue, SerializeError } from "../core/errors.js";

/** The generated contract is of `{ [activity]?: Message }`. */
interface Message {
  args?: unknown[];
  result?: { value: unknown };
}

/** Each method throws a `SerializeError` for what is not of the declared type. */
export class ActivityCodec {
  constructor(
    private readonly contract: Contract,
    private readonly name: string,
  ) {}

  encodeArguments(args: unknown[]): unknown[] {
    return keepUndefined(args, this.encode({ args }).args);
  }

  decodeArguments(json: unknown[]): unknown[] {
    return keepUndefined(json, this.decode({ args: json.map((item) => item ?? null) }).args);
  }

  encodeResult(value: unknown): unknown {
    const json = this.encode({ result: { value } }).result?.value;
    return value === undefined ? undefined : json;
  }

  decodeResult(json: unknown): unknown {
    const value = this.decode({ result: { value: json ?? null } }).result?.value;
    return json === undefined ? undefined : value;
  }

  /** Reads the JSON back, so that what would not arrive as it is fails at the sender. */
  private encode(message: Message): Message {
    const sent = { [this.name]: message };
    const json = encodeValue(this.contract.encode, sent, NEUTRAL);
    const { value, issues } = this.read(json);
    const problems = issues.length > 0 ? issues : changedTypes(sent, value, []);
    if (problems.length > 0) throw new SerializeError(problems);
    return this.messageIn(json);
  }

  private decode(message: Message): Message {
    const { value, issues } = this.read({ [this.name]: message });
    if (issues.length === 0) return this.messageIn(value);
    const error = new SerializeError(issues);
    error.message = `The payload is not of its declared type. Were both sides built from the same types?\n${describeIssues(issues)}`;
    throw error;
  }

  /** Strictly: a program wrote the JSON, so nothing in it is a slip to be repaired. */
  private read(json: unknown): { value: unknown; issues: Issue[] } {
    const reader = new RelayedReader(NEUTRAL, false);
    return { value: this.contract.decode(json, reader, undefined), issues: reader.issues };
  }

  private messageIn(messages: unknown): Message {
    return (messages as Record<string, Message>)[this.name] as Message;
  }
}

/** In a union such as `string | Date`, a string that looks like a date is read as one. */
function changedTypes(sent: unknown, read: unknown, path: At[], seen = new Set<unknown>()): Issue[] {
  if (sent === undefined || sent === null || read === undefined || read === null) return [];
  if (typeof sent !== typeof read) {
    const expected = "a value that no other member of its union would claim as JSON";
    return [{ path: formatPath(path), expected, received: describe(sent) }];
  }
  if (typeof sent !== "object" || ArrayBuffer.isView(sent) || seen.has(read)) return [];
  // A registered type's values may hold cycles.
  seen.add(read);
  const partsOf = (value: object): object => (isBuiltIn(value, Map) || isBuiltIn(value, Set) ? [...value] : value);
  const [ours, theirs] = [partsOf(sent), partsOf(read)];
  return Object.entries(theirs).flatMap(([key, part]) =>
    changedTypes(Reflect.get(ours, key), part, [...path, Array.isArray(ours) ? Number(key) : key], seen),
  );
}

/** JSON has only `null`, but each argument is a payload of its own, and Temporal has one for `undefined`. */
function keepUndefined(given: unknown[], converted: unknown[] = []): unknown[] {
  return converted.map((item, index) => (given[index] === undefined ? undefined : item));
}

/** A codec for each activity that the build saw. */
export function codecsOf(contract: Contract): Map<string, ActivityCodec> {
  checkCodeFormat(contract, "A call of activities or proxyStubs");
  const names = Object.keys(contract.parameters.properties ?? {});
  return new Map(names.map((name) => [name, new ActivityCodec(contract, name)]));
}

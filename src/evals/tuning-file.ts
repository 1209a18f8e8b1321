// Version 1 of the file that `tune` writes. Users commit these, so every later release must read them.
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Case } from "../call/case.js";
import { stubFunction, withConfigured } from "../call/configure.js";
import type { StubDefinition } from "../call/definition.js";
import { boundTo } from "../call/job-for.js";
import { type Options, type Settings, toSettings } from "../call/options.js";
import { outputFor } from "../call/output.js";
import { type Stub, stubOf } from "../call/stub.js";
import { decodeJson } from "../codec/decode/decode.js";
import { assessorOf } from "../confidence/assessed.js";
import { isCascade } from "../confidence/cascade.js";
import { isBuiltIn } from "../core/built-ins.js";
import { describeIssues, messageOf, SetupError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { readFormat, refusal } from "../core/stored-format.js";
import type { AnyFunction } from "../core/types.js";
import { parseSettings } from "../function-schema/function-schema.js";
import { promptOf } from "../scoring/cases.js";
import { taughtCases } from "../scoring/hold-out.js";
import { pathOf } from "./cache.js";
import { type CheckedCase, hashArguments } from "./cases.js";
import { nearest } from "./nearest.js";
import type { Report } from "./report.js";

const HEADER = { format: "declaim-tuning", version: 1 };

export interface Tuning<C extends Case = CheckedCase> {
  examples: C[];
  /** How many of them to pick for each call. Default: all are shown. */
  nearest?: number;
  instructions?: string;
  /** The `argsHash` of each case from which a teacher wrote the instructions. */
  taught?: string[];
}

export function optionsOf({ examples: all, nearest: count, instructions, taught }: Tuning<Case>): Options {
  const cases = all.map(({ args, expected }) => ({ args, expected }));
  const examples = count === undefined ? cases : nearest(cases, count);
  if (Array.isArray(taught)) taughtCases.set(examples, (args) => taught.includes(hashArguments(args)));
  return { examples, ...(instructions && { instructions }) };
}

/** A build has no parser for a stub's arguments, so what JSON lacks is stored as `{ "$date": … }` and the like. */
function store(value: unknown): unknown {
  if (value === undefined) return { $undefined: true };
  if (typeof value === "bigint") return { $bigint: String(value) };
  if (isBuiltIn(value, Date)) return { $date: value.toISOString() };
  if (isBuiltIn(value, URL)) return { $url: value.href };
  if (isBuiltIn(value, Uint8Array)) return { $bytes: Buffer.from(value).toString("base64") };
  if (isBuiltIn(value, Set)) return { $set: store([...value]) };
  if (isBuiltIn(value, Map)) return { $map: store([...value]) };
  return mapInner(value, store);
}

const RESTORERS = new Map<string, (stored: never) => unknown>([
  ["$undefined", () => undefined],
  ["$bigint", (text: string) => BigInt(text)],
  ["$date", (text: string) => new Date(text)],
  ["$url", (text: string) => new URL(text)],
  ["$bytes", (text: string) => Buffer.from(text, "base64")],
  ["$set", (items: unknown[]) => new Set(items)],
  ["$map", (entries: [unknown, unknown][]) => new Map(entries)],
]);

function restore(json: unknown): unknown {
  const [only, other] = isObject(json) ? Object.entries(json) : [];
  const restorer = only && !other ? RESTORERS.get(only[0]) : undefined;
  return restorer ? restorer(restore(only?.[1]) as never) : mapInner(json, restore);
}

function mapInner(value: unknown, change: (inner: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(change);
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, one]) => [key, change(one)])) : value;
}

/** Before the search is paid for: each case must come back from the file as the same example. */
export function checkStorable(definition: StubDefinition, cases: CheckedCase[]): void {
  for (const { id, args, expectedJson, prompt } of cases) {
    try {
      const read = readExample(definition, JSON.parse(JSON.stringify({ args: store(args), expected: expectedJson })));
      if (JSON.stringify(promptOf(definition, read.args)) !== JSON.stringify(prompt))
        throw new Error("Its arguments would give another prompt.");
    } catch (cause) {
      const advice = "Call tune with no out, and use the options that it returns.";
      throw new SetupError(`The case ${id} cannot be stored as JSON. ${messageOf(cause)}\n${advice}`, { cause });
    }
  }
}

/** Also before the search: `out` may replace only an earlier file of the same format. */
export function checkReplaceable(file: string | URL, header = HEADER, writer = "tune"): void {
  if (!statSync(file, { throwIfNoEntry: false })?.size) return;
  try {
    readFormat(readJsonFile(file), header, refusal(String(file)));
  } catch (cause) {
    throw new SetupError(`${file} is not a file from ${writer}, so ${writer} will not replace it.`, { cause });
  }
}

export function writeTuning(file: string | URL, tuning: Tuning, before: Report, after: Report): void {
  const rounded = ({ score }: Report): number => Number(score.toFixed(3));
  const tested = { cases: after.cases.length, before: rounded(before), after: rounded(after) };
  const { nearest, instructions, taught, examples } = tuning;
  const head = Object.entries({
    ...HEADER,
    stub: after.stub,
    tested,
    instructions,
    taught,
    nearest,
  })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `  "${key}": ${JSON.stringify(value)},\n`);
  // One line for each, so that a diff shows which have changed.
  const lines = examples.map((one) => `    ${JSON.stringify({ args: store(one.args), expected: one.expectedJson })}`);
  mkdirSync(dirname(pathOf(file)), { recursive: true });
  writeFileSync(pathOf(file), `{\n${head.join("")}  "examples": [\n${lines.join(",\n")}\n  ]\n}\n`);
}

function readExample(definition: StubDefinition, stored: Case): Case {
  if (!Array.isArray(stored?.args)) throw new Error("It has no list of args.");
  const args = restore(stored.args) as unknown[];
  const output = outputFor(boundTo(definition, args), args);
  const settings = { ...parseSettings(output, {}), allowsCutQuotes: true };
  const { value, issues } = decodeJson(output.decode, stored.expected, undefined, settings);
  if (issues.length > 0) throw new Error(`\n${describeIssues(issues)}`);
  promptOf(definition, args);
  return { args, expected: value };
}

/** Reads a file that `tune` or `evaluate` wrote, and that an editor may have saved since. */
export function readJsonFile(file: string | URL): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (cause) {
    throw new SetupError(`${file} cannot be read: ${messageOf(cause)}`, { cause });
  }
}

/** A copy of a stub with the examples and instructions of a file from `tune`: its path, or its imported JSON. */
export function tuned<F extends AnyFunction>(stub: F, file: string | URL | object): F {
  const isPath = typeof file === "string" || file instanceof URL;
  const [json, name] = isPath ? [readJsonFile(file), String(file)] : [file, "The tuning"];
  const refuse = refusal(name);
  const tuning = readFormat(json, HEADER, refuse) as unknown as Tuning<Case>;
  if (!Array.isArray(tuning.examples) || typeof (tuning.instructions ?? "") !== "string")
    refuse('"examples" must be a list, and "instructions" text');
  const { definition } = tunedPart(stubOf(stub));
  const examples = tuning.examples.map((stored, at) => {
    try {
      return readExample(definition, stored);
    } catch (cause) {
      const problem = `${name}: example ${at + 1} does not fit ${definition.name}, so tune it again.`;
      throw new SetupError(`${problem} ${messageOf(cause)}`, { cause });
    }
  });
  const changed = withTunedPart(stubOf(stub), toSettings(optionsOf({ ...tuning, examples })));
  return stubFunction(stub.name, () => changed);
}

/** Of a cascade only the last stub is tuned, as the others' calibrations hold only for the prompts that they have. */
function innerToTune(stub: Stub): Stub | undefined {
  return assessorOf(stub) || isCascade(stub) ? stub.parts?.at(-1) : undefined;
}

/** The stub that a tuning is for: itself, the one inside an assessed stub, or a cascade's last. */
export function tunedPart(stub: Stub): Stub {
  const inner = innerToTune(stub);
  return inner ? tunedPart(inner) : stub;
}

function withTunedPart(stub: Stub, settings: Settings): Stub {
  const inner = innerToTune(stub);
  if (!inner) return withConfigured(stub, settings);
  return { ...stub, parts: stub.parts?.with(-1, withTunedPart(inner, settings)) };
}

// What the scores of a stub's calls depend on: its model, its prompt and its settings.
import { chooseModel } from "../call/choose-model.js";
import { leavesOf } from "../call/compose.js";
import type { Job } from "../call/job.js";
import type { Settings } from "../call/options.js";
import { resolveOptions } from "../call/resolve-options.js";
import type { Stub } from "../call/stub.js";
import { toBase64 } from "../core/base64.js";
import { isBuiltIn } from "../core/built-ins.js";
import { isObject } from "../core/json.js";
import { heldOutFrom, pickers } from "../scoring/hold-out.js";
import { digestOf, portableName, type Setup } from "./calibration.js";

/** The `setup` of an `Assessor` that calls a language model. It makes no request. */
export async function callSetup(stub: Stub, fromCaller: Settings): Promise<Setup> {
  const calls = await Promise.all(
    leavesOf(stub).map(async (leaf) => {
      const { configured, definition } = heldOutFrom.get(leaf) ?? leaf;
      const { settings } = resolveOptions(configured, definition, fromCaller);
      return { definition, settings, model: await chooseModel({ name: definition.name, settings } as Job) };
    }),
  );
  const digestEach = (pick: (call: (typeof calls)[number]) => unknown): string => digestOf(asJson(calls.map(pick)));
  const settings = calls.map(({ model, settings: { temperature, reasoning, maxTokens, prose, providerOptions } }) => ({
    temperature,
    reasoning,
    maxTokens,
    prose,
    mode: model.mode,
    providerOptions: { ...model.providerOptions, ...providerOptions },
  }));
  return {
    model: calls.map(({ model }) => `${model.provider}:${portableName(model.name)}`).join(", "),
    prompt: digestEach(({ definition: { promptHash, promptValues, output, tools }, settings }) => [
      promptHash,
      promptValues?.(),
      output.description,
      [...(tools?.() ?? []), ...(settings.tools ?? [])].map(({ name, description }) => [name, description]),
    ]),
    instructions: digestEach(({ settings }) => settings.instructions || undefined),
    examples: digestEach(({ settings }) => examplesDigest(settings.examples)),
    settings: digestOf(asJson([...settings, ...ownOptionsIn(stub)])),
  };
}

function ownOptionsIn({ ownOptions = [], parts = [] }: Stub): unknown[] {
  return [ownOptions, ...parts.map(ownOptionsIn)].flat();
}

/** `nearest` may pick from thousands of cases, too many to read at each call. Of any other function, nothing is known. */
const pickerDigests = new WeakMap<object, string>();

function examplesDigest(examples: Settings["examples"]): string {
  if (typeof examples !== "function") return digestOf(asJson(examples?.map((one) => [one?.args, one?.expected]) ?? []));
  const digest = pickerDigests.get(examples) ?? digestOf(asJson(pickers.get(examples)?.data ?? "picked"));
  pickerDigests.set(examples, digest);
  return digest;
}

/** Any value as JSON data, with its keys in order, and files by their names alone. */
function asJson(value: unknown, ancestors: unknown[] = []): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return value;
  if (ancestors.includes(value)) return "cycle";
  const inner = (item: unknown): unknown => asJson(item, [...ancestors, value]);
  if (isBuiltIn(value, Uint8Array)) return toBase64(value);
  if (isBuiltIn(value, URL) && value.protocol === "file:") return value.pathname.split("/").at(-1);
  if (Array.isArray(value) || isBuiltIn(value, Map) || isBuiltIn(value, Set)) return [...value].map(inner);
  if (isObject(value) && typeof value.toJSON === "function") return value.toJSON();
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, item]) => [key, inner(item)]);
}

import { structuredPatch } from "diff";
import { SetupError } from "../core/errors.js";
import type { Asked, Exchange } from "./format.js";

/** A call made a request that the recording lacks. */
export class ReplayError extends SetupError {
  override name = "ReplayError";
}

/** Shows how a request differs from the recorded one that is most like it. */
export function mismatch(
  file: string,
  stub: string,
  exchanges: readonly Exchange[],
  misses: readonly Asked[],
  advice: string,
): ReplayError {
  const ofStub = exchanges.filter((exchange) => exchange.stub === stub);
  const recorded = (ofStub.length > 0 ? ofStub : exchanges).map(linesOf);
  const [closest] = misses
    .map(linesOf)
    .flatMap((now) => recorded.map((then) => ({ then, now, distance: distance(then, now) })))
    .sort((a, b) => a.distance - b.distance);
  if (!closest) return new ReplayError(`The recording ${file} is missing or empty, so ${stub} has no reply. ${advice}`);
  const { hunks } = structuredPatch("", "", `${closest.then.join("\n")}\n`, `${closest.now.join("\n")}\n`);
  const diff = hunks.map(({ lines }) => lines.join("\n")).join("\n …\n");
  return new ReplayError(
    `The recording ${file} lacks this request of ${stub}. ${advice}\n\n- the closest recorded request\n+ this request\n\n${diff}`,
  );
}

/** A prompt keeps its own lines, where JSON would make it one. */
function linesOf({ model, request: { messages, ...settings } }: Asked): string[] {
  const shown = messages.flatMap(({ role, content, ...rest }) => [
    `${role}:`,
    ...[content].flat().flatMap((part) => indented(typeof part === "string" ? part : JSON.stringify(part))),
    ...Object.entries(rest).map(([key, value]) => `  (${key}: ${JSON.stringify(value)})`),
  ]);
  const others = Object.entries(settings).flatMap(([key, value]) =>
    `${key}: ${JSON.stringify(value, null, 2)}`.split("\n"),
  );
  const own = model.providerOptions ? ` with ${JSON.stringify(model.providerOptions)}` : "";
  return [
    `model: ${model.provider}:${model.name} (${model.dialect} dialect, ${model.mode} mode)${own}`,
    ...shown,
    ...others,
  ];
}

function indented(text: string): string[] {
  return text.split("\n").map((line) => `  ${line.replaceAll("\r", "\\r")}`);
}

/** The number of words that only one side has. It is linear, where a diff with every exchange would not be. */
function distance(a: readonly string[], b: readonly string[]): number {
  const counts = new Map<string, number>();
  for (const word of a.join(" ").split(/\s+/)) counts.set(word, (counts.get(word) ?? 0) + 1);
  for (const word of b.join(" ").split(/\s+/)) counts.set(word, (counts.get(word) ?? 0) - 1);
  return [...counts.values()].reduce((sum, count) => sum + Math.abs(count), 0);
}

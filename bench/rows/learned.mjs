// `learned` on the example's cases: what a call costs, and what it adds to a bundle.
import { ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { interleave } from "../measure.mjs";
import { compiled, DECLAIM_PLUGIN, ROOT } from "../prepare.mjs";
import { atMost, figures } from "../report.mjs";

const example = (path) => readFileSync(join(ROOT, "examples/learned", path), "utf8");

const SOURCE = `${example("src/command.ts")}
/** @prompt {request} */
export declare function device(request: string): Promise<Command["device"]>;`;

const CALLS = 5000;

/** In KB, minified and gzipped. */
function sizeOf(contents, resolveDir) {
  const options = { stdin: { contents, resolveDir }, bundle: true, minify: true, format: "esm", write: false };
  return gzipSync(buildSync(options).outputFiles[0].text).length / 1000;
}

export async function learned() {
  const { learn } = await import("declaim/evals");
  const confidence = await import("declaim/confidence");
  const built = compiled("learned", SOURCE, DECLAIM_PLUGIN);
  const stubs = await import(pathToFileURL(built).href);
  const rows = example("evals/command.csv").trim().split("\n").slice(1);
  const cases = rows.map((row) => {
    const cells = row.replaceAll('"', "").split(",");
    const [device, change, room] = cells.splice(-3);
    return { args: [cells.join()], expected: { device, change, room: room || undefined } };
  });

  const answers = { device: ({ device }) => device, command: (whole) => whole };
  const [times, sizes] = [{}, {}];
  for (const [name, answer] of Object.entries(answers)) {
    const own = cases.map(({ args, expected }) => ({ args, expected: answer(expected) }));
    const { learned: file, sureShare } = await learn(stubs[name], own, { maxError: 0.1 });
    ok(sureShare > 0);
    const small = confidence.learned(stubs[name], file);
    const sample = async () => {
      const start = process.cpuUsage();
      for (let at = 0; at < CALLS; at++) await small(...cases[at % cases.length].args);
      const { user, system } = process.cpuUsage(start);
      return { figure: (user + system) / CALLS };
    };
    await sample();
    const label = name === "device" ? "A label" : "Two labels and a quote";
    times[label] = (await interleave({ sample }, 5)).sample;
    const alone = `import { ${name} } from "./subjects.js"; globalThis.stub = ${name};`;
    const withLearned = `${alone} import { learned } from "declaim/confidence"; globalThis.small = learned(${name}, file);`;
    sizes[label] = { figure: sizeOf(withLearned, dirname(built)) - sizeOf(alone, dirname(built)) };
  }
  return {
    text: figures("learned", { "CPU µs a call": times, "KB added to a bundle, gzipped, without its file": sizes }),
    targets: Object.keys(times).flatMap((label) => [
      atMost(`learned: CPU for a call. ${label}`, times[label].figure, 200, " µs"),
      atMost(`learned: size added to a bundle. ${label}`, sizes[label].figure, 8, " KB"),
    ]),
  };
}

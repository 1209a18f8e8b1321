import { deepStrictEqual, ok } from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { catalogue } from "../data.mjs";
import { interleave, timeProcess } from "../measure.mjs";
import { oneCallScript, writeFolder } from "../prepare.mjs";
import { atMost, figures, ratio } from "../report.mjs";

const COMPARED = ["declaim", "bare openai"];

async function runChecked(script, server) {
  const sample = await timeProcess([script, server.urlOf("whole", 1000)]);
  deepStrictEqual(JSON.parse(sample.stdout), catalogue(1000));
  return sample;
}

export async function start({ server, peers }) {
  const samplers = {};
  for (const library of [...COMPARED, ...peers(["ai + zod", "openai + zod", "BAML"])]) {
    const script = await oneCallScript(library, 50);
    samplers[library] = () => runChecked(script, server);
  }
  const results = await interleave(samplers, 31, COMPARED);
  return {
    text: figures("Wall ms (CPU ms)", { "Cold start to a result, 50 functions": results }),
    targets: [atMost("Cold start: time over the bare SDK's", ratio(results, ...COMPARED), 1.15)],
  };
}

async function bundled(library, count, server) {
  const entryPoints = [await oneCallScript(library, count)];
  const { text } = buildSync({ entryPoints, bundle: true, minify: true, format: "esm", write: false }).outputFiles[0];
  const script = `${writeFolder(`bundle-${library.replace(/\W+/g, "-")}-${count}`, { "main.js": text })}/main.js`;
  await runChecked(script, server);
  return { figure: gzipSync(text).length / 1000, text, script };
}

export async function bundledStart({ server }) {
  const peers = ["ai + zod", "openai + zod"];
  const samplers = {};
  for (const library of [...COMPARED, "bare fetch", ...peers]) {
    const { script } = await bundled(library, 1, server);
    samplers[library] = () => runChecked(script, server);
  }
  const results = await interleave(samplers, 31);
  const over = (name, limit) =>
    atMost(`Bundled cold start: time over \`${name}\`'s`, ratio(results, "declaim", name), limit);
  return {
    text: figures("Wall ms (CPU ms)", { "Cold start to a result, bundled": results }),
    targets: [over("bare fetch", 1.25), ...peers.map((name) => over(name, 1))],
  };
}

export async function bundle({ server, peers }) {
  const results = {};
  for (const library of [...COMPARED, ...peers(["ai + zod", "openai + zod"])])
    results[library] = await bundled(library, 1, server);
  const { text } = await bundled("declaim", 50, server);
  ok(text.includes("Write catalogue 0"));
  ok(!text.includes("A stream can be read once"), "A bundle that does not stream holds streaming code.");
  return {
    text: figures("KB, minified and gzipped", { "Bundle with one function": results }),
    targets: [
      atMost("Bundle: size over the bare SDK's", results.declaim.figure - results["bare openai"].figure, 32, " KB"),
      atMost("Bundle: unused stubs left in it, of 49", new Set(text.match(/\bfield\d+/g)).size, 0, ""),
    ],
  };
}

import { ok } from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { interleave, timeProcess } from "../measure.mjs";
import { DECLAIM_PLUGIN, ROOT, resolve, TSPC, tsconfig, writeFolder } from "../prepare.mjs";
import { atMost, figures, ratio } from "../report.mjs";
import { declaimSource } from "../sources.mjs";

const STUBS_IN_A_FILE = 10;
const NO_PLUGIN = "tspc, no plugin";
const ON_SEVEN = "declaim build on 7";
const DECLAIM_BUILD = [join(ROOT, "dist/transformer/cli/main.js"), "build"];

function project(name, count) {
  const files = { "tsconfig.json": tsconfig(DECLAIM_PLUGIN), "plain.json": tsconfig() };
  for (let first = 0; first < count; first += STUBS_IN_A_FILE) {
    files[`from${first}.ts`] = declaimSource(STUBS_IN_A_FILE, first);
  }
  return writeFolder(`${name}-${count}`, files);
}

function withTypeScript7(folder) {
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(ROOT, "node_modules/typescript-7"), join(folder, "node_modules/typescript"), "junction");
  return folder;
}

function building(folder, command, { makesStubs }) {
  return async () => {
    rmSync(join(folder, "out"), { recursive: true, force: true });
    const sample = await timeProcess(command, folder);
    ok(readFileSync(join(folder, "out/from0.js"), "utf8").includes("declaim/runtime") === makesStubs);
    return sample;
  };
}

export async function build() {
  const lines = {};
  for (const count of [200, 2000]) {
    const [six, seven] = [project("build", count), withTypeScript7(project("build-on-7", count))];
    const samplers = {
      tsc: building(six, [resolve("typescript/lib/tsc.js")], { makesStubs: false }),
      [NO_PLUGIN]: building(six, [TSPC, "-p", "plain.json"], { makesStubs: false }),
      tspc: building(six, [TSPC], { makesStubs: true }),
      "declaim build on 6": building(six, DECLAIM_BUILD, { makesStubs: true }),
      [ON_SEVEN]: building(seven, DECLAIM_BUILD, { makesStubs: true }),
    };
    lines[`${count.toLocaleString("en")} stubs`] = await interleave(samplers, count > 200 ? 3 : 7);
  }
  const [few, many] = Object.values(lines);
  const added = ({ tsc, tspc }) => tspc.figure - tsc.figure;
  return {
    text: figures("Wall ms (CPU ms)", lines),
    targets: [
      atMost("`tspc` on 200 stubs: time over that with no plugin", ratio(few, "tspc", NO_PLUGIN), 1.3),
      atMost("`tspc` on 2,000 stubs: added time over that for 200", added(many) / added(few), 11),
      atMost("`declaim build` on TypeScript 7, 200 stubs: time over `tspc`'s", ratio(few, ON_SEVEN, "tspc"), 0.6),
      atMost("`declaim build` on TypeScript 7, 2,000 stubs: time over `tspc`'s", ratio(many, ON_SEVEN, "tspc"), 0.7),
    ],
  };
}

import { equal } from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { startLanguageServer, startTsserver, TYPESCRIPT_7_LSP } from "../../test/editor/clients.mjs";
import { interleave } from "../measure.mjs";
import { ROOT, tsconfig, writeFolder } from "../prepare.mjs";
import { atMost, figures } from "../report.mjs";
import { declaimSource } from "../sources.mjs";

const [STUBS, STUBS_IN_A_FILE] = [2000, 10];
const SETTLE_MS = 4000;
const PLAIN =
  'import { subject0 } from "./from0.js";\n// Write catalogue 0 of {topic}.\nexport const run = () => subject0("a");\n';

function project(name, compiler, ...plugins) {
  const files = { "tsconfig.json": tsconfig(...plugins), "plain.ts": PLAIN };
  for (let first = 0; first < STUBS; first += STUBS_IN_A_FILE)
    files[`from${first}.ts`] = declaimSource(STUBS_IN_A_FILE, first);
  const folder = writeFolder(`editor-${name}`, files);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/declaim"), "junction");
  symlinkSync(join(ROOT, "node_modules", compiler), join(folder, "node_modules/typescript"), "junction");
  return folder;
}

/** Each keystroke misspells a placeholder in a new way. */
const inComment = (text, count) => text.replace("{topic}", `{topic${count}}`);
const inType = (text, count) => inComment(text, 0).replace("inStock", `inStock${count}`);
const LINES = {
  "In a prompt": ["from0.ts", inComment],
  "In a type, beside 10 stubs": ["from0.ts", inType],
  "In a file with no stub": ["plain.ts", inComment],
};

/** Each sample waits for all that an editor would show after a keystroke. */
function typing(editor, file, type, errors) {
  const text = editor.text(file);
  let keystrokes = 0;
  return async () => {
    const start = performance.now();
    await editor.edit(file, type(text, keystrokes++));
    const problems = await editor.diagnostics(file);
    await editor.suggestions?.(file);
    const figure = performance.now() - start;
    equal(problems.filter(({ code }) => code === 94009).length, errors);
    return { figure };
  };
}

export async function editor() {
  const [six, seven] = [project("6", "typescript"), project("7", "typescript-7")];
  const withPlugin = project("plugin", "typescript", { name: "declaim/editor" });
  const editors = {
    "tsserver 6": startTsserver(six),
    "with the plugin": startTsserver(withPlugin, ["--pluginProbeLocations", withPlugin]),
    "declaim lsp on 6": await startLanguageServer(six),
    "tsc --lsp 7": await startLanguageServer(seven, TYPESCRIPT_7_LSP),
    "declaim lsp on 7": await startLanguageServer(seven),
  };
  const lines = {};
  // The first pass is only to warm up.
  for (const [line, [file, type]] of [...Object.entries(LINES), ...Object.entries(LINES)]) {
    const errorsOf = (name) => (file !== "plain.ts" && /declaim|plugin/.test(name) ? 1 : 0);
    const samplers = Object.fromEntries(
      Object.entries(editors).map(([name, one]) => [name, typing(one, file, type, errorsOf(name))]),
    );
    // TypeScript 7's server has work in the background after a file opens, and is many times slower until a pause lets it finish.
    await interleave(samplers, 2);
    await setTimeout(SETTLE_MS);
    lines[line] = await interleave(samplers, 21);
    // Else its errors would be read again at each pause, on the time of the others.
    for (const one of Object.values(editors)) await one.close(file);
  }
  for (const one of Object.values(editors)) await one.stop();

  const ours = ["with the plugin", "declaim lsp on 6", "declaim lsp on 7"];
  const slowest = Math.max(...Object.values(lines).flatMap((line) => ours.map((name) => line[name].figure)));
  return {
    text: figures("Keystroke to errors, ms", lines),
    targets: [atMost("A keystroke on 2,000 stubs: the longest wait for errors", slowest, 100, " ms")],
  };
}

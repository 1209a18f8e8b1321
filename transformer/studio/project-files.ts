// The only code with which the studio writes: to the cases and the recordings, and never through a link.
import { appendFileSync, closeSync, constants, lstatSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asNextLine, messageOf, parseRecording, printRecording, SetupError } from "../../src/entries/internal.js";
import { EVALS_FOLDER } from "../cases/find.js";
import { shownPath } from "../project/describe.js";

const FOLDERS = { cases: [EVALS_FOLDER], recordings: ["test", "recordings"] };
/** A stub's name, perhaps a number, and an extension. */
const FILE_NAME = /^[\p{ID_Continue}$]+(-\d+)?\.(json|jsonl|csv)$/iu;
const { O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW = 0, O_WRONLY } = constants;

/** The path of a file that the studio may write. `root` is the folder of `tsconfig.json`. */
export function writablePath(root: string, kind: keyof typeof FOLDERS, name: string): string {
  if (!FILE_NAME.test(name)) throw new SetupError(`The studio writes no file with the name ${JSON.stringify(name)}.`);
  let path = root;
  for (const step of [...FOLDERS[kind], name]) {
    path = join(path, step);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) continue;
    if (stats.isSymbolicLink() || (stats.isFile() && stats.nlink > 1))
      throw new SetupError(`${shownPath(path)} is a link, and the studio writes through none.`);
    if (step === name ? !stats.isFile() : !stats.isDirectory())
      throw new SetupError(`${shownPath(path)} is not a ${step === name ? "file" : "folder"}.`);
  }
  return path;
}

function write(path: string, text: string, flags: number): void {
  try {
    mkdirSync(join(path, ".."), { recursive: true });
    const descriptor = openSync(path, O_WRONLY | O_CREAT | O_NOFOLLOW | flags);
    try {
      appendFileSync(descriptor, text);
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    throw new SetupError(`${shownPath(path)} cannot be written: ${messageOf(error)}`);
  }
}

function textIn(path: string): string | undefined {
  return lstatSync(path, { throwIfNoEntry: false }) && readFileSync(path, "utf8");
}

/** Adds a line to a file of cases, with the line ending that the file has. */
export function appendCase(root: string, name: string, line: string): void {
  const path = writablePath(root, "cases", name);
  write(path, asNextLine(textIn(path) ?? "", line), O_APPEND);
}

/** Gives the file's path. No recording is replaced: a stub's later ones are numbered. */
export function saveRecording(root: string, stub: string, given: string): string {
  const text = printRecording(parseRecording(given, "from the page"));
  for (let number = 1; ; number++) {
    const path = writablePath(root, "recordings", number === 1 ? `${stub}.json` : `${stub}-${number}.json`);
    const before = textIn(path);
    if (before === undefined) write(path, text, O_EXCL);
    if (before === undefined || before === text) return path;
  }
}

// The files that the page can name. It reads only inside the project. It writes only to the cases and the
// recordings, and never through a link.
import {
  appendFileSync,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
} from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import {
  asNextLine,
  isSpreadsheet,
  messageOf,
  parseRecording,
  printRecording,
  SetupError,
} from "../../src/entries/internal.js";
import { EVALS_FOLDER } from "../cases/find.js";
import { shownPath } from "../project/describe.js";

const FOLDERS = { cases: [EVALS_FOLDER], recordings: ["test", "recordings"] };
/** A stub's name, perhaps a number or a kind, and an extension. */
const FILE_NAME = /^[\p{ID_Continue}$]+(-\d+|\.train|\.learned)?\.(json|jsonl|csv|json\.journal)$/iu;
const { O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW = 0, O_WRONLY } = constants;

const OUTPUT_DEPTH = 4;

/** The real path of a file in the project, given its path from `root`. */
export function readablePath(root: string, name: string): string {
  const path = existsSync(resolve(root, name)) ? realpathSync(resolve(root, name)) : undefined;
  const inner = path === undefined ? ".." : relative(realpathSync(root), path);
  if (!path || inner.split(sep)[0] === ".." || isAbsolute(inner) || !lstatSync(path).isFile())
    throw new SetupError(`${name} is no file in the project's folder, ${resolve(root)}.`);
  return path;
}

/** The files that `declaim run` wrote, which have a journal beside them. The newest comes first. */
export function outputsIn(root: string): string[] {
  const inFolder = (folder: string, depth: number): string[] => {
    const entries = readdirSync(join(root, folder), { withFileTypes: true });
    const names = new Set(entries.map(({ name }) => name));
    return entries.flatMap((entry) => {
      const { name } = entry;
      if (entry.isFile()) return /\.(csv|jsonl)$/i.test(name) && names.has(`${name}.journal`) ? folder + name : [];
      const isSearched = entry.isDirectory() && depth < OUTPUT_DEPTH && !/^(\.|node_modules$)/.test(name);
      return isSearched ? inFolder(`${folder}${name}/`, depth + 1) : [];
    });
  };
  const age = (name: string): number => -lstatSync(join(root, name)).mtimeMs;
  return inFolder("", 0).sort((a, b) => age(a) - age(b));
}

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

/** Takes out the case on a line. In a spreadsheet it goes on until `nextLine`, or the end. A file left empty goes. */
export function removeCase(root: string, name: string, line: number, nextLine = Number.POSITIVE_INFINITY): void {
  const path = writablePath(root, "cases", name);
  const lines = (textIn(path) ?? "").split(/(?<=\n|\r(?!\n))/);
  const rest = lines.toSpliced(line - 1, isSpreadsheet(name) ? nextLine - line : 1).join("");
  if (rest === "") {
    rmSync(path);
    return;
  }
  // Replaced in one step, so that a crash leaves it whole.
  const partial = `${path}.partial`;
  rmSync(partial, { force: true });
  write(partial, rest, O_EXCL);
  renameSync(partial, path);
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

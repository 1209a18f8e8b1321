// One file's text in, the same with its generated code out: the core of every host that is handed one file at a time.
import { existsSync, writeSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { emitFile } from "../../emit/file.js";
import { type Diagnostic, isError } from "../../plan/diagnostics.js";
import type { FilePlan } from "../../plan/plan.js";
import { configFilesOf } from "../../project/config-files.js";
import { describeDiagnostic, type Place, shownPath } from "../../project/describe.js";
import { type OpenProject, UsageError } from "../../project/open-project.js";
import { formatDiagnostic } from "../../project/print.js";
import { Projects } from "../../project/projects.js";
import { fileWarnings, packageWarnings } from "../../project/warnings.js";
import { mayHaveWork, type ProjectReader } from "../../read/project.js";
import { nearestFolderWith } from "../../support/nearest.js";
import { type EditedText, type EditOptions, editText } from "../edit-text.js";
import { adaptation } from "./adapt.js";
import type { PluginOptions } from "./options.js";

export const TYPESCRIPT_FILE = /\.[cm]?tsx?$/;

export interface Failure extends Omit<Place, "file"> {
  /** Every error of the file, each with its place. `line` and `column` are those of the first. */
  message: string;
}

export interface Compiled {
  /** Absent if the file stays as it is. */
  edited?: EditedText;
  failure?: Failure;
  /** Each is one line, with its place. */
  warnings: readonly string[];
  /** An edit to one of these files may change the result. */
  files: readonly string[];
  /** So may a new source file in or below one of these folders. */
  folders: readonly string[];
}

/** What the tool that gets the result needs of it. */
export interface Consumer extends Pick<EditOptions, "keepsLines"> {
  checksTypes?: boolean;
}

/** The cheap test that keeps a compiler away from most files. */
export function isCandidate(path: string, text: string): boolean {
  return TYPESCRIPT_FILE.test(path) && !/[\\/]node_modules[\\/]/.test(path) && mayHaveWork(text);
}

const compilers = new Map<string | undefined, FileCompiler>();

/** One for the process, as a framework runs several builds over the same files. */
export function fileCompiler({ tsconfig }: PluginOptions = {}): FileCompiler {
  const key = tsconfig ? resolve(tsconfig) : undefined;
  const compiler = compilers.get(key) ?? new FileCompiler(new Projects(key, { importExtension: (own) => own }));
  compilers.set(key, compiler);
  return compiler;
}

export class FileCompiler {
  private readonly dependencies = new WeakMap<object, Pick<Compiled, "files" | "folders">>();

  private readonly printed = new Set<string>();
  /** The file with which each package's warning is given, so that a build shows it once. */
  private readonly warningFiles = new Map<string, string>();

  constructor(readonly projects: Projects) {}

  compile(path: string, text: string, consumer: Consumer = {}): Compiled {
    const fileName = path.replaceAll("\\", "/");
    try {
      return this.read(fileName, text.replace(/^\uFEFF/, ""), consumer);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const configPath = this.projects.nearestConfig(fileName);
      // `tool(` or `declare function` alone, in a package that doesn't use declaim, is no reason to fail a build.
      const isOurs = /@prompt|["']declaim["']/.test(text);
      return {
        failure: isOurs ? failureOf(fileName, error.message) : undefined,
        warnings: [],
        files: configPath && existsSync(configPath) ? configFilesOf(configPath) : [],
        folders: [],
      };
    }
  }

  /** For a host that has no way of its own to report: the text to translate, with warnings on standard error. */
  compileOrThrow(path: string, text: string, consumer: Consumer = {}): EditedText | { code: string; map?: undefined } {
    if (!isCandidate(path, text)) return { code: text };
    const { edited, failure, warnings } = this.compile(path, text, consumer);
    for (const warning of warnings.filter((one) => !this.printed.has(one))) {
      this.printed.add(warning);
      // What `console` prints in the thread of Node's hooks is lost if the program ends soon.
      writeSync(2, `${warning}\n`);
    }
    if (failure) throw errorOf(failure);
    return edited ?? { code: text };
  }

  private read(fileName: string, text: string, { checksTypes = false, keepsLines }: Consumer): Compiled {
    const isSeenBy = ({ reader }: OpenProject): boolean => reader.compiler.textOf(fileName) === text;
    let project = this.projects.containing(fileName);
    if (!isSeenBy(project)) {
      // The bundler may have read an edit that its watcher has yet to report.
      this.projects.expire();
      project = this.projects.containing(fileName);
    }
    const { reader } = project;
    const plan = reader.planOf(fileName);
    const common = { ...this.dependenciesOf(project), warnings: plan ? this.warningsOf(reader, plan) : [] };
    const errors = plan?.diagnostics.filter(isError).map((error) => describeDiagnostic(reader, error)) ?? [];
    if (errors[0]) {
      this.projects.markForReload(project);
      const { line, column } = errors[0];
      return { failure: { message: errors.map(formatDiagnostic).join("\n"), line, column }, ...common };
    }
    if (!plan || plan.stubs.length + plan.calls.length === 0) return common;
    if (!isSeenBy(project)) {
      const message = "Another plugin changed this file before declaim saw it. Put declaim first.";
      return { failure: failureOf(fileName, message), ...common };
    }
    const adapt = adaptation(reader.compiler, plan, checksTypes);
    return { edited: editText(reader.compiler, fileName, emitFile(plan), { adapt, keepsLines }), ...common };
  }

  private warningsOf(reader: ProjectReader, plan: FilePlan): string[] {
    const { fileName } = plan;
    const format = (warning: Diagnostic): string => formatDiagnostic(describeDiagnostic(reader, warning));
    const ofPackages = packageWarnings(reader).map(format);
    for (const warning of ofPackages) if (!this.warningFiles.has(warning)) this.warningFiles.set(warning, fileName);
    return [
      ...fileWarnings(plan).map(format),
      ...ofPackages.filter((warning) => this.warningFiles.get(warning) === fileName),
    ];
  }

  /** All of the project's files, since any of them can gain a registration or add to a global type. */
  private dependenciesOf({ reader, configPath }: OpenProject): Pick<Compiled, "files" | "folders"> {
    const known = this.dependencies.get(reader);
    if (known) return known;
    const { compiler } = reader;
    const sources = compiler
      .fileNames()
      .filter((name) => compiler.originOf(name) !== "lib" && !/\/(node_modules|\.next)\//.test(name));
    // An upgrade, or a change of "type", shows in package.json.
    const packageFolder = nearestFolderWith("package.json", dirname(configPath));
    const settings = [...configFilesOf(configPath), ...(packageFolder ? [join(packageFolder, "package.json")] : [])];
    const files = [...settings, ...sources].map((name) => resolve(name));
    const all = new Set([configPath, ...sources].map((name) => dirname(resolve(name))));
    const isInner = (folder: string): boolean =>
      dirname(folder) !== folder && (all.has(dirname(folder)) || isInner(dirname(folder)));
    const found = { files, folders: [...all].filter((folder) => !isInner(folder)) };
    this.dependencies.set(reader, found);
    return found;
  }
}

function failureOf(fileName: string, message: string): Failure {
  return { message: `${shownPath(fileName)}(1,1): error: declaim: ${message}`, line: 1, column: 1 };
}

/** With no stack, which would point into declaim and bury the places in the user's files. */
export function errorOf({ message }: Pick<Failure, "message">): Error {
  return Object.assign(new Error(message), { stack: message });
}

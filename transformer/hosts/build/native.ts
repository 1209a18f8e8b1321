// `declaim build` on TypeScript 7: which projects are built, and when.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { watch } from "../../project/watch.js";
import { UsageError } from "../../support/usage-error.js";
import { NativeProject } from "./native-project.js";
import { type BuildRequest, EXIT } from "./request.js";

/** Each project is built by its own `tsc -p`, which takes none of these. */
const SOLUTION_FLAG = /^(--(clean|force|verbose|dry|stopBuildOnErrors)|-[fvd])$/;

export async function buildNative(given: BuildRequest): Promise<number> {
  const isForSolution = (flag: string): boolean => given.withReferences && SOLUTION_FLAG.test(flag);
  const own = given.flags.filter(isForSolution);
  const unknown = own.find((flag) => !/^(--clean|--force|-f)$/.test(flag));
  if (unknown) throw new UsageError(`On TypeScript 7, declaim build -b does not take ${unknown}.`);
  if (own.length > 0) {
    const clean = [join(given.compiler.folder, "bin/tsc"), "--build", given.configPath, "--clean"];
    const status = spawnSync(process.execPath, clean, { stdio: "inherit" }).status ?? EXIT.outputSkipped;
    if (status !== EXIT.success || own.includes("--clean")) return status;
  }
  const request = { ...given, flags: given.flags.filter((flag) => !isForSolution(flag)) };
  if (request.isWatching) return buildAndWatch(request);
  // One build ends before inlining has paid for itself, and V8's optimizer would take a core from the compiler.
  if (!process.versions.bun) setFlagsFromString("--no-turbo-inlining");
  const solution = new Solution(request);
  try {
    let worst: number = EXIT.success;
    for (const one of solution.inOrder()) worst = Math.max(worst, (await one.build()).status);
    return worst;
  } finally {
    solution.close();
  }
}

class Solution {
  private readonly opened = new Map<string, NativeProject>();

  constructor(
    private readonly request: BuildRequest,
    private readonly stateFolder?: string,
  ) {}

  /** Each project after those that it refers to. */
  inOrder(): NativeProject[] {
    const { configPath, withReferences } = this.request;
    const ordered = new Set<NativeProject>();
    const visit = (path: string, trail: string[]): void => {
      if (trail.includes(path)) throw new UsageError(`References form a cycle: ${[...trail, path].join(" → ")}`);
      const one = this.open(path);
      if (ordered.has(one)) return;
      for (const reference of withReferences ? one.project.references : []) visit(reference, [...trail, path]);
      ordered.add(one);
    };
    visit(configPath, []);
    return [...ordered];
  }

  close(): void {
    for (const { project } of this.opened.values()) project.close();
  }

  private open(path: string): NativeProject {
    const stateFile = this.stateFolder && join(this.stateFolder, `${this.opened.size}.tsbuildinfo`);
    const one = this.opened.get(path) ?? new NativeProject(path, this.request, stateFile);
    this.opened.set(path, one);
    return one;
  }
}

async function buildAndWatch(request: BuildRequest): Promise<number> {
  const stateFolder = mkdtempSync(join(tmpdir(), "declaim-"));
  process.on("exit", () => rmSync(stateFolder, { recursive: true, force: true }));
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }
  const solution = new Solution(request, stateFolder);
  const errorCounts = new Map<NativeProject, number>();
  const clears = process.stdout.isTTY && !solution.inOrder().at(-1)?.options.preserveWatchOutput;
  const announce = (message: string): void => console.log(`${new Date().toLocaleTimeString()} - ${message}\n`);
  let lastError = "";

  async function buildWhatChanged(): Promise<boolean> {
    const projects = solution.inOrder();
    const first = projects.findIndex(({ project }) => project.update());
    if (first < 0) return false;
    if (clears) console.clear();
    announce(
      errorCounts.size === 0
        ? "Starting compilation in watch mode..."
        : "File change detected. Starting incremental compilation...",
    );
    for (const [index, one] of projects.entries()) {
      // A project with errors is built again to show them, and in case a missing file has come.
      const isDue = index === first || one.project.update(Boolean(errorCounts.get(one)));
      if (isDue) errorCounts.set(one, (await one.build()).errorCount);
    }
    const total = projects.reduce((sum, one) => sum + (errorCounts.get(one) ?? 0), 0);
    announce(`Found ${total} error${total === 1 ? "" : "s"}. Watching for file changes.`);
    return true;
  }

  async function check(): Promise<boolean> {
    try {
      const hasBuilt = await buildWhatChanged();
      lastError = "";
      return hasBuilt;
    } catch (error) {
      // Files come and go under a watcher, as when a branch is checked out.
      const { message, code } = error as NodeJS.ErrnoException;
      if (!(error instanceof UsageError) && code !== "ENOENT") throw error;
      if (message !== lastError) announce(message);
      lastError = message;
      return true;
    }
  }

  await watch(check, { keepsProcessAlive: true });
  return EXIT.success;
}

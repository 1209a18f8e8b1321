import { setTimeout } from "node:timers/promises";
import { type Harness, isStub, type Options, SetupError, scripted, setDefaults } from "../../src/entries/internal.js";
import type { LoadedStub } from "../cases/read.js";
import { loadModule } from "../hosts/node/install.js";
import { shownPath } from "../project/describe.js";
import { REGISTER_STUBS } from "./build.js";

export interface StubPlace {
  file: string;
  name: string;
  /** If it is an export that wraps a stub: the declared one at the bottom. */
  wraps?: StubPlace;
}

/** An export takes a stub and gives a function, as a cache might, but that function is no stub. */
export class NotAStubError extends SetupError {}

type ModuleStubs = Record<string, [fn: LoadedStub["fn"], form: () => LoadedStub["form"]]>;

const MOVE_THE_CALL = "No such call is sent: move it into a function.";
const POLL_MS = 200;
/** With a call held, a module that has not started after this long is taken to import one that waits for it. */
const HELD_IMPORT_MS = 10_000;

/** Loads the user's modules. A call that one makes by itself, as a script does, is held back: it would cost money. */
export class Modules {
  private readonly stubs = new Map<string, ModuleStubs>();
  private readonly exports = new Map<string, object>();
  /** Each gives the calls that were held while it loaded. */
  private readonly loads = new Map<string, Promise<string[]>>();
  private readonly held: string[] = [];

  constructor(private readonly setup: string | undefined) {
    Object.defineProperty(globalThis, REGISTER_STUBS, {
      value: (file: string, stubs: ModuleStubs) => this.stubs.set(file, stubs),
    });
    // A command's own calls run in a scope that replaces this.
    const harness: Harness = {
      model: (named) => named ?? scripted(),
      middleware: (_request, _next, { stub }) => new Promise(() => this.held.push(stub)),
    };
    setDefaults({ harness } as Options);
  }

  async load({ file, name, wraps }: StubPlace, note?: (text: string) => void): Promise<LoadedStub> {
    if (wraps) {
      const { form } = await this.load(wraps, note);
      const fn = Reflect.get(await this.exportsOf(file), name);
      if (isStub(fn)) return { fn, form };
      throw new NotAStubError(`${name} is made from ${wraps.name}, but it is a plain function and not a stub.`);
    }
    const inSetup = this.setup ? await this.once(this.setup, () => true) : [];
    const held = [...inSetup, ...(await this.once(file, () => this.stubs.has(file)))];
    const [fn, form] = this.stubs.get(file)?.[name] ?? [];
    if (!fn || !form) {
      throw new SetupError(
        `${shownPath(file)} imports a module that waits for ${listed(this.held)} as it loads. ${MOVE_THE_CALL}`,
      );
    }
    const text = `Loading the code called ${listed(held)}. No such call is sent, so what follows it did not run.`;
    if (held.length > 0) note?.(text);
    return { fn, form: form() };
  }

  /** Of any module, such as one with a `score` function. */
  async exportsOf(file: string): Promise<object> {
    await this.once(file, () => this.exports.has(file));
    const exports = this.exports.get(file);
    if (exports) return exports;
    throw new SetupError(`${shownPath(file)} waits for ${listed(this.held)} as it loads. ${MOVE_THE_CALL}`);
  }

  private once(file: string, hasStarted: () => boolean): Promise<string[]> {
    const loaded = this.loads.get(file) ?? this.loadUntilHeld(file, hasStarted);
    this.loads.set(file, loaded);
    return loaded;
  }

  /** A module that awaits a held call never finishes loading. */
  private async loadUntilHeld(file: string, hasStarted: () => boolean): Promise<string[]> {
    const before = this.held.length;
    const loading = loadModule(file).then((exports) => this.exports.set(file, Object(exports)));
    let waited = 0;
    while (!(await Promise.race([loading, setTimeout(POLL_MS)]))) {
      if (this.held.length > 0) waited += POLL_MS;
      if (hasStarted() ? this.held.length > before : waited > HELD_IMPORT_MS) break;
    }
    return this.held.slice(before);
  }
}

function listed(names: string[]): string {
  return [...new Set(names)].map((name) => `${name}()`).join(", ");
}

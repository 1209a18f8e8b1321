import { setTimeout } from "node:timers/promises";
import { SetupError } from "../../../src/errors.js";
import { type Options, type Settings, setDefaults } from "../../../src/options.js";
import { shownPath } from "../../cli/describe.js";
import { loadModule } from "./hooks.js";
import { type Emit, OFFER, type Order } from "./orders.js";
import type { LoadedStub } from "./stub.js";

type Offered = Record<string, [fn: LoadedStub["fn"], form: () => LoadedStub["form"]]>;

/** Once a module has made a call, how long it gets to finish loading. It may be waiting for that call. */
const HELD_MS = 300;
/** The same, for a stub's module that has yet to start because of an import. */
const HELD_IMPORT_MS = 5000;

/** Loads the user's modules. A call that one makes by itself, as a script does, is held back: it would cost money. */
export class Modules {
  private readonly offers = new Map<string, Offered>();
  private readonly loads = new Map<string, Promise<unknown>>();
  private readonly held = new Set<string>();
  private readonly firstHeld: Promise<void>;

  constructor(private readonly setup: string | undefined) {
    Object.defineProperty(globalThis, OFFER, { value: (file: string, stubs: Offered) => this.offers.set(file, stubs) });
    this.firstHeld = new Promise((resolve) => {
      // A trial's own scope replaces this.
      const intercept: Settings["intercept"] = (_, { name }) => {
        this.held.add(name);
        resolve();
        return new Promise(() => {});
      };
      setDefaults({ intercept } as Options);
    });
  }

  async load({ file, name }: Order, emit: Emit): Promise<LoadedStub> {
    if (this.setup) await this.import(this.setup, () => true);
    await this.import(file, () => this.offers.has(file));
    const calls = [...this.held].map((one) => `${one}()`).join(", ");
    if (calls)
      emit({
        type: "note",
        text: `Loading the code called ${calls}. The studio sends no such call, so what follows it did not run.`,
      });
    const [fn, form] = this.offers.get(file)?.[name] ?? [];
    if (fn && form) return { fn, form: form() };
    const cause = calls
      ? `a module that it imports waits for ${calls}. Move that call into a function`
      : "it offered no stub";
    throw new SetupError(`${shownPath(file)} could not be loaded: ${cause}.`);
  }

  private import(file: string, hasStarted: () => boolean): Promise<unknown> {
    const giveUp = async (): Promise<void> => {
      await this.firstHeld;
      for (let waited = 0; !hasStarted() && waited < HELD_IMPORT_MS; waited += HELD_MS) await setTimeout(HELD_MS);
      await setTimeout(HELD_MS);
    };
    const loaded = this.loads.get(file) ?? Promise.race([loadModule(file), giveUp()]);
    this.loads.set(file, loaded);
    return loaded;
  }
}

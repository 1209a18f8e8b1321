// Node's `fetch` gives up after 5 minutes of silence, whatever the model's `timeout`. Only a dispatcher can change that.

interface Dispatcher {
  dispatch(options: object, handler: object): unknown;
  readonly isMockActive?: boolean;
}

/** Where undici, which is Node's `fetch`, keeps the global dispatcher. Its handlers changed in version 8. */
const BEFORE_8 = Symbol.for("undici.globalDispatcher.1");
const FROM_8 = Symbol.for("undici.globalDispatcher.2");
const NODES_OWN = Number.parseInt(globalThis.process?.versions?.undici ?? "", 10) >= 8 ? FROM_8 : BEFORE_8;

function globalDispatcher(key: symbol = NODES_OWN): Dispatcher {
  return Reflect.get(globalThis, key);
}

const UNTIMED: Dispatcher = {
  dispatch: (options, handler) =>
    globalDispatcher("onRequestStart" in handler ? FROM_8 : BEFORE_8).dispatch(
      { ...options, headersTimeout: 0, bodyTimeout: 0 },
      handler,
    ),
  get isMockActive() {
    return globalDispatcher().isMockActive;
  },
};

/**
 * The global dispatcher, with the program's proxy or mock, but with no time limits. There is none on other run times,
 * or in a sandbox such as Jest's.
 */
export function untimedDispatcher(): Dispatcher | undefined {
  // Node loads undici when one of its classes is first used.
  if (!globalDispatcher()) new Headers();
  return globalDispatcher() && UNTIMED;
}

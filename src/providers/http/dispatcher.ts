// Node's `fetch` gives up after 5 minutes of silence, whatever the model's `timeout`. Only a dispatcher can change that.

interface Dispatcher {
  dispatch(options: object, handler: object): unknown;
  readonly isMockActive?: boolean;
}

/** Where undici, which is Node's `fetch`, keeps the global dispatcher. Its handlers changed in version 8. */
function globalDispatcher(isFrom8 = Number.parseInt(globalThis.process?.versions?.undici ?? "", 10) >= 8): Dispatcher {
  return Reflect.get(globalThis, Symbol.for(`undici.globalDispatcher.${isFrom8 ? 2 : 1}`));
}

const UNTIMED: Dispatcher = {
  dispatch: (options, handler) =>
    globalDispatcher("onRequestStart" in handler).dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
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

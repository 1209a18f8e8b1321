import type { AnyFunction } from "../core/types.js";
import type { ExpectedOf, NotInferred } from "./case.js";
import { invoke } from "./generated-stub.js";
import { merge, type Options, type Settings, toSettings } from "./options.js";
import { markAsStub, type Stub, stubOf } from "./stub.js";

/** The function for a stub that is made at run time. */
export function stubFunction<F extends AnyFunction>(name: string, current: () => Stub): F {
  const fn = (...args: unknown[]): unknown => invoke(current(), args);
  markAsStub(fn, current);
  return Object.defineProperty(fn, "name", { value: name }) as unknown as F;
}

/** A copy with these settings over its own, and over those of its parts. */
export function withConfigured(stub: Stub, settings: Settings): Stub {
  const parts = stub.parts?.map((part) => withConfigured(part, settings));
  return { ...stub, parts, configured: merge(stub.configured, settings) };
}

/** A copy of a stub with these options, which win over all others. */
export function configure<F extends AnyFunction = NotInferred>(
  stub: F,
  options: Options<Parameters<F>, ExpectedOf<ReturnType<F>>>,
): F {
  const settings = toSettings(options);
  let made: Stub | undefined;
  return stubFunction(stub?.name, () => (made ??= withConfigured(stubOf(stub), settings)));
}

// A stub that the build has written. It executes as one conversation with a model.
import { checkCodeFormat } from "../codec/code-format.js";
import type { AnyFunction } from "../core/types.js";
import { converse } from "./converse.js";
import type { StubDefinition } from "./definition.js";
import type { RunResult } from "./job.js";
import { jobFor } from "./job-for.js";
import { type Caller, markAsStub, type Stub } from "./stub.js";

type Define = () => StubDefinition;

const defined = new WeakMap<Define, Stub>();

function stubDefinedBy(define: Define): Stub {
  const known = defined.get(define);
  if (known) return known;
  const stub = { definition: define(), execute };
  checkCodeFormat(stub.definition.output, stub.definition.name);
  defined.set(define, stub);
  return stub;
}

async function execute(this: Stub, args: unknown[], caller?: Caller): Promise<RunResult<unknown>> {
  const job = jobFor(this, args, caller?.settings);
  job.resumes = caller?.resumes;
  return caller?.converse ? caller.converse(job, args) : converse(job);
}

/** Marks a generated function as a stub. Its definition is built at first use. */
export function attach(fn: AnyFunction, define: Define): Define {
  markAsStub(fn, () => stubDefinedBy(define));
  return define;
}

/** The body of every generated stub. */
export function call(define: Define, args: unknown[]): unknown {
  return invoke(stubDefinedBy(define), args);
}

/** What any stub returns when it is called as a function. */
export function invoke(stub: Stub, args: unknown[]): unknown {
  const { stream } = stub.definition;
  return stream ? stream(() => jobFor(stub, args)) : stub.execute(args).then(({ value }) => value);
}

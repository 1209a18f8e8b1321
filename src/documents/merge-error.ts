import { DeclaimError } from "../core/errors.js";

/** The chunks' answers do not make one value of the declared type. */
export class MergeError extends DeclaimError {
  override name = "MergeError";

  constructor(
    message: string,
    /** Such as `$.total`. */
    readonly path: string,
    /** What the chunks gave there, if they differ. */
    readonly values: unknown[] = [],
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

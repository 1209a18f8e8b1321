import { type Issue, ParseError } from "../core/errors.js";

/** The chunks' answers do not make one value of the declared type. Evals, jobs and Temporal treat it as an invalid reply. */
export class MergeError extends ParseError {
  override name = "MergeError";
  /** Such as `$.total`. */
  readonly path: string;

  constructor(
    message: string,
    issues: Issue[],
    /** What the chunks gave there, if they differ. */
    readonly values: unknown[] = [],
  ) {
    super(issues, "", message);
    this.path = issues[0]?.path ?? "$";
  }
}

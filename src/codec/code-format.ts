import { SetupError } from "../core/errors.js";
import type { Contract } from "./contract.js";

/**
 * The number of the interface between generated code and the run time: the exports of `declaim/runtime` and
 * `declaim/predicates`, the public methods of `Reader`, `Writer` and `Prompt`, and the fields of `Contract`,
 * `StubDefinition` and `ToolDefinition`. A change that code of this number can't run with takes the next number. Every
 * published library must then be built again, so make one only where users gain.
 */
export const CODE_FORMAT = 1;

/** Refuses generated code of another format. Code with no number is of the first. */
export function checkCodeFormat<C extends Contract>(contract: C, name = contract.name): C {
  const { codeFormat = 1 } = contract;
  if (codeFormat === CODE_FORMAT) return contract;
  throw new SetupError(
    `${name} was built by another version of declaim, in format ${codeFormat}, and this one runs format ${CODE_FORMAT}. ` +
      "Rebuild the project or package that declares it with this version, or install the version that built it.",
  );
}

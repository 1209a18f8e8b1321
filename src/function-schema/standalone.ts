import { SetupError } from "../core/errors.js";
import { allSchemas } from "../schema/keywords.js";
import { type BoundContract, contractOf, type FunctionSchema } from "./function-schema.js";

/** The contract of a schema that a model is to write for. It has no stub's arguments to check a `Quote` or a `OneOf` against. */
export function standaloneContract(schema: FunctionSchema<unknown>, user: string): BoundContract {
  const contract = contractOf(schema, user);
  for (const { $comment } of allSchemas(contract.parameters)) {
    const [, marker, parameter] = /^(Quote|Passage|OneOf):(\S+)/.exec(String($comment)) ?? [];
    if (marker) {
      throw new SetupError(`${user}: ${marker}<"${parameter}"> is checked only where a stub's result type has it.`);
    }
  }
  return contract;
}

// The contract of a JSON Schema, or of a library's schema. The build has Node load this file at its first use.
import { awaitChecks } from "../codec/async-checks.js";
import { safeName } from "../codec/contract.js";
import { describe } from "../codec/decode/walker.js";
import { type Checker, codecOf } from "../codec/json-schema/codec.js";
import { type Author, normalize } from "../codec/json-schema/normalize.js";
import { simplify } from "../codec/json-schema/simplify.js";
import { type Fault, type Validator, validatorOf } from "../codec/json-schema/validator.js";
import { SetupError } from "../core/errors.js";
import { DEFAULT_LIMITS } from "../core/limits.js";
import type { BoundContract } from "./function-schema.js";
import { type Library, readLibrary } from "./libraries.js";
import { issueMessage, type Source } from "./standard-schema.js";

export function contractFromJsonSchema(given: unknown, author: Author): BoundContract {
  const document = normalize(given, author);
  let validator: Validator | undefined;
  const faultsOf = (value: unknown, maxDepth = Infinity): Fault[] => {
    validator ??= validatorOf(document);
    return validator(value, maxDepth);
  };
  const checker: Checker = {
    check: (value) => {
      const faults = faultsOf(value);
      return faults.length > 0 ? { faults } : { value };
    },
  };
  return contractOf(checker, {
    schema: document.root,
    validate: (value) => {
      const faults = faultsOf(value, DEFAULT_LIMITS.maxDepth);
      if (faults.length === 0) return { value };
      const issues = faults.map(({ path, input, expected, received = describe(input) }) => ({
        message: issueMessage(expected, received),
        path,
      }));
      return { issues };
    },
  });
}

export function contractFromLibrary(library: Library): BoundContract {
  if (typeof library.validate !== "function" || typeof library.jsonSchema?.input !== "function") {
    throw new SetupError(
      `schemaFrom: this ${library.vendor} schema must both validate and give JSON Schema. Use zod 4.2 or later, and not ` +
        "zod/mini, or ArkType 2.1.28 or later; or wrap a valibot schema in toStandardJsonSchema of @valibot/to-json-schema.",
    );
  }
  const { input, output, check } = readLibrary(library);
  const { root } = normalize(input, "library");
  const checker: Checker = { check, outputLayout: () => simplify(output()) };
  return { ...contractOf(checker, { schema: root, validate: (value) => library.validate(value) }), awaitChecks };
}

function contractOf(checker: Checker, source: Source): BoundContract {
  const layout = simplify(source.schema);
  const { title, description } = source.schema;
  const name = safeName(String(title ?? ""), "result");
  return { name, description, ...layout, ...codecOf(layout, checker), source };
}

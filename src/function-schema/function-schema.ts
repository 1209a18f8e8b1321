import { checkCodeFormat } from "../codec/code-format.js";
import type { Contract } from "../codec/contract.js";
import { sameValue } from "../codec/decode/equality.js";
import { writeJson } from "../codec/decode/json-text.js";
import type { Choices } from "../codec/decode/scalar-reader.js";
import { encodeValue, type WriteSettings } from "../codec/encode/encode.js";
import { type DialectName, WIRE_FORMS } from "../core/dialect.js";
import { SetupError } from "../core/errors.js";
import type { JsonSchema } from "../core/json.js";
import { type Limits, resolveLimits } from "../core/limits.js";
import { checkProse, type ParseSettings, type Prose, parseReply } from "../reply/parse.js";
import { dialectInEffect, dialectNamed } from "../schema/dialects.js";
import { allSchemas } from "../schema/keywords.js";
import { keepQuoted } from "../schema/quoted.js";
import { type Source, type StandardProps, standardProps } from "./standard-schema.js";

export interface WireOptions {
  /** The dialect that the schema is sent in. Default: `"neutral"`, as is the JSON of a schema that loses strict mode. */
  dialect?: DialectName;
  limits?: Partial<Limits>;
}

export interface ParseOptions extends WireOptions {
  /** What words outside the JSON do: `"send-back"`, the default, makes them an issue. */
  prose?: Prose;
}

/**
 * A type's schema, parser and serializer.
 * @declaim FunctionSchema
 */
export interface FunctionSchema<T> {
  /** Matches `^[a-zA-Z0-9_-]{1,64}$`. */
  name: string;
  description?: string;
  /** JSON Schema, draft 2020-12, with an object at the root. */
  parameters: JsonSchema;
  /** Throws `ParseError`. */
  parse(text: string, options?: ParseOptions): T;
  serialize(value: T, options?: WireOptions): string;
  /** Standard Schema and Standard JSON Schema, of `T` itself: there is no wrapper, and nothing is repaired. */
  readonly "~standard": StandardProps<T>;
}

/** A contract, with the values of its `OneOf` parameters in one call. */
export interface BoundContract extends Contract {
  choices?: Choices;
  source?: Source;
}

export function parseSettings(
  contract: BoundContract | undefined,
  { dialect = "neutral", limits, prose }: ParseOptions,
): ParseSettings {
  const { maxLength, maxDepth } = resolveLimits(limits);
  return { form: WIRE_FORMS[dialect], maxLength, maxDepth, choices: contract?.choices, prose };
}

export function serializeReply(contract: Contract, value: unknown, settings: WriteSettings): string {
  const json = encodeValue(contract.encode, value, settings);
  return writeJson(contract.wrapped ? { value: json } : json);
}

const contracts = new WeakMap<object, BoundContract>();

export function toFunctionSchema<T>(contract: BoundContract): FunctionSchema<T> {
  const { name, description, parameters } = contract;
  const usual = parseSettings(contract, {});
  const settings = (options?: ParseOptions): ParseSettings => {
    if (!options) return usual;
    const { dialect = "neutral", limits, prose } = options;
    checkProse(prose);
    return parseSettings(contract, { dialect: dialectInEffect(dialectNamed(dialect), parameters), limits, prose });
  };
  const schema: FunctionSchema<T> = {
    name,
    ...(description !== undefined && { description }),
    parameters,
    parse: (text, options) => parseNow(contract, text, settings(options)) as T,
    serialize: (value, options) => serializeReply(contract, value, settings(options)),
    "~standard": standardProps(contract, usual),
  };
  contracts.set(schema, contract);
  return schema;
}

function parseNow(contract: Contract, text: string, settings: ParseSettings): unknown {
  if (!contract.awaitChecks) return parseReply(contract, text, settings);
  const parsed = contract.awaitChecks(() => ({ value: parseReply(contract, text, settings) }));
  if (!(parsed instanceof Promise)) return parsed.value;
  parsed.catch(() => {});
  throw new SetupError(
    `The schema ${contract.name} validates asynchronously, as zod also does once a refinement or transform throws. ` +
      'parse cannot wait for it: a call can, and so can schema["~standard"].validate.',
  );
}

/** `user` says who wants it, for the error. */
export function contractOf(schema: FunctionSchema<unknown>, user?: string): BoundContract {
  const contract = contracts.get(schema);
  if (contract) return contract;
  throw new SetupError(
    `${user ? `${user}: ` : ""}Expected a schema from schemaOf<T>(), schemaFrom(source) or inspect(stub).output. ` +
      "Wrap a JSON Schema, or a schema of zod or the like, in schemaFrom.",
  );
}

const ONE_OF = "OneOf:";

export function withChoices(contract: BoundContract, choices: Choices): BoundContract {
  const parameters = structuredClone(contract.parameters);
  const originals = allSchemas(contract.parameters);
  for (const [index, schema] of allSchemas(parameters).entries()) {
    keepQuoted(originals[index], schema);
    const comment = String(schema.$comment);
    if (!comment.startsWith(ONE_OF)) continue;
    schema.enum = [...(choices[comment.slice(ONE_OF.length)] ?? [])];
    delete schema.$comment;
  }
  return { ...contract, parameters, choices: mergeChoices([contract.choices, choices]) };
}

/** A generic stub's schemas may bring choices of their own. */
export function mergeChoices(all: (Choices | undefined)[]): Choices {
  const entries = all.flatMap((choices) => Object.entries(choices ?? {}));
  const merged = Object.fromEntries(entries);
  const clash = entries.find(([name, values]) => !sameValue(values, merged[name]));
  if (clash) throw new SetupError(`Two types in one call have different choices for OneOf<"${clash[0]}">.`);
  return merged;
}

export function notCompiled(what: string): SetupError {
  return new SetupError(
    `${what} was not compiled by declaim's transformer. Build with tspc, "declaim build" or a bundler plugin; ` +
      '"npx declaim check" says what the set-up lacks.',
  );
}

/**
 * The schema, parser and serializer of a type, compiled in place.
 * @declaim schemaOf
 */
export function schemaOf<T>(): FunctionSchema<T>;
export function schemaOf<T>(generated?: () => Contract): FunctionSchema<T> {
  if (!generated) throw notCompiled("schemaOf<T>()");
  return toFunctionSchema(checkCodeFormat(generated()));
}

// Generic stubs: each type parameter stands for the schema that one call is given.
import { type Contract, definitionNamer, valueSchema } from "../codec/contract.js";
import type { Reader } from "../codec/decode/reader.js";
import { needsArguments } from "../codec/decode/scalar-reader.js";
import type { At } from "../codec/decode/walker.js";
import type { Writer } from "../codec/encode/writer.js";
import type { JsonSchema } from "../core/json.js";
import { allowsNull, allSchemas, definitionName } from "../schema/keywords.js";
import { type BoundContract, type FunctionSchema, mergeChoices } from "./function-schema.js";
import { Scope } from "./scope.js";
import { standaloneContract } from "./standalone.js";

/** The `$comment` that holds a type parameter's place in a generated schema. */
const MARK = "TypeParameter:";

type Bindings = ReadonlyMap<string, { contract: BoundContract; allowsNull: boolean }>;

const scope = /* @__PURE__ */ new Scope<Bindings>();

function bindingOf(name: string): { contract: BoundContract; allowsNull: boolean } {
  const binding = scope.current?.get(name);
  if (binding) return binding;
  throw needsArguments(`The type parameter ${name}`);
}

export function parseParameter(json: unknown, reader: Reader, at: At, name: string): unknown {
  return bindingOf(name).contract.decode(json, reader, at);
}

export function serializeParameter(value: unknown, writer: Writer, at: At, name: string): unknown {
  return bindingOf(name).contract.encode(value, writer, at);
}

/** An optional property of which `null` is a value is written differently in some dialects. */
export function parameterAllowsNull(name: string): boolean {
  return bindingOf(name).allowsNull;
}

interface Generic {
  name: string;
  output: Contract;
  messages(args: unknown[], prompt: never): unknown;
}

/** Gives a generic stub's `bind`. `schemasIn` picks each type parameter's schema from a call's arguments. */
export function bindTypes(
  schemasIn: (args: unknown[]) => Record<string, unknown>,
): <Definition extends Generic>(definition: Definition, args: unknown[]) => Definition {
  return (definition, args) => {
    const bindings: Bindings = new Map(
      Object.entries(schemasIn(args)).map(([name, schema]) => {
        const contract = standaloneContract(
          schema as FunctionSchema<unknown>,
          `${definition.name}, for its type ${name}`,
        );
        return [name, { contract, allowsNull: allowsNull(valueSchema(contract), contract.parameters) }];
      }),
    );
    const output = bindOutput(definition.output, bindings);
    return { ...definition, output, messages: scope.under(bindings, definition.messages) };
  };
}

function bindOutput(generic: Contract, bindings: Bindings): BoundContract {
  const contracts = [...bindings.values()].map(({ contract }) => contract);
  const value = valueSchema(generic);
  const whole = [...bindings].find(([name]) => value.$comment === MARK + name)?.[1].contract;
  if (whole) return whole;
  return {
    ...generic,
    parameters: bindSchema(generic.parameters, bindings),
    decode: scope.under(bindings, generic.decode),
    encode: scope.under(bindings, generic.encode),
    choices: mergeChoices(contracts.map(({ choices }) => choices)),
    awaitChecks: contracts.find(({ awaitChecks }) => awaitChecks)?.awaitChecks,
  };
}

function bindSchema(generic: JsonSchema, bindings: Bindings): JsonSchema {
  const document = structuredClone(generic);
  const schemas = allSchemas(document);
  const definitions = { ...document.$defs };
  for (const [name, { contract }] of bindings) {
    const places = schemas.filter(({ $comment }) => $comment === MARK + name);
    if (places.length === 0) continue;
    const bound = embed(contract, definitions, places.length > 1);
    for (const place of places) {
      const description = [place.description, bound.description].filter(Boolean).join("\n");
      delete place.$comment;
      Object.assign(place, bound, description && { description });
    }
  }
  if (Object.keys(definitions).length > 0) document.$defs = definitions;
  return document;
}

/** Adds a contract's definitions to another document's, under names that are free. Gives the schema of its value. */
export function embed(contract: Contract, definitions: Record<string, JsonSchema>, isShared: boolean): JsonSchema {
  const copy: JsonSchema = JSON.parse(JSON.stringify(valueSchema(contract)));
  const nameFor = definitionNamer(Object.keys(definitions));
  const names = new Map(Object.keys(copy.$defs ?? {}).map((name) => [name, nameFor(name)]));
  const rootName = nameFor(contract.name);
  const references = allSchemas(copy).filter(({ $ref }) => $ref !== undefined);
  const isRecursive = references.some(({ $ref }) => $ref === "#");
  for (const schema of references) {
    schema.$ref = `#/$defs/${schema.$ref === "#" ? rootName : names.get(definitionName(String(schema.$ref)))}`;
  }
  const { $defs = {}, ...root } = copy;
  for (const [name, schema] of Object.entries($defs)) definitions[String(names.get(name))] = schema;
  root.description ??= contract.description;
  if (root.description === undefined) delete root.description;
  if (!isShared && !isRecursive) return root;
  definitions[rootName] = root;
  return { $ref: `#/$defs/${rootName}` };
}

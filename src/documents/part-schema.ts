// The schema of a chunk's answer, in which any field outside a list may be left out.
import { type Contract, definitionNamer } from "../codec/contract.js";
import { CONTEXT_WORDS } from "../codec/quoted-text.js";
import { isObject, type JsonSchema } from "../core/json.js";
import { allowsNull, alternatives, definitionName, resolve } from "../schema/keywords.js";

const NOTE =
  "The text is one part of a longer one. Give only what this part states, and leave out all else, or make it null.";

const known = new WeakMap<JsonSchema, JsonSchema>();

export function partSchema({ parameters: root, wrapped }: Contract): JsonSchema {
  if (known.has(root)) return known.get(root) as JsonSchema;
  const [names, nameFor] = [new Map<string, string>(), definitionNamer()];
  const $defs: Record<string, JsonSchema> = {};

  /** One type may stand both inside and outside a list, and so have two definitions. */
  function refer($ref: string, isOpen: boolean, hasTags: boolean): string {
    const key = `${isOpen} ${isOpen && hasTags} ${$ref}`;
    if (!names.has(key)) {
      const name = nameFor($ref === "#" ? "Whole" : definitionName($ref));
      names.set(key, name);
      $defs[name] = copy(resolve({ $ref }, root), isOpen, hasTags);
    }
    return `#/$defs/${names.get(key)}`;
  }

  /** With `hasTags` it is one of several objects in a union, and must still say which. */
  function copy({ $defs: _, ...schema }: JsonSchema, mayOpen: boolean, hasTags = false): JsonSchema {
    const { properties, anyOf, $ref } = schema;
    const isOpen = mayOpen && properties?.before?.description !== CONTEXT_WORDS.before;
    if ($ref) schema.$ref = refer($ref, isOpen, hasTags);
    if (anyOf) {
      const objects = alternatives(schema, root).filter(({ type }) => type === "object");
      schema.anyOf = anyOf.map((member) => copy(member, isOpen, hasTags || objects.length > 1));
    }
    if (properties)
      schema.properties = Object.fromEntries(Object.entries(properties).map(([key, one]) => [key, copy(one, isOpen)]));
    if (isObject(schema.additionalProperties)) schema.additionalProperties = copy(schema.additionalProperties, isOpen);
    if (isObject(schema.items)) schema.items = copy(schema.items, false);
    schema.propertyNames &&= copy(schema.propertyNames, false);
    schema.prefixItems &&= schema.prefixItems.map((item) => copy(item, false));
    if (!isOpen) return schema;
    // What may be null stays required, so that each dialect writes it as the stub's decoder reads it.
    schema.required &&= schema.required.filter((key) => {
      const field = properties?.[key] ?? {};
      return (
        allowsNull(field, root) || (hasTags && alternatives(field, root).every((one) => one.enum || "const" in one))
      );
    });
    delete schema.default;
    delete schema.minProperties;
    if (!schema.prefixItems) delete schema.minItems;
    return schema;
  }

  const part = copy(root, true);
  const value = part.properties?.value;
  if (wrapped && value) {
    const mayBeEmpty = allowsNull(root.properties?.value ?? {}, root) || (value.type === "array" && !value.prefixItems);
    part.properties = { value: mayBeEmpty ? value : { anyOf: [value, { type: "null" }] } };
    part.required = ["value"];
  }
  part.description = [root.description, NOTE].filter(Boolean).join("\n");
  if (names.size > 0) part.$defs = $defs;
  known.set(root, part);
  return part;
}

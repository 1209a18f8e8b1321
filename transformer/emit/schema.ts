import { definitionNamer, safeName } from "../../src/codec/contract.js";
import { isObject, type Json, type JsonSchema, setOwn } from "../../src/core/json.js";
import { children } from "../../src/schema/keywords.js";
import { bare, edges, kindOfJson, needsWrapper } from "../plan/graph.js";
import { joinLines, mergeKeywords } from "../plan/keywords.js";
import type { ToolPlan } from "../plan/plan.js";
import type { CustomShape, Literal, Named, ObjectShape, Shape, TupleShape } from "../plan/shape.js";

export interface RootSchema {
  name: string;
  description?: string;
  parameters: JsonSchema;
  wrapped: boolean;
}

/** The neutral schema of a shape. `fallbackName` names it if the type has no name. */
export function rootSchema(shape: Shape, fallbackName: string): RootSchema {
  const wrapped = needsWrapper(shape);
  const writer = new SchemaWriter(shape, !wrapped);
  const schema = wrapped ? closedObject({ value: writer.write(shape) }, ["value"]) : writer.inline(shape);
  const $defs = writer.definitions();
  const labels = labelsOf(shape);
  return {
    name: safeName(labels.find(({ name }) => name)?.name ?? fallbackName, "result"),
    description: joinLines(...labels.map(({ description }) => description)),
    parameters: $defs ? { ...schema, $defs } : schema,
    wrapped,
  };
}

function labelsOf(shape: Shape): Named[] {
  if (shape.kind === "refined") return labelsOf(shape.base);
  return shape.kind === "named" ? [shape, ...labelsOf(shape.target)] : [];
}

function closedObject(properties: Record<string, JsonSchema>, required: string[]): JsonSchema {
  return { type: "object", properties, required, additionalProperties: false };
}

function described(schema: JsonSchema, description: string | undefined): JsonSchema {
  return description === undefined ? schema : { ...schema, description: joinLines(description, schema.description) };
}

const LEAVES: Record<string, JsonSchema> = {
  string: { type: "string" },
  number: { type: "number" },
  boolean: { type: "boolean" },
  null: { type: "null" },
  undefined: { type: "null" },
  bigint: { type: "string", pattern: "^-?(0|[1-9][0-9]*)$" },
  url: { type: "string", format: "uri" },
  bytes: { type: "string", contentEncoding: "base64" },
  json: {},
};

/** Past this many values, an enum that is used twice is worth a definition. */
const SMALL_ENUM = 12;

/** Past this many levels a type gets a definition, so that a long chain of types needs no deep stack. */
const DEEPEST_INLINE = 40;

class SchemaWriter {
  private readonly uses = new Map<Shape, number>();
  private readonly names = new Map<unknown, string>();
  private readonly open = new Set<Shape>();
  /** The shapes that the whole document describes. */
  private readonly roots = new Set<Shape>();
  private readonly nameFor = definitionNamer();
  private readonly unwritten: [name: string, write: () => JsonSchema][] = [];

  constructor(
    root: Shape,
    private isAtRoot: boolean,
  ) {
    this.uses.set(root, 1);
    for (const [shape] of this.uses) {
      if (shape.kind === "custom" && shape.registration.parameters) continue;
      for (const [, inner] of edges(shape)) this.uses.set(inner, (this.uses.get(inner) ?? 0) + 1);
    }
  }

  definitions(): Record<string, JsonSchema> | undefined {
    const entries: [string, JsonSchema][] = [];
    for (const [name, write] of this.unwritten) entries.push([name, write()]);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  private isShared(shape: Named): boolean {
    const isSmall = (core: Shape): boolean =>
      core.kind === "literals" ? core.literals.length <= SMALL_ENUM : edges(core).length === 0;
    const core = bare(shape);
    return (this.uses.get(shape) ?? 0) > 1 && !isSmall(core.kind === "custom" ? bare(core.wire) : core);
  }

  private refer(key: unknown, wanted: string, write: () => JsonSchema): JsonSchema {
    let name = this.names.get(key);
    if (name === undefined) {
      name = this.nameFor(wanted);
      this.names.set(key, name);
      this.unwritten.push([name, write]);
    }
    return { $ref: `#/$defs/${name}` };
  }

  /** The root must be an object itself, not a reference to one. */
  inline(shape: Shape, isWhole = true): JsonSchema {
    if (shape.kind === "refined") return mergeKeywords(this.inline(shape.base, false), shape.keywords);
    if (shape.kind === "custom" && !shape.registration.parameters) return this.inline(shape.wire, isWhole);
    if (shape.kind !== "named") return this.write(shape);
    if (isWhole) this.roots.add(shape);
    const core = bare(shape);
    const isHandWritten = core.kind === "custom" && core.registration.parameters !== undefined;
    return described(this.inline(shape.target, isWhole), isHandWritten ? undefined : shape.description);
  }

  write(shape: Shape, hint = "Type"): JsonSchema {
    const isRoot = this.isAtRoot;
    this.isAtRoot = false;
    switch (shape.kind) {
      case "named": {
        if (this.roots.has(shape)) return { $ref: "#" };
        const name = shape.name ?? hint;
        const write = (): JsonSchema => described(this.write(shape.target, name), shape.description);
        if (this.isShared(shape) || this.open.has(shape) || this.open.size > DEEPEST_INLINE)
          return this.refer(shape, name, write);
        this.open.add(shape);
        const schema = write();
        this.open.delete(shape);
        return schema;
      }
      case "refined":
        return mergeKeywords(this.write(shape.base, hint), shape.keywords);
      case "literals":
        return literalsSchema(shape.literals);
      case "template":
        return { type: "string", pattern: shape.pattern };
      case "date":
        return { type: "string", format: shape.isDay ? "date" : "date-time" };
      case "oneOf":
        return { type: "string", $comment: `OneOf:${shape.parameter}` };
      case "quote": {
        const base = this.write(shape.base, hint);
        const $comment = [`Quote:${shape.parameter}`, base.$comment].filter(Boolean).join(" ");
        return described({ ...base, $comment }, `Copied exactly from the given ${shape.parameter}.`);
      }
      case "typeParameter":
        return { $comment: `TypeParameter:${shape.name}` };
      case "array":
        return { type: "array", items: this.write(shape.item, hint) };
      case "set": {
        const item = bare(shape.item);
        const isScalar = edges(item).length === 0 && item.kind !== "json" && item.kind !== "typeParameter";
        return { type: "array", items: this.write(shape.item, hint), ...(isScalar && { uniqueItems: true }) };
      }
      case "map":
        return {
          type: "array",
          items: closedObject({ key: this.write(shape.key), value: this.write(shape.item, hint) }, ["key", "value"]),
        };
      case "record":
        return { type: "object", ...this.freeKeys(shape.key, shape.item, hint) };
      case "tuple":
        return this.tuple(shape, hint);
      case "object":
        return this.object(shape);
      case "class":
        return this.object(shape.fields);
      case "custom":
        return shape.registration.parameters ? this.handWritten(shape, isRoot) : this.write(shape.wire, hint);
      case "union":
        return anyOf(shape.members.map((member) => this.write(member, hint)));
      case "invalid":
        return shape.whenWritten ? this.write(shape.whenWritten, hint) : {};
      default:
        return { ...LEAVES[shape.kind] };
    }
  }

  private freeKeys(key: Shape, item: Shape, hint: string): JsonSchema {
    const names = key.kind === "string" ? undefined : this.write(key);
    return { ...(names && { propertyNames: names }), additionalProperties: this.write(item, hint) };
  }

  private object({ properties, rest, passageOf }: ObjectShape): JsonSchema {
    const schemas: Record<string, JsonSchema> = {};
    for (const { name, shape, description } of properties)
      setOwn(schemas, name, described(this.write(shape, name), description));
    const schema = closedObject(
      schemas,
      properties.filter(({ optional }) => !optional).map(({ name }) => name),
    );
    if (passageOf) schema.$comment = `Passage:${passageOf}`;
    if (!rest) return schema;
    const { propertyNames, additionalProperties } = this.freeKeys(rest.key, rest.item, "Type");
    const named = properties.map(({ name }) => name);
    const names = propertyNames && {
      propertyNames: { anyOf: [{ type: "string" as const, enum: named }, propertyNames] },
    };
    return { ...schema, additionalProperties, ...names };
  }

  private tuple({ items, required, rest, last }: TupleShape, hint: string): JsonSchema {
    const write = (shape: Shape): JsonSchema => this.write(shape, hint);
    const lastItems = last.map(write);
    const minItems = required + last.length;
    const more = rest ? { items: anyOf([write(rest), ...lastItems]) } : { items: false, maxItems: items.length };
    // JSON Schema cannot say what a list ends in.
    const ending = last.length > 0 ? `Its last items, and only they, are: ${JSON.stringify(lastItems)}` : undefined;
    // `prefixItems` may not be empty, and providers refuse a list with no `items`.
    const start = items.length > 0 ? { prefixItems: items.map(write) } : undefined;
    const none = !start && !rest && { items: { type: "null" as const } };
    return described({ type: "array", ...start, minItems, ...more, ...none }, ending);
  }

  /** A copy whose definitions join the document's, and whose keywords are the ones that dialects know. */
  private handWritten({ registration }: CustomShape, isRoot: boolean): JsonSchema {
    const source = registration.parameters as JsonSchema;
    const copy = (given: JsonSchema): JsonSchema => {
      const { $defs, definitions, $schema, ...schema } = structuredClone(given);
      const all = [schema];
      for (const inner of all) {
        if (inner.oneOf) inner.anyOf = inner.oneOf as JsonSchema[];
        delete inner.oneOf;
        all.push(...children(inner));
        if (inner.$ref === undefined) continue;
        const [, section = "", name = registration.name] = inner.$ref.split("/");
        const target = section ? (source[section] as Record<string, JsonSchema>)[name] : source;
        Object.assign(
          inner,
          this.refer(target, name, () => copy(isObject(target) ? target : {})),
        );
      }
      return schema;
    };
    const [, section = "", name = ""] = (isRoot && source.$ref?.split("/")) || [];
    return copy((source[section] as Record<string, JsonSchema> | undefined)?.[name] ?? source);
  }
}

function anyOf(schemas: JsonSchema[]): JsonSchema {
  const flat = schemas.flatMap((schema) =>
    schema.anyOf && Object.keys(schema).length === 1 ? schema.anyOf : [schema],
  );
  const distinct = [...new Map(flat.map((schema) => [JSON.stringify(schema), schema])).values()];
  return distinct.length === 1 ? (distinct[0] as JsonSchema) : { anyOf: distinct };
}

function literalsSchema(literals: Literal[]): JsonSchema {
  const values = literals.map(({ value }): Json => value);
  const meanings = literals.map(({ value, meaning }) => meaning && `${JSON.stringify(value)}: ${meaning}`);
  return described({ type: kindOfJson(values[0]), enum: values }, joinLines(...meanings));
}

export function toolSchema({ name, description, shape }: ToolPlan): RootSchema {
  return { ...rootSchema(shape, name), description };
}

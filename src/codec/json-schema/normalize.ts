// A JSON Schema of any draft, checked and copied as draft 2020-12 with the same meaning.
import { messageOf, SetupError } from "../../core/errors.js";
import { isObject, type JsonObject, type JsonSchema, setOwn } from "../../core/json.js";
import { typesOf } from "../../schema/keywords.js";
import { definitionNamer } from "../contract.js";
import { isPlain } from "../decode/equality.js";
import { describe } from "../decode/walker.js";
import { HOLDS_LIST, HOLDS_NAMED, HOLDS_ONE } from "../subschemas.js";
import { ANNOTATIONS } from "./annotations.js";
import { checkExpansion } from "./expansion.js";
import { DATA_KEYWORDS, isNames, REFERENCES, RULES, UNSUPPORTED } from "./keywords.js";
import { checkLimit, unusable } from "./limits.js";
import { refuseMistakes } from "./mistakes.js";
import { compilePattern } from "./patterns.js";
import { type Located, References } from "./references.js";

/**
 * Every subschema is an object, and `false` is `{ not: {} }`, except under `KEEPS_FALSE`. Every `$ref` is `#` or leads
 * into the root's `$defs`, which has only what is used.
 */
export interface Normalized {
  root: JsonSchema;
  /** The source declares a draft in which `format` only annotates. */
  formatAnnotates: boolean;
}

const KEEPS_FALSE = ["items", "additionalProperties", "unevaluatedItems", "unevaluatedProperties"];

/**
 * Who wrote a schema. Only a user can fix a mistake, so a server's unknown keys are passed over. A library's are too,
 * and its patterns are only shown to the model, as the library runs them itself.
 */
export type Author = "user" | "server" | "library";

/** `"old"` is draft 7 or before. */
type Draft = "old" | "new" | "probablyOld" | "undeclared";

function metaSchemaOf(source: unknown): string {
  return isObject(source) && typeof source.$schema === "string" ? source.$schema : "";
}

function draftOf(source: unknown): Draft {
  if (!isObject(source)) return "undeclared";
  const uri = metaSchemaOf(source);
  if (/json-schema\.org\/draft-0\d/.test(uri)) return "old";
  if (/json-schema\.org\/draft\/20/.test(uri)) return "new";
  return source.definitions && !source.$defs ? "probablyOld" : "undeclared";
}

export function normalize(source: unknown, author: Author): Normalized {
  const draft = draftOf(source);
  const normalizer = new Normalizer(source, draft, author);
  const root = normalizer.document();
  checkExpansion(normalizer.copies, root);
  return { root, formatAnnotates: draft === "new" };
}

/** Where a subschema stands in the source. */
interface Place {
  base: string;
  where: string;
  depth: number;
}

class Normalizer {
  readonly copies: JsonSchema[] = [];
  private readonly references: References;
  private readonly targets = new Map<unknown, Located & { name: string; where: string }>();
  private readonly nameFor = definitionNamer();
  private readonly patterns = new Set<string>();
  private patternsSize = 0;
  private schemas = 0;
  private characters = 0;

  constructor(
    private readonly source: unknown,
    private readonly draft: Draft,
    private readonly author: Author,
  ) {
    const isOld = draft === "old" || draft === "probablyOld";
    const hasDollarId = draft === "new" || /draft-0[67]/.test(metaSchemaOf(source));
    this.references = new References(source, (schema) => {
      if (isOld && schema.$ref !== undefined && schema !== source) return undefined;
      return schema.$id ?? (hasDollarId && schema !== source ? undefined : schema.id);
    });
  }

  document(): JsonSchema {
    const root = this.schema(this.source, "schema", { base: this.references.root.base, where: "#", depth: 0 });
    for (const { name, schema, base, where } of this.targets.values()) {
      root.$defs ??= {};
      root.$defs[name] = this.schema(schema, "$ref", { base, where, depth: 0 });
    }
    return root;
  }

  private schema(given: unknown, keyword: string, place: Place): JsonSchema {
    checkLimit("schemas", ++this.schemas);
    checkLimit("depth", place.depth);
    if (typeof given === "boolean") return given ? {} : { not: {} };
    if (!isObject(given)) throw unusable(keyword, place.where, `must be a schema, but is ${describe(given)}`);
    const keys = Object.keys(given);
    this.count(keys.length);
    const foreign = isCode(given) ? keyword : keys.find((key) => isCode(given[key]));
    if (foreign !== undefined) {
      const problem = "is not JSON. A schema of zod or the like must be given whole, as in z.object({ … })";
      throw unusable(foreign, place.where, problem);
    }
    if (this.author === "user") refuseMistakes(given, place.where);
    const source = inLatestTerms(this.withoutIgnoredSiblings(given, place));
    const schema: JsonSchema = {};
    for (const keyword of Object.keys(source)) {
      if (source[keyword] !== undefined) this.copyKeyword(keyword, source[keyword], schema, place);
    }
    for (const keyword of REFERENCES) {
      if (source[keyword] === undefined) continue;
      const $ref = this.reference(keyword, source[keyword], place);
      if (schema.$ref === undefined) schema.$ref = $ref;
      else schema.allOf = [{ $ref }, ...((schema.allOf as JsonSchema[]) ?? [])];
    }
    const copy = source.nullable === true ? orNull(schema) : schema;
    this.copies.push(copy);
    return copy;
  }

  private copyKeyword(keyword: string, value: unknown, schema: JsonSchema, place: Place): void {
    const wrong = (wanted: string, given = value): Error =>
      unusable(keyword, place.where, `must be ${wanted}, but is ${describe(given)}`);
    const inner = (given: unknown, step = ""): JsonSchema => {
      const base = this.references.baseOf(given, place.base);
      return this.schema(given, keyword, { base, where: `${place.where}/${keyword}${step}`, depth: place.depth + 1 });
    };
    const requirement = DATA_KEYWORDS.get(keyword);
    if (requirement) {
      schema[keyword] = this.data(value, keyword, place, place.depth);
      if (!requirement[0](value)) throw wrong(requirement[1]);
      if (keyword === "pattern") this.checkPattern(value as string, keyword, place);
    } else if (ANNOTATIONS.has(keyword)) {
      const isText = keyword === "title" || keyword === "description";
      if (!isText || typeof value === "string") schema[keyword] = this.data(value, undefined, place, place.depth);
    } else if (HOLDS_ONE.includes(keyword) && keyword !== "additionalItems") {
      schema[keyword] = value === false && KEEPS_FALSE.includes(keyword) ? false : inner(value);
    } else if (HOLDS_LIST.includes(keyword)) {
      if (!Array.isArray(value)) throw wrong("a list of schemas");
      const list = Array.from(value, (given, index) => inner(given, `/${index}`));
      if (list.length > 0) schema[keyword] = list;
      else if (keyword === "anyOf" || keyword === "oneOf") throw wrong("a list of one schema or more");
    } else if (HOLDS_NAMED.includes(keyword) && RULES.has(keyword)) {
      if (!isObject(value)) throw wrong("an object of schemas");
      const named: JsonObject = {};
      for (const name of Object.keys(value)) {
        this.count(name.length);
        if (keyword === "patternProperties") this.checkPattern(name, keyword, place);
        if (value[name] !== undefined) setOwn(named, name, inner(value[name], `/${name}`));
      }
      schema[keyword] = named;
    } else if (UNSUPPORTED.includes(keyword)) {
      throw unusable(keyword, place.where, "is not supported");
    }
  }

  private checkPattern(source: string, keyword: string, { where }: Place): void {
    if (this.author === "library" || this.patterns.has(source)) return;
    this.patterns.add(source);
    try {
      this.patternsSize += compilePattern(source).size;
    } catch (error) {
      if (error instanceof SetupError) throw error;
      const wanted = `${keyword === "pattern" ? "" : "keyed by "}a regular expression that can run in linear time`;
      throw unusable(
        keyword,
        where,
        `must be ${wanted}, but is ${describe(source)}: ${messageOf(error).slice(0, 200)}`,
      );
    }
    checkLimit("patterns", this.patternsSize);
  }

  /** A copy, so that a later change to the source has no effect. Without `keyword` it is an annotation's value. */
  private data(value: unknown, keyword: string | undefined, place: Place, depth: number): unknown {
    checkLimit("depth", depth);
    this.count(typeof value === "string" ? value.length + 1 : 4);
    if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value))
      return value;
    const copy = (inner: unknown): unknown => this.data(inner, keyword, place, depth + 1);
    if (Array.isArray(value)) return Array.from(value, copy);
    if (Object.prototype.toString.call(value) === "[object Object]") {
      const entries = Object.entries(value as JsonObject).filter(([, inner]) => inner !== undefined);
      return Object.fromEntries(entries.map(([key, inner]) => [copy(key), copy(inner)]));
    }
    if (keyword) throw unusable(keyword, place.where, `must be JSON, but holds ${describe(value)}`);
    return typeof value === "bigint" ? String(value) : JSON.parse(JSON.stringify(value) ?? "null");
  }

  private count(characters: number): void {
    this.characters += characters;
    checkLimit("characters", this.characters);
  }

  private target(keyword: string, reference: unknown, { base, where }: Place): Located {
    if (typeof reference !== "string")
      throw unusable(keyword, where, `must be a string, but is ${describe(reference)}`);
    this.count(reference.length + base.length);
    return this.references.resolve(keyword, reference, base, where);
  }

  private reference(keyword: string, reference: unknown, place: Place): string {
    const target = this.target(keyword, reference, place);
    if (target.schema === this.source) return "#";
    let known = this.targets.get(target.schema);
    if (!known) {
      const where = String(reference);
      known = { ...target, where, name: this.nameFor(where.split(/[/#]/).at(-1) ?? "") };
      this.targets.set(target.schema, known);
    }
    return `#/$defs/${known.name}`;
  }

  /** Up to draft 7, a `$ref` stands for the whole schema. Since then, the keywords beside it hold too. */
  private withoutIgnoredSiblings(schema: JsonObject, place: Place): JsonObject {
    if (schema.$ref === undefined || (this.draft !== "old" && this.draft !== "probablyOld")) return schema;
    const asserts = (keyword: string): boolean => RULES.has(keyword) && !REFERENCES.includes(keyword);
    if (this.draft === "old")
      return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !asserts(keyword)));
    const repeatsType = schema.type === Object(this.target("$ref", schema.$ref, place).schema).type;
    const sibling = Object.keys(schema).find((keyword) => asserts(keyword) && !(keyword === "type" && repeatsType));
    if (sibling === undefined) return schema;
    const problem = "stands beside a $ref, where draft 7 ignores it and 2020-12 does not. Name the draft in $schema";
    throw unusable(sibling, place.where, problem);
  }
}

/** To pass over these as unknown keys would make `{ name: z.string() }` a schema that allows everything. */
function isCode(value: unknown): boolean {
  return typeof value === "function" || (isObject(value) && !isPlain(value) && "~standard" in value);
}

/** Rewrites the keywords of earlier drafts. They are honoured whichever draft is declared. */
function inLatestTerms(given: JsonObject): JsonObject {
  const schema = { ...given };
  if (Array.isArray(given.items) && given.prefixItems === undefined) {
    [schema.prefixItems, schema.items] = [given.items, given.additionalItems];
  }
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (given[flag] === false) schema[flag] = undefined;
    if (given[flag] === true && given[bound] !== undefined) [schema[flag], schema[bound]] = [given[bound], undefined];
  }
  if (isObject(given.dependencies)) {
    const rules = Object.entries(given.dependencies);
    const names = rules.filter(([, rule]) => isNames(rule));
    const schemas = rules.filter(([, rule]) => !isNames(rule));
    const dependent = {
      dependentRequired: names.length > 0 ? Object.fromEntries(names) : undefined,
      dependentSchemas: schemas.length > 0 ? Object.fromEntries(schemas) : undefined,
    };
    const isMixed = given.dependentRequired !== undefined || given.dependentSchemas !== undefined;
    Object.assign(schema, isMixed ? { allOf: [given.allOf ?? [], dependent].flat() } : dependent);
    schema.dependencies = undefined;
  }
  // Draft 3 marks a required property in the property's own schema, and many schemas written since do too.
  if (typeof given.required === "boolean") schema.required = undefined;
  const { properties } = given;
  if (!isObject(properties)) return schema;
  const marked = Object.keys(properties).filter((name) => Object(properties[name]).required === true);
  const required = schema.required ?? [];
  if (marked.length > 0 && Array.isArray(required)) schema.required = [...new Set([...required, ...marked])];
  return schema;
}

/** OpenAPI's `nullable` adds to `type`. With no `type`, it stands beside a reference or a union. */
function orNull(schema: JsonSchema): JsonSchema {
  if (schema.type !== undefined) return { ...schema, type: [...new Set([...typesOf(schema), "null" as const])] };
  const { description, ...rules } = schema;
  return { ...(description !== undefined && { description }), anyOf: [rules, { type: "null" }] };
}

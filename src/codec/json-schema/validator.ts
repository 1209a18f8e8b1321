// Decides whether JSON fits a normalized schema, as the specification has it.
import { LimitError } from "../../core/errors.js";
import { isObject, type JsonObject, type JsonSchema } from "../../core/json.js";
import { resolve, typesOf } from "../../schema/keywords.js";
import { describe } from "../decode/walker.js";
import { allowedValues, type Constraint, constraintsOf, isAmong, type Kind, kindOf } from "./constraints.js";
import type { Normalized } from "./normalize.js";
import { compilePattern, type Pattern } from "./patterns.js";
import { quoteSchema } from "./quote.js";

export interface Fault {
  path: (string | number)[];
  input: unknown;
  expected: string;
  received?: string;
}

/** Gives no faults if the value is valid. */
export type Validator = (value: unknown, maxDepth: number) => Fault[];

/** What is worked out once for a schema and a kind of value. */
interface Rules {
  constraints: Constraint[];
  patternProperties: [Pattern, JsonSchema][];
}

/** The keys or indices of a value that some subschema has dealt with. Kept only under an `unevaluated…` keyword. */
type Evaluated = Set<string | number> | undefined;

const MOST_FAULTS = 50;

export function validatorOf({ root, formatAnnotates }: Normalized): Validator {
  const known = new Map<JsonSchema, Partial<Record<Kind, Rules>>>();
  const rulesOf = (schema: JsonSchema, kind: Kind): Rules => {
    const byKind = known.get(schema) ?? {};
    known.set(schema, byKind);
    byKind[kind] ??= makeRules(formatAnnotates && !schema.type ? { ...schema, format: undefined } : schema, kind);
    return byKind[kind];
  };
  return (value, maxDepth) => {
    const validation = new Validation(root, rulesOf, maxDepth);
    validation.check(root, value);
    return validation.faults;
  };
}

function makeRules(schema: JsonSchema, kind: Kind): Rules {
  const constraints = constraintsOf(schema, kind);
  const values = allowedValues(schema);
  if (values) constraints.unshift({ test: isAmong(values), expected: listOf(values) });
  const patterned = Object.entries<JsonSchema>(Object(schema.patternProperties));
  return { constraints, patternProperties: patterned.map(([source, inner]) => [compilePattern(source), inner]) };
}

/** One run over a value. */
class Validation {
  readonly faults: Fault[] = [];
  private readonly path: (string | number)[] = [];
  private readonly results = new Map<JsonSchema, Map<unknown, { isValid: boolean; evaluated: Evaluated }>>();
  private failures = 0;
  /** Whether faults are recorded. If not, a check returns at its first. */
  private explains = true;

  constructor(
    private readonly root: JsonSchema,
    private readonly rulesOf: (schema: JsonSchema, kind: Kind) => Rules,
    private readonly maxDepth: number,
  ) {}

  check(schema: JsonSchema, value: unknown, outer?: Evaluated): boolean {
    const kind = kindOf(value);
    if (!kind || !takes(schema, kind)) return this.fail(value, typesOf(schema).join(" | ") || "a JSON value");
    const { constraints, patternProperties } = this.rulesOf(schema, kind);
    const last =
      kind === "object" ? schema.unevaluatedProperties : kind === "array" ? schema.unevaluatedItems : undefined;
    const evaluated: Evaluated = last === undefined ? outer : new Set();
    let isValid = this.all(constraints, ({ test, expected }) => test(value as never) || this.fail(value, expected));
    if (isObject(value)) isValid = this.object(schema, patternProperties, value, evaluated) && isValid;
    if (Array.isArray(value)) isValid = this.array(schema, value, evaluated) && isValid;
    isValid = (isValid || this.explains) && this.inPlace(schema, value, kind, evaluated) && isValid;
    if (last === undefined || !isValid) return isValid;
    // These go last, as they take what the schema's other keywords have left.
    const keys: (string | number)[] = Array.isArray(value) ? [...value.keys()] : keysOf(value as JsonObject);
    for (const key of keys) outer?.add(key);
    return this.all(keys, (key) => evaluated?.has(key) || this.inside(last as JsonSchema, Object(value)[key], key));
  }

  private fail(input: unknown, expected: string, received?: string): false {
    if (!this.explains) return false;
    const last = this.faults.at(-1);
    const isRepeat = last?.expected === expected && String(last.path) === String(this.path);
    if (!isRepeat) this.faults.push({ path: [...this.path], input, expected, received });
    this.explains = ++this.failures < MOST_FAULTS;
    return false;
  }

  /** As `every`, but goes on after a failure while faults are recorded. */
  private all<T>(items: Iterable<T>, test: (item: T) => boolean): boolean {
    let isValid = true;
    for (const item of items) {
      if (test(item)) continue;
      if (!this.explains) return false;
      isValid = false;
    }
    return isValid;
  }

  /** Checks a property or an item. */
  private inside(schema: JsonSchema | false, value: unknown, at: string | number): boolean {
    if (!schema) return this.at(at, () => this.fail(value, typeof at === "number" ? "no further item" : "no such key"));
    return this.at(at, () => this.check(schema, value));
  }

  private at(step: string | number, check: () => boolean): boolean {
    if (this.path.push(step) > this.maxDepth) throw new LimitError("maxDepth", this.maxDepth);
    const isValid = check();
    this.path.pop();
    return isValid;
  }

  /** A check whose failure is not itself a fault. What it evaluated counts only if it passes. */
  private fits(schema: JsonSchema, value: unknown, evaluated?: Evaluated): boolean {
    const { explains } = this;
    const own: Evaluated = evaluated && new Set();
    this.explains = false;
    const isValid = this.check(schema, value, own);
    this.explains = explains;
    if (isValid) for (const key of own ?? []) evaluated?.add(key);
    return isValid;
  }

  private object(
    schema: JsonSchema,
    patterned: Rules["patternProperties"],
    value: JsonObject,
    seen: Evaluated,
  ): boolean {
    const { required = [], properties = {}, additionalProperties, propertyNames } = schema;
    const requires = (keys: string[], expected: string): boolean =>
      this.all(keys, (key) => has(value, key) || this.at(key, () => this.fail(undefined, expected)));
    const member = (key: string): boolean => {
      const given = Object.hasOwn(properties, key) ? [properties[key] as JsonSchema | false] : [];
      for (const [pattern, inner] of patterned) if (pattern.test(key)) given.push(inner);
      if (given.length === 0 && additionalProperties !== undefined) given.push(additionalProperties as JsonSchema);
      if (given.length > 0) seen?.add(key);
      for (const inner of given) if (!this.inside(inner, value[key], key)) return false;
      return true;
    };
    let isValid = requires(required, "a value");
    isValid = this.all(keysOf(value), member) && isValid;
    if (propertyNames) isValid = this.all(keysOf(value), (key) => this.inside(propertyNames, key, key)) && isValid;
    for (const [key, keys] of Object.entries(schema.dependentRequired ?? {})) {
      if (has(value, key)) isValid = requires(keys, `a value, as ${describe(key)} is given`) && isValid;
    }
    for (const [key, dependent] of Object.entries(schema.dependentSchemas ?? {})) {
      if (has(value, key)) isValid = this.check(dependent, value, seen) && isValid;
    }
    return isValid;
  }

  private array(schema: JsonSchema, items: unknown[], evaluated: Evaluated): boolean {
    const { prefixItems, contains, minContains = 1, maxContains = Infinity } = schema;
    const isValid = this.all(items.keys(), (index) => {
      const inner = prefixItems?.[index] ?? (schema.items as JsonSchema | false | undefined);
      if (inner !== undefined) evaluated?.add(index);
      return inner === undefined || this.inside(inner, items[index], index);
    });
    if (!contains) return isValid;
    const found = [...items.keys()].filter((at) => this.at(at, () => this.fits(contains as JsonSchema, items[at])));
    for (const index of found) evaluated?.add(index);
    const isTooFew = found.length < Number(minContains);
    if (!isTooFew && found.length <= Number(maxContains)) return isValid;
    const wanted = isTooFew ? `at least ${minContains}` : `at most ${maxContains}`;
    return (
      this.explains && this.fail(items, `${wanted} of the items to fit ${this.quote(contains)}`, `${found.length}`)
    );
  }

  /** The subschemas that apply to the value itself. */
  private inPlace(schema: JsonSchema, value: unknown, kind: Kind, evaluated: Evaluated): boolean {
    const { allOf = [], $ref, anyOf, oneOf, not, if: condition } = schema;
    let isValid = true;
    for (const inner of allOf as JsonSchema[]) isValid = this.check(inner, value, evaluated) && isValid;
    if ($ref) isValid = this.reference(resolve(schema, this.root), value, evaluated) && isValid;
    if (anyOf) isValid = this.union(anyOf, false, value, kind, evaluated) && isValid;
    if (oneOf) isValid = this.union(oneOf as JsonSchema[], true, value, kind, evaluated) && isValid;
    if (not) isValid = this.not(not as JsonSchema, value) && isValid;
    const branch = condition && (this.fits(condition as JsonSchema, value, evaluated) ? schema.then : schema.else);
    return (!branch || this.check(branch as JsonSchema, value, evaluated)) && isValid;
  }

  /** Recursive unions would take exponential time if a target ran again for each way to it. */
  private reference(target: JsonSchema, value: unknown, evaluated: Evaluated): boolean {
    const results = this.results.get(target) ?? new Map();
    this.results.set(target, results);
    let known = results.get(value);
    if (!known || (known.isValid ? evaluated && !known.evaluated : this.explains)) {
      const own: Evaluated = evaluated && new Set();
      known = { isValid: this.check(target, value, own), evaluated: own };
      results.set(value, known);
    }
    for (const key of known.evaluated ?? []) evaluated?.add(key);
    return known.isValid;
  }

  private not(schema: JsonSchema, value: unknown): boolean {
    if (!this.fits(schema, value)) return true;
    if (Object.keys(schema).length === 0) return this.fail(value, "no value");
    return this.explains && this.fail(value, `a value that does not fit ${this.quote(schema)}`);
  }

  private union(all: JsonSchema[], isExclusive: boolean, value: unknown, kind: Kind, evaluated: Evaluated): boolean {
    let fits = 0;
    for (const member of all) {
      if (!this.fits(member, value, evaluated)) continue;
      if (!isExclusive && !evaluated) return true;
      fits++;
    }
    if (isExclusive ? fits === 1 : fits > 0) return true;
    if (!this.explains) return false;
    const [meant, another] = fits > 0 ? [] : all.filter((member) => mayMean(resolve(member, this.root), value, kind));
    if (meant && !another) return this.check(meant, value);
    const expected = `a value that fits ${isExclusive ? "exactly " : ""}one of ${this.quote(all)}`;
    return this.fail(value, expected, fits > 0 ? `one that fits ${fits}` : undefined);
  }

  private quote(part: unknown): string {
    return quoteSchema(part, this.root);
  }
}

function takes(schema: JsonSchema, kind: Kind): boolean {
  const types = typesOf(schema);
  return types.length === 0 || types.includes(kind) || (kind === "number" && types.includes("integer"));
}

/** Whether a value has the type of a union's member, and the constants that it asks of its properties. */
function mayMean(member: JsonSchema, value: unknown, kind: Kind): boolean {
  if (!takes(member, kind) || !isObject(value)) return takes(member, kind);
  return Object.entries(member.properties ?? {}).every(([key, property]) => {
    const values = allowedValues(property);
    return values?.length !== 1 || !Object.hasOwn(value, key) || isAmong(values)(value[key]);
  });
}

/** A property that is `undefined` is absent, as it would be in JSON. */
function has(value: JsonObject, key: string): boolean {
  return value[key] !== undefined && Object.hasOwn(value, key);
}

function keysOf(value: JsonObject): string[] {
  return Object.keys(value).filter((key) => value[key] !== undefined);
}

function listOf(values: unknown[]): string {
  const shown = values
    .slice(0, 40)
    .map((value) => (typeof value === "object" ? JSON.stringify(value).slice(0, 200) : describe(value)));
  return (shown.join(" | ") || "no value") + (values.length > 40 ? ` or one of ${values.length - 40} more` : "");
}

// The keywords that apply subschemas to an object's properties and an array's items.
import type { JsonObject, JsonSchema } from "../../core/json.js";
import { describe } from "../decode/walker.js";
import { compilePattern } from "./patterns.js";
import { quoteSchema } from "./quote.js";
import type { Check } from "./validation.js";

type Compile = (schema: JsonSchema) => Check;

function refuse(expected: string): Check {
  return (value, run) => run.fail(value, expected);
}

/** Of a keyword that may be `false`. */
function checkOrRefusal(schema: unknown, compile: Compile, expected: string): Check | undefined {
  return schema === undefined ? undefined : schema === false ? refuse(expected) : compile(schema as JsonSchema);
}

/** A property that is `undefined` is absent, as it would be in JSON. */
function has(value: JsonObject, key: string): boolean {
  return value[key] !== undefined && Object.hasOwn(value, key);
}

export function objectChecks(schema: JsonSchema, compile: Compile): Check<JsonObject>[] {
  const { required, properties, patternProperties, additionalProperties, propertyNames } = schema;
  const checks: Check<JsonObject>[] = [];
  if (required) checks.push(requires(required, "a value"));
  if (properties || patternProperties || additionalProperties !== undefined) checks.push(members(schema, compile));
  if (propertyNames) {
    const check = compile(propertyNames);
    checks.push(eachKey((key, _, run) => run.inside(check, key, key)));
  }
  const when = (key: string, check: Check<JsonObject>): unknown =>
    checks.push((value, run, evaluated) => !has(value, key) || check(value, run, evaluated));
  for (const [key, keys] of Object.entries(schema.dependentRequired ?? {})) {
    when(key, requires(keys, `a value, as ${describe(key)} is given`));
  }
  for (const [key, dependent] of Object.entries(schema.dependentSchemas ?? {})) when(key, compile(dependent));
  return checks;
}

function requires(keys: string[], expected: string): Check<JsonObject> {
  const missing = refuse(expected);
  return (value, run) => {
    let isValid = true;
    for (const key of keys) {
      if (has(value, key)) continue;
      if (!run.explains) return false;
      isValid = run.inside(missing, undefined, key);
    }
    return isValid;
  };
}

type KeyCheck = (key: string, ...others: Parameters<Check>) => boolean;

function eachKey(check: KeyCheck): Check<JsonObject> {
  return (value, run, evaluated) => {
    let isValid = true;
    for (const key of Object.keys(value)) {
      const member = value[key];
      if (member === undefined || check(key, member, run, evaluated)) continue;
      if (!run.explains) return false;
      isValid = false;
    }
    return isValid;
  };
}

function members(schema: JsonSchema, compile: Compile): Check<JsonObject> {
  const named = new Map(Object.entries(schema.properties ?? {}).map(([key, inner]) => [key, compile(inner)]));
  const patterns = Object.entries(schema.patternProperties ?? {}).map(
    ([source, inner]) => [compilePattern(source), compile(inner)] as const,
  );
  const others = checkOrRefusal(schema.additionalProperties, compile, "no such key");
  return eachKey((key, member, run, evaluated) => {
    const own = named.get(key);
    let isKnown = own !== undefined;
    if (own && !run.inside(own, member, key)) return false;
    for (const [pattern, check] of patterns) {
      if (!pattern.test(key)) continue;
      if (!run.inside(check, member, key)) return false;
      isKnown = true;
    }
    if (isKnown || others) evaluated?.add(key);
    return isKnown || !others || run.inside(others, member, key);
  });
}

export function arrayChecks(schema: JsonSchema, compile: Compile, root: JsonSchema): Check<unknown[]>[] {
  const checks: Check<unknown[]>[] = [];
  const prefix = (schema.prefixItems ?? []).map(compile);
  const rest = checkOrRefusal(schema.items, compile, "no further item");
  if (prefix.length > 0 || rest) checks.push(eachItem((index) => (index < prefix.length ? prefix[index] : rest)));
  if (schema.contains) checks.push(contains(schema, compile, root));
  return checks;
}

function eachItem(checkAt: (index: number, evaluated: Parameters<Check>[2]) => Check | undefined): Check<unknown[]> {
  return (items, run, evaluated) => {
    let isValid = true;
    for (let index = 0; index < items.length; index++) {
      const check = checkAt(index, evaluated);
      if (!check) continue;
      evaluated?.add(index);
      if (run.inside(check, items[index], index)) continue;
      if (!run.explains) return false;
      isValid = false;
    }
    return isValid;
  };
}

function contains(schema: JsonSchema, compile: Compile, root: JsonSchema): Check<unknown[]> {
  const check = compile(schema.contains as JsonSchema);
  const trial: Check = (item, run) => run.trial(check, item, undefined);
  const [least, most] = [Number(schema.minContains ?? 1), Number(schema.maxContains ?? Infinity)];
  return (items, run, evaluated) => {
    let count = 0;
    for (const [index, item] of items.entries()) {
      if (!run.inside(trial, item, index)) continue;
      evaluated?.add(index);
      count++;
    }
    if (count >= least && count <= most) return true;
    const wanted = count < least ? `at least ${least}` : `at most ${most}`;
    return (
      run.explains && run.fail(items, `${wanted} of the items to fit ${quoteSchema(schema.contains, root)}`, `${count}`)
    );
  };
}

/** These go last, as they take what the schema's other keywords have left. */
export function unevaluatedProperties(schema: JsonSchema, compile: Compile): Check<JsonObject> | undefined {
  const check = checkOrRefusal(schema.unevaluatedProperties, compile, "no such key");
  if (!check) return undefined;
  return eachKey((key, member, run, evaluated) => {
    if (evaluated?.has(key)) return true;
    evaluated?.add(key);
    return run.inside(check, member, key);
  });
}

export function unevaluatedItems(schema: JsonSchema, compile: Compile): Check<unknown[]> | undefined {
  const check = checkOrRefusal(schema.unevaluatedItems, compile, "no further item");
  return check && eachItem((index, evaluated) => (evaluated?.has(index) ? undefined : check));
}

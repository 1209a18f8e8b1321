import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { chai, expect } from "vitest";
import { localDialect } from "../../src/schema/llamacpp.js";
import { anthropicSchemaFaults, openaiSchemaFaults } from "../providers/support/strict-schemas.js";
import { declaim } from "../support/compile.js";

chai.config.truncateThreshold = 0;
export const DIALECTS = {
  neutral: declaim.neutralDialect,
  openai: declaim.openaiDialect,
  anthropic: declaim.anthropicDialect,
  llamacpp: declaim.llamacppDialect,
  local: localDialect,
};

const ajv = addFormats(
  new Ajv2020({ strict: false, logger: false, ownProperties: true, validateSchema: false, code: { optimize: false } }),
);
const validators = new Map();

export function validatorOf(schema) {
  const text = JSON.stringify(schema);
  if (!validators.has(text)) validators.set(text, ajv.compile(JSON.parse(text)));
  return validators.get(text);
}

const FAULTS = { openai: openaiSchemaFaults, anthropic: (schema) => anthropicSchemaFaults([schema]) };
export const faultsOf = (dialect: string, schema): string[] => FAULTS[dialect]?.(schema) ?? [];

const forms = new WeakMap();

/** Each way in which a schema is sent. One that loses strict mode is sent as the neutral one. */
export function formsOf({ parameters }) {
  if (forms.has(parameters)) return forms.get(parameters);
  expect(ajv.validateSchema(parameters), ajv.errorsText()).toBe(true);
  const all = Object.values(DIALECTS).map(({ name, lower }) => {
    const { schema, strict } = lower(parameters);
    if (strict) expect(faultsOf(name, schema), name).toEqual([]);
    return { dialect: name, validate: validatorOf(schema) };
  });
  forms.set(parameters, all);
  return all;
}

/** In every dialect, Ajv accepts what `serialize` writes, and `parse` undoes it. */
export function expectRoundTrip(schema, value) {
  for (const { dialect, validate } of formsOf(schema)) {
    const text = schema.serialize(value, { dialect });
    expect(validate(JSON.parse(text)) || validate.errors, `${dialect}: ${text}`).toBe(true);
    expect(schema.parse(text, { dialect }), `${dialect}: ${text}`).toStrictEqual(value);
  }
}

/** The issues for which a reply is refused. */
export function issuesOf(schema, reply, options?) {
  let value: unknown;
  try {
    value = schema.parse(typeof reply === "string" ? reply : JSON.stringify(reply), options);
  } catch (error) {
    if (error instanceof declaim.ParseError) return error.issues;
    throw error;
  }
  return expect(value, `the reply ${JSON.stringify(reply)}`).toBe("refused");
}

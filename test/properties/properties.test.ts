// `npm run fuzz` runs these for longer, from a new seed. SEED=n repeats a run.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeOnce } from "../../dist/src/codec/decode/decode.js";
import { contractOf, parseSettings } from "../../dist/src/function-schema/function-schema.js";
import { declaim, load } from "../support/compile.js";
import { expectRoundTrip, formsOf, validatorOf } from "../types/wire.js";
import { DECLARATIONS, types } from "./generate.js";
import { dressers, mutators, spoilers } from "./spoil.js";
import { typiaValidators } from "./typia.js";

const isFuzzing = import.meta.env.MODE === "fuzz";
const seed = Number(process.env.SEED ?? (isFuzzing ? Date.now() % 1e9 : 1));
const [count, numRuns] = isFuzzing ? [150, 100] : [12, 15];

const [simple, overlapping, converted] = ["simple", "overlapping", "converted"].map((family) =>
  fc.sample(types(3, family), { seed, numRuns: count }),
);
const all = [...simple, ...overlapping, ...converted];
const { schemas } = await load(`
  import { schemaOf, type tags } from "declaim";
  ${DECLARATIONS}
  export const schemas = [${all.map(({ source }) => `schemaOf<${source}>()`).join(",\n")}];
`);
const typias = typiaValidators(
  DECLARATIONS,
  simple.map(({ source }) => source),
);

// Mutated text can say -0, which JSON.stringify never writes. The other tests tell the two zeros apart.
const isMutating = () => expect.getState().currentTestName.includes("mutated text");
expect.addEqualityTesters([(first, second) => (first === 0 && second === 0 && isMutating()) || undefined]);

const holds = (...parts) => fc.assert(fc.property(...parts), { seed, numRuns, includeErrorInReport: true });
const opened = (schema) =>
  JSON.parse(
    JSON.stringify(schema, (key, value) => (key === "additionalProperties" && value === false ? true : value)),
  );

function outcome(schema, text: string, dialect: string, prose?: "ignore") {
  try {
    return { value: schema.parse(text, { dialect, prose }) };
  } catch (error) {
    if (error instanceof declaim.DeclaimError) return undefined;
    throw new Error(`${dialect}: ${text}`, { cause: error });
  }
}

describe.each(all.map((type, index) => ({ ...type, index })))(
  `seed ${seed}, type $index`,
  ({ source, values, index }) => {
    const schema = schemas[index];
    const dialects = () => fc.constantFrom(...formsOf(schema).map(({ dialect }) => dialect));

    test(`parse undoes serialize, and Ajv accepts what it writes: ${source}`, () => {
      holds(values, (value) => expectRoundTrip(schema, value));
    });

    test("careless syntax gives the same value", () => {
      holds(values, dialects(), dressers, (value, dialect, dress) => {
        const text = dress(JSON.parse(schema.serialize(value, { dialect })));
        expect(outcome(schema, text, dialect, "ignore"), text).toStrictEqual({ value });
        expect(outcome(schema, text, dialect) ?? { value }, text).toStrictEqual({ value });
      });
    });

    test("mutated text gives a DeclaimError, or a value that survives another trip", () => {
      holds(values, dialects(), dressers, mutators, (value, dialect, dress, mutate) => {
        const text = mutate(dress(JSON.parse(schema.serialize(value, { dialect }))));
        const result = outcome(schema, text, dialect, "ignore");
        if (result) expect(outcome(schema, schema.serialize(result.value), "neutral"), text).toStrictEqual(result);
      });
    });

    if (index >= 2 * count) return;
    test(`the strict pass agrees with Ajv and typia, unknown keys aside: ${source}`, () => {
      const { decode, wrapped } = contractOf(schema);
      const ajv = (parameters) => {
        const validate = validatorOf(parameters);
        return (json) => validate(wrapped ? { value: json } : json);
      };
      const [closed, open] = [ajv(schema.parameters), ajv(opened(schema.parameters))];
      holds(values, spoilers, (value, spoil) => {
        const json = spoil(value);
        const isValid = decodeOnce(decode, json, undefined, parseSettings(undefined, {}), false).issues.length === 0;
        // The two differ only where there are unknown keys.
        if (closed(json) !== open(json)) return;
        expect(closed(json), `Ajv: ${JSON.stringify(json)}`).toBe(isValid);
        if (typias[index]) expect(typias[index](json), `typia: ${JSON.stringify(json)}`).toBe(isValid);
      });
    });
  },
);

// The studio's form sends what it shows. `npm run fuzz` runs these for longer, from a new seed. SEED=n repeats a run.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withoutFiles } from "../../transformer/studio/page/entered.js";
import { formsIn, Session, stub } from "../studio/forms.js";
import type { Control } from "../studio/screen.js";
import { load } from "../support/compile.js";
import { validatorOf } from "../types/wire.js";
import { DECLARATIONS, types } from "./generate.js";

const isFuzzing = import.meta.env.MODE === "fuzz";
const seed = Number(process.env.SEED ?? (isFuzzing ? Date.now() % 1e9 : 1));
const [count, numRuns] = isFuzzing ? [60, 2000] : [8, 150];
const generated = (["overlapping", "converted"] as const).flatMap((family) =>
  fc.sample(types(3, family), { seed, numRuns: count }),
);

const HEAD = `import { schemaOf, type tags } from "declaim";\n${DECLARATIONS}`;
const details = formsIn(`${HEAD}
  ${generated.map(({ source }, at) => stub(`plain${at}`, `x: ${source}`, `Promise<{ x: ${source} }>`)).join("\n")}
  ${generated.map(({ source }, at) => stub(`grown${at}`, `x: { in: { added: ${generated.at(at - 1).source}; old: ${source} }[] | null }`)).join("\n")}
`);
const { schemas } = await load(`${HEAD}
  export const schemas = [${generated.map(({ source }) => `schemaOf<{ x: ${source} }>()`).join(",\n")}];
`);

const open = (name: string, entered?: object) => new Session(details[name].form, entered);

/** Each part of the value is on screen, and each control on screen is in the value. */
function expectShows(controls: Control[], sent: unknown): void {
  const unused = new Set(
    controls.filter(({ tag, label }) => tag !== "button" && !/^(Give|Kind of|Key \d+ of) /.test(label)),
  );
  const visit = (json, path: string): void => {
    const control = [...unused].find(({ label }) => label === path);
    unused.delete(control);
    if (control?.tag === "file") return void expect(control.shows).toMatch(/ \d+ KB$/);
    if (!control && typeof json === "object" && json !== null) {
      for (const [key, inner] of Object.entries(json))
        visit(inner, Array.isArray(json) ? `${path}[${key}]` : `${path}.${key}`);
      return;
    }
    const { shows } = control ?? controls.findLast(({ label }) => label === `Kind of ${path}`) ?? {};
    expect(shows, `nothing shows ${path}`).toBeDefined();
    const readings = [() => shows, () => shows.trim(), () => JSON.parse(shows), () => JSON.parse(shows.split(":")[0])];
    expect(readings.map(attempt), path).toContainEqual(json);
  };
  visit(sent, "$");
  expect([...unused].map(({ label }) => label)).toEqual([]);
}

function attempt(read: () => unknown): unknown {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const screenOf = ({ controls }: Session) => controls.map(({ label, shows }) => [label, shows]);

/** Ticking the box again, or picking the member that was shown, brings all of it back. */
function expectUndoes(session: Session, { label, choice }: Control, screen): void {
  // Nested unions, and repeated keys, give two controls one name.
  if (screen.filter(([other]) => other === label).length > 1) return;
  session.use(label, "", choice);
  expect(screenOf(session)).toEqual(screen);
}

/** Every part of `given` is in `sent`, which may add blanks for what is missing. */
function expectHolds(sent, given): void {
  if (typeof given !== "object" || given === null) return void expect(sent).toBe(given);
  expect(Array.isArray(sent)).toBe(Array.isArray(given));
  for (const key of Object.keys(given)) expectHolds(sent[key], given[key]);
}

const CONSTRAINT = /^(pattern|format|minimum|exclusiveMaximum|maximum|m..Length|minItems|uniqueItems)$/;
const structureOf = ({ parameters }) =>
  validatorOf(
    JSON.parse(JSON.stringify(parameters), (key, value) =>
      CONSTRAINT.test(key) ? undefined : value === "integer" ? "number" : value,
    ),
  );
const structures = schemas.map(structureOf);

const anyIndex = fc.nat(generated.length - 1);
/** A type's index, with one of its values as wire JSON. */
const anyValue = anyIndex.chain((at) =>
  generated[at].values.map((x) => ({ at, json: JSON.parse(schemas[at].serialize({ x }, { dialect: "neutral" })) })),
);
const TEXTS = [
  "",
  "a",
  "abc",
  "7",
  " 7 ",
  "-1.5",
  "12345678901234567890",
  "null",
  "[1]",
  "{",
  "2026-01-31T09:30:00Z",
  "https://a.example/",
];
const steps = fc.array(
  fc.oneof(
    { weight: 8, arbitrary: fc.record({ control: fc.nat(), text: fc.constantFrom(...TEXTS), choice: fc.nat() }) },
    { weight: 2, arbitrary: fc.record({ type: anyIndex }) },
    { weight: 1, arbitrary: fc.constantFrom("reload", "reload with no room", "look at the JSON") },
  ),
  { maxLength: 15, size: "max" },
);
const settings = { seed, numRuns, includeErrorInReport: true };

describe(`generated types, seed ${seed}`, () => {
  test("any value is shown whole, and comes back as it was", () => {
    const property = fc.property(anyValue, ({ at, json }) => {
      for (const form of [details[`plain${at}`].form, details[`plain${at}`].resultForm]) {
        const session = new Session(form, { value: json });
        expect(session.editor.outcome, generated[at].source).toEqual({ value: json });
        expectShows(session.controls, json);
      }
    });
    fc.assert(property, settings);
  });

  test("after any edits of the value and of the type, what is sent is what is shown, and is of the type", async () => {
    let sent = 0;
    const property = fc.asyncProperty(anyValue, steps, async (start, steps) => {
      let { at } = start;
      const session = open(`plain${at}`, { value: start.json });
      for (const step of steps) {
        const [before, screen] = [session.editor, screenOf(session)];
        if (step === "reload") session.entered = JSON.parse(JSON.stringify(session.entered));
        else if (step === "reload with no room") session.entered = withoutFiles(session.entered);
        else if (step === "look at the JSON") {
          session.switchTab();
          if (!before.outcome.failure) expect(session.editor.outcome).toEqual(before.outcome);
          session.switchTab();
        } else if ("type" in step) {
          at = step.type;
          session.form = details[`plain${at}`].form;
        } else {
          const { controls } = session;
          const control = controls[step.control % controls.length];
          await control.use(step.text, step.choice);
          if (/^(Give|Kind of) /.test(control.label))
            expectUndoes(new Session(session.form, session.entered), control, screen);
        }
        const { outcome } = session.editor;
        if (step === "reload" || step === "look at the JSON") expect(screenOf(session)).toEqual(screen);
        if (outcome.failure) continue;
        sent++;
        expectShows(session.controls, outcome.value);
        expect(structures[at](outcome.value), `${generated[at].source}: ${JSON.stringify(outcome)}`).toBe(true);
      }
    });
    await fc.assert(property, settings);
    expect(sent).toBeGreaterThan(numRuns);
  });

  test("no edit of the type replaces any part of a value", () => {
    const property = fc.property(anyValue, anyIndex, ({ json }, other) => {
      expectHolds(open(`plain${other}`, { value: json }).editor.shown.value, json);
    });
    fc.assert(property, settings);
  });

  test("a nested type that gains and loses fields keeps the values of the others", () => {
    const property = fc.property(anyValue, ({ at, json }) => {
      const session = open(`grown${at}`, { value: { x: { in: [{ old: json.x, gone: 1 }] } } });
      expect(session.editor.outcome.failure.message).toContain(
        "$.x.in[0].gone: expected no value, as the type has no place for one.",
      );
      session.use("Remove $.x.in[0].gone");
      expect(session.editor.shown.value).toEqual({ x: { in: [{ added: expect.toSatisfy(() => true), old: json.x }] } });
    });
    fc.assert(property, settings);
  });
});

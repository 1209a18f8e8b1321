import { reachable } from "../plan/graph.js";
import type { StubPlan } from "../plan/plan.js";
import type { Shape } from "../plan/shape.js";
import { describeForm } from "./describe-form.js";
import type { StubForms } from "./form-types.js";

/** A stub's parameters need only be written as JSON, but a form must read them. What cannot be read is noted. */
export function formsOf(stub: StubPlan): StubForms {
  const { shape, slots } = stub.input();
  const formNotes = [...reachable(shape, "")].flatMap(([inner, path]) => {
    if (inner.kind !== "invalid" || inner.whenWritten?.kind === "json") return [];
    return [`${path.replace(/^\./, "")} cannot be made from JSON, so it is passed as plain data.`];
  });
  const isSchema = (name: string): boolean => slots.some((slot) => slot.kind === "schema" && slot.key === name);
  const properties = shape.properties.map((one) => (isSchema(one.name) ? { ...one, shape: JSON_SCHEMA } : one));
  const hasResult = stub.answer !== "none" && stub.stream !== "partStream";
  return {
    form: describeForm({ ...shape, properties }),
    formNotes,
    needsArguments: stub.choices.length + stub.quotes.length + stub.typeParameters.length > 0,
    resultForm: hasResult ? describeForm(stub.output) : undefined,
  };
}

/** A schema is pasted whole, and not entered key by key. */
const JSON_SCHEMA: Shape = {
  kind: "named",
  name: "FunctionSchema",
  target: { kind: "refined", base: { kind: "json" }, keywords: { default: { type: "string" } }, checks: [] },
};

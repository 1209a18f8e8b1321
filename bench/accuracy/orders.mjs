// The rows of `--orders`: ways for a grammar and its examples to treat optional properties.
import { Grammar } from "../../dist/src/schema/grammar.js";
import { localDialect } from "../../dist/src/schema/llamacpp.js";
import { stubFor } from "./declaim.mjs";

const rewriting = (change) => ({
  fetch: (url, { body, signal }) =>
    fetch(url, { method: "POST", body: JSON.stringify(change(JSON.parse(body))), signal }),
});

/** Declaim's own grammar, as for a `Quote`, in place of the schema. */
const anyOrder = rewriting(({ response_format: format, ...rest }) => {
  const rules = new Grammar();
  return { ...rest, grammar: rules.print(rules.json(format.json_schema.schema)) };
});

/** Slots are declared in alphabetical order. */
const declaredExamples = rewriting((body) => {
  for (const message of body.messages.filter(({ role }) => role === "assistant")) {
    const answer = JSON.parse(message.content);
    message.content = JSON.stringify(answer, Object.keys(answer).sort());
  }
  return body;
});

/** What `local` does with no `Quote`. */
const nullable = { dialect: { name: "local", lower: localDialect.lower } };

const plain = (name, options) => ({ name, make: (task, run) => stubFor(task, run, "plain", options) });
const quoted = (name, options) => ({
  name: `\`Quote\`, 8 nearest: ${name}`,
  make: (task, run) => stubFor(task, run, "quoted", { nearestCount: 8, ...options }),
});

export const ORDER_ROWS = {
  slots: [
    plain("No examples: declared order"),
    plain("No examples: any order", anyOrder),
    plain("No examples: nullable", nullable),
    quoted("nullable", nullable),
    quoted("any order", declaredExamples),
    quoted("the text's order"),
  ],
};

import type { ProblemName, Report, Span } from "../../plan/diagnostics.js";
import { reachable } from "../../plan/graph.js";
import type { Shape } from "../../plan/shape.js";

/** A type that cannot be used. With `whenWritten` it can still be an argument, or a tool's result. */
export function invalid(name: ProblemName, message: (path: string) => string, whenWritten?: Shape): Shape {
  return { kind: "invalid", problem: (path) => ({ name, message: message(path) }), whenWritten };
}

export function noJsonForm(type: string, advice: string, whenWritten?: Shape): Shape {
  return invalid("no-json-form", (path) => `${type}, at ${path}, has no JSON form. ${advice}`, whenWritten);
}

export function registrationToWrite(type: string, wire = "{ /* its JSON form */ }"): string {
  const name = /[A-Za-z]\w{0,40}/.exec(type)?.[0] ?? "Custom";
  const variable = name.charAt(0).toLowerCase() + name.slice(1);
  return [
    "Register it, in any file of the program:",
    `  export const ${variable}Type = registerType<${type}, ${wire}>({`,
    `    name: "${variable}",`,
    `    parse: (wire) => /* the ${name} */,`,
    "    serialize: (value) => /* its JSON form */,",
    "  });",
  ].join("\n");
}

export interface Use {
  direction: "read" | "write";
  /** What paths start with. */
  root: string;
  span: Span;
  /** Only a stub's result can have a `OneOf`. */
  allowsOneOf?: boolean;
}

const MOST_REPORTS = 10;

/** Reports what stands in the way of one use of a shape. */
export function verify(shape: Shape, { direction, root, span, allowsOneOf }: Use, report: Report): void {
  let count = 0;
  const paths = reachable(shape, root);
  const isEndless = (inner: Shape): boolean => inner.kind === "invalid" && inner.problem("").name === "endless-type";
  const endless = [...paths].find(([inner]) => isEndless(inner));
  for (const [inner, path] of endless ? [endless] : paths) {
    if (inner.kind === "oneOf" && direction === "read" && !allowsOneOf) {
      report("bad-one-of", span, `OneOf, at ${path}, works only in a stub's result. Write string here.`);
    }
    if (inner.kind !== "invalid" || (direction === "write" && inner.whenWritten)) continue;
    const { name, message } = inner.problem(path.length > 150 ? `${path.slice(0, 150)}…` : path);
    if (count++ < MOST_REPORTS) report(name, span, message);
  }
}

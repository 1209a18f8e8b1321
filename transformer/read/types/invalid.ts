import type { Problem, ProblemName, Report, Span } from "../../plan/diagnostics.js";
import { reachable } from "../../plan/graph.js";
import type { Refined, Shape } from "../../plan/shape.js";
import { sizeWarning } from "../../plan/size.js";

/** A type that cannot be used. With `whenWritten` it can still be an argument, or a tool's result. */
export function invalid(name: ProblemName, message: (path: string) => string, whenWritten?: Shape): Shape {
  return { kind: "invalid", problem: (path) => ({ name, message: message(path) }), whenWritten };
}

export function withWarning(base: Shape, name: ProblemName, message: (path: string) => string): Shape {
  const refined: Refined = base.kind === "refined" ? base : { kind: "refined", base, keywords: {}, checks: [] };
  return { ...refined, warnings: [...(refined.warnings ?? []), (path) => ({ name, message: message(path) })] };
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
  /** Only a stub's result, here or in another process, can have a `OneOf` or a `Quote`. */
  allowsOneOf?: boolean;
}

const MOST_REPORTS = 10;

/** Reports what stands in the way of one use of a shape or, if nothing does, what deserves a warning. */
export function verify(shape: Shape, { direction, root, span, allowsOneOf }: Use, report: Report): void {
  const paths = reachable(shape, root);
  const errors: Problem[] = [];
  const warnings: Problem[] = [];
  for (const [inner, fullPath] of paths) {
    const path = (): string => (fullPath.length > 150 ? `${fullPath.slice(0, 150)}…` : fullPath);
    if (inner.kind === "oneOf" && direction === "read" && !allowsOneOf) {
      const message = `OneOf, at ${path()}, works only in a stub's result. Write string here.`;
      errors.push({ name: "bad-one-of", message });
    }
    if (inner.kind === "quote" && direction === "read" && !allowsOneOf) {
      const message = `Quote, at ${path()}, works only in a stub's result. Write string here.`;
      errors.push({ name: "bad-quote", message });
    }
    if (inner.kind === "object" && inner.passageOf && direction === "read" && !allowsOneOf) {
      const message = `Passage, at ${path()}, works only in a stub's result. Write { text: string } here.`;
      errors.push({ name: "bad-quote", message });
    }
    if (inner.kind === "refined") warnings.push(...(inner.warnings ?? []).map((warning) => warning(path())));
    if (inner.kind !== "invalid" || (direction === "write" && inner.whenWritten)) continue;
    const problem = inner.problem(path());
    // The rest of a type that was cut short is not known, and where the count ran out is an accident.
    if (problem.name === "endless-type" || problem.name === "oversized-type") {
      return void report(problem.name, span, (problem.name === "endless-type" ? problem : inner.problem(root)).message);
    }
    errors.push(problem);
  }
  for (const { name, message } of errors.slice(0, MOST_REPORTS)) report(name, span, message);
  // No schema is sent for a value that is only written.
  if (errors.length > 0 || direction === "write") return;
  for (const name of new Set(warnings.map(({ name }) => name))) {
    const [first, ...others] = warnings.filter((warning) => warning.name === name);
    const more = others.length === 1 ? "1 more place" : `${others.length} more places`;
    report(name, span, first?.message + (others.length > 0 ? ` The type has ${more} like it.` : ""));
  }
  const size = sizeWarning(shape, paths);
  if (size) report("large-schema", span, size);
}

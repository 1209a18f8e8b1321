// A consumer's build sees only a package's `.d.ts`, so the literals of its registrations are written there.
import type { RegistrationLiterals } from "./shape.js";

const MARK = "// declaim registrations: ";

/** Adds a last line, before that of the source map, so that no mapped position moves. */
export function withRegistrations(declarations: string, registrations: Record<string, RegistrationLiterals>): string {
  if (Object.keys(registrations).length === 0) return declarations;
  const json = JSON.stringify(registrations).replace(
    /[\u2028\u2029]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16)}`,
  );
  const newLine = declarations.includes("\r\n") ? "\r\n" : "\n";
  return declarations.replace(/(\/\/# sourceMappingURL=.*\s*)?$/, (sourceMap) => MARK + json + newLine + sourceMap);
}

export function registrationsIn(declarations: string): Record<string, RegistrationLiterals | undefined> {
  const lines = declarations.split(/\r?\n/).filter((line) => line.startsWith(MARK));
  return Object.assign(Object.create(null), ...lines.map((line) => JSON.parse(line.slice(MARK.length))));
}

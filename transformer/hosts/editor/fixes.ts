import type { Diagnostic, Span } from "../../plan/diagnostics.js";
import type { ProjectReader } from "../../read/project.js";
import type { Edit } from "./mentions.js";
import { fileWithWork } from "./mentions.js";

export interface Fix {
  title: string;
  edits: Edit[];
}

export function overlaps(first: Span, second: Span): boolean {
  return first.start <= second.end && second.start <= first.end;
}

export function diagnosticsOf(reader: ProjectReader, fileName: string): Diagnostic[] {
  return (fileWithWork(reader.compiler, fileName) && reader.planOf(fileName)?.diagnostics) ?? [];
}

/** The corrections of the mistakes that a selection touches. */
export function fixesAt(diagnostics: Diagnostic[], selection: Span): (Fix & { of: Diagnostic })[] {
  return diagnostics.flatMap((diagnostic) => {
    const { span, fix } = diagnostic;
    return fix && overlaps(span, selection) ? [{ title: `Change to ${fix.text}`, edits: [fix], of: diagnostic }] : [];
  });
}

// Errors and their fixes, completion and hover, added to TypeScript's own.
import type ts from "typescript";
import { CATALOGUE, type Diagnostic, isError, messageText } from "../../../plan/diagnostics.js";
import { type Completion, complete, sortTextOf } from "../completion.js";
import { diagnosticsOf, fixesAt } from "../fixes.js";
import { hoverAt } from "../hover.js";
import { type Context, type Overrides, toTextSpan } from "./context.js";

const CODES: readonly number[] = Object.values(CATALOGUE);

export function reports({ typescript, service, readerOf }: Context): Overrides {
  const { DiagnosticCategory, ScriptElementKind } = typescript;
  const kinds: Record<Completion["kind"], ts.ScriptElementKind> = {
    tag: ScriptElementKind.keyword,
    block: ScriptElementKind.keyword,
    formatter: ScriptElementKind.keyword,
    level: ScriptElementKind.keyword,
    parameter: ScriptElementKind.parameterElement,
    item: ScriptElementKind.localVariableElement,
    module: ScriptElementKind.variableElement,
    property: ScriptElementKind.memberVariableElement,
  };
  const diagnosticsIn = (fileName: string): Diagnostic[] => {
    const reader = readerOf(fileName);
    return reader ? diagnosticsOf(reader, fileName) : [];
  };
  const completionsAt = (fileName: string, position: number): ReturnType<typeof complete> => {
    const reader = readerOf(fileName);
    return reader && complete(reader.compiler, fileName, position);
  };

  return {
    getSemanticDiagnostics(fileName) {
      const own = service.getSemanticDiagnostics(fileName);
      const file = service.getProgram()?.getSourceFile(fileName);
      const ours = diagnosticsIn(fileName).map((diagnostic) => ({
        ...toTextSpan(diagnostic.span),
        file,
        category: isError(diagnostic) ? DiagnosticCategory.Error : DiagnosticCategory.Warning,
        code: CATALOGUE[diagnostic.name],
        messageText: messageText(diagnostic),
      }));
      return [...own, ...ours];
    },

    // An editor asks for fixes only of the codes in this list.
    getSupportedCodeFixes: (fileName) => [...service.getSupportedCodeFixes(fileName), ...CODES.map(String)],

    getCodeFixesAtPosition(fileName, start, end, codes, ...rest) {
      const theirs = codes.filter((code) => !CODES.includes(code));
      const ours = fixesAt(diagnosticsIn(fileName), { start, end })
        .filter((fix) => codes.includes(CATALOGUE[fix.of.name]))
        .map(({ title, edits }) => ({
          // The name under which editors prefer a fix, and apply it with one key.
          fixName: "spelling",
          description: title,
          changes: [
            { fileName, textChanges: edits.map(({ span, text }) => ({ span: toTextSpan(span), newText: text })) },
          ],
        }));
      return [...ours, ...service.getCodeFixesAtPosition(fileName, start, end, theirs, ...rest)];
    },

    getCompletionsAtPosition(fileName, position, ...rest) {
      const found = completionsAt(fileName, position);
      if (!found) return service.getCompletionsAtPosition(fileName, position, ...rest);
      const replacementSpan = toTextSpan(found.span);
      const entries = found.items.map((item) => ({
        name: item.name,
        kind: kinds[item.kind],
        sortText: sortTextOf(item),
        replacementSpan,
      }));
      const isTag = found.items.some(({ kind }) => kind === "tag");
      const ofJsDoc = (isTag && service.getCompletionsAtPosition(fileName, position, ...rest)?.entries) || [];
      return {
        isGlobalCompletion: false,
        isMemberCompletion: false,
        // A prompt is prose: a full stop or a comma must not accept a suggestion.
        isNewIdentifierLocation: true,
        defaultCommitCharacters: [],
        entries: [...entries, ...ofJsDoc.filter(({ name }) => !entries.some((entry) => entry.name === name))],
      };
    },

    getCompletionEntryDetails(fileName, position, name, ...rest) {
      const item = completionsAt(fileName, position)?.items.find((one) => one.name === name);
      if (!item) return service.getCompletionEntryDetails(fileName, position, name, ...rest);
      return { name, kind: kinds[item.kind], kindModifiers: "", displayParts: [{ kind: "text", text: item.detail() }] };
    },

    getQuickInfoAtPosition(fileName, position, ...rest) {
      const own = service.getQuickInfoAtPosition(fileName, position, ...rest);
      const reader = readerOf(fileName);
      const hover = reader && hoverAt(reader, fileName, position);
      if (!hover) return own;
      const parts = (text: string | undefined): ts.SymbolDisplayPart[] => (text ? [{ kind: "text", text }] : []);
      if (own && !hover.code) {
        const before = own.documentation ?? [];
        return { ...own, documentation: [...before, ...parts(`${before.length > 0 ? "\n\n" : ""}${hover.markdown}`)] };
      }
      return {
        kind: ScriptElementKind.unknown,
        kindModifiers: "",
        textSpan: toTextSpan(hover.span),
        displayParts: parts(hover.code),
        documentation: parts(hover.markdown),
      };
    },
  };
}

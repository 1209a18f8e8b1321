// The names that prompts mention, and where each is declared.
import type ts from "typescript";
import type { Span } from "../../plan/diagnostics.js";
import type { Compiler } from "../../read/compiler.js";
import { isOwnSource, mayHaveWork } from "../../read/project.js";
import { type Mention, mentionsIn, stubAt, stubsIn } from "../../read/stubs/lookup.js";
import { hasKind, spanOf } from "../../read/syntax.js";

export interface Place {
  fileName: string;
  span: Span;
}

export interface Edit {
  span: Span;
  text: string;
}

export interface Declared extends Place {
  /** As in `const user = { name }`, where one word is both a property and a variable. */
  isShorthand: boolean;
}

/** An editor's cursor is on a word at either end of it too. */
export function touches({ start, end }: Span, position: number): boolean {
  return start <= position && position <= end;
}

/** The tree of a source file that may have stubs. Any other file costs one search of its text. */
export function fileWithWork(compiler: Compiler, fileName: string): ts.SourceFile | undefined {
  return isOwnSource(compiler, fileName) && mayHaveWork(compiler.textOf(fileName))
    ? compiler.sourceFile(fileName)
    : undefined;
}

/** The mentions in a file's stubs, or in those whose text passes a test. */
export function mentionsOf(compiler: Compiler, fileName: string, isWanted = (_text: string) => true): Mention[] {
  const file = isWanted(compiler.textOf(fileName)) ? fileWithWork(compiler, fileName) : undefined;
  if (!file) return [];
  return stubsIn(compiler, file)
    .filter(({ node, comment }) => isWanted(file.text.slice(comment.start, node.end)))
    .flatMap((stub) => mentionsIn(compiler, stub))
    .filter(({ kind }) => kind !== "formatter");
}

export function mentionAt(compiler: Compiler, fileName: string, position: number): Mention | undefined {
  const file = fileWithWork(compiler, fileName);
  const stub = file && stubAt(compiler, file, position);
  return stub && mentionsIn(compiler, stub).find(({ kind, span }) => kind !== "formatter" && touches(span, position));
}

/** Where the mention's own name is declared, which for an import is in the import. */
export function declarationsOf(compiler: Compiler, fileName: string, mention: Mention): Declared[] {
  if (mention.itemSpan) return [{ fileName, span: mention.itemSpan, isShorthand: false }];
  const symbol = mention.local ?? mention.symbol;
  const nodes = symbol ? compiler.declarationsOf(symbol) : mention.declaration ? [mention.declaration] : [];
  return nodes.map((node) => ({
    fileName: node.getSourceFile().fileName,
    span: nameSpanOf(compiler, node),
    isShorthand: hasKind(compiler, node, "ShorthandPropertyAssignment"),
  }));
}

/** Where "go to definition" leads, which is through any import. */
export function definitionsOf(compiler: Compiler, fileName: string, mention: Mention): Place[] {
  return declarationsOf(compiler, fileName, { ...mention, local: undefined });
}

function nameSpanOf(compiler: Compiler, declaration: ts.Node): Span {
  const { name } = declaration as ts.NamedDeclaration;
  const { start, end } = spanOf(name ?? declaration);
  if (!name) return { start, end: start };
  return hasKind(compiler, name, "StringLiteral") ? { start: start + 1, end: end - 1 } : { start, end };
}

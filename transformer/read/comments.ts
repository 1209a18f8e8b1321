// Comments are read from the text: the compiler splits them at every `@`, and misses those that share a line.
import type ts from "typescript";
import type { Compiler } from "./compiler.js";
import { is } from "./syntax.js";

export interface Comment {
  start: number;
  text: string;
}

/** A line of a comment without its margin, and where that text starts in the file. */
export interface Line {
  start: number;
  text: string;
}

export function commentsBefore(node: ts.Node): Comment[] {
  return commentsBetween(node.getSourceFile().text, node.pos, node.getStart());
}

/** The range must hold no string, in which the same marks start no comment. */
export function commentsBetween(text: string, from: number, to: number): Comment[] {
  const matches = [...text.slice(from, to).matchAll(/^#!.*|\/\/.*|\/\*[\s\S]*?\*\//g)];
  return matches.map((match) => ({ start: from + match.index, text: match[0] }));
}

const TRIVIA = /(?:\s+|\/\/.*|\/\*[\s\S]*?\*\/)*/y;

/** The comments from a position up to the next token, and where that starts. */
export function commentsAt(text: string, from: number): { comments: Comment[]; end: number } {
  TRIVIA.lastIndex = from;
  const end = from + (TRIVIA.exec(text)?.[0].length ?? 0);
  return { comments: commentsBetween(text, from, end), end };
}

export function isDocComment({ text }: Comment): boolean {
  return /^\/\*\*[^/]/.test(text);
}

export function docCommentOf(compiler: Compiler, declaration: ts.Node): Comment | undefined {
  const isFirstVariable =
    is(compiler, declaration, "VariableDeclaration") &&
    (declaration.parent as ts.VariableDeclarationList).declarations?.[0] === declaration;
  const node = isFirstVariable ? declaration.parent.parent : declaration;
  const comment = commentsBefore(node).findLast(isDocComment);
  if (!comment) return undefined;
  const { text } = node.getSourceFile();
  const endsEarlierLine =
    /[^{(]/.test(text.charAt(node.pos - 1)) &&
    !/[\r\n]/.test(text.slice(node.pos, comment.start) + comment.text) &&
    /[\r\n]/.test(text.slice(comment.start, node.getStart()));
  // In `a: string; /** About a. */` the comment is not about the member on the next line.
  return endsEarlierLine && !is(compiler, node.parent, "SourceFile") ? undefined : comment;
}

export function linesOf({ start, text }: Comment): Line[] {
  const opening = /^\/[/*]+[ \t]*/.exec(text)?.[0].length ?? 0;
  const body = text.slice(opening).replace(/[ \t]*\*+\/$/, "");
  const lines = [...body.matchAll(/(?<=^|\r\n|\r(?!\n)|\n)[^\r\n]*/g)].map((match) => ({
    start: start + opening + match.index,
    text: match[0],
  }));
  const written = lines.slice(1).filter((line) => line.text.trim() !== "");
  // With no stars down the side, a line that starts with one is a bullet.
  const hasStars = written.filter((line) => /^\s*\*/.test(line.text)).length * 2 > written.length;
  const indent = written
    .filter((line) => !hasStars || !/^\s*\*/.test(line.text))
    .reduce((least, line) => Math.min(least, line.text.search(/\S/)), Number.POSITIVE_INFINITY);
  return lines.map((line, index) => {
    const star = hasStars ? /^\s*\*[ \u00a0]?/.exec(line.text)?.[0].length : undefined;
    const margin = index === 0 ? 0 : (star ?? Math.min(indent, line.text.length));
    // Spaces at the end of a line cannot be seen, and editors add and drop them.
    return { start: line.start + margin, text: line.text.slice(margin).trimEnd() };
  });
}

export interface Doc {
  description?: string;
  tags: { name: string; text: string }[];
}

/** A declaration's description and tags. A tag starts a line, unless it is one of `inlineTags`. */
export function readDoc(compiler: Compiler, declaration: ts.Node | undefined, inlineTags: readonly string[] = []): Doc {
  const comment = declaration && docCommentOf(compiler, declaration);
  if (!comment) return { tags: [] };
  const text = linesOf(comment)
    .map((line) => line.text)
    .join("\n");
  const starts = [...text.matchAll(/(?<=^|\s)@([A-Za-z]+)(?=\s|$)/g)].filter(
    (match) => inlineTags.includes(match[1] ?? "") || /(^|\n)\s*$/.test(text.slice(0, match.index)),
  );
  const tags = starts.map((match, index) => ({
    name: match[1] ?? "",
    text: unescapeComment(text.slice(match.index + match[0].length, starts[index + 1]?.index).trim()),
  }));
  const stated = tags.filter(({ name }) => name === "description").map((tag) => tag.text);
  return { description: asDescription([text.slice(0, starts[0]?.index).trim(), ...stated].join("\n")), tags };
}

export function asDescription(text: string): string | undefined {
  const plain = text.replace(/\{@link(?:code|plain)?\s+([^\s|}]+)[\s|]*([^}]*)\}/g, (_, name, label) => label || name);
  return unescapeComment(plain).trim() || undefined;
}

/** A comment has no other way to hold its own closing mark, or to start a line with a tag's name. */
export function unescapeComment(text: string): string {
  return text.replaceAll("*\\/", "*/").replace(/(?<=^|\s)\\@/g, "@");
}

// A constraint counts only in the doc comment before a declaration. Anywhere else it would be lost, or taken for the next one's.
import type ts from "typescript";
import type { Report, Span } from "../../plan/diagnostics.js";
import {
  type Comment,
  commentsAt,
  commentsBefore,
  commentsBetween,
  docCommentOf,
  isDocComment,
  linesOf,
} from "../comments.js";
import type { Compiler } from "../compiler.js";
import { childrenOf, hasKind } from "../syntax.js";
import { CONSTRAINT_KEYWORDS, numericType } from "./constraints.js";

export const STRAY_ADVICE =
  "so it would not apply. Write it in the one doc comment before its property, parameter or type alias.";

export function isConstraintTag(name: string, word: string): boolean {
  if (name === "type") return numericType(word.replace(/[{}]/g, ""), "number") !== undefined;
  // With no value, it is Prettier's mark for a file.
  if (name === "format") return word !== "";
  return name === "integer" || CONSTRAINT_KEYWORDS.includes(name);
}

/** The first tag in a text that decides which values a reply gives. */
export function constraintIn(text: string): string | undefined {
  const tags = [...text.matchAll(/(?<=^|\s)@([A-Za-z]+)(?=\s+(\S+)|\s*$)/g)];
  // With no value, `@default` only marks a member of a union.
  const isDefault = (name: string, word: string): boolean => /^default(Value)?$/.test(name) && word !== "";
  return tags.find(([, name = "", word = ""]) => isDefault(name, word) || isConstraintTag(name, word))?.[1];
}

function firstConstraint(comments: Comment[]): string | undefined {
  const texts = comments.filter(isDocComment).map((comment) => linesOf(comment).map(({ text }) => text));
  return texts.map((lines) => constraintIn(lines.join("\n"))).find(Boolean);
}

/** A constraint that is written around or inside a declaration, but not in its doc comment. */
export function strayTagOf(compiler: Compiler, declaration: ts.Node): string | undefined {
  return firstConstraint([
    ...straysBefore(compiler, declaration),
    ...commentsInside(compiler, declaration),
    ...straysAfter(declaration),
  ]);
}

/** For a type that is no declaration's, such as a stub's result. */
export function reportStrayTag(compiler: Compiler, node: ts.Node, span: Span, report: Report): void {
  const tag = firstConstraint([...commentsBefore(node), ...commentsInside(compiler, node), ...straysAfter(node)]);
  if (tag) report("bad-constraint", span, `The doc tag @${tag} is on no declaration, ${STRAY_ADVICE}`);
}

const hasLineBreak = (text: string, from: number, to: number): boolean => /[\r\n]/.test(text.slice(from, to));

/** Only the last of several comments counts. One that ends the line of earlier code is that code's to answer for. */
function straysBefore(compiler: Compiler, declaration: ts.Node): Comment[] {
  const { text } = declaration.getSourceFile();
  const own = docCommentOf(compiler, declaration);
  const followsCode = /[^{(]/.test(text.charAt(declaration.pos - 1));
  return commentsBefore(declaration).filter((comment) => {
    const endsEarlierLine =
      followsCode &&
      !hasLineBreak(text, declaration.pos, comment.start) &&
      hasLineBreak(text, comment.start + comment.text.length, declaration.getStart());
    return endsEarlierLine === (comment.start === own?.start);
  });
}

/** The comments after a node that start nothing: those before a comma or a closing bracket, and those that end its line. */
function straysAfter(node: ts.Node): Comment[] {
  const { text } = node.getSourceFile();
  const first = commentsAt(text, node.end);
  const hasSeparator = /[,;]/.test(text.charAt(first.end));
  const { comments, end } = hasSeparator ? commentsAt(text, first.end + 1) : first;
  const isLast = /^[})>]?$/.test(text.charAt(end));
  const endsLine = (comment: Comment): boolean =>
    !hasLineBreak(text, node.end, comment.start) && hasLineBreak(text, comment.start + comment.text.length, end);
  return [...(hasSeparator ? first.comments : []), ...comments.filter((comment) => isLast || endsLine(comment))];
}

/** Members answer for their own comments, when they are read. A function's are about its code. */
function commentsInside(compiler: Compiler, node: ts.Node): Comment[] {
  const { text } = node.getSourceFile();
  const isClosed =
    (node as ts.SignatureDeclaration).parameters !== undefined ||
    hasKind(compiler, node, "TypeLiteral", "ObjectLiteralExpression", "EnumDeclaration") ||
    hasKind(compiler, node, "InterfaceDeclaration", "ClassDeclaration", "ClassExpression");
  if (isClosed || !text.slice(node.getStart(), node.end).includes("/**")) return [];
  const children = childrenOf(node);
  if (children.length === 0) return [];
  // Between a node's children there are only keywords, punctuation and comments.
  const starts = [node.getStart(), ...children.map(({ end }) => end)];
  const between = starts.flatMap((from, index) => commentsBetween(text, from, children[index]?.getStart() ?? node.end));
  return [...between, ...children.flatMap((child) => commentsInside(compiler, child))];
}

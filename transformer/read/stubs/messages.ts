import type ts from "typescript";
import type { Span } from "../../plan/diagnostics.js";
import { wireMembers } from "../../plan/graph.js";
import type { Piece, TurnPlan } from "../../plan/plan.js";
import type { Shape } from "../../plan/shape.js";
import { unescapeComment } from "../comments.js";
import type { Compiler } from "../compiler.js";
import { ancestorsOf, builtInName, isType, propertyType, show, unionMembers } from "../queries.js";
import { didYouMean } from "../spelling.js";
import { verify } from "../types/invalid.js";
import type { StubContext } from "./context.js";
import type { Result } from "./result.js";
import { PATH, type Resolved } from "./scope.js";
import { type Section, spanInSection, textOfSection } from "./sections.js";

const FORMATTERS = ["json", "bullets", "numbered", "image", "pdf"] as const;

const PLACEHOLDER = new RegExp(`(\\\\?)\\{(?:@link\\s+(${PATH})(?::(\\w+))?\\s*|(${PATH})(?::(\\w+))?)\\}`, "gu");
const CODE = new RegExp(`\\{(${PATH})(?:[[(!]|:\\.| *[-+*/%|&]| *\\?(?!\\.))[^{}\\n]*\\}`, "gu");
const ONE_VALUE = new RegExp(`^(?:\\{(?:@link\\s+)?(${PATH})\\s*\\}|(${PATH}))$`, "u");

/** The name in a section that is one name, with braces or without. */
export function soleName(text: string, needsBraces = false): string | undefined {
  const [, braced, plain] = ONE_VALUE.exec(text.trim()) ?? [];
  return braced ?? (needsBraces ? undefined : plain);
}

export function readTurn(context: StubContext, section: Section, result: Result | undefined): TurnPlan | undefined {
  const { tag, span } = section;
  const text = textOfSection(section);
  if (tag === "history") return readHistory(context, section);
  if (text === "") return void context.report("bad-tag-value", span, `@${tag} needs text after it.`);
  const name = tag === "assistant" && result?.answer === "value" ? soleName(text, true) : undefined;
  if (name && result) {
    const { compiler, scope, report } = context;
    const found = scope.resolve(name, spanInSection(section, 0, text.length));
    if (!found) return undefined;
    if (isExample(compiler, found.type, result)) return { role: "example", value: found.value };
    // Text can stand for an earlier turn of the conversation.
    if (!isType(compiler, found.type, "StringLike")) {
      const wanted = show(compiler, result.type) + (result.stream === "itemStream" ? "[]" : "");
      report(
        "bad-example",
        span,
        `{${name}} is a ${show(compiler, found.type)}, but an example must be a ${wanted}. Give it that type.`,
      );
      return undefined;
    }
  }
  const role = tag === "prompt" ? "user" : (tag as "system" | "user" | "assistant");
  warnOfForeignForms(context, section);
  warnOfCode(context, section);
  return { role, pieces: readPieces(context, section, role === "user") };
}

/** Each of these can be meant as it stands, as in a price or in JSON, so none is an error. */
function warnOfForeignForms({ compiler, scope, report }: StubContext, section: Section): void {
  for (const match of textOfSection(section).matchAll(/\$\{(\w+)\}|\{\{ *(\w+) *\}\}|\{ +(\w+) *\}|\{(\w+) +\}/g)) {
    const [written, afterDollar] = match;
    const name = match.slice(1).find(Boolean) ?? "";
    const parameter = scope.parameters.get(name);
    if (!parameter || (afterDollar && isType(compiler, parameter.type, "NumberLike", "BigIntLike"))) continue;
    const sent = written.replace(`{${name}}`, "…");
    report(
      "foreign-placeholder",
      spanInSection(section, match.index, written.length),
      `${written} is sent as ${sent}. For the value alone, write {${name}}.`,
    );
  }
}

function warnOfCode({ scope, report }: StubContext, section: Section): void {
  for (const match of textOfSection(section).matchAll(CODE)) {
    const [written, name = ""] = match;
    if (!scope.parameters.has(name.split(/\??\./)[0] ?? name)) continue;
    report(
      "foreign-placeholder",
      spanInSection(section, match.index, written.length),
      `${written} is sent as it stands, since a placeholder runs no code. Pass the value as a parameter of its own.`,
    );
  }
}

function isExample(compiler: Compiler, type: ts.Type, result: Result): boolean {
  const { checker } = compiler;
  if (isType(compiler, type, "Any")) return false;
  if (result.stream !== "itemStream") return checker.isTypeAssignableTo(type, result.type);
  const isList = checker.isArrayType(type) || checker.isTupleType(type);
  return isList && compiler.typeArgumentsOf(type).every((item) => checker.isTypeAssignableTo(item, result.type));
}

function readHistory({ compiler, scope, report }: StubContext, section: Section): TurnPlan | undefined {
  const text = textOfSection(section);
  const name = soleName(text);
  if (!name) return void report("bad-tag-value", section.span, "@history takes one value, as in @history {messages}.");
  const found = scope.resolve(name, spanInSection(section, 0, text.length));
  if (!found) return undefined;
  const list = compiler.checker.getNonNullableType(found.type);
  const isList = compiler.checker.isArrayType(list) || compiler.checker.isTupleType(list);
  const items = compiler.typeArgumentsOf(list).flatMap((item) => unionMembers(compiler, item));
  if (
    isList &&
    items.every((item) => propertyType(compiler, item, "role") && propertyType(compiler, item, "content"))
  ) {
    return { role: "history", value: found.value };
  }
  report(
    "bad-tag-value",
    section.span,
    `@history takes a Message[], but {${name}} is a ${show(compiler, found.type)}.`,
  );
  return undefined;
}

function readPieces(context: StubContext, section: Section, takesAttachments: boolean): Piece[] {
  const text = textOfSection(section);
  const pieces: Piece[] = [];
  let [literal, end] = ["", 0];
  for (const match of text.matchAll(PLACEHOLDER)) {
    const [written, backslash] = match;
    const [name = "", formatter] = match[2] ? match.slice(2, 4) : match.slice(4, 6);
    // `{age:number}` in an example of JSON is text, unless there is an `age` that it could mean.
    const isText = formatter !== undefined && !FORMATTERS.includes(formatter as "json") && !context.scope.knows(name);
    literal += unescapeComment(text.slice(end, match.index));
    end = match.index + written.length;
    if (backslash || isText) {
      literal += written.slice(backslash?.length);
      continue;
    }
    const span = spanInSection(section, match.index, written.length);
    const found = context.scope.resolve(name, span);
    const piece = found && readPiece(context, found, formatter, span);
    if (piece && !("shape" in piece) && !takesAttachments) {
      context.report("bad-formatter", span, `{${name}} is an image or a PDF, which only @prompt and @user can hold.`);
    }
    if (piece) pieces.push(literal, piece);
    literal = "";
  }
  return [...pieces, literal + unescapeComment(text.slice(end))].filter((piece) => piece !== "");
}

function readPiece(
  { compiler, types, report }: StubContext,
  { value, type, node, declaration, mayBeAbsent }: Resolved,
  formatter: string | undefined,
  span: Span,
): Exclude<Piece, string> | undefined {
  const refuse = (message: string): undefined => void report("bad-formatter", span, message);
  const format = formatter === undefined ? "text" : FORMATTERS.find((known) => known === formatter);
  if (!format) {
    const advice = didYouMean(formatter ?? "", FORMATTERS, (name) => `:${name}`);
    return refuse(
      `Unknown formatter :${formatter}.${advice} There are :${FORMATTERS.join(", :")}. For text, write \\{.`,
    );
  }
  const sources = attachmentSources(compiler, type);
  const isAttachable = !sources.includes(undefined);
  if (format === "image" || format === "pdf") {
    return isAttachable
      ? { format, value }
      : refuse(`:${format} takes bytes, a URL or a string, not ${show(compiler, type)}.`);
  }
  if (format === "text" && isAttachable && sources.includes("content")) return { format: "any", value };
  const read = types.complete(node, declaration, (site) => types.read(type, site));
  const shape: Shape = mayBeAbsent ? { kind: "union", members: [read, { kind: "undefined" }] } : read;
  verify(shape, { direction: "write", root: value.written, span }, report);
  const isList = wireMembers(shape).every(({ kind }) => ["array", "set", "tuple", "null", "undefined"].includes(kind));
  if ((format === "bullets" || format === "numbered") && !isList) {
    return refuse(`:${format} takes an array or a Set, not ${show(compiler, type)}. Write {${value.written}} alone.`);
  }
  return { format, value, shape };
}

/** For each thing that a value, or each item of a list, can be: a file itself, the address of one, or neither. */
function attachmentSources(compiler: Compiler, type: ts.Type, isItem = false): ("content" | "address" | undefined)[] {
  return unionMembers(compiler, compiler.checker.getNonNullableType(type)).flatMap((member) => {
    const [item] = compiler.checker.isArrayType(member) && !isItem ? compiler.typeArgumentsOf(member) : [];
    if (item) return attachmentSources(compiler, item, true);
    if (isType(compiler, member, "StringLike") || builtInName(compiler, member) === "URL") return ["address" as const];
    if (!isType(compiler, member, "Object", "Intersection")) return [undefined];
    const isBytes = [member, ...ancestorsOf(compiler, member)].some(
      (one) => builtInName(compiler, one) === "Uint8Array",
    );
    const isAttachment = propertyType(compiler, member, "declaim.attachment") !== undefined;
    return [isBytes || isAttachment ? ("content" as const) : undefined];
  });
}

import type ts from "typescript";
import type { TurnPlan } from "../../plan/plan.js";
import { unescapeComment } from "../comments.js";
import type { Compiler } from "../compiler.js";
import { isList, isType, propertyType, show, unionMembers } from "../queries.js";
import type { StubContext } from "./context.js";
import { warnOfForeignForms } from "./foreign.js";
import { layoutOf } from "./layout.js";
import { readPieces } from "./pieces.js";
import type { Result } from "./result.js";
import { type Section, solePath, spanOfValue, textOfSection } from "./sections.js";
import { resolveTemplate } from "./template.js";

export function readTurn(context: StubContext, section: Section, result: Result | undefined): TurnPlan | undefined {
  const { tag, span } = section;
  const text = textOfSection(section);
  if (tag === "history") return readHistory(context, section);
  if (text === "") return void context.report("bad-tag-value", span, `@${tag} needs text after it.`);
  const path = tag === "assistant" && result?.answer === "value" ? solePath(section, { needsBraces: true }) : undefined;
  if (path && result) {
    const { compiler, scope, report } = context;
    const found = scope.resolve(path, { span: spanOfValue(section) });
    if (!found) return undefined;
    if (isExample(compiler, found.type, result)) return { role: "example", value: found.value };
    // Text can stand for an earlier turn of the conversation.
    if (!isType(compiler, found.type, "StringLike")) {
      const wanted = show(compiler, result.type) + (result.stream === "itemStream" ? "[]" : "");
      report(
        "bad-example",
        span,
        `{${path.written}} is a ${show(compiler, found.type)}, but an example must be a ${wanted}. Give it that type.`,
      );
      return undefined;
    }
  }
  const role = tag === "prompt" ? "user" : (tag as "system" | "user" | "assistant");
  const template = resolveTemplate(context, section);
  warnOfForeignForms(context, section, template);
  const layout = layoutOf(template);
  const pieces = readPieces(context, template.nodes, layout, role === "user");
  return { role, pieces, written: unescapeComment(text), endsWithMarkerLine: layout.endsWithMarkerLine };
}

export function isExample(compiler: Compiler, type: ts.Type, result: Result): boolean {
  const { checker } = compiler;
  if (isType(compiler, type, "Any")) return false;
  if (result.stream !== "itemStream") return checker.isTypeAssignableTo(type, result.type);
  return (
    isList(compiler, type) &&
    compiler.typeArgumentsOf(type).every((item) => checker.isTypeAssignableTo(item, result.type))
  );
}

function readHistory({ compiler, scope, report }: StubContext, section: Section): TurnPlan | undefined {
  const path = solePath(section);
  if (!path) return void report("bad-tag-value", section.span, "@history takes one value, as in @history {messages}.");
  const found = scope.resolve(path, { span: spanOfValue(section) });
  if (!found) return undefined;
  const list = compiler.checker.getNonNullableType(found.type);
  const items = compiler.typeArgumentsOf(list).flatMap((item) => unionMembers(compiler, item));
  if (
    isList(compiler, list) &&
    items.every((item) => propertyType(compiler, item, "role") && propertyType(compiler, item, "content"))
  ) {
    return { role: "history", value: found.value };
  }
  report(
    "bad-tag-value",
    section.span,
    `@history takes a Message[], but {${path.written}} is a ${show(compiler, found.type)}.`,
  );
  return undefined;
}

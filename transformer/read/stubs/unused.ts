// Parameters that never reach the model.
import type { Span } from "../../plan/diagnostics.js";
import type { Comment } from "../comments.js";
import { spanOf } from "../syntax.js";
import type { StubContext } from "./context.js";
import { MESSAGE_TAGS, type Section, STUB_TAGS } from "./sections.js";

/** A parameter may be unused on purpose, but not if the comment tries to insert it. */
export function checkUnused({ scope, report }: StubContext, comment: Comment, sections: Section[]): void {
  for (const [name, { declaration }] of scope.parameters) {
    if (scope.used.has(name) || name.startsWith("_") || !declaration) continue;
    const attempt = attemptToInsert(name, comment, sections);
    const advice = attempt?.advice ?? `Put {${name}} in the prompt, or name it _${name}.`;
    report(
      attempt ? "lost-argument" : "unused-parameter",
      attempt?.span ?? spanOf(declaration),
      `The model never sees ${name}. ${advice}`,
    );
  }
}

function attemptToInsert(
  name: string,
  comment: Comment,
  sections: Section[],
): { span: Span; advice: string } | undefined {
  const escaped = name.replaceAll("$", "\\$");
  const braced = new RegExp(`(?<!\\\\)\\{[ .]*${escaped}(?![\\p{ID_Continue}$])[^{}\\r\\n]*\\}`, "gu");
  for (const { 0: written, index } of comment.text.matchAll(braced)) {
    const span = { start: comment.start + index, end: comment.start + index + written.length };
    const tag = sections.findLast((section) => section.span.start < span.start)?.tag;
    if (tag && MESSAGE_TAGS.includes(tag)) {
      const forms = `{${name}}, {${name}.property} or {${name}.0}`;
      return { span, advice: `${written} is sent as text. A placeholder is ${forms}, with no spaces or code.` };
    }
    if (written !== `{${name}}` || (tag && STUB_TAGS.includes(tag))) continue;
    const advice = tag
      ? `${written} comes after @${tag}, which ends a message. Move it up or, for text, write \\@${tag}.`
      : `${written} is in the stub's description, which is not sent. Move it after @prompt.`;
    return { span, advice };
  }
  return undefined;
}

// A stub's doc comment, split at its tags.
import type { Report, Span } from "../../plan/diagnostics.js";
import { asDescription, type Comment, type Line, linesOf } from "../comments.js";
import { nearest } from "../spelling.js";

export const MESSAGE_TAGS = ["prompt", "system", "user", "assistant"];
export const NUMBER_TAGS = ["retries", "maxSteps", "temperature", "maxTokens"] as const;
export const STUB_TAGS = [...MESSAGE_TAGS, "history", "tools", "check", "model", ...NUMBER_TAGS];

/** JSDoc's own tags end a section. Any other word after an `@` is text. */
const JSDOC_TAG =
  /^(param|arg|argument|returns?|yields?|throws?|exception|example|see|deprecated|remarks|since|author|copyright|todo|internal|public|private|protected|access|beta|alpha|experimental|category|summary|description|privateRemarks|ignore|hidden|version|license|module|label|tag|group|async|function|func|method|exports?|memberof|template|typeParam|inherit[dD]oc|override)$/;

/** Settings that people expect to have a tag. As text they would go to the model, and set nothing. */
const UNTAGGED_OPTION =
  /^(top[_-]?[pk]|seed|stop[_-]?sequences?|(frequency|presence)[_-]?penalty|reasoning[_-]?effort|tool[_-]?choice|response[_-]?format|provider[_-]?options|timeout|api[_-]?key|base[_-]?url)$/i;

export interface Section {
  tag: string;
  /** Of the tag itself. */
  span: Span;
  lines: Line[];
}

export interface Sections {
  description?: string;
  sections: Section[];
}

export function textOfSection({ lines }: Pick<Section, "lines">): string {
  return lines.map(({ text }) => text).join("\n");
}

/** Where a position in a section's text is in the file. */
export function spanInSection({ lines, span }: Section, offset: number, length: number): Span {
  let left = offset;
  for (const { start, text } of lines) {
    if (left <= text.length) return { start: start + left, end: start + left + length };
    left -= text.length + 1;
  }
  return span;
}

export function splitSections(comment: Comment, report: Report): Sections {
  const intro: Line[] = [];
  const sections: Section[] = [];
  for (const line of linesOf(comment)) {
    const [opening = "", indent = "", word = ""] =
      /^(\s*)@([A-Za-z_-]+)(?::?\s|:?$|(?=[{(="'`]))\s*/.exec(line.text) ?? [];
    const span = { start: line.start + indent.length, end: line.start + indent.length + word.length + 1 };
    const isTag = STUB_TAGS.includes(word) || JSDOC_TAG.test(word);
    const meant = isTag || word === "" ? undefined : nearest(word, STUB_TAGS);
    if (meant)
      report("misspelt-tag", span, `Unknown tag @${word}. Did you mean @${meant}? For text, write \\@${word}.`);
    const isOption = UNTAGGED_OPTION.test(word);
    if (isOption) {
      const advice = "Give it to the model's client, or in providerOptions with configure.";
      report("misspelt-tag", span, `There is no tag @${word}. ${advice} For text, write \\@${word}.`);
    }
    if (STUB_TAGS.includes(word) && /^[(="'`]/.test(line.text.slice(span.end - line.start))) {
      report("bad-tag-value", span, `Write a space after @${word} and then its value, with no brackets or quotes.`);
    }
    const rest = { start: line.start + opening.length, text: line.text.slice(opening.length) };
    if (isTag || meant || isOption) sections.push({ tag: meant ?? word, span, lines: [rest] });
    else (sections.at(-1)?.lines ?? intro).push(line);
  }
  for (const section of sections) section.lines = trimLines(section.lines);
  return { description: asDescription(textOfSection({ lines: intro })), sections };
}

function trimLines(lines: Line[]): Line[] {
  const isWritten = ({ text }: Line): boolean => text.trim() !== "";
  return lines.slice(Math.max(lines.findIndex(isWritten), 0), lines.findLastIndex(isWritten) + 1);
}

/** The stub's tags that stand in the middle of a line, where they are only text. */
export function tagsInsideText(comment: Comment): { tag: string; span: Span }[] {
  const pattern = new RegExp(`(?<=\\S\\s+)@(${STUB_TAGS.join("|")})(?=\\s|$)`, "g");
  return linesOf(comment).flatMap(({ start, text }) =>
    [...text.matchAll(pattern)].map(({ index, 0: written, 1: tag = "" }) => ({
      tag,
      span: { start: start + index, end: start + index + written.length },
    })),
  );
}

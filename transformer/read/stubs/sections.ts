// A stub's doc comment, split at its tags.
import type { Report, Span } from "../../plan/diagnostics.js";
import { PATH, type Word } from "../../plan/template.js";
import { asDescription, type Comment, type Line, linesOf } from "../comments.js";
import { nearest } from "../spelling.js";
import { isConstraintTag } from "../types/stray-tags.js";

export const MESSAGE_TAGS = ["prompt", "system", "user", "assistant"];
export const NUMBER_TAGS = ["retries", "maxSteps", "temperature", "maxTokens"] as const;
export const VALUE_TAGS = ["history", "tools", "check", "model", "examples"];
/** These are ordinary words, and `@cache` is a decorator too. Followed by prose or code, they are text. */
export const WORD_TAGS = ["reasoning", "cache"];
export const REASONING_LEVELS = ["none", "low", "medium", "high"];
/** A prompt may head a list of its own with `@examples`, so that too is a tag only with its value. */
const TEXT_OR_TAG = [...WORD_TAGS, "examples"];
const RESERVED_TAGS = [...MESSAGE_TAGS, ...VALUE_TAGS, ...NUMBER_TAGS].filter((tag) => !TEXT_OR_TAG.includes(tag));
export const STUB_TAGS = [...RESERVED_TAGS, ...TEXT_OR_TAG];

const TAG = /^(\s*)@([A-Za-z_-]+)(?::?\s|:?$|(?=[{(="'`]))\s*/;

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

/** Where an offset in a section's text is in the file. */
export function positionInSection({ lines, span }: Section, offset: number): number {
  let left = offset;
  for (const { start, text } of lines) {
    if (left <= text.length) return start + left;
    left -= text.length + 1;
  }
  return span.end;
}

export function spanInSection(section: Section, offset: number, length: number): Span {
  return { start: positionInSection(section, offset), end: positionInSection(section, offset + length) };
}

/** Of all the text after the tag. */
export function spanOfValue(section: Section): Span {
  return spanInSection(section, 0, textOfSection(section).length);
}

const ONE_VALUE = new RegExp(`^\\s*(?:\\{(?:@link\\s+)?(${PATH})\\s*\\}|(${PATH}))\\s*$`, "du");

/** The path of a section, or of the word at `offset` in it, if that is one path with braces or without. */
export function solePath(
  section: Section,
  { needsBraces = false, offset = 0, word = textOfSection(section) } = {},
): Word | undefined {
  const match = ONE_VALUE.exec(word);
  const [start, end] = match?.indices?.[1] ?? (needsBraces ? undefined : match?.indices?.[2]) ?? [];
  if (start === undefined) return undefined;
  return { written: word.slice(start, end), start: positionInSection(section, offset + start) };
}

/** The entries of a list such as that of `@tools`, with the path that each is, if it is one. */
export function entriesOf(section: Section): { word: string; span: Span; path?: Word }[] {
  return [...textOfSection(section).matchAll(/\{[^{}]*\}|[^\s,]+/g)].map(({ 0: word, index: offset }) => ({
    word,
    span: spanInSection(section, offset, word.length),
    path: solePath(section, { offset, word }),
  }));
}

export function splitSections(comment: Comment, report: Report): Sections {
  const intro: Line[] = [];
  const sections: Section[] = [];
  const lines = linesOf(comment);
  for (const [index, line] of lines.entries()) {
    const [opening = "", indent = "", word = ""] = TAG.exec(line.text) ?? [];
    const span = { start: line.start + indent.length, end: line.start + indent.length + word.length + 1 };
    const rest = { start: line.start + opening.length, text: line.text.slice(opening.length) };
    const isWordTag = TEXT_OR_TAG.includes(word) && isSetting(word, rest.text, lines.slice(index + 1));
    const isTag = RESERVED_TAGS.includes(word) || JSDOC_TAG.test(word) || isWordTag;
    const meant = isTag || word === "" ? undefined : nearest(word, RESERVED_TAGS);
    const asText = `For text, write \\@${word}.`;
    if (meant) {
      report("misspelt-tag", span, `Unknown tag @${word}. Did you mean @${meant}? ${asText}`, {
        span,
        text: `@${meant}`,
      });
    }
    const isOption = UNTAGGED_OPTION.test(word);
    if (isOption) {
      const advice = /^reasoning/i.test(word)
        ? "Write @reasoning, or give it in providerOptions with configure."
        : "Give it to the model's client, or in providerOptions with configure.";
      report("misspelt-tag", span, `There is no tag @${word}. ${advice} ${asText}`);
    }
    const alike = isTag || meant || word === "" ? undefined : nearest(word, TEXT_OR_TAG);
    if (word === "examples" && !isTag) {
      const advice = "As a tag it has one value in braces, and no text after it: @examples {cases}.";
      report("tag-inside-text", span, `This @examples is text. ${advice} ${asText}`);
    } else if (!meant && isConstraintTag(word, rest.text)) {
      const advice = "To constrain the result, write it on a type alias or a property.";
      report("tag-inside-text", span, `In a stub's comment @${word} is text, and checks nothing. ${advice} ${asText}`);
    } else if (alike === word) {
      report("tag-inside-text", span, `@${word} has text after it, so it is text too, and sets nothing. ${asText}`);
    } else if (alike) {
      const message = `@${word} is no tag, so it is text. Did you mean @${alike}? ${asText}`;
      report("tag-inside-text", span, message, { span, text: `@${alike}` });
    }
    if (RESERVED_TAGS.includes(word) && /^[(="'`]/.test(line.text.slice(span.end - line.start))) {
      report("bad-tag-value", span, `Write a space after @${word} and then its value, with no brackets or quotes.`);
    }
    if (isTag || meant || isOption) sections.push({ tag: meant ?? word, span, lines: [rest] });
    else (sections.at(-1)?.lines ?? intro).push(line);
  }
  for (const section of sections) section.lines = trimLines(section.lines);
  return { description: asDescription(textOfSection({ lines: intro })), sections };
}

/** Whether one of `TEXT_OR_TAG` is a tag: it has a value of its own, or at most one word before the next tag. */
function isSetting(tag: string, value: string, later: Line[]): boolean {
  if (tag === "reasoning" && REASONING_LEVELS.includes(value)) return true;
  const next = later.find(({ text }) => text.trim() !== "");
  const [, , word = ""] = TAG.exec(next?.text ?? "") ?? [];
  const hasValue = tag === "examples" ? value.startsWith("{") && ONE_VALUE.test(value) : /^[\w-]*$/.test(value);
  return hasValue && (!next || STUB_TAGS.includes(word) || JSDOC_TAG.test(word));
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

import { opensLine } from "./prose.js";
import { endOfReasoning, REASONING_END, REASONING_START } from "./reasoning.js";
import { type Container, readContainer } from "./repair.js";

/** A piece of a reply that may be its answer. */
export interface Candidate extends Container {
  /** It is on lines of its own, or ends one after a colon. */
  standsAlone: boolean;
  /** The text since the previous candidate, without reasoning. */
  before: string;
}

export interface Found {
  candidates: Candidate[];
  /** The text after the last candidate, without reasoning. */
  after: string;
  /** All that follows the last reasoning. */
  rest: string;
}

const LANDMARK = new RegExp(`(${REASONING_START})|(${REASONING_END})|[{}[\\]]`, "gi");

/** Brackets around a few words, as in `{name, age}` or a link's text. */
const BRACKETED_PROSE = /\{[^{}[\]:"\n]{1,200}\}|\[(?![\s\d"'“‘-]|true|false|null|None)[^{}[\]\n]{1,200}\]/iy;

/** An interval such as `[0, 1)` or `(0, 1]`, a smiley, or a bracket that is only named: `"{"`. */
const LONE_BRACKET =
  /\[-?[\d.]{1,20}, ?-?[\d.]{1,20}\)|(?<=\(-?[\d.]{1,20}, ?-?[\d.]{1,20}|\s:-?)\]|(?<=(["'`]))[{}[\]]\1(?=[\s.,])/y;

/** A bracket inside a sentence that is never closed, as in `Use { to open it.` No key or list goes on like that. */
const UNCLOSED_PROSE = /(?<=\p{L} )[{[] ?\p{L}{1,30}(?: \p{L}{1,30}){1,20}(?=[.!?](?:\s|$)|:?\r?\n\s*```)/uy;

/** Finds the JSON in a reply's prose and fences, leaving out its reasoning. */
export function findCandidates(text: string, maxDepth: number): Found | { problem: string } {
  let candidates: Candidate[] = [];
  /** The text since the last candidate is `earlier`, and then all from `start` on. */
  let [earlier, start] = ["", 0];
  let reasoningEnd = 0;
  let problem: string | undefined;
  const landmarks = new RegExp(LANDMARK);
  const lastReasoningEnd = [...text.matchAll(new RegExp(`(?:${REASONING_END})\\r?\\n`, "gi"))].at(-1);
  for (let mark = landmarks.exec(text); mark; mark = landmarks.exec(text)) {
    const [written, opensReasoning, closesReasoning] = mark;
    const proseEnd = opensReasoning || closesReasoning ? undefined : endOfProse(text, mark.index);
    if (closesReasoning) {
      // Some chat templates open the reasoning themselves, so all before this was a draft.
      [candidates, problem, earlier] = [[], undefined, ""];
      start = reasoningEnd = landmarks.lastIndex;
    } else if (opensReasoning) {
      const end = endOfReasoning(text, written, landmarks.lastIndex);
      if (end === undefined) return { problem: "reasoning that never ends" };
      earlier += `${text.slice(start, mark.index)}\n`;
      start = reasoningEnd = landmarks.lastIndex = end;
    } else if (proseEnd) {
      landmarks.lastIndex = proseEnd;
    } else if (written === "}" || written === "]") {
      // The JSON before this closed too early, so part of the answer is outside it.
      const last = candidates.at(-1);
      const isExtra = /^[\s}\]]*$/.test(text.slice(start, Math.min(mark.index, start + 100)));
      if (last && (!isExtra || !last.standsAlone)) problem ??= "a closing bracket with no opening one";
    } else {
      const container = readContainer(text, mark.index, maxDepth);
      if ("cutOff" in container) {
        // A draft may be left unfinished in reasoning that has no opening tag.
        if (!lastReasoningEnd || lastReasoningEnd.index < mark.index) return { problem: container.cutOff };
        landmarks.lastIndex = lastReasoningEnd.index;
        continue;
      }
      const end = mark.index + container.source.length;
      landmarks.lastIndex = end;
      const [lead, sequel] = [text.slice(Math.max(start, mark.index - 200), mark.index), text.slice(end, end + 100)];
      const standsAlone = opensLine(lead) && /^[ \t`.;}\]]*(\r?\n|<|$)/.test(sequel);
      if (isReference(container.source, lead, standsAlone)) continue;
      candidates.push({ ...container, standsAlone, before: earlier + text.slice(start, mark.index) });
      [earlier, start] = ["", end];
      if (/^\s*,\s*["'“]|^,\r?\n\s*[[{]/.test(sequel)) problem ??= "JSON that goes on after its last bracket";
      if (/["'”]\s*:\s*$/.test(lead) && /^\s*[,}]/.test(sequel)) problem ??= "JSON whose start is missing";
    }
  }
  return problem ? { problem } : { candidates, after: earlier + text.slice(start), rest: text.slice(reasoningEnd) };
}

function endOfProse(text: string, index: number): number | undefined {
  const pattern = [BRACKETED_PROSE, LONE_BRACKET, UNCLOSED_PROSE].find((pattern) => {
    pattern.lastIndex = index;
    return pattern.test(text) && !/^[{[]\s*[}\]]$/.test(text.slice(index, pattern.lastIndex));
  });
  return pattern?.lastIndex;
}

/** A citation such as `[1]` in a sentence, a check box, or code such as `row["name"]`. */
function isReference(source: string, lead: string, standsAlone: boolean): boolean {
  if (/^\[(\d+| )\]$/.test(source) && !standsAlone) return true;
  return /^\[[^{[,]{0,40}\]$/.test(source) && /[\w)\]]$/.test(lead) && !/`\w+$/.test(lead);
}

import { type Repaired, repair } from "./repair.js";
import { scanContainer } from "./tokens.js";

/** A piece of a reply that may be its answer. */
export type Candidate = Repaired & {
  source: string;
  /** It is on lines of its own, or ends one after a colon: not a citation such as `[1]`. */
  standsAlone: boolean;
};

export type Found = { candidates: Candidate[]; prose: string } | { problem: string };

export const REASONING_TAG = "think|thinking|thought|thoughts|reasoning|reflection|scratchpad|analysis";

const LANDMARK = new RegExp(`[{}[\\]]|<(/?)(${REASONING_TAG})(?:\\s[^<>]{0,200})?>`, "gi");

/** Brackets around a few words, as in `{name, age}` or a link's text. */
const BRACKETED_PROSE = /\{[^{}[\]:"\n]{1,200}\}|\[(?![\s\d"'“‘-]|true|false|null|None)[^{}[\]\n]{1,200}\]/iy;

/** Finds the JSON in a reply's prose and fences, leaving out its reasoning. */
export function findCandidates(text: string, maxDepth: number): Found {
  let candidates: Candidate[] = [];
  let [proseStart, answerStart] = [0, 0];
  let problem: string | undefined;
  const landmarks = new RegExp(LANDMARK);
  const lastReasoningEnd = [...text.matchAll(new RegExp(`</(?:${REASONING_TAG})>\\r?\\n`, "gi"))].at(-1);
  for (let mark = landmarks.exec(text); mark; mark = landmarks.exec(text)) {
    const [written, isClosing, tag] = mark;
    if (tag && isClosing) {
      // Some chat templates open the reasoning themselves, so all before this was a draft.
      [candidates, problem] = [[], undefined];
      proseStart = answerStart = landmarks.lastIndex;
    } else if (tag) {
      const closing = new RegExp(`</${tag}>`, "gi");
      closing.lastIndex = landmarks.lastIndex;
      if (!closing.test(text)) return { problem: "reasoning that never ends" };
      proseStart = answerStart = landmarks.lastIndex = closing.lastIndex;
    } else if (written === "}" || written === "]") {
      // The JSON before this closed too early, so part of the answer is outside it.
      const last = candidates.at(-1);
      const isExtra = text.slice(proseStart, mark.index).trim() === "";
      if (last && (!isExtra || !last.standsAlone)) problem ??= "a closing bracket with no opening one";
      proseStart = landmarks.lastIndex;
    } else if (isProse(text, mark.index)) {
      landmarks.lastIndex = BRACKETED_PROSE.lastIndex;
    } else {
      const scanned = scanContainer(text, mark.index, maxDepth);
      const source = text.slice(mark.index, scanned.end);
      if (scanned.isCutOff) {
        // A draft may be left unfinished in reasoning that has no opening tag.
        if (!lastReasoningEnd || lastReasoningEnd.index < mark.index) return { problem: scanned.problem as string };
        landmarks.lastIndex = lastReasoningEnd.index;
        continue;
      }
      const standsAlone = isAlone(text.slice(proseStart, mark.index), text, scanned.end);
      const repaired = parsed(source) ?? (scanned.problem ? { problem: scanned.problem } : repair(scanned.tokens));
      candidates.push({ ...repaired, source, standsAlone });
      if (/^\s*,\s*["'“]/.test(text.slice(scanned.end, scanned.end + 100)))
        problem ??= "JSON that goes on after its last bracket";
      proseStart = landmarks.lastIndex = scanned.end;
    }
  }
  return problem ? { problem } : { candidates, prose: text.slice(answerStart) };
}

function isProse(text: string, index: number): boolean {
  BRACKETED_PROSE.lastIndex = index;
  return BRACKETED_PROSE.test(text) && !/^.\s*.$/.test(text.slice(index, BRACKETED_PROSE.lastIndex));
}

function isAlone(before: string, text: string, end: number): boolean {
  const lineBefore = before.slice(before.lastIndexOf("\n") + 1).trim();
  const opens = /^(`+\w*)?$|[^"']:\s*`*$/.test(lineBefore.slice(-20));
  return opens && /^[ \t`.;}\]]*(\r?\n|$)/.test(text.slice(end, end + 100));
}

export function parsed(text: string): { json: unknown } | undefined {
  try {
    return { json: JSON.parse(text) };
  } catch {
    return undefined;
  }
}

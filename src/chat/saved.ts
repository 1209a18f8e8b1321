// Version 1 of a saved chat. Users keep these in databases, so every later release must read them.
import type { HistoryState } from "../call/job.js";
import type { WrittenAnswer } from "../call/written-answer.js";
import { WIRE_FORMS } from "../core/dialect.js";
import { isObject } from "../core/json.js";
import type { Message } from "../core/messages.js";
import type { Usage } from "../core/model.js";
import { readFormat, refusal } from "../core/stored-format.js";

export const HEADER = { format: "declaim-chat", version: 1 } as const;

export interface SavedChat {
  format: typeof HEADER.format;
  version: typeof HEADER.version;
  messages: readonly Message[];
  usage: Usage;
  answer?: WrittenAnswer;
  /** Only of a chat that has run with that option. */
  history?: HistoryState;
}

/** Checks and copies all but the messages, as a chat does that when it takes them. */
export function readSaved(given: unknown): SavedChat {
  const refuse = refusal("The saved chat");
  const { messages, usage, answer, history } = readFormat(given, HEADER, refuse);
  if (!Array.isArray(messages)) return refuse('it has no list of "messages"');
  if (!isObject(usage) || !Number.isFinite(usage.inputTokens) || !Number.isFinite(usage.outputTokens))
    return refuse('its "usage" is not valid');
  const isAnswer =
    isObject(answer) && typeof answer.text === "string" && Object.hasOwn(WIRE_FORMS, String(answer.dialect));
  if (answer !== undefined && !isAnswer) return refuse('its "answer" is not valid');
  if (history !== undefined && !isHistoryState(history)) return refuse('its "history" is not valid');
  return { ...HEADER, messages, ...structuredClone({ usage, answer, history }) } as unknown as SavedChat;
}

function isHistoryState(json: unknown): boolean {
  if (!isObject(json)) return false;
  const { cut, scale = 1 } = json;
  const isCut =
    isObject(cut) &&
    Number.isInteger(cut.count) &&
    Number(cut.count) > 0 &&
    Number.isInteger(cut.fullMark) &&
    Array.isArray(cut.system) &&
    typeof (cut.summary ?? "") === "string";
  return typeof scale === "number" && scale > 0 && (cut === undefined || isCut);
}

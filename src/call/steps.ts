// What follows a reply. These steps are pure: each takes a call's state, which is plain data, and gives the next.
import {
  type DeclaimError,
  describeIssues,
  type Issue,
  LimitError,
  ParseError,
  RefusalError,
  StepLimitError,
  TruncatedError,
} from "../core/errors.js";
import type { AssistantMessage, Message, RequestedCall, ToolMessage } from "../core/messages.js";
import { isProseIssue } from "../reply/prose.js";
import { findCopiedEscape, trustEscapes } from "./escapes.js";
import type { CallState, Job, Reply } from "./job.js";
import { ACCEPTED, type Prepared } from "./request.js";

export const FIRST_STATE: CallState = { added: [], attempts: [], steps: 0 };

export type Step = { state: CallState } & (
  | { type: "request" }
  | { type: "tools"; calls: RequestedCall[] }
  /** The reply means to end the call. It is yet to be parsed and checked, and then accepted or rejected. */
  | { type: "answer"; text: string; calls: RequestedCall[]; handsOverCalls: boolean }
  | { type: "error"; error: DeclaimError }
);

const DEFAULT_RETRIES = 2;
const DEFAULT_MAX_STEPS = 10;

export function nextStep(job: Job, prepared: Prepared, before: CallState, reply: Reply): Step {
  const { message, stop, stopDetail } = reply;
  const text = message.content + (message.toolCalls ?? []).map((call) => call.arguments).join("");
  const { maxLength } = prepared.settings;
  if (text.length > maxLength) return fail(before, new LimitError("maxLength", maxLength));
  const detail = stopDetail ?? "no reason given";
  if (stop === "refused") return fail(before, new RefusalError(`The model declined to answer: ${detail}`, text));
  if (stop === "truncated") {
    const advice = /context|model_length/i.test(detail)
      ? "The model's context is full"
      : "If it ran out of tokens, raise maxTokens";
    return fail(before, new TruncatedError(`The reply was cut off (${detail}). ${advice}.`, text));
  }
  if (stop === "invalid") {
    const { content } = message;
    const error = rootParseError(text, "a reply that the provider accepts", detail);
    const state = content ? append(before, [{ role: "assistant", content }]) : before;
    return reject(job, state, error, describeFaults(error.issues), content !== "");
  }

  const said = { opening: prepared.prompt, later: before.added, shownJson: job.shownJson };
  const trusted = (json: string): string => (reply.earlier ? json : trustEscapes(json, said));
  const calls = (message.toolCalls ?? []).map((call) => ({
    ...call,
    arguments: trusted(call.arguments),
    dialect: prepared.dialectOf(call.name),
  }));
  const state = append(before, [message.toolCalls ? { ...message, toolCalls: calls } : message]);
  const json = calls.length > 0 || !job.output ? calls.map((call) => call.arguments).join("\n") : message.content;
  const copied = !reply.earlier && stop !== "paused" && json.includes("\\") && findCopiedEscape(json, said);
  if (copied) return reject(job, state, new ParseError([copied], json), describeFaults([copied]));
  const wantsTools = calls.some(({ name }) => name !== prepared.returnTool);
  if (wantsTools ? !job.calls : stop === "paused") {
    const { maxSteps = DEFAULT_MAX_STEPS } = job.settings;
    const steps = state.steps + 1;
    if (steps >= maxSteps) return fail(state, new StepLimitError(maxSteps));
    return { type: "tools", state: { ...state, steps }, calls };
  }
  // Several calls of the return tool are several answers, which must agree.
  const content = job.output ? trusted(message.content) : message.content;
  const answer = calls.length > 0 ? calls.map((call) => call.arguments || "{}").join("\n") : content;
  return { type: "answer", state, text: answer, calls, handsOverCalls: wantsTools };
}

export function append(state: CallState, messages: readonly Message[]): CallState {
  return { ...state, added: [...state.added, ...messages] };
}

/** The last reply is the answer. */
export function accept(state: CallState, calls: readonly RequestedCall[]): CallState {
  return append(
    state,
    calls.map((call) => toolMessage(call, ACCEPTED)),
  );
}

/** The last reply is invalid: its issues go back to the model, while retries last. */
export function reject(job: Job, before: CallState, error: ParseError, faults: string, isKept = true): Step {
  const { text, issues } = error;
  const calls = (isKept && (before.added.at(-1) as AssistantMessage).toolCalls) || [];
  // Every call gets its result even at the last attempt, so that a chat can go on from the error's messages.
  const results = calls.map((call) =>
    toolMessage(call, `Nothing was run or accepted, as this turn is ${faults}`, true),
  );
  const state = { ...append(before, results), attempts: [...before.attempts, { text, issues }] };
  if (before.attempts.length >= (job.settings.retries ?? DEFAULT_RETRIES)) return fail(state, error);
  const feedback: Message[] =
    isKept && calls.length === 0 ? [{ role: "user", content: `That reply is ${faults}` }] : [];
  return { type: "request", state: append(state, feedback) };
}

export const isFeedback = ({ content }: Message): boolean =>
  typeof content === "string" && content.startsWith("That reply is not valid:");

/** What the model is told of an invalid reply, after "That reply is". */
export function describeFaults(issues: readonly Issue[], advice = ""): string {
  return `not valid:\n${describeIssues(issues)}\n${remedyFor(issues)}${advice}`;
}

/** Words may correct the JSON or disown it, so the model must not simply be told to drop them. */
function remedyFor(issues: readonly Issue[]): string {
  if (!issues.some(isProseIssue)) return "Send all of it again, corrected.";
  const ifTrue =
    issues.length > 1
      ? "Send the corrected JSON alone."
      : "If the JSON is the true answer, send it alone. If your words correct it, send the corrected JSON alone.";
  return `${ifTrue} If there is no answer, send no JSON.`;
}

function fail(state: CallState, error: DeclaimError): Step {
  if ("attempts" in error) error.attempts = state.attempts.slice();
  return { type: "error", state, error };
}

export function toolMessage({ id, name }: RequestedCall, content: string, isError = false): ToolMessage {
  return { role: "tool", toolCallId: id, name, content, ...(isError && { isError }) };
}

/** An issue with the reply as a whole. */
export function rootParseError(text: string, expected: string, received: string): ParseError {
  return new ParseError([{ path: "$", expected, received }], text);
}

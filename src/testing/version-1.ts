// Version 1 of the recording format was written under other rules for prose, escapes and quotes. Today's rules could ask
// for a retry that such a file lacks, so each of its replies is accepted or sent back as the file shows that it was.
import type { Reply } from "../call/job.js";
import type { Issue } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import type { ModelReply } from "../core/model.js";
import { readRecorded } from "../reply/stored.js";
import { type Exchange, keyOf } from "./format.js";

const FEEDBACK =
  /^(?:That reply is|Nothing was run or accepted, as this turn is) (not valid:\n(.*)\nSend all of it again.*)$/s;

/** The program's own checks are run again, as they may have changed. */
const FROM_THE_PROGRAM = ": expected a value that passes this check";

type Rejection = NonNullable<Reply["earlier"]>["rejection"];

/** The replies that a file shows were sent back. */
export class Rejections {
  private readonly byReply = new Map<string, Rejection>();

  add(exchange: Exchange): void {
    const { messages } = exchange.request;
    const [, faults, issues = ""] = feedbackIn(messages.at(-1)) ?? [];
    const reply = messages.findLast(({ role }) => role === "assistant");
    if (!faults || !reply || issues.includes(FROM_THE_PROGRAM)) return;
    this.byReply.set(keyOfReply(exchange, reply), { faults, issues: issues.split(/\n(?=- \$)/).map(readIssue) });
  }

  asItWas(exchange: Exchange, reply: ModelReply): Reply {
    const rejection = this.byReply.get(keyOfReply(exchange, { ...reply.message }));
    return { ...reply, earlier: { rejection, read: readRecorded } };
  }
}

function feedbackIn(message: JsonObject | undefined): RegExpExecArray | null {
  return message?.role === "assistant" ? null : FEEDBACK.exec(String(message?.content));
}

function readIssue(line: string): Issue {
  const [, path = "$", expected = "", received = ""] = /^- (.*?): expected (.*?), received (.*)$/s.exec(line) ?? [];
  return { path, expected, received };
}

/** The same for each attempt of a call, since no request follows the last one to show that it was sent back. */
function keyOfReply(exchange: Exchange, { content, toolCalls = [] }: JsonObject): string {
  const all = exchange.request.messages;
  const messages = all.filter((message, at) => !feedbackIn(message) && !feedbackIn(all[at + 1]));
  const said = [content, ...(toolCalls as JsonObject[]).map((call) => call.arguments)];
  return keyOf({ ...exchange, request: { ...exchange.request, messages, said } });
}

// How a request is put to a local model, and how its reply is read. Where tools are offered, the grammar makes
// the model begin with CALL or ANSWER, so tools work the same whatever syntax the model was trained on.
import { SetupError } from "../../core/errors.js";
import type { Message, Part } from "../../core/messages.js";
import type { ModelRequest } from "../../core/model.js";
import { Grammar, literal } from "../../schema/grammar.js";
import { quotedIn } from "../../schema/quoted.js";
import { tidyHistory } from "../shared/history.js";
import type { Call, ReplyBuilder } from "../shared/reply-builder.js";
import type { Turn } from "./library.js";

const ANSWER = "ANSWER: ";
const callOf = (name: string): string => `CALL ${name} `;
const OPENING = /^(?:ANSWER: |CALL (\S+) )/;

/** The grammar of the replies that a request allows, unless it allows any text. */
export function replyGrammar({ format, expectsJson, tools, toolChoice, singleCall }: ModelRequest): string | undefined {
  if (!format && !expectsJson && tools.length === 0) return undefined;
  const grammar = new Grammar();
  const answer = format ? grammar.json(format.parameters) : expectsJson ? "object" : "text";
  if (tools.length === 0) return grammar.print(answer);
  const call = grammar.rule(
    tools.map(({ name, parameters }) => `${literal(callOf(name))} ${grammar.json(parameters)}`).join(" | "),
  );
  const calls = singleCall ? call : `${call} ("\\n" ${call})*`;
  return grammar.print(toolChoice === "required" ? calls : `${calls} | ${literal(ANSWER)} ${answer}`);
}

/** The conversation, ending in the empty turn that the model is to write. */
export function toTurns(request: ModelRequest): Turn[] {
  const hasTools = request.tools.length > 0;
  const schema = request.format?.parameters;
  const ordered = schema && quotedIn(schema)?.inTextOrder(request.messages, schema);
  const messages = tidyHistory(ordered ?? request.messages, {});
  if (hasTools) {
    const afterSystem = messages.findIndex(({ role }) => role !== "system");
    messages.splice(afterSystem, 0, { role: "system", content: describeTools(request) });
  }
  const turns: Turn[] = [];
  for (const message of messages) {
    const text = textOf(message, hasTools);
    // Many chat templates take a system message only at the start, and none twice in a row from one side.
    const opens = turns.every(({ type }) => type === "system");
    const type = message.role === "assistant" ? "model" : message.role === "system" && opens ? "system" : "user";
    const last = turns.at(-1);
    if (last?.type !== type) turns.push(type === "model" ? { type, response: [text] } : { type, text });
    else if (last.type === "model") last.response.push(`\n\n${text}`);
    else last.text += `\n\n${text}`;
  }
  return [...turns, { type: "model", response: [] }];
}

function describeTools({ tools, toolChoice, singleCall }: ModelRequest): string {
  return [
    "You have these tools:",
    ...tools.map(({ name, description, parameters }) =>
      [`- ${name}`, description, `Its arguments, as JSON Schema: ${JSON.stringify(parameters)}`]
        .filter(Boolean)
        .join("\n  "),
    ),
    `To use a tool, write: ${callOf("tool_name")}{"argument": "value"}`,
    singleCall ? "Make one call at most." : "Write each call on a line of its own.",
    toolChoice === "required" ? "You must use a tool." : `To answer without a tool, begin with ${ANSWER.trim()}`,
  ].join("\n");
}

function textOf(message: Message, hasTools: boolean): string {
  switch (message.role) {
    case "assistant": {
      const calls = (message.toolCalls ?? []).map((call) => callOf(call.name) + call.arguments);
      if (calls.length > 0) return [message.content, ...calls].filter(Boolean).join("\n");
      return hasTools ? ANSWER + message.content : message.content;
    }
    case "tool":
      return `${message.isError ? "Error from" : "Result of"} ${message.name}: ${message.content}`;
    default:
      return typeof message.content === "string" ? message.content : message.content.map(textOfPart).join("");
  }
}

function textOfPart(part: Part): string {
  if (part.type === "text") return part.text;
  throw new SetupError(
    `local() reads only text, and this call has ${part.type === "pdf" ? "a PDF" : "an image"}. ` +
      "Pass its text instead, or use a model that takes attachments, such as openai() or anthropic().",
  );
}

/** Splits a reply into its answer or its calls, as it arrives. */
export class ReplyReader {
  private state: "opening" | "answer" | Call;
  private unread = "";

  constructor(
    request: ModelRequest,
    private readonly reply: ReplyBuilder,
  ) {
    this.state = request.tools.length > 0 ? "opening" : "answer";
  }

  push(text: string): void {
    this.unread += text;
    while (this.unread) {
      if (this.state === "answer") this.reply.addText(this.take(this.unread.length));
      else if (this.state !== "opening") this.readArguments(this.state);
      else if (!this.readOpening()) return;
    }
  }

  private readOpening(): boolean {
    const [opening, name] = OPENING.exec(this.unread) ?? [];
    if (opening === undefined) return false;
    this.take(opening.length);
    this.state = name === undefined ? "answer" : this.reply.startCall("", name);
    return true;
  }

  private readArguments(call: Call): void {
    const end = this.unread.indexOf("\n");
    this.reply.addArguments(call, this.take(end < 0 ? this.unread.length : end));
    if (this.take(1) === "\n") this.state = "opening";
  }

  private take(length: number): string {
    const taken = this.unread.slice(0, length);
    this.unread = this.unread.slice(length);
    return taken;
  }
}

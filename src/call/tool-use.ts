// All that a call knows of tools. The code that runs them comes with each tool, as its runner.
import { describeIssues, type ParseError, SetupError } from "../core/errors.js";
import type { RequestedCall, ToolMessage } from "../core/messages.js";
import type { Usage } from "../core/model.js";
import type { ToolCall } from "../core/types.js";
import type { Prose } from "../reply/parse.js";
import { checkTool, type Tool } from "../tools/tool.js";
import type { StubDefinition } from "./definition.js";
import type { Job, Observer, OpenCall } from "./job.js";
import type { Settings } from "./options.js";
import { append, rootParseError, toolMessage } from "./steps.js";

/** What the tools of one call share. */
export interface CallScope {
  job: Pick<Job, "tools" | "settings" | "inherited">;
  /** Stubs that work for the call add theirs to it. */
  usage: Usage;
  /** For the calls of a new reply. Any others have been accepted, so words in their arguments are ignored. */
  prose?: Prose;
}

export interface Answering {
  /** Gets each result at its call's index as it comes, so that a failure loses none. */
  results: ToolMessage[];
  signal: AbortSignal | undefined;
  returnTool?: string;
  /** The program itself asked for these calls to run. */
  isApproved?: boolean;
  observer?: Observer;
}

export interface ToolRunner {
  /** A stub's own tools and those of the option `tools`, which may be a default, with the guards that hold for them. */
  offer(definition: StubDefinition, own: readonly Tool[], settings: Settings, isDefault: boolean): readonly Tool[];
  /** Runs the calls of a reply, and adds their results to the conversation. Throws `ApprovalError` if some must wait. */
  run(calls: readonly RequestedCall[], open: OpenCall, answering: Answering): Promise<void>;
  /** A call for the program to run. */
  bind(call: RequestedCall, scope: CallScope): Promise<ToolCall>;
}

/** A model may call a tool though it was offered none. */
const NO_TOOLS: ToolRunner = {
  offer({ name, answer }, own) {
    if (answer !== "none") return own;
    throw new SetupError(`${name} returns tool calls, but has no tools. Give it @tools, or the option tools.`);
  },
  async run(calls, open, { returnTool, observer }) {
    const results = calls.map((call) => toolMessage(call, refusalOf(call, unknownTool(call, []), returnTool), true));
    for (const result of results) observer?.onResult?.(result);
    open.state = append(open.state, results);
  },
  bind: (call) => Promise.reject(unknownTool(call, [])),
};

export function runnerOf(tools: readonly Tool[] = []): ToolRunner {
  return tools.length === 0 ? NO_TOOLS : (checkTool(tools[0] as Tool)["declaim.runner"] as ToolRunner);
}

export function unknownTool(call: RequestedCall, tools: readonly Tool[]): ParseError {
  const expected = tools.length > 0 ? `one of the tools ${tools.map(({ name }) => name).join(", ")}` : "no tool call";
  return rootParseError(call.arguments, expected, `the unknown tool "${call.name}"`);
}

/** What the model is told of a call that cannot be run. */
export function refusalOf(call: RequestedCall, { issues }: ParseError, returnTool: string | undefined): string {
  return call.name === returnTool
    ? "Not accepted: read the other tools' results, then give the answer alone."
    : `The call was not run, as it is not valid:\n${describeIssues(issues)}`;
}

import type { ModelReply, ModelRequest } from "../../core/model.js";
import { citedAnswer } from "../anthropic/blocks.js";
import { wantsText } from "../shared/body.js";
import { reportedError } from "../shared/failure.js";
import { keepState, type Owner } from "../shared/provider-data.js";
import { type Call, REJECTED, type ReplyBuilder } from "../shared/reply-builder.js";
import { type Ending, type GenerateResult, isAnswer, type PromptPart, type ResultPart } from "./specification.js";

export class AiSdkReader {
  private readonly parts: PromptPart[] = [];
  /** Text and reasoning that is being streamed, by its type and id. */
  private readonly open = new Map<string, { part: PromptPart; isAnswer: boolean }>();
  private readonly calls = new Map<string | undefined, Call>();
  private ending: Ending = {};
  /** OpenAI's id of the message that the latest text was in. */
  private messageId: unknown;
  private serverToolRan = false;
  /** The parts that follow a server's tool. */
  private readonly afterTool = new Set<PromptPart>();

  constructor(
    private readonly reply: ReplyBuilder,
    private readonly owner: Owner,
    private readonly request: ModelRequest,
  ) {}

  readWhole(result: GenerateResult): void {
    const { content, structuredOutputText: text } = result;
    const isSelected =
      text !== undefined && text !== content.map((part) => (part.type === "text" ? part.text : "")).join("");
    for (const part of content) if (!isSelected || part.type !== "text") this.readPart(part);
    if (isSelected) this.readPart({ type: "text", text });
    this.readPart({ type: "response-metadata", ...result.response });
    this.ending = result;
  }

  readPart(part: ResultPart): void {
    const { reply } = this;
    const [, kind, stage] = /^(text|reasoning)(?:-(start|delta|end))?$/.exec(part.type) ?? [];
    if (kind) {
      this.readText(kind, stage, part);
    } else if (part.type === "tool-input-start") {
      if (!part.providerExecuted && part.inputEncoding !== "text") this.startCall(part.id, part);
    } else if (part.type === "tool-input-delta") {
      const call = this.calls.get(part.id);
      if (call) reply.addArguments(call, part.delta ?? "");
    } else if (part.type === "tool-call") {
      if (part.providerExecuted) this.serverToolRan = true;
      else this.endCall(part);
    } else if (part.type === "custom") {
      this.parts.push({ type: "custom", kind: part.kind, providerOptions: part.providerMetadata });
    } else if (part.type === "response-metadata") {
      reply.id = part.id ?? reply.id;
      reply.model = part.modelId ?? reply.model;
    } else if (part.type === "finish") {
      this.ending = part;
    } else if (part.type === "error") {
      throw part.error instanceof Error ? part.error : reportedError(part.error);
    }
  }

  finish(): ModelReply {
    const { reply, parts } = this;
    const { finishReason } = this.ending;
    const { unified, raw = unified } = typeof finishReason === "object" ? finishReason : { unified: finishReason };
    this.readUsage(this.ending);
    if (raw && REJECTED.test(raw)) return reply.reject(raw);
    if (unified === "error") throw new Error(`the reply ended with the reason "${raw}"`);
    // What a server's own tools did is not kept, so a paused turn cannot be continued.
    const isComplete = (unified === "stop" || unified === "tool-calls") && raw !== "pause_turn";
    const finished = reply.finish(
      isComplete ? "complete" : unified === "content-filter" ? "refused" : "truncated",
      raw,
    );
    const blocks = parts
      .filter(isAnswer)
      .flatMap((part) => [
        ...(this.afterTool.has(part) ? [{ type: "server_tool_use" }] : []),
        { ...part, citations: part.providerOptions?.anthropic?.citations },
      ]);
    const answer = wantsText(this.request) ? citedAnswer(blocks) : undefined;
    if (answer) finished.message.content = answer;
    if (parts.some((part) => part.providerOptions || part.type === "reasoning")) {
      // Metadata may hold `undefined`, and messages are plain JSON.
      keepState(finished.message, this.owner, JSON.parse(JSON.stringify({ parts, answer })));
    }
    return finished;
  }

  private readText(type: string, stage: string | undefined, given: ResultPart): void {
    const key = `${type} ${given.id}`;
    let entry = stage === "delta" || stage === "end" ? this.open.get(key) : undefined;
    if (!entry) {
      const part = { type, text: "", providerOptions: given.providerMetadata };
      entry = { part, isAnswer: isAnswer(part) };
      this.reply.countHidden(100);
      this.parts.push(part);
      this.open.set(key, entry);
    }
    const text = given.delta ?? given.text ?? "";
    entry.part.text += text;
    entry.part.providerOptions = given.providerMetadata ?? entry.part.providerOptions;
    if (entry.isAnswer && text.trim() && entry.part.text?.trim() === text.trim())
      this.continueOrStartAnswer(entry.part);
    if (entry.isAnswer) this.reply.addText(text);
    else if (type === "reasoning") this.reply.addReasoning(text);
    else this.reply.countHidden(text.length);
  }

  /** Most providers split one answer into parts. A new message, or text after a server's tool, is another answer. */
  private continueOrStartAnswer(part: PromptPart): void {
    const id = (part.providerOptions?.openai ?? part.providerOptions?.azure)?.itemId;
    if (id !== this.messageId || this.serverToolRan) this.reply.startAnswer();
    if (this.serverToolRan) this.afterTool.add(part);
    this.messageId = id;
    this.serverToolRan = false;
  }

  private readUsage({ usage = {}, providerMetadata }: Ending): void {
    const { inputTokens: input, outputTokens: output } = usage;
    if (typeof input === "object" && typeof output === "object") {
      this.reply.setUsage({
        inputTokens: input?.total,
        outputTokens: output?.total,
        cacheReadTokens: input?.cacheRead,
        cacheWriteTokens: input?.cacheWrite,
        reasoningTokens: output?.reasoning,
      });
      return;
    }
    // In version 2, Anthropic's count of the input leaves out the cached tokens.
    const { cachedInputTokens: cacheReadTokens, reasoningTokens } = usage;
    const anthropic = providerMetadata?.anthropic;
    const cacheWriteTokens = anthropic?.cacheCreationInputTokens as number | undefined;
    const inputTokens = (Number(input) || 0) + (anthropic ? (cacheReadTokens ?? 0) + (cacheWriteTokens ?? 0) : 0);
    this.reply.setUsage({
      inputTokens,
      outputTokens: Number(output) || 0,
      cacheReadTokens,
      cacheWriteTokens,
      reasoningTokens,
    });
  }

  private startCall(id: string | undefined, { toolName = "" }: ResultPart): Call {
    const call = this.reply.startCall(id ?? "", toolName);
    this.calls.set(id, call);
    return call;
  }

  private endCall(part: ResultPart): void {
    const { toolCallId, input = "" } = part;
    const call = this.calls.get(toolCallId) ?? this.startCall(toolCallId, part);
    this.calls.delete(toolCallId);
    if (input.startsWith(call.arguments)) this.reply.addArguments(call, input.slice(call.arguments.length));
    else call.arguments = input;
    this.parts.push({ type: "tool-call", providerOptions: part.providerMetadata });
  }
}

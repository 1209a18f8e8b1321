import type { Attributes, Span, TracerProvider } from "@opentelemetry/api";
import type { Message, RequestedCall } from "../core/messages.js";
import type { Model, ModelReply, ModelRequest, Usage } from "../core/model.js";
import type { Job } from "./job.js";
import type { Settings } from "./options.js";

// Every copy of @opentelemetry/api meets at this symbol. Reading it, rather than importing the package, is what
// makes tracing cost nothing until an SDK is registered.
const REGISTRY = Symbol.for("opentelemetry.js.api.1");
const [INTERNAL, CLIENT] = [0, 2];
const STATUS_ERROR = 2;

interface SpanPlan<T> {
  name: string;
  kind: number;
  attributes: Attributes;
  finish(result: T): Attributes;
}

function traced<T>(plan: () => SpanPlan<T>, work: (span?: Span) => Promise<T>): Promise<T> {
  const provider = (globalThis as { [REGISTRY]?: { trace?: TracerProvider } })[REGISTRY]?.trace;
  if (!provider) return work();
  const { name, kind, attributes, finish } = plan();
  return provider.getTracer("declaim").startActiveSpan(name, { kind, attributes }, async (span: Span) => {
    try {
      const result = await work(span);
      span.setAttributes(finish(result));
      return result;
    } catch (error) {
      // An error's message may quote the reply, so only its type is recorded.
      span.setAttribute("error.type", error instanceof Error ? error.name : "_OTHER");
      span.setStatus({ code: STATUS_ERROR });
      throw error;
    } finally {
      span.end();
    }
  });
}

function usageOf({ usage }: { usage: Usage }): Attributes {
  return {
    "gen_ai.usage.input_tokens": usage.inputTokens,
    "gen_ai.usage.output_tokens": usage.outputTokens,
    "gen_ai.usage.cache_read.input_tokens": usage.cacheReadTokens,
    "gen_ai.usage.cache_write.input_tokens": usage.cacheWriteTokens,
    "gen_ai.usage.reasoning.output_tokens": usage.reasoningTokens,
  };
}

export function traceCall<T extends { usage: Usage }>(
  job: Job,
  work: (noteModel?: (model: Model) => void) => Promise<T>,
): Promise<T> {
  const plan = (): SpanPlan<T> => ({
    name: `invoke_agent ${job.name}`,
    kind: INTERNAL,
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": job.name,
      "gen_ai.output.type": job.output ? "json" : "text",
    },
    finish: usageOf,
  });
  return traced(plan, (span) => work(span && ((model) => span.setAttributes(modelOf(model)))));
}

/** The providers that the conventions name differently, by how our name or the AI SDK's begins. */
const PROVIDER_NAMES: [RegExp, string][] = [
  [/vertex/i, "gcp.vertex_ai"],
  [/^(gemini|google)\b/, "gcp.gemini"],
  [/bedrock/, "aws.bedrock"],
  [/^azure\b/, "azure.ai.openai"],
  [/^mistral\b/, "mistral_ai"],
  [/^xai\b/, "x_ai"],
];

function modelOf({ provider, name }: Model): Attributes {
  // The AI SDK adds the API to the provider, as in `anthropic.messages`.
  const known =
    PROVIDER_NAMES.find(([pattern]) => pattern.test(provider))?.[1] ??
    provider.replace(/\.(chat|messages|responses|completion)$/, "");
  return { "gen_ai.provider.name": known, "gen_ai.request.model": name };
}

export function traceRequest(
  model: Model,
  request: ModelRequest,
  { traceContent }: Settings,
  work: () => Promise<ModelReply>,
): Promise<ModelReply> {
  const plan = (): SpanPlan<ModelReply> => ({
    name: `chat ${model.name}`,
    kind: CLIENT,
    attributes: {
      "gen_ai.operation.name": "chat",
      ...modelOf(model),
      "gen_ai.request.temperature": request.temperature,
      "gen_ai.request.max_tokens": request.maxTokens,
      "gen_ai.input.messages": traceContent ? JSON.stringify(request.messages.map(conventional)) : undefined,
    },
    finish: (reply) => {
      const usual = reply.message.toolCalls?.length ? "tool_call" : "stop";
      const reason = {
        complete: usual,
        truncated: "length",
        refused: "content_filter",
        invalid: "error",
        paused: "pause",
      }[reply.stop];
      const output = { ...conventional(reply.message), finish_reason: reason };
      return {
        ...usageOf(reply),
        "gen_ai.response.id": reply.id,
        "gen_ai.response.model": reply.model,
        "gen_ai.response.finish_reasons": [reason],
        "gen_ai.output.messages": traceContent ? JSON.stringify([output]) : undefined,
      };
    },
  });
  return traced(plan, work);
}

export function traceTool(
  call: RequestedCall,
  { traceContent }: Settings,
  work: () => Promise<unknown>,
  describeResult: (result: unknown) => string,
): Promise<unknown> {
  const plan = (): SpanPlan<unknown> => ({
    name: `execute_tool ${call.name}`,
    kind: INTERNAL,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": call.name,
      "gen_ai.tool.type": "function",
      "gen_ai.tool.call.id": call.id,
      "gen_ai.tool.call.arguments": traceContent ? call.arguments : undefined,
    },
    finish: (result) => {
      try {
        return traceContent ? { "gen_ai.tool.call.result": describeResult(result) } : {};
      } catch {
        // The call reports a result that cannot be serialized; tracing must not turn it into the tool's failure.
        return {};
      }
    },
  });
  return traced(plan, work);
}

function conventional(message: Message): { role: string; parts: object[] } {
  const { role, content } = message;
  if (message.role === "tool")
    return { role, parts: [{ type: "tool_call_response", id: message.toolCallId, response: content }] };
  const given = typeof content !== "string" ? content : content ? [{ type: "text" as const, text: content }] : [];
  const parts = given.map((part) =>
    part.type === "text" ? { type: "text", content: part.text } : { type: part.type },
  );
  const calls = message.role === "assistant" ? (message.toolCalls ?? []) : [];
  return { role, parts: [...parts, ...calls.map(({ dialect: _, ...call }) => ({ type: "tool_call", ...call }))] };
}

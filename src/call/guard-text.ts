// Keeps a model's reasoning out of its answer, and its calls' ids apart, whichever model it is.
import type { Delta, Model, ModelReply, ModelRequest } from "../core/model.js";
import { wantsText } from "../providers/shared/body.js";
import { endsUnopened, ReasoningFilter } from "../providers/shared/reasoning-filter.js";
import { withUniqueIds } from "./call-ids.js";

/** Calls `model.generate`. Reasoning that was left in the text goes to `onReasoning` and the reply's `reasoning`. */
export async function guardText(
  model: Model,
  request: ModelRequest,
  onDelta?: (delta: Delta) => void,
): Promise<ModelReply> {
  if (!onDelta) return guardReply(model, request, await model.generate(request));
  const filter = new ReasoningFilter(
    (text) => text && onDelta({ type: "text", text }),
    request.onReasoning,
    model.startsInReasoning,
  );
  const onReasoning = (text: string): void => {
    // The reasoning comes separately after all, so the text need not wait for its end.
    filter.startsInReasoning = false;
    request.onReasoning?.(text);
  };
  const reply = await model.generate(model.startsInReasoning ? { ...request, onReasoning } : request, (delta) =>
    delta.type === "text" ? filter.add(delta.text) : onDelta(delta),
  );
  filter.finish(reply.stop === "complete");
  return guardReply(model, request, reply);
}

/** The same for a reply that came in a batch. */
export function guardReply(model: Model, request: ModelRequest, given: ModelReply): ModelReply {
  const reply = withUniqueIds(given, request.messages);
  const { message, stop } = reply;
  // The parser of typed answers knows a mark from one in a JSON string, so it is left to find them itself.
  const isUnopened =
    !reply.reasoning && (model.startsInReasoning || (wantsText(request) && endsUnopened(message.content)));
  let content = "";
  const filter = new ReasoningFilter((text) => (content += text), undefined, isUnopened);
  filter.add(message.content);
  filter.finish(stop === "complete");
  const reasoning = (reply.reasoning ?? "") + filter.reasoning;
  const guarded = content === message.content ? reply : { ...reply, message: { ...message, content }, reasoning };
  if (stop !== "complete" || content.trim() || message.toolCalls?.length || !reasoning.trim()) return guarded;
  const stopDetail = "no answer: all of the text went into the reasoning (reasoning_content, or a think block)";
  return { ...guarded, stop: "invalid", stopDetail };
}

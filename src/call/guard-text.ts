// Keeps a model's reasoning out of its answer, and its calls' ids apart, whichever model it is.
import type { Delta, Model, ModelReply, ModelRequest } from "../core/model.js";
import { findEndOfReasoning, ReasoningFilter } from "../providers/shared/reasoning-filter.js";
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
  const isText = !request.serialize && !request.format && !request.expectsJson;
  const isUnopened = !reply.reasoning && (model.startsInReasoning || (isText && endsUnopened(message.content)));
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

/** Whether the text has a closing mark that was never opened, and that is no mention of one in a sentence or in code. */
function endsUnopened(text: string): boolean {
  const found = findEndOfReasoning(text);
  if (!found) return false;
  const before = text.slice(0, found.at);
  const after = text.slice(found.at + found.end.length);
  const isInCode = before.split("```").length % 2 === 0 && after.includes("```");
  if (isInCode || before.includes(found.start)) return false;
  // A colon announces the mark, unless a blank line follows it, as one does where a model ends its reasoning.
  if (/:\s*$/.test(before.slice(-9)) && !/^ *\r?\n *\r?\n\s*\S/.test(after)) return false;
  // After a full stop and a space, it is in no sentence.
  return !/(?<![.?!]) $|[`'"“‘(*]$/.test(before.slice(-2)) || /^ *\r?\n\s*\S/.test(after);
}

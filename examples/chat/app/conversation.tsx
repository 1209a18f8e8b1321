"use client";
import { useChat } from "@ai-sdk/react";
import { APICallError, isToolUIPart, lastAssistantMessageIsCompleteWithApprovalResponses, type UIMessage } from "ai";
import { useEffect, useState } from "react";
import { Composer, type Draft } from "./composer";
import { hasOutcome, Part } from "./parts";

const SUGGESTIONS = ["What is in order A7?", "Refund order A7."];

export function Conversation({ id, stored }: { id: string; stored: UIMessage[] }) {
  const [draft, setDraft] = useState<Draft>({ text: "", files: [] });
  const chat = useChat({
    id,
    messages: stored,
    // The last reply may have gone on since the page was made.
    resume: stored.length > 0,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
    onError(error) {
      const refused = chat.messages.at(-1);
      if (!isRefusal(error) || refused?.role !== "user") return;
      // The message goes back to the box, where it can be fixed.
      chat.setMessages((all) => all.slice(0, -1));
      const text = refused.parts.find((part) => part.type === "text")?.text ?? "";
      setDraft({ text, files: refused.parts.filter((part) => part.type === "file") });
    },
  });
  const { messages, setMessages, status, error } = chat;
  const isBusy = status === "submitted" || status === "streaming";
  const last = messages.at(-1);

  // The model is sent what this page shows, so it must take in what another tab has added.
  useEffect(() => {
    if (isBusy) return;
    const left = new AbortController();
    async function refresh() {
      const response = await fetch(`/api/chat/${id}`, { signal: left.signal });
      const latest: UIMessage[] = await response.json();
      setMessages((shown) => (latest.every((one) => shown.some(({ id }) => id === one.id)) ? shown : latest));
    }
    addEventListener("focus", () => refresh().catch(() => {}), { signal: left.signal });
    return () => left.abort();
  }, [id, isBusy, setMessages]);

  // A click that may not have reached the server is posted again. No tool runs twice either way.
  const retry = () =>
    lastAssistantMessageIsCompleteWithApprovalResponses({ messages }) ? chat.sendMessage() : chat.regenerate();

  async function stop() {
    await chat.stop();
    // A tool that has started may still end, and the page should show how.
    if (last?.parts.some((part) => isToolUIPart(part) && !hasOutcome(part))) await chat.resumeStream();
  }

  // A call that had no outcome when the chat went on comes again in the next reply, with its outcome.
  const lastPlaces = new Map(
    messages.flatMap(({ id, parts }) => parts.filter(isToolUIPart).map(({ toolCallId }) => [toolCallId, id])),
  );
  const partsOf = ({ id, parts }: UIMessage) =>
    parts.filter((part) => !isToolUIPart(part) || hasOutcome(part) || lastPlaces.get(part.toolCallId) === id);

  return (
    <main className="chat">
      <div className="scroll">
        <div className="log" role="log">
          {messages.length === 0 && (
            <div className="welcome">
              <h1>How can I help?</h1>
              <p>I look up orders and make refunds. A refund waits for your approval.</p>
              {SUGGESTIONS.map((text) => (
                <button key={text} type="button" onClick={() => chat.sendMessage({ text })}>
                  {text}
                </button>
              ))}
            </div>
          )}
          {messages.map((message) => (
            <article key={message.id} className={message.role}>
              {partsOf(message).map((part, key) => (
                <Part
                  key={key}
                  part={part}
                  isLast={message === last}
                  isBusy={isBusy}
                  decide={chat.addToolApprovalResponse}
                />
              ))}
            </article>
          ))}
          {isBusy && <output className="working" aria-label="Working" />}
          {error && (
            <div className="error" role="alert">
              {error instanceof TypeError ? "The connection was lost." : error.message}
              {!isRefusal(error) && (
                <button type="button" onClick={retry}>
                  Try again
                </button>
              )}
            </div>
          )}
        </div>
      </div>
      <Composer draft={draft} setDraft={setDraft} send={chat.sendMessage} stop={isBusy ? stop : undefined} />
    </main>
  );
}

const isRefusal = (error: Error): boolean => APICallError.isInstance(error) && error.statusCode === 400;

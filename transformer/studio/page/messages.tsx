import type { ComponentChildren, JSX } from "preact";
import type { Message, Part } from "../../../src/entries/internal-browser.js";
import type { StubDetails } from "../protocol.js";

function Bubble({
  speaker,
  label = speaker,
  children,
}: {
  speaker: string;
  label?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class={`message ${speaker}`}>
      <span class="speaker">{label}</span>
      <div class="text">{children}</div>
    </div>
  );
}

export function Templates({ templates }: Pick<StubDetails, "templates">): JSX.Element {
  return (
    <div class="messages">
      {templates.map(({ role, text }) => (
        <Bubble key={role + text} speaker={role}>
          {text
            .split(
              /(?<!\\)(\{(?:[\p{ID_Continue}$.?]+(?:\([^{}]*\))?(?::\w+)?|(?:#if|#each|@link) [^{}]+|:else|\/if|\/each)\})/u,
            )
            .map((part, at) => (at % 2 ? <mark key={part}>{part}</mark> : part))}
        </Bubble>
      ))}
    </div>
  );
}

/** Each of `results` that answers a call in `messages` stands under that call. */
export function Messages({
  messages,
  results = [],
}: {
  messages: readonly Message[];
  results?: Message[];
}): JSX.Element {
  return <div class="messages">{messages.map((message) => bubbleOf(message, results))}</div>;
}

function bubbleOf(message: Message, results: Message[]): JSX.Element {
  const { role, content } = message;
  if (message.role === "tool") {
    return (
      <Bubble
        speaker={message.isError ? "failed" : "tool"}
        label={`${message.isError ? "error" : "result"} of ${message.name}`}
      >
        {message.content}
      </Bubble>
    );
  }
  const resultOf = (id: string): JSX.Element | undefined => {
    const result = results.findLast((one) => one.role === "tool" && one.toolCallId === id);
    return result && bubbleOf(result, []);
  };
  const calls = message.role === "assistant" ? (message.toolCalls ?? []) : [];
  return (
    <Bubble speaker={role}>
      {typeof content === "string" ? content : content.map(partOf)}
      {calls.map((call) => (
        <div key={call.id} class="call">
          <span class="keyword">{call.name}</span>({call.arguments}){resultOf(call.id)}
        </div>
      ))}
    </Bubble>
  );
}

function partOf(part: Part): ComponentChildren {
  if (part.type === "text") return part.text;
  const about = "url" in part ? part.url : `${part.mediaType}, ${Math.ceil((part.data.length * 0.75) / 1024)} KB`;
  return (
    <span class="badge">
      {part.type}: {about}
    </span>
  );
}

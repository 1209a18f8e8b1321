import { type DynamicToolUIPart, getToolName, isToolUIPart, type ToolUIPart, type UIMessage } from "ai";

type Call = ToolUIPart | DynamicToolUIPart;

interface Props<P> {
  part: P;
  /** Whether it is in the last message. */
  isLast: boolean;
  isBusy: boolean;
  decide(response: { id: string; approved: boolean }): void;
}

export const hasOutcome = ({ state }: Call): boolean => state.startsWith("output-");

export function Part({ part, ...rest }: Props<UIMessage["parts"][number]>) {
  if (isToolUIPart(part)) return <CallCard part={part} {...rest} />;
  switch (part.type) {
    case "text":
      return part.text.trim() && <p>{part.text}</p>;
    case "reasoning":
      return (
        <details>
          <summary>Reasoning</summary>
          {part.text}
        </details>
      );
    case "file":
      if (part.mediaType.startsWith("image/")) return <img src={part.url} alt={part.filename ?? "An image"} />;
      return <span className="chip">{part.filename ?? "A file"}</span>;
    case "source-url":
      return (
        <a className="chip" href={part.url} target="_blank" rel="noreferrer">
          {part.title || part.url}
        </a>
      );
    default:
      return null;
  }
}

function CallCard({ part, isLast, isBusy, decide }: Props<Call>) {
  const isWaiting = part.state === "approval-requested" && isLast;
  return (
    <section className={`call ${part.state}`}>
      <h2>
        {inWords(getToolName(part))} <small>{statusOf(part, isLast, isBusy)}</small>
      </h2>
      <Fields value={part.input} />
      {part.state === "output-available" && <Fields value={part.output} />}
      {part.state === "output-error" && <p>{part.errorText}</p>}
      {isWaiting && (
        <div className="actions">
          <button type="button" className="primary" onClick={() => decide({ id: part.approval.id, approved: true })}>
            Approve
          </button>
          <button type="button" onClick={() => decide({ id: part.approval.id, approved: false })}>
            Decline
          </button>
        </div>
      )}
    </section>
  );
}

function statusOf(part: Call, isLast: boolean, isBusy: boolean): string {
  if (part.state === "output-available") return "Done";
  if (part.state === "output-error") return "Failed";
  if (part.state === "output-denied") return "Declined";
  if (part.state === "approval-requested") return isLast ? "Needs your approval" : "Declined";
  if (part.state === "approval-responded" && !part.approval.approved) return "Declined";
  if (isLast && isBusy) return "Running…";
  return part.state === "approval-responded" ? "Approved" : "Stopped";
}

function Fields({ value }: { value: unknown }) {
  if (typeof value !== "object" || value === null) return <p>{String(value)}</p>;
  return (
    <dl>
      {Object.entries(value).map(([name, field]) => (
        <div key={name}>
          <dt>{inWords(name)}</dt>
          <dd>{typeof field === "string" ? field : JSON.stringify(field)}</dd>
        </div>
      ))}
    </dl>
  );
}

/** "findOrder" is "Find order". */
const inWords = (name: string): string =>
  name.charAt(0).toUpperCase() + name.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

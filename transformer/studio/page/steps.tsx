import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Usage } from "../../../src/entries/internal-browser.js";
import type { StubEntry } from "../protocol.js";
import { Button, Download } from "./buttons.js";
import { costText, duration, facts, tokensText } from "./figures.js";
import { Messages } from "./messages.js";
import { Saved } from "./save-case.js";
import { type EventOf, type Progress, useTrial } from "./trials.js";
import { Disclosure, JsonCode, Panel } from "./widgets.js";

export function usageOf({ tokens: [inputTokens, outputTokens], tokenParts }: EventOf<"reply">): Usage {
  return { inputTokens, outputTokens, ...tokenParts };
}

/** A long document has hundreds, which would be drawn again for each event. */
const FIRST_STEPS = 25;

export function Steps({ progress, stub }: { progress: Progress; stub: StubEntry }): JSX.Element | null {
  const saving = useTrial(stub.id, "saveRecording");
  const [requests, recording] = [progress.all("request"), progress.last("recording")?.text];
  const [showsAll, setShowsAll] = useState(false);
  if (requests.length === 0) return null;
  const tools = recording && (
    <>
      <Button class="small" onClick={() => saving.start({ recording })}>
        Save as a recording
      </Button>
      <Download name={`${stub.name}.json`} text={() => recording} />
    </>
  );
  return (
    <Panel title="Steps" tools={tools}>
      {recording && saving.finished?.fields.recording === recording && <Saved progress={saving.finished} />}
      {(showsAll ? requests : requests.slice(0, FIRST_STEPS)).map((request) => (
        <Step key={request.step} request={request} progress={progress} />
      ))}
      {!showsAll && requests.length > FIRST_STEPS && (
        <Button class="small" onClick={() => setShowsAll(true)}>
          Show all {requests.length} requests
        </Button>
      )}
    </Panel>
  );
}

function Step({ request, progress }: { request: EventOf<"request">; progress: Progress }): JSX.Element {
  const { step, model, added, conversation } = request;
  const isOwn = (event: { step: number }): boolean => event.step === step;
  const [reply, unanswered] = [progress.all("reply").find(isOwn), progress.all("unanswered").find(isOwn)];
  const [sent, text] = [progress.all("sent").findLast(isOwn), progress.all("text").find(isOwn)];
  const retries = progress.all("retry").filter(isOwn);
  const next = progress.all("request").find(({ after }) => after === step);
  const results = progress.all("toolResult").filter(isOwn);
  // What the model was sent comes last, and so counts.
  const back = [...results.map(({ message }) => message), ...(next?.added ?? [])];
  const feedback = back.filter(({ role }) => role !== "tool");
  const end = reply ?? unanswered;
  const summary = facts(
    end && retries.length > 0 && `tried ${retries.length + 1} times`,
    end && duration(end.at - request.at),
    reply && tokensText(usageOf(reply)),
    costText(reply?.dollars),
    reply?.stop !== "complete" && reply?.stop,
    !end && !progress.isBusy && (progress.isStopped ? "stopped" : "cut off"),
  );
  return (
    <div class={conversation > 1 ? "step inner" : "step"}>
      <div class="row">
        <h3>Request {step}</h3>
        {conversation > 1 && <span class="badge">for {request.stub}</span>}
        <code>{model}</code>
        <span class="muted">{summary}</span>
      </div>
      <Disclosure title={sent ? "Body" : "Messages"}>
        {() => (sent ? <JsonCode value={sent.body} /> : <Messages messages={added} />)}
      </Disclosure>
      {retries.map(({ reason, waitMs }, at) => (
        <p key={at} class="box warning text">
          Try {at + 1} failed{waitMs > 0 && `, and the next waits ${duration(waitMs)}`}. {reason}
        </p>
      ))}
      {reply?.reasoning && <Disclosure title="Reasoning">{() => <p class="text">{reply.reasoning}</p>}</Disclosure>}
      {(reply || text) && (
        <Messages messages={[reply?.message ?? { role: "assistant", content: text?.text ?? "" }]} results={back} />
      )}
      {feedback.length > 0 && <Messages messages={feedback} />}
      {reply && next && (
        <p class="muted">
          Sent back after {duration(next.at - reply.at)}, in request {next.step}
        </p>
      )}
      {unanswered && <p class="box error text">{unanswered.reason}</p>}
    </div>
  );
}

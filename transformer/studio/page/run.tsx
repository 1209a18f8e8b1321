import type { JSX } from "preact";
import type { TrialEvent } from "../protocol.js";
import { Messages } from "./messages.js";
import type { Progress } from "./trials.js";
import { useValueView } from "./value.js";
import { Disclosure, FailureBox, JsonCode, Notes, Panel } from "./widgets.js";

type Request = Extract<TrialEvent, { type: "request" }>;

function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

function tokensText([input, output]: readonly number[]): string {
  return `${input} tokens in, ${output} out`;
}

interface RunProps {
  progress: Progress;
  name: string;
  /** The project has changed since the run began. */
  isOld: boolean;
}

export function RunView({ progress, name, isOld }: RunProps): JSX.Element {
  const [result, failure, recording] = [progress.last("result"), progress.last("failure"), progress.last("recording")];
  // What streamed in before a failure was never valid.
  const shown = result ?? (failure ? undefined : progress.last("partial"));
  const { tabs, view } = useValueView(shown?.value, result?.printed);
  const [requests, replies] = [progress.all("request"), progress.all("reply")];
  const total = [0, 1].map((side) => replies.reduce((sum, { tokens }) => sum + (tokens[side] ?? 0), 0));
  const summary = [result && duration(result.at), replies.length > 0 && tokensText(total)].filter(Boolean).join(" · ");
  const save = recording && (
    <button type="button" class="small" onClick={() => download(`${name}.json`, recording.text)}>
      Save as a recording
    </button>
  );
  return (
    <>
      <Panel
        title="Result"
        tools={
          <>
            <span role="status" class="muted">
              <span class={`badge ${progress.isBusy ? "" : result ? "good" : "error"}`}>
                {progress.isBusy ? "running" : result ? "valid" : "failed"}
              </span>{" "}
              {summary}
            </span>
            {tabs}
          </>
        }
      >
        {isOld && <p class="muted">This run is from before the last edit.</p>}
        <Notes notes={recording ? [] : progress.all("note").map(({ text }) => text)} />
        {view}
        {failure && <FailureBox failure={failure} />}
        {!view && !failure && <p class="muted">{requests[0] ? "Waiting for the model…" : "Loading the module…"}</p>}
      </Panel>
      {requests.length > 0 && (
        <Panel title="Steps" tools={save}>
          {requests.map((request) => (
            <Step key={request.step} request={request} progress={progress} />
          ))}
        </Panel>
      )}
    </>
  );
}

function Step({ request, progress }: { request: Request; progress: Progress }): JSX.Element {
  const { step, model, added, conversation } = request;
  const isOwn = (event: { step: number }): boolean => event.step === step;
  const [reply, unanswered] = [progress.all("reply").find(isOwn), progress.all("unanswered").find(isOwn)];
  const [sent, text] = [progress.all("sent").findLast(isOwn), progress.all("text").find(isOwn)];
  const before = progress.all("request").findLast((one) => one.conversation === conversation && one.step < step);
  const replyBefore = progress.all("reply").find((one) => one.step === before?.step);
  const end = reply ?? unanswered;
  const facts = [
    end && duration(end.at - request.at),
    reply && tokensText(reply.tokens),
    reply?.stop !== "complete" && reply?.stop,
  ];
  const feedback = replyBefore && added.length > 0;
  return (
    <div class={conversation > 1 ? "step inner" : "step"}>
      {feedback && (
        <>
          <p class="muted">Sent back after {duration(request.at - replyBefore.at)}</p>
          <Messages messages={added} />
        </>
      )}
      <div class="row">
        <h3>Request {step}</h3>
        {conversation > 1 && <span class="badge">for {request.stub}</span>}
        <code>{model}</code>
        <span class="muted">{facts.filter(Boolean).join(" · ")}</span>
      </div>
      <Disclosure title={sent ? "Body" : "Messages"}>
        {() => (sent ? <JsonCode value={sent.body} /> : <Messages messages={added} />)}
      </Disclosure>
      {(reply || text) && <Messages messages={[reply?.message ?? { role: "assistant", content: text?.text ?? "" }]} />}
      {unanswered && <p class="box error text">{unanswered.reason}</p>}
    </div>
  );
}

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

import { convertFileListToFileUIParts, type FileUIPart } from "ai";

export interface Draft {
  text: string;
  files: FileUIPart[];
}

interface Props {
  draft: Draft;
  setDraft(change: (draft: Draft) => Draft): void;
  send(draft: Draft): void;
  /** Given while a reply is being written. */
  stop: (() => void) | undefined;
}

export function Composer({ draft, setDraft, send, stop }: Props) {
  const canSend = !stop && (draft.text.trim() !== "" || draft.files.length > 0);

  function submit(event: { preventDefault(): void }) {
    event.preventDefault();
    if (!canSend) return;
    send(draft);
    setDraft(() => ({ text: "", files: [] }));
  }

  async function attach(input: HTMLInputElement) {
    const added = await convertFileListToFileUIParts(input.files ?? undefined);
    setDraft(({ text, files }) => ({ text, files: [...files, ...added] }));
    input.value = "";
  }

  return (
    <form className="composer" onSubmit={submit}>
      <textarea
        aria-label="Message"
        placeholder="Ask about an order"
        rows={1}
        value={draft.text}
        onChange={({ target: { value } }) => setDraft(({ files }) => ({ text: value, files }))}
        onKeyDown={(event) =>
          event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && submit(event)
        }
      />
      <label className="button">
        Attach
        <input type="file" multiple onChange={({ target }) => attach(target)} />
      </label>
      {draft.files.map((file, index) => (
        <button
          key={index}
          type="button"
          className="chip"
          aria-label={`Remove ${file.filename}`}
          onClick={() => setDraft(({ text, files }) => ({ text, files: files.toSpliced(index, 1) }))}
        >
          × {file.filename}
        </button>
      ))}
      {stop ? (
        <button key="stop" type="button" className="primary" onClick={stop}>
          Stop
        </button>
      ) : (
        <button type="submit" className="primary" disabled={!canSend}>
          Send
        </button>
      )}
    </form>
  );
}

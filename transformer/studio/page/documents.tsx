// A text or a PDF as a string argument.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { toBase64 } from "../../../src/entries/internal-browser.js";
import type { DocumentText } from "../protocol.js";
import { post } from "./api.js";
import { useStored } from "./stored.js";

type Pages = DocumentText["pages"];

/** The pages belong to the very text of their PDF, so one that was edited has none. */
function fingerprint(text: string): string {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return `${text.length} ${hash}`;
}

/** Knows the pages of each PDF that was picked in this tab. */
export function usePages(): { pagesOf(text: string): Pages; remember(document: DocumentText): void } {
  const [known, setKnown] = useStored<Record<string, Pages>>("pages", {});
  return {
    pagesOf: (text) => known[fingerprint(text)] ?? [],
    remember: ({ text, pages }) => setKnown({ ...known, [fingerprint(text)]: pages }),
  };
}

export function TextFromFile({ path, onText }: { path: string; onText(text: string): void }): JSX.Element {
  const { remember } = usePages();
  const [note, setNote] = useState("");
  // Other fields may be edited while a file is read.
  const latest = useRef(onText);
  latest.current = onText;
  const read = async (input: HTMLInputElement): Promise<void> => {
    const file = input.files?.[0];
    if (!file) return;
    setNote(`Reading ${file.name}…`);
    const data = toBase64(new Uint8Array(await file.arrayBuffer()));
    // So that the same file can be picked again.
    input.value = "";
    await post<DocumentText | { problem: string }>("/document", { name: file.name, data }, {}, (answer) => {
      if ("problem" in answer) return setNote(answer.problem);
      const { pagesWithoutText } = answer;
      setNote(pagesWithoutText.length > 0 ? `Blank or scanned pages, left out: ${pagesWithoutText.join(", ")}.` : "");
      remember(answer);
      latest.current(answer.text);
    });
  };
  return (
    <>
      <label class="picker from-file">
        <input
          type="file"
          aria-label={`Read ${path} from a file`}
          accept=".txt,.text,.md,.markdown,.pdf,text/*"
          onChange={(event) => read(event.currentTarget).catch((error) => setNote(error.message))}
        />
        Text or PDF…
      </label>
      {note && (
        <span class="file-note text" role="status">
          {note}
        </span>
      )}
    </>
  );
}

import type { JSX } from "preact";
import type { Source } from "../../../src/entries/internal-browser.js";
import { Panel } from "./widgets.js";

/** The pages that a web search found. */
export function Sources({ sources }: { sources: Source[] }): JSX.Element | null {
  if (sources.length === 0) return null;
  return (
    <Panel title="Sources">
      <ol class="bullets sources">
        {sources.map(({ url, title, citedText }) => (
          <li key={url} class="text">
            {/* A referrer would hold the studio's token. */}
            <a href={/^https?:\/\//i.test(url) ? url : undefined} target="_blank" rel="noreferrer">
              {title || url}
            </a>{" "}
            {title && <span class="muted">{url}</span>}
            {citedText && <blockquote>{citedText}</blockquote>}
          </li>
        ))}
      </ol>
    </Panel>
  );
}

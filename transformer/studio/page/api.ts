import { useEffect, useState } from "preact/hooks";
import type { Catalog, Evals } from "../protocol.js";

/** Posts to the server, and gives each line of its answer as it comes. */
export async function post<Line>(
  path: string,
  body: object,
  options: Pick<RequestInit, "signal" | "keepalive"> = {},
  onLine?: (line: Line) => void,
): Promise<void> {
  const headers = { authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body), ...options });
  if (!response.ok || !response.body) throw new Error(await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = read.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    for (const line of lines) onLine?.(JSON.parse(line));
  }
}

/** Also when a file of cases is added or deleted, which leaves the catalog as it is. */
const PROJECT_CHANGED = "projectchange";

/** The catalog as it changes. `isLost` once the server has gone: a new one would have another token. */
export function useCatalog(shared: Catalog | undefined): { catalog?: Catalog; isLost: boolean } {
  const [catalog, setCatalog] = useState(shared);
  const [isLost, setLost] = useState(false);
  useEffect(() => {
    if (shared) return;
    // A browser allows six connections to a server, so a tab in the background gives up its own.
    let following: AbortController | undefined;
    const follow = (): void => {
      following?.abort();
      if (document.hidden && following) return;
      following = new AbortController();
      const { signal } = following;
      const end = (): void => void (signal.aborted || setLost(true));
      setLost(false);
      // Views detect an edit by getting a new catalog object.
      const keep = (next: Catalog): void => {
        setCatalog((old) => (old?.revision === next.revision ? old : next));
        dispatchEvent(new Event(PROJECT_CHANGED));
      };
      post("/catalog", {}, { signal }, keep).then(end, end);
    };
    follow();
    document.addEventListener("visibilitychange", follow);
  }, [shared]);
  return { catalog, isLost };
}

/** A stub's cases and reports. It is asked for again when the project or one of `causes` changes. */
export function useEvals(stub: string, ...causes: unknown[]): Evals | undefined {
  const [evals, setEvals] = useState<Evals>();
  const [change, setChange] = useState<Event>();
  useEffect(() => {
    const asking = new AbortController();
    addEventListener(PROJECT_CHANGED, setChange, { signal: asking.signal });
    // `useCatalog` reports a lost server.
    post("/evals", { stub }, { signal: asking.signal }, setEvals).catch(() => {});
    return () => asking.abort();
  }, [stub, change, ...causes]);
  return evals;
}

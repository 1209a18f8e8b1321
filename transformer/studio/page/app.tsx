import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Catalog, Entry, Trial } from "../protocol.js";
import { Renames } from "../renames.js";
import { useCatalog } from "./api.js";
import { Problems, StubView, TypeView } from "./entry.js";
import { Sidebar } from "./sidebar.js";
import { moveStored } from "./stored.js";
import { moveTrials, runningTrials, useTrial } from "./trials.js";
import { linkTo } from "./widgets.js";

export function App({ shared }: { shared: Catalog | undefined }): JSX.Element {
  const { catalog, isLost } = useCatalog(shared);
  const entries = catalog ? [...catalog.stubs, ...catalog.types] : [];
  const entry = useOpenEntry(catalog, entries);
  useEffect(() => {
    document.title = [entry?.name, catalog?.project, "declaim studio"].filter(Boolean).join(" · ");
  }, [entry?.name, catalog?.project]);

  const lost = isLost && (
    <p class="box error" role="alert">
      The studio has stopped. Start it again, and open the URL that it prints.
    </p>
  );
  if (!catalog) return <main>{lost || <p class="muted">Reading the project…</p>}</main>;
  const stub = catalog.stubs.find((one) => one === entry);
  const type = catalog.types.find((one) => one === entry);
  return (
    <>
      <Sidebar catalog={catalog} current={entry?.id} status={shared ? "read-only" : isLost ? "stopped" : "live"} />
      <main key={entry?.id}>
        {lost}
        {catalog.failure && (
          <p class="box error" role="alert">
            The project cannot be read, so this is how it last was: {catalog.failure}
          </p>
        )}
        {catalog.problems.length > 0 && (
          <details class="project-problems" open={!entry || (stub && !stub.details && stub.problems.length === 0)}>
            <summary>Problems elsewhere in the project: {catalog.problems.length}</summary>
            <Problems problems={catalog.problems} />
          </details>
        )}
        {runningTrials().map(
          (one) => !entries.some(({ id }) => id === one.stub) && <Leftover key={one.action + one.stub} {...one} />,
        )}
        {stub && <StubView stub={stub} catalog={catalog} isLive={!shared} />}
        {type && <TypeView type={type} catalog={catalog} />}
        {!entry && entries.length > 0 && <p class="muted">This is no longer in the project. Pick another.</p>}
        {entries.length === 0 && (
          <>
            <h1>No stubs yet</h1>
            <p>Write one in any file of the project:</p>
            <pre class="code">{FIRST_STUB}</pre>
          </>
        )}
      </main>
    </>
  );
}

/** A trial of a stub that has left the project, and so has no view with a Stop button. */
function Leftover({ stub, action }: Pick<Trial, "stub" | "action">): JSX.Element | null {
  const { latest, stop } = useTrial(stub, action);
  if (!latest?.isBusy) return null;
  return (
    <p class="box warning">
      <code>{stub}</code> is not in the project, but its {action} goes on.{" "}
      <button type="button" class="small" onClick={stop}>
        Stop
      </button>
    </p>
  );
}

const renames = new Renames();

/** The entry that the address names. It stays open when others are added, and when it is renamed. */
function useOpenEntry(catalog: Catalog | undefined, entries: Entry[]): Entry | undefined {
  const [, redraw] = useState({});
  useEffect(() => addEventListener("hashchange", () => redraw({})), []);
  const open = (id: string): void => history.replaceState(null, "", linkTo(id));
  // Not in an effect, which would first draw the stub as gone.
  useMemo(() => {
    for (const [old, id] of renames.find(catalog?.stubs ?? [])) {
      moveStored(old, id);
      moveTrials(old, id);
      if (location.hash === linkTo(old)) open(id);
    }
  }, [catalog]);
  if (location.hash.length <= 1 && entries[0]) open(entries[0].id);
  return entries.find(({ id }) => linkTo(id) === location.hash);
}

const FIRST_STUB = `/** @prompt Name three rivers of {country}. */
export declare function rivers(country: string): Promise<string[]>;`;

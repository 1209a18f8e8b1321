import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Catalog, Entry } from "../protocol.js";
import { useStored } from "./stored.js";
import { linkTo } from "./widgets.js";

interface Props {
  catalog: Catalog;
  current: string | undefined;
  status: string;
}

export function Sidebar({ catalog, current, status }: Props): JSX.Element {
  const [query, setQuery] = useState("");
  const [search, list] = [useRef<HTMLInputElement>(null), useRef<HTMLElement>(null)];
  const words = query.toLowerCase().split(/\s+/);
  const fits = ({ name, file }: Entry): boolean =>
    words.every((word) => `${name} ${file}`.toLowerCase().includes(word));
  const groups = new Map<string, Entry[]>();
  const add = (title: string, entry: Entry): unknown => groups.set(title, [...(groups.get(title) ?? []), entry]);
  for (const stub of catalog.stubs.filter(fits)) add(stub.file, stub);
  for (const type of catalog.types.filter(fits)) add("Registered types", type);
  const ids = [...groups.values()].flat().map(({ id }) => id);
  // The list is one stop for Tab, however long it is.
  const stop = ids.find((id) => id === current) ?? ids[0];

  useEffect(() => {
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || (event.target as Element).matches("input, textarea, select")) return;
      event.preventDefault();
      search.current?.select();
    });
  }, [search]);
  useEffect(() => {
    if (current) list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [current, list]);

  const move = (event: KeyboardEvent): void => {
    const links = [...(list.current?.querySelectorAll("a") ?? [])];
    const at = links.indexOf(event.target as HTMLAnchorElement);
    const moves = at < 0 ? { Enter: 0 } : { ArrowUp: at - 1, Home: 0, End: links.length - 1 };
    const next = ({ ArrowDown: at + 1, ...moves } as Record<string, number | undefined>)[event.key];
    if (next === undefined) return;
    event.preventDefault();
    (next < 0 ? search.current : links[next])?.focus();
    links[next]?.click();
  };

  return (
    <aside>
      <header>
        <strong>declaim studio</strong>
        <span class={`badge ${status === "live" ? "good" : ""}`}>{status}</span>
      </header>
      <input
        ref={search}
        type="search"
        aria-label="Find a stub or type"
        placeholder="Press / to find"
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
        onKeyDown={move}
      />
      <nav ref={list} aria-label="Stubs and types" onKeyDown={move}>
        {[...groups].map(([title, entries]) => (
          <section key={title}>
            <h2>{title}</h2>
            {entries.map(({ id, name, problems }) => {
              const severity = problems.find((one) => one.severity === "error")?.severity ?? problems[0]?.severity;
              return (
                <a
                  key={id}
                  href={linkTo(id)}
                  tabIndex={id === stop ? 0 : -1}
                  aria-current={id === current || undefined}
                >
                  <span>{name}</span>
                  {severity && <span class={`badge ${severity}`}>{severity}</span>}
                </a>
              );
            })}
          </section>
        ))}
        {ids.length === 0 && query && <p class="muted">Nothing matches.</p>}
      </nav>
      <Theme />
    </aside>
  );
}

function Theme(): JSX.Element {
  const [scheme, setScheme] = useStored("theme", "light dark");
  useEffect(() => document.documentElement.style.setProperty("color-scheme", scheme), [scheme]);
  return (
    <label class="theme">
      Theme
      <select value={scheme} onChange={(event) => setScheme(event.currentTarget.value)}>
        <option value="light dark">System</option>
        <option value="light">Light</option>
        <option value="dark">Dark</option>
      </select>
    </label>
  );
}

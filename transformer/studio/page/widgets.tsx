import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Failure } from "../protocol.js";

export function linkTo(id: string): string {
  return `#${encodeURI(id)}`;
}

interface TabsProps<Name extends string> {
  label: string;
  names: readonly Name[];
  current: Name;
  onPick(name: Name): void;
  isMain?: boolean;
}

export function Tabs<Name extends string>({ label, names, current, onPick, isMain }: TabsProps<Name>): JSX.Element {
  const move = (event: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = (names.indexOf(current) + step + names.length) % names.length;
    ((event.currentTarget as Element).children[next] as HTMLElement).focus();
    onPick(names[next] as Name);
  };
  return (
    <div role="tablist" aria-label={label} class={isMain ? "tabs" : "switch"} onKeyDown={move}>
      {names.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === current}
          tabIndex={name === current ? 0 : -1}
          onClick={() => onPick(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

export function Panel(props: { title: string; tools?: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <section class="panel" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.tools}
      </header>
      <div class="body">{props.children}</div>
    </section>
  );
}

/** Its content is drawn only once it is open. */
export function Disclosure({ title, children }: { title: string; children: () => ComponentChildren }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {isOpen && children()}
    </details>
  );
}

const TOKEN =
  /("(?:[^"\\\n]|\\.)*")(:)?|(\/\*.*?\*\/)|(?<![\w$.])(?:(-?\d[\d.]*|true|false|null|undefined)|(import|from|as|function|return|var|const|let|if|else|for|new|switch|case))(?![\w$:])/g;
const MAX_COLOURED = 100_000;

function coloured(text: string): ComponentChildren {
  if (text.length > MAX_COLOURED) return text;
  const parts: ComponentChildren[] = [];
  let end = 0;
  for (const { 0: token, 1: string, 2: colon, 3: comment, 4: constant, index } of text.matchAll(TOKEN)) {
    const kind = colon ? "key" : string ? "string" : comment ? "muted" : constant ? "constant" : "keyword";
    parts.push(text.slice(end, index), <span class={kind}>{token}</span>);
    end = index + token.length;
  }
  return [...parts, text.slice(end)];
}

export function Code({ text }: { text: string }): JSX.Element {
  const [copied, setCopied] = useState<string>();
  const content = useMemo(() => coloured(text), [text]);
  return (
    <div class="copyable">
      <button
        type="button"
        class="small"
        onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}
      >
        {copied === text ? "Copied" : "Copy"}
      </button>
      <pre class="code">{content}</pre>
    </div>
  );
}

export function JsonCode({ value }: { value: unknown }): JSX.Element {
  return <Code text={useMemo(() => JSON.stringify(value, undefined, 2), [value])} />;
}

export function FailureBox({ failure: { name, message, issues, stack } }: { failure: Failure }): JSX.Element {
  return (
    <div class="box error" role="alert">
      <p class="text">
        <strong>{name}</strong> {message}
      </p>
      {issues && (
        <table>
          <thead>
            <tr>
              <th>Path</th>
              <th>Expected</th>
              <th>Received</th>
            </tr>
          </thead>
          <tbody>
            {issues.map(({ path, expected, received }) => (
              <tr key={path + expected}>
                <td>
                  <code>{path}</code>
                </td>
                <td>{expected}</td>
                <td>{received}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {stack && <Disclosure title="Stack">{() => <pre>{stack}</pre>}</Disclosure>}
    </div>
  );
}

export function Notes({ notes }: { notes: readonly string[] }): JSX.Element {
  return (
    <>
      {notes.map((note) => (
        <p key={note} class="box warning text">
          {note}
        </p>
      ))}
    </>
  );
}

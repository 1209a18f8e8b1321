import type { JSX } from "preact";

/**
 * A button that acts once for a double click. The second click, or a held key, would otherwise start the work again,
 * or land on what the first has put in its place.
 */
export function Button({ onClick, ...props }: JSX.IntrinsicElements["button"] & { onClick?(): void }): JSX.Element {
  return (
    <button
      type="button"
      {...props}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
      onClick={(event) => (event.detail > 1 || props["aria-disabled"] ? event.preventDefault() : onClick?.())}
    />
  );
}

/** Submits its form. Stop is always there, so that nothing moves under the pointer. */
export function RunButtons(props: {
  label: string;
  isRunning: boolean;
  isDisabled?: boolean;
  onStop(): void;
}): JSX.Element {
  const { label, isRunning, isDisabled, onStop } = props;
  return (
    <>
      <Button type="submit" class="primary" aria-disabled={isRunning || isDisabled} title="Ctrl+Enter or ⌘+Enter">
        {label}
      </Button>
      <Button aria-disabled={!isRunning} onClick={onStop}>
        Stop
      </Button>
    </>
  );
}

/** The handlers of a form that Ctrl+Enter submits too. */
export function submitting(start: () => void): Pick<JSX.IntrinsicElements["form"], "onSubmit" | "onKeyDown"> {
  return {
    onSubmit(event) {
      event.preventDefault();
      start();
    },
    onKeyDown(event) {
      if (event.key !== "Enter") return;
      const isShortcut = event.ctrlKey || event.metaKey;
      if (isShortcut || (event.repeat && event.target instanceof HTMLInputElement)) event.preventDefault();
      if (isShortcut && !event.repeat) start();
    },
  };
}

export function Download({ name, text }: { name: string; text(): string }): JSX.Element {
  const download = (): void => {
    const href = URL.createObjectURL(new Blob([text()], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  };
  return (
    <Button class="small" onClick={download}>
      Download
    </Button>
  );
}

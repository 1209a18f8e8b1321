// The texts that a result quotes. Choosing a field of the result shows its place in them.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { groupBy } from "../../../src/entries/internal-browser.js";
import type { QuotedText } from "../protocol.js";
import { usePages } from "./documents.js";
import { counted, facts } from "./figures.js";
import { piecesOf, type Span, spansOf } from "./quote-pieces.js";
import { Panel } from "./widgets.js";

/** A long text shows only this many characters on each side of the chosen passage, so that it is drawn at once. */
const REACH = 5000;

export interface Place extends Span {
  source: QuotedText;
  page?: number;
}

export interface Quoting {
  /** By a field's path. */
  places: Map<string, Place[]>;
  picked?: Place;
  /** Picking a field again goes to its next place. */
  pick(path: string): void;
}

export function useQuoting(texts: QuotedText[] | undefined): Quoting {
  const { pagesOf } = usePages();
  const [picked, setPicked] = useState<Place>();
  const places = useMemo(() => {
    const all = (texts ?? []).flatMap((source) => {
      const pages = pagesOf(source.text);
      const pageOf = (span: Span): number | undefined => pages.findLast(({ start }) => start <= span.start)?.number;
      return spansOf(source).map((span) => ({ ...span, source, page: pageOf(span) }));
    });
    return groupBy(all, ({ path }) => path);
  }, [texts]);
  const pick = (path: string): void => {
    const own: Place[] = places.get(path) ?? [];
    setPicked(own[(own.indexOf(picked as Place) + 1) % own.length]);
  };
  return { places, picked: picked && texts?.includes(picked.source) ? picked : undefined, pick };
}

export function Quotes({ source, quoting }: { source: QuotedText; quoting: Quoting }): JSX.Element {
  const picked = quoting.picked?.source === source ? quoting.picked : undefined;
  const others = (picked && quoting.places.get(picked.path)) ?? [];
  const where = picked
    ? facts(
        picked.path,
        picked.page !== undefined && `page ${picked.page}`,
        others.length > 1 && `place ${others.indexOf(picked) + 1} of ${others.length}`,
      )
    : "Choose a marked field to find it";
  return (
    <Panel title={`Quotes from ${source.parameter}`} tools={<span class="muted">{where}</span>}>
      <MarkedText source={source} quoting={quoting} />
    </Panel>
  );
}

export function MarkedText({ source, quoting }: { source: QuotedText; quoting: Quoting }): JSX.Element {
  const { text } = source;
  const spans = [...quoting.places.values()].flat().filter((place) => place.source === source);
  const picked = spans.find((span) => span === quoting.picked);
  const { start = 0, end = 0 } = picked ?? spans[0] ?? {};
  const [from, to] = text.length > 2 * REACH ? [Math.max(start - REACH, 0), end + REACH] : [0, text.length];
  const box = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    const shown = box.current as HTMLElement;
    const mark = shown.querySelector<HTMLElement>(picked ? ".picked" : "mark");
    shown.scrollTop = (mark?.offsetTop ?? 0) - shown.clientHeight / 3;
    if (picked) shown.scrollIntoView({ block: "nearest" });
  }, [picked, source]);
  const isPicked = (at: number): boolean => picked !== undefined && at >= start && at < end;
  return (
    <p ref={box} class="text quoted">
      {from > 0 && <span class="muted left-out">{counted(from, "character")} before this</span>}
      {piecesOf(text, spans, from, Math.min(to, text.length)).map(({ text, start, paths }) =>
        paths.length === 0 ? (
          text
        ) : (
          <mark key={start} title={paths.join(", ")} class={isPicked(start) ? "picked" : undefined}>
            {text}
          </mark>
        ),
      )}
      {to < text.length && <span class="muted left-out">{counted(text.length - to, "character")} after this</span>}
    </p>
  );
}

import { useEffect, useState } from "preact/hooks";
import type { Trial, TrialEvent } from "../protocol.js";
import { post } from "./api.js";

type EventOf<Type> = Extract<TrialEvent, { type: Type }>;

/** One trial, as far as it has come. */
export class Progress {
  events: TrialEvent[] = [];
  isBusy = true;
  readonly controller = new AbortController();

  /** `project` is the project as it was at the start. */
  constructor(readonly project?: object) {}

  all<Type extends TrialEvent["type"]>(type: Type): EventOf<Type>[] {
    return this.events.filter((event): event is EventOf<Type> => event.type === type);
  }

  last<Type extends TrialEvent["type"]>(type: Type): EventOf<Type> | undefined {
    return this.all(type).at(-1);
  }

  add(event: TrialEvent): void {
    // Each of these holds all that has come so far.
    const stepOf = (one: TrialEvent): number | undefined => ("step" in one ? one.step : undefined);
    if (event.type === "text" || event.type === "partial")
      this.events = this.events.filter((old) => old.type !== event.type || stepOf(old) !== stepOf(event));
    this.events.push(event);
  }
}

interface Slot {
  latest?: Progress;
  finished?: Progress;
  redraw?(): void;
}

// Kept outside the components, so that a run goes on while another stub is looked at.
const slots = new Map<string, Slot>();

export interface TrialState extends Omit<Slot, "redraw"> {
  start(fields: Partial<Trial>, project?: object): void;
  stop(): void;
}

export function useTrial(stub: string, action: Trial["action"]): TrialState {
  const key = `${action} ${stub}`;
  const slot = slots.get(key) ?? {};
  slots.set(key, slot);
  const [, redraw] = useState({});
  slot.redraw = () => redraw({});
  const stop = (): void => slot.latest?.controller.abort();

  async function start(fields: Partial<Trial>, project?: object): Promise<void> {
    stop();
    const progress = new Progress(project);
    const { signal } = progress.controller;
    slot.latest = progress;
    slot.redraw?.();
    try {
      await post<TrialEvent>("/trial", { ...fields, stub, action }, signal, (event) => {
        progress.add(event);
        slot.redraw?.();
      });
    } catch (error) {
      const [name, message] = signal.aborted
        ? ["Stopped.", ""]
        : ["The studio did not take it:", (error as Error).message];
      progress.add({ type: "failure", name, message });
    }
    progress.isBusy = false;
    if (slot.latest === progress) slot.finished = progress;
    slot.redraw?.();
  }
  return { latest: slot.latest, finished: slot.finished, start, stop };
}

const TYPING_PAUSE_MS = 200;

/** Starts a trial again whenever its fields or the project change. */
export function useRepeated({ start }: TrialState, fields: Partial<Trial> | undefined, project: object): void {
  useEffect(() => {
    if (!fields) return;
    const timer = setTimeout(() => start(fields), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [JSON.stringify(fields), project]);
}

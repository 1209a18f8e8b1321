import { useEffect, useState } from "preact/hooks";
import type { RequestedCall } from "../../../src/entries/internal-browser.js";
import type { Line, Trial, TrialEvent } from "../protocol.js";
import { post } from "./api.js";

export type EventOf<Type> = Extract<TrialEvent, { type: Type }>;

/** One trial, as far as it has come. */
export class Progress {
  events: TrialEvent[] = [];
  isBusy = true;
  isStopped = false;
  readonly id = crypto.randomUUID();
  private readonly controller = new AbortController();

  /** `project` is the state that it was started from: usually the catalog at that time. */
  constructor(
    readonly fields: Partial<Trial>,
    readonly project?: object,
  ) {}

  /** Starts it, and takes its events until the last. */
  async follow(onEvent: () => void): Promise<void> {
    const { id, fields } = this;
    const { signal } = this.controller;
    let hasMore = false;
    const take = (line: Line): void => {
      hasMore = line.type === "more";
      if (line.type === "more") return;
      this.add(line);
      onEvent();
    };
    try {
      await post("/trial", { ...fields, id }, { signal }, take);
      while (hasMore) {
        hasMore = false;
        await post("/more", { id }, { signal }, take);
      }
    } catch (error) {
      if (!this.isStopped) this.fail(error);
    }
    this.isBusy = false;
  }

  stop(): void {
    if (!this.isBusy || this.isStopped) return;
    this.isStopped = true;
    this.controller.abort();
    // Between two turns, the server has no connection whose end it could see.
    post("/stop", { id: this.id }, { keepalive: true }).catch(() => {});
  }

  decide(call: string, isApproved: boolean): void {
    post("/decide", { id: this.id, call, isApproved }).catch((error) => this.fail(error));
  }

  /** The calls that wait for approval. A model may give a later call the id of an earlier one. */
  undecided(): RequestedCall[] {
    const asked = this.last("approval");
    const since = asked ? this.events.slice(this.events.indexOf(asked)) : [];
    return asked?.calls.filter(({ id }) => !since.some((one) => one.type === "decided" && one.call === id)) ?? [];
  }

  notes(): string[] {
    const hidden = this.last("hidden")?.names.join(" and ");
    return [...this.all("note").map(({ text }) => text), ...(hidden ? [`[redacted] stands for ${hidden}.`] : [])];
  }

  all<Type extends TrialEvent["type"]>(type: Type): EventOf<Type>[] {
    return this.events.filter((event): event is EventOf<Type> => event.type === type);
  }

  last<Type extends TrialEvent["type"]>(type: Type): EventOf<Type> | undefined {
    return this.all(type).at(-1);
  }

  private fail(error: unknown): void {
    this.add({ type: "failure", name: "The studio did not take it:", message: (error as Error).message });
  }

  private add(event: TrialEvent): void {
    // Each of these holds all that has come so far.
    const stepOf = (one: TrialEvent): number | undefined => ("step" in one ? one.step : undefined);
    if (["text", "partial", "progress", "working", "chunks"].includes(event.type))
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
addEventListener("pagehide", () => {
  for (const { latest } of slots.values()) latest?.stop();
});

/** Gives a stub's trials, whose keys are an action and its id, to its new id. */
export function moveTrials(oldId: string, newId: string): void {
  for (const [key, slot] of [...slots].filter(([key]) => key.endsWith(` ${oldId}`)))
    slots.set(key.slice(0, -oldId.length) + newId, slot).delete(key);
}

/** The stub and the action of each trial that is running. */
export function runningTrials(): { stub: string; action: Trial["action"] }[] {
  return [...slots].flatMap(([key, { latest }]) =>
    latest?.isBusy ? { stub: key.slice(key.indexOf(" ") + 1), action: latest.fields.action as Trial["action"] } : [],
  );
}

export interface TrialState extends Omit<Slot, "redraw"> {
  /** Gives the trial once it has ended. */
  start(fields: Partial<Trial>, project?: object): Promise<Progress>;
  stop(): void;
}

export function useTrial(stub: string, action: Trial["action"]): TrialState {
  const key = `${action} ${stub}`;
  const slot = slots.get(key) ?? {};
  slots.set(key, slot);
  const [, redraw] = useState({});
  slot.redraw = () => redraw({});
  const stop = (): void => slot.latest?.stop();

  async function start(fields: Partial<Trial>, project?: object): Promise<Progress> {
    stop();
    const progress = new Progress({ ...fields, stub, action }, project);
    slot.latest = progress;
    slot.redraw?.();
    await progress.follow(() => slot.redraw?.());
    if (slot.latest === progress) slot.finished = progress;
    slot.redraw?.();
    return progress;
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

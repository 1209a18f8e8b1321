// Follows stubs through edits that change their ids, so that their forms, runs and reports are kept.
import type { StubEntry } from "./protocol.js";

export class Renames {
  /** Every stub as it last was with no errors. One may be missing for a while, in the middle of an edit. */
  readonly known = new Map<string, StubEntry>();

  /** The old and the new id of each stub that was renamed, or moved to another file, since the last call. */
  find(stubs: readonly StubEntry[]): Map<string, string> {
    const ids = new Set(stubs.map(({ id }) => id));
    const valid = stubs.filter(({ details }) => details);
    const gone = [...this.known.values()].filter(({ id }) => !ids.has(id));
    const added = new Set(valid.filter(({ id }) => !this.known.has(id)));
    const renames = new Map<string, string>();
    for (const isSame of EVIDENCE) {
      for (const old of gone.filter(({ id }) => !renames.has(id))) {
        const now = [...added].find((stub) => isSame(old, stub));
        if (!now) continue;
        renames.set(old.id, now.id);
        added.delete(now);
        this.known.delete(old.id);
      }
    }
    for (const stub of valid) this.known.set(stub.id, stub);
    return renames;
  }
}

const allButName = ({ file, name, signature, details }: StubEntry): string =>
  JSON.stringify([file, signature.slice(name.length), details?.templates]);

/** Strongest first. A stub with another name and another prompt is another stub, wherever it stands. */
const EVIDENCE: ((old: StubEntry, now: StubEntry) => boolean)[] = [
  (old, now) => old.name === now.name,
  (old, now) => old.line === now.line && allButName(old) === allButName(now),
  (old, now) => allButName(old) === allButName(now),
];

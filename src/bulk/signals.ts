// The signals that abort a job's calls. On Node 20, a signal for each call would double a call's cost and the job's memory.
// One signal for all would keep every listener that an SDK leaves on it. So a few inputs share each.
import { setMaxListeners } from "node:events";
import { shortLived } from "../core/abort.js";

const INPUTS_PER_SIGNAL = 32;

export class Signals {
  /** How many open inputs use each. */
  private readonly users = new Map<AbortController, number>();
  private current = new AbortController();
  private taken = 0;

  take(): AbortController {
    if (this.taken++ % INPUTS_PER_SIGNAL === 0) {
      this.current = new AbortController();
      setMaxListeners(0, this.current.signal);
      shortLived.add(this.current.signal);
    }
    this.users.set(this.current, (this.users.get(this.current) ?? 0) + 1);
    return this.current;
  }

  release(controller: AbortController): void {
    const left = (this.users.get(controller) as number) - 1;
    if (left > 0) this.users.set(controller, left);
    else this.users.delete(controller);
  }

  abort(): void {
    for (const controller of this.users.keys()) controller.abort();
  }
}

// Runs work on many inputs, a few at a time. `map`, `bulk` and `evaluate` all use it.

export const DEFAULT_CONCURRENCY = 4;

export class Pool {
  private readonly controller = new AbortController();
  /** Aborted once no more work may start. Work that has begun goes on. */
  readonly stopped: AbortSignal = this.controller.signal;
  private failure: { error: unknown } | undefined;
  private running = 0;
  private sleepers: (() => void)[] = [];

  /** `capacity` gives how many may run now. Call `wake` when it grows. */
  constructor(private readonly capacity: () => number) {}

  /** The first error given is the one that `run` throws. */
  readonly stop = (error: unknown): void => {
    this.failure ??= { error };
    this.controller.abort();
    this.wake();
  };

  readonly wake = (): void => {
    if (this.sleepers.length > 0) for (const resume of this.sleepers.splice(0)) resume();
  };

  /** Settles at the next `wake`, which also follows the end of each piece of work. */
  changed(): Promise<void> {
    return new Promise((resolve) => this.sleepers.push(resolve));
  }

  /** Reads each input when there is room for it. An error stops the pool, and is thrown once running work has ended. */
  async run<T>(
    inputs: Iterable<T> | AsyncIterable<T>,
    work: (input: T) => Promise<void>,
    onAllRead?: () => void,
  ): Promise<void> {
    let isReading = true;
    this.read(inputs, work)
      .then(() => this.failure ?? onAllRead?.())
      .catch(this.stop)
      .finally(() => {
        isReading = false;
        this.wake();
      });
    // After a stop, the next input is not awaited: it may never come.
    while (this.running > 0 || (isReading && !this.failure)) await this.changed();
    if (this.failure) throw this.failure.error;
  }

  private async read<T>(inputs: Iterable<T> | AsyncIterable<T>, work: (input: T) => Promise<void>): Promise<void> {
    const startAndHasRoom = (input: T): boolean => {
      if (!this.failure) void this.start(input, work);
      return !this.failure && this.running < this.capacity();
    };
    // A list's first calls start at once, with the options that are in effect now.
    if (!(Symbol.asyncIterator in Object(inputs))) {
      for (const input of inputs as Iterable<T>) if (!startAndHasRoom(input) && !(await this.waitForRoom())) return;
    } else {
      for await (const input of inputs) if (!startAndHasRoom(input) && !(await this.waitForRoom())) return;
    }
  }

  /** Gives false if the pool stops first. */
  private async waitForRoom(): Promise<boolean> {
    while (!this.failure && this.running >= this.capacity()) await this.changed();
    return !this.failure;
  }

  private async start<T>(input: T, work: (input: T) => Promise<void>): Promise<void> {
    this.running++;
    try {
      await work(input);
    } catch (error) {
      this.stop(error);
    }
    this.running--;
    this.wake();
  }
}

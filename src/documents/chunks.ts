// Runs a stub on the chunks of one call's text.
import { mapLeaves, type RunPart } from "../call/compose.js";
import type { StubDefinition } from "../call/definition.js";
import { DEFAULT_CONCURRENCY, Pool } from "../call/pool.js";
import { currentScope } from "../call/scope.js";
import type { Stub } from "../call/stub.js";
import { ContextLengthError, SetupError, TruncatedError } from "../core/errors.js";
import type { Item } from "./join.js";
import type { ChunkedOptions } from "./options.js";
import { partContract } from "./part-contract.js";
import { type Range, split } from "./split.js";

/** If a chunk this short does not fit, the cause is not its length. */
const SHORTEST_TO_SPLIT = 200;

export function needsSplitting(error: unknown, { start, end }: Range): boolean {
  return (error instanceof ContextLengthError || error instanceof TruncatedError) && end - start > SHORTEST_TO_SPLIT;
}

export class Chunks {
  readonly text: string;
  private readonly path: (number | string)[];
  /** The calls on overlaps, which several lists may need. */
  private readonly overlaps = new Map<string, unknown>();

  constructor(
    private readonly stub: Stub,
    private readonly args: unknown[],
    private readonly options: ChunkedOptions,
    private readonly run: RunPart,
  ) {
    const { name, parameters = {} } = stub.definition;
    const { argument } = options;
    if (!Object.hasOwn(parameters, argument))
      throw new SetupError(
        `chunked: ${name} has no parameter "${argument}". It has: ${Object.keys(parameters).join(", ") || "none"}.`,
      );
    this.path = parameters[argument] as (number | string)[];
    const text = this.path.reduce((value: unknown, key) => Object(value)[key], args) ?? "";
    if (typeof text !== "string") throw new SetupError(`chunked: "${argument}" of ${name} must be a string.`);
    this.text = text;
  }

  /** Each chunk's answer, in the text's order. */
  async answers(size: number, overlap: number): Promise<Item[]> {
    const chunks = split(this.text, { start: 0, end: this.text.length }, size, overlap);
    const answers: Item[] = [];
    let total = chunks.length;
    const pool = this.pool();
    const { onChunks } = currentScope()?.harness ?? {};
    onChunks?.({ done: 0, total });
    const read = async (chunk: Range): Promise<void> => {
      try {
        answers.push({ value: await this.answer(chunk), chunk });
      } catch (error) {
        const pieces = needsSplitting(error, chunk) ? split(this.text, chunk, ...halved(chunk, overlap)) : [];
        if (pieces.length === 0) throw error;
        total += pieces.length - 1;
        // One by one, so that a prompt which never fits fails after a few calls.
        for (const piece of pieces) if (!pool.stopped.aborted) await read(piece);
        return;
      }
      this.options.onProgress?.({ done: answers.length, total });
      onChunks?.({ done: answers.length, total });
    };
    await pool.run(chunks, read);
    return answers.sort((a, b) => a.chunk.start - b.chunk.start || a.chunk.end - b.chunk.end);
  }

  readonly answersIn = async (ranges: Range[]): Promise<unknown[]> => {
    const keyOf = ({ start, end }: Range): string => `${start}-${end}`;
    const unknown = ranges.filter((range) => !this.overlaps.has(keyOf(range)));
    if (unknown.length > 0)
      await this.pool().run(unknown, async (range) => void this.overlaps.set(keyOf(range), await this.answer(range)));
    return ranges.map((range) => this.overlaps.get(keyOf(range)));
  };

  private pool(): Pool {
    return new Pool(() => this.options.concurrency ?? DEFAULT_CONCURRENCY);
  }

  private async answer({ start, end }: Range): Promise<unknown> {
    const { output } = this.stub.definition;
    const forChunk = (leaf: Stub): Stub => {
      const { definition } = leaf;
      // A composed stub may have parts of other types, such as a judge.
      if (
        definition.output !== output &&
        JSON.stringify(definition.output.parameters) !== JSON.stringify(output.parameters)
      )
        return leaf;
      const bind: StubDefinition["bind"] = (unbound, args) => {
        const bound = definition.bind?.(unbound, args) ?? unbound;
        return { ...bound, output: partContract(bound.output, this.options.argument, start) };
      };
      return { ...leaf, readsChunk: true, definition: { ...definition, bind, check: undefined } };
    };
    const args = replaced(this.args, this.path, this.text.slice(start, end)) as unknown[];
    return (await this.run(mapLeaves(this.stub, forChunk), args)).value;
  }
}

/** The size and overlap that make about two chunks of one. */
export function halved({ start, end }: Range, overlap: number): [size: number, overlap: number] {
  return [Math.ceil((end - start) * 0.6), Math.min(overlap, Math.floor((end - start) / 8))];
}

function replaced(value: unknown, [key, ...rest]: (number | string)[], text: string): unknown {
  if (key === undefined) return text;
  const copy = Array.isArray(value) ? [...value] : {};
  return Object.assign(copy, value, { [key]: replaced(Object(value)[key], rest, text) });
}

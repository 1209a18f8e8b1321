// Runs the inner stub for one assessed call: for its tokens' probabilities, or as a sample.
import type { RunPart } from "../call/compose.js";
import { converse } from "../call/converse.js";
import type { Job, RunResult } from "../call/job.js";
import type { Stub } from "../call/stub.js";
import { SetupError } from "../core/errors.js";
import type { Model, ModelReply } from "../core/model.js";
import { type Scores, scoreReply } from "./probabilities.js";
import { type Refusals, withLayers } from "./requests.js";
import { asSample, isRandom } from "./sampling.js";

/** What is known of a call beside its value. Journals hold these, so every later release must read them. */
interface Measured {
  isFallback: boolean;
  /** These three are only of a call that asked for probabilities. */
  scores?: Scores;
  hadTokens?: boolean;
  isRandom?: boolean;
}

export interface Answer extends Measured {
  result: RunResult<unknown>;
}

export class Asker {
  /** Which sample got each reply first. A reply is known by its id, or else as an object. */
  private readonly replies = new Map<unknown, { sample: number; isCached: boolean }>();

  constructor(
    private readonly part: Stub,
    private readonly args: unknown[],
    private readonly run: RunPart,
    private readonly refusals: Refusals,
  ) {}

  withProbabilities(): Promise<Answer> {
    return this.ask(undefined);
  }

  sample(number: number): Promise<Answer> {
    return this.ask(number);
  }

  private async ask(sample: number | undefined): Promise<Answer> {
    const { part } = this;
    const jobs: Job[] = [];
    const execute: Stub["execute"] = (args, caller) =>
      part.execute(args, {
        ...caller,
        converse: (given, jobArgs) => {
          const job = this.measuredJob(given, sample);
          jobs.push(job);
          return caller?.converse ? caller.converse(job, jobArgs) : converse(job);
        },
      });
    const result = await this.run({ ...part, execute }, this.args);
    // Only a composed stub has more than one, and it is always sampled.
    const all = jobs.map(({ measurement }) => measurement?.result as Measured | undefined);
    return { ...all[0], isFallback: all.some((one) => one?.isFallback), result };
  }

  private measuredJob(job: Job, sample: number | undefined): Job {
    const isSample = sample !== undefined;
    if (isSample && job.tools.length > 0) {
      throw new SetupError(
        `assess: ${job.name} has tools, which samples would run again. ` +
          "Use a model that gives token probabilities beside tools, and leave out the option samples.",
      );
    }
    let [first, wasRandom]: [Model | undefined, boolean] = [undefined, false];
    const settings = withLayers(job, {
      change(request, model) {
        first ??= model;
        if (isSample) return asSample(request, model, sample);
        wasRandom = isRandom(request, model);
        return { ...request, probabilities: true };
      },
      onReply: (reply, isCached) => this.refuseShared(reply, isCached, sample ?? 0),
      send: (request, next, model) =>
        this.refusals.send(request, isSample ? "temperature" : "probabilities", next, model),
    });
    const measurement: Job["measurement"] = {
      method: isSample ? `sample ${sample}` : "probabilities",
      take(call, reply, value, dialect) {
        const { model } = call;
        // A recording that is replayed with no model tries the one that it knows in each of its dialects.
        const isFallback =
          !job.settings.model && job.settings.harness ? nameOf(model) !== nameOf(first) : model !== first;
        const scores = isSample ? undefined : scoreReply(call, reply, value, dialect);
        const hadTokens = Boolean(reply.tokens?.some(({ logprob }) => typeof logprob === "number"));
        this.result = (
          isSample ? { isFallback } : { isFallback, scores, hadTokens, isRandom: wasRandom }
        ) satisfies Measured;
      },
    };
    return { ...job, settings, measurement };
  }

  /** A cache that ignores the number gives one reply to several samples, which would pass for agreement. */
  private refuseShared(reply: ModelReply, isCached: boolean, sample: number): void {
    // A short id, such as Ollama's three digits, may come twice by chance.
    const mark = reply.id && reply.id.length >= 24 ? reply.id : reply.message;
    const earlier = this.replies.get(mark) ?? { sample, isCached };
    this.replies.set(mark, earlier);
    if (earlier.sample === sample || !(isCached || earlier.isCached)) return;
    throw new SetupError(
      `assess: a middleware gave one reply to several samples of ${this.part.definition.name}. Add request.sample to its cache's key.`,
    );
  }
}

const nameOf = (model: Model | undefined): string => `${model?.provider}:${model?.name}`;

import type { Reply } from "../call/job.js";
import type { CallInfo, Harness } from "../call/options.js";
import type { DialectName } from "../core/dialect.js";
import { messageOf, ProviderError, SetupError } from "../core/errors.js";
import type { Model, ModelReply, ModelRequest } from "../core/model.js";
import { dialectsNamed } from "../schema/dialects.js";
import { RecordingFile } from "./file.js";
import { type Asked, keyOf, type RecordedModel, recordedModel, recordedReply, recordedRequest } from "./format.js";
import { mismatch } from "./mismatch.js";
import { play } from "./play.js";

/** What a file has for a request. The context is looked at only if version 1 has no reply, as that knew of none. */
interface Found {
  asked(): Asked;
  /** How often this request has been made before. */
  repeat: number;
  /** The replies from version 1, and then all of them. */
  earlier: Reply[];
  replies(): Reply[];
}

const copyOf = ({ earlier, ...reply }: Reply): Reply => ({ ...structuredClone(reply), ...(earlier && { earlier }) });

/** One test's use of a recording file. */
export class Recording {
  private readonly file: RecordingFile;
  private readonly timesAsked = new Map<string, number>();

  constructor(
    path: string,
    /** Gives a hash of a call's context, where the replies of different contexts are kept apart. */
    private readonly hashContext?: (context: unknown) => string | undefined,
  ) {
    this.file = RecordingFile.open(path);
  }

  /** Asks the model only what the file lacks. */
  recorder(model: Model | undefined): Harness {
    let cleaned: Promise<void> | undefined;
    const cannotWrite = (cause: unknown): never => {
      if (cause instanceof SetupError) throw cause;
      throw new SetupError(`The recording ${this.file.path} cannot be written: ${messageOf(cause)}`, { cause });
    };
    return {
      model: () => model,
      middleware: async (request, next, call) => {
        const { asked, repeat, replies, earlier } = this.lookUp(request, call);
        cleaned ??= this.file.cleanUp().catch(cannotWrite);
        await cleaned;
        const record = async (): Promise<ModelReply> => {
          const exchange = { stub: call.stub, ...asked() };
          // The whole reply is taken before any is given, so that a test which stops reading still records it.
          const reply = await next({ ...request, onReasoning: undefined }, { onDelta: call.onDelta && (() => {}) });
          return this.file
            .add({ ...exchange, replies: [recordedReply(reply)] }, repeat - earlier.length)
            .catch(cannotWrite);
        };
        return play(copyOf(earlier[repeat] ?? replies()[repeat] ?? (await record())), request, call.onDelta);
      },
    };
  }

  /** Answers from the file, as the call's model or, with none, as each model that the file knows. `advice` follows a miss. */
  player(model: Model | undefined, advice: string): Harness {
    /** By call: the forms of its request that the file lacks. */
    const misses = new Map<number, Asked[]>();
    return {
      model: (named, stub) => model ?? named ?? this.standIn(stub, advice),
      middleware: async (request, _, call) => {
        const { asked, repeat, replies, earlier } = this.lookUp(request, call);
        const reply = earlier[repeat] ?? replies()[repeat] ?? replies().at(-1);
        const before = misses.get(call.id) ?? [];
        misses.delete(call.id);
        if (reply) return play(copyOf(reply), request, call.onDelta);
        const missed = [...before, asked()];
        if (call.fallbacks.length === 0)
          throw mismatch(this.file.path, call.stub, this.file.exchanges.all, missed, advice);
        misses.set(call.id, missed);
        // The call moves to the next model, as it did when it was recorded.
        throw new ProviderError("Another model answered this request.", { provider: call.model.provider });
      },
    };
  }

  private lookUp(request: ModelRequest, { model, context }: CallInfo): Found {
    const { exchanges } = this.file;
    const plain = { model: recordedModel(model), request: recordedRequest(request) };
    const old = exchanges.hasVersion1 ? exchanges.find({ ...plain, version: 1 }) : undefined;
    const earlier = old?.replies.map((reply) => exchanges.rejections.asItWas(old, reply)) ?? [];
    const asked = (): Asked => ({ ...plain, context: this.hashContext?.(context) });
    const key = keyOf(old ?? asked());
    const repeat = this.timesAsked.get(key) ?? 0;
    this.timesAsked.set(key, repeat + 1);
    return { asked, repeat, earlier, replies: () => [...earlier, ...(exchanges.find(asked())?.replies ?? [])] };
  }

  private standIn(stub: string, advice: string): Model {
    const [first, ...fallbacks] = this.file.exchanges.modelsFor(stub).flatMap(asModels);
    if (!first) throw mismatch(this.file.path, stub, [], [], advice);
    return { ...first, fallbacks };
  }
}

/** Models that shape a request as the recorded one did. Several dialects can go by one name. */
function asModels(recorded: RecordedModel): Model[] {
  const generate = (): never => {
    throw new SetupError(`${recorded.provider}:${recorded.name} is known only from a recording, and cannot be asked.`);
  };
  // Each is a fallback of the others, so one that cannot search would refuse the call. It has no reply to give anyway.
  return dialectsNamed(recorded.dialect as DialectName).map((dialect) => ({
    ...recorded,
    canSearch: true,
    dialect,
    generate,
  }));
}

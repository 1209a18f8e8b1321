import { type Asked, type Exchange, keyOf, type RecordedModel } from "./format.js";
import { Rejections } from "./version-1.js";

/** A recording's exchanges, found by request in constant time. */
export class Exchanges {
  private readonly byKey = new Map<string, Exchange>();
  private readonly models = new Map<string, { model: RecordedModel; stubs: Set<string> }>();

  readonly rejections = new Rejections();
  hasVersion1 = false;

  constructor(exchanges: readonly Exchange[] = []) {
    for (const exchange of exchanges) this.add(exchange);
  }

  get all(): Exchange[] {
    return [...this.byKey.values()];
  }

  find(asked: Asked): Exchange | undefined {
    return this.byKey.get(keyOf(asked));
  }

  /** The replies to a known request go after those that it has. */
  add(exchange: Exchange): void {
    const { model, stub, replies } = exchange;
    const key = keyOf(exchange);
    const known = this.byKey.get(key);
    if (known) known.replies.push(...replies);
    else this.byKey.set(key, { ...exchange, replies: [...replies] });
    if (exchange.version === 1) this.rejections.add(exchange);
    this.hasVersion1 ||= exchange.version === 1;
    const modelKey = JSON.stringify(model);
    this.models.set(modelKey, { model, stubs: (this.models.get(modelKey)?.stubs ?? new Set<string>()).add(stub) });
  }

  /** Every model that answered, first those that answered this stub. */
  modelsFor(stub: string): RecordedModel[] {
    return [...this.models.values()]
      .sort((a, b) => Number(b.stubs.has(stub)) - Number(a.stubs.has(stub)))
      .map(({ model }) => model);
  }
}

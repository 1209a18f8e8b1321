import type { JsonObject } from "../core/json.js";
import { type Asked, type Exchange, keyOf, type RecordedModel } from "./format.js";
import { Rejections } from "./version-1.js";

/** A recording's exchanges, found by request in constant time. */
export class Exchanges {
  private readonly byKey = new Map<string, Exchange>();
  private readonly byAnyOrder = new Map<string, Exchange>();
  private readonly models = new Map<string, { model: RecordedModel; stubs: Set<string> }>();

  readonly rejections = new Rejections();
  hasVersion1 = false;

  constructor(exchanges: readonly Exchange[] = []) {
    for (const exchange of exchanges) this.add(exchange);
  }

  get all(): Exchange[] {
    return [...this.byKey.values()];
  }

  /** A reply's tool results match in any order, as that is only the order in which calls were approved or declined. */
  find(asked: Asked): Exchange | undefined {
    return this.byKey.get(keyOf(asked)) ?? (hasResults(asked) ? this.byAnyOrder.get(keyInAnyOrder(asked)) : undefined);
  }

  /** The replies to a known request go after those that it has. */
  add(exchange: Exchange): void {
    const { model, stub, replies } = exchange;
    const key = keyOf(exchange);
    const known = this.byKey.get(key);
    if (known) known.replies.push(...replies);
    else this.byKey.set(key, { ...exchange, replies: [...replies] });
    if (!known && hasResults(exchange)) this.byAnyOrder.set(keyInAnyOrder(exchange), this.byKey.get(key) as Exchange);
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

function hasResults({ request }: Asked): boolean {
  return request.messages.some(({ role }) => role === "tool");
}

function keyInAnyOrder(asked: Asked): string {
  return keyOf({ ...asked, request: { ...asked.request, messages: withResultsSorted(asked.request.messages) } });
}

function withResultsSorted(messages: readonly JsonObject[]): JsonObject[] {
  let turn = 0;
  const placed = messages.map((message) => {
    if (message.role === "tool") return { message, turn, id: String(message.toolCallId) };
    // A stub that waited for an approval keeps its own messages in its call.
    const toolCalls = (message.toolCalls as JsonObject[] | undefined)?.map((call) =>
      Array.isArray(call.paused) ? { ...call, paused: withResultsSorted(call.paused) } : call,
    );
    return { message: { ...message, toolCalls }, turn: ++turn, id: "" };
  });
  return placed.sort((a, b) => a.turn - b.turn || (a.id < b.id ? -1 : 1)).map(({ message }) => message);
}

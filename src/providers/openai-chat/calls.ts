import { sameValue } from "../../codec/decode/equality.js";
import { parsed } from "../../codec/decode/json-text.js";
import { isObject } from "../../core/json.js";
import { type Call, type ReplyBuilder, toolName } from "../shared/reply-builder.js";
import type { ChatState } from "./preset.js";

export interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown } | null;
  extra_content?: unknown;
}

interface OpenCall {
  call: Call;
  /** The latest piece of its arguments that wasn't blank. */
  tail: string;
  /** Its arguments so far are `{}`, which is held back, as the real ones may follow. */
  isEmpty?: boolean;
  extra?: unknown;
}

/** Sorts deltas into calls. Servers leave out, repeat and reuse both `index` and `id`, so neither is enough. */
export class CallAssembler {
  private readonly all: OpenCall[] = [];
  private readonly byIndex = new Map<number, OpenCall>();
  private readonly byId = new Map<string, OpenCall>();

  constructor(private readonly reply: ReplyBuilder) {}

  /** With `isWhole`, the delta is known to be a call of its own. */
  add(delta: CallDelta, text: string, isWhole: boolean): void {
    const id = delta.id ?? "";
    const name = toolName(delta.function?.name ?? "");
    const index = delta.index ?? undefined;
    let open = this.find(index, id, name);
    if (open && (isWhole || (name && startsAnother(open, id, name, text)))) {
      // A server that gives ids gives a new call one, so a delta with none may still fill empty arguments.
      const hasItsId = id ? open.call.id === id : open.call.id && open.isEmpty && !isWhole;
      const isSame = hasItsId && open.call.name === name;
      if (isSame && this.revise(open, text, isWhole)) return;
      open = undefined;
    }
    if (!open && !id && !name && !text) {
      // A signature may come in a delta of its own.
      open = this.all.at(-1);
      if (open) open.extra ??= delta.extra_content;
      return;
    }
    if (!open) {
      open = { call: this.reply.startCall(id, name), tail: "" };
      this.all.push(open);
    }
    if (index !== undefined) this.byIndex.set(index, open);
    open.call.id ||= id;
    if (id === open.call.id) this.byId.set(id, open);
    open.extra ??= delta.extra_content;
    if (text.trim()) open.tail = text;
    this.reply.nameCall(open.call, name);
    const isEmpty = isEmptyObject(text) && !open.call.arguments.trim();
    if (text.trim()) open.isEmpty = isEmpty;
    if (!isEmpty) this.reply.addArguments(open.call, text);
  }

  /** Takes arguments that come a second time for one call, if one version only adds to the other. */
  private revise(open: OpenCall, text: string, isWhole: boolean): boolean {
    const { call } = open;
    if (isEmptyObject(text)) return !(isWhole && open.isEmpty);
    if (text === call.arguments) return !isWhole;
    if (!call.arguments.trim()) this.reply.addArguments(call, text);
    else if (addsTo(call.arguments, text)) this.replace(call, text);
    else return false;
    open.isEmpty = false;
    open.tail = text;
    return true;
  }

  private replace(call: Call, text: string): void {
    this.reply.countHidden(text.length);
    call.arguments = text;
  }

  /** To be read once the reply is finished, when every call has its id. */
  extras(): NonNullable<ChatState["extras"]> {
    return this.all.flatMap(({ call, extra }) => (extra ? [{ id: call.id, content: extra }] : []));
  }

  private find(index: number | undefined, id: string, name: string): OpenCall | undefined {
    const known = id ? this.byId.get(id) : undefined;
    if (index === undefined) return known ?? this.all.at(-1);
    const atIndex = this.byIndex.get(index);
    if (!atIndex) return name ? undefined : known;
    return atIndex.call.id === id ? atIndex : (known ?? atIndex);
  }
}

/** Whether a delta that bears a name opens a new call. Some servers repeat the name in every delta. */
function startsAnother({ call, tail, isEmpty }: OpenCall, id: string, name: string, text: string): boolean {
  if (id && call.id && id !== call.id) return true;
  if (!call.name) return false;
  if (name !== call.name) return true;
  return (
    text.trimStart().startsWith("{") &&
    tail.trimEnd().endsWith("}") &&
    (isEmpty || parsed(call.arguments) !== undefined)
  );
}

/** Whether the later arguments have every value of the earlier ones, in any order. */
function addsTo(earlier: string, later: string): boolean {
  if (later.startsWith(earlier.replace(/\s*\}\s*$/, ","))) return true;
  const [before, after] = [parsed(earlier)?.json, parsed(later)?.json];
  if (!isObject(before) || !isObject(after)) return false;
  return Object.entries(before).every(([key, value]) => value === null || sameValue(value, after[key]));
}

function isEmptyObject(text: string): boolean {
  return /^\s*\{\s*\}\s*$/.test(text);
}

import type { Message, Source } from "./messages.js";
import type { RequestUsage, Usage } from "./model.js";

// The build knows the types of this file by their "declaim.*" properties, which are never set.

/** A string that is one of the values in the stub's parameter `Name`: `string & OneOf<"categories">`. */
export interface OneOf<Name extends string> {
  readonly "declaim.oneOf"?: Name;
}

/** A tool's parameter of this type is filled from the call's options. The model never sees it. */
export interface ToolContext<Context = unknown> {
  readonly context: Context;
  readonly signal: AbortSignal;
  readonly "declaim.toolContext"?: true;
}

export type AnyFunction = (...args: never[]) => unknown;

export interface CallOf<Name, Args, Result> {
  readonly id: string;
  readonly name: Name;
  /** The validated arguments, as the function takes them. */
  readonly args: Args;
  /** Runs the function, once however often it is called. */
  run(): Promise<Result>;
  readonly "declaim.toolCall"?: true;
}

/** A call that the model asked for, not yet run. With `ToolCall<{ refund: typeof refund }>`, `name` narrows `args`. */
export type ToolCall<Tools extends Record<keyof Tools, AnyFunction> = never> = [Tools] extends [never]
  ? CallOf<string, unknown[], unknown>
  : { [Name in keyof Tools]: CallOf<Name, Parameters<Tools[Name]>, Awaited<ReturnType<Tools[Name]>>> }[keyof Tools];

export interface Transcript {
  /** Summed over every attempt and step. */
  usage: Usage;
  /** The requests that `usage` is the sum of, in the order that they ended. */
  requests: RequestUsage[];
  /** The whole conversation, replies included. */
  messages: Message[];
  /** The web pages behind its replies, if it had `webSearch()`. */
  sources: Source[];
  /** Who gave the last reply, which may be a fallback. `model` is its exact name, where the provider says it. */
  provider: string;
  model: string;
  /** Only of a cascade: the index of the stub that answered. */
  answeredBy?: number;
}

export interface StreamResponseInit extends ResponseInit {
  /** `"patches"` sends only what changed, for `declaim/client`. `"json"` is the growing text of one value, for `useObject`. */
  format?: "patches" | "json";
}

/** A stream can be read once. Leaving its loop early cancels the request. */
export interface ItemStream<T> extends AsyncIterable<T> {
  readonly done: Promise<Transcript>;
  /** The stream as an HTTP response: plain text for a `TextStream`, otherwise lines of JSON. */
  toResponse(init?: StreamResponseInit): Response;
}

export interface TextStream extends ItemStream<string> {
  /** The whole text, once it has come. */
  text(): Promise<string>;
  readonly "declaim.textStream"?: true;
}

export interface PartialStream<T> extends ItemStream<DeepPartial<T>> {
  /** The validated value. */
  readonly result: Promise<T>;
}

type Primitive = string | number | boolean | bigint | null | undefined;

/** `T` as far as it has come. Objects with methods are left whole. */
export type DeepPartial<T> = T extends Primitive
  ? T
  : T extends readonly (infer Item)[]
    ? Item[] extends T
      ? DeepPartial<Item>[]
      : { [Index in keyof T]?: DeepPartial<T[Index]> }
    : T extends object
      ? [Extract<T[keyof T], AnyFunction>] extends [never]
        ? { [Key in keyof T]?: DeepPartial<T[Key]> }
        : T
      : T;

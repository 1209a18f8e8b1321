import type { StubDefinition } from "../../src/call/definition.js";
import type { ModelName } from "../../src/providers/names.js";
import type { Diagnostic, Span } from "./diagnostics.js";
import type { ObjectShape, Reference, RegistrationLiterals, Shape } from "./shape.js";

/** All that the reader learns about one file. */
export interface FilePlan {
  fileName: string;
  /** The names in the file that generated ones must avoid. */
  takenNames: ReadonlySet<string>;
  stubs: StubPlan[];
  calls: CallPlan[];
  /** The file's registrations, by the name that each has in its `.d.ts`. */
  registrations: Record<string, RegistrationLiterals>;
  /** The plan holds only what has no error. */
  diagnostics: Diagnostic[];
  /** Stubs that have errors. They are still given a body, which throws. */
  brokenStubs: StubSite[];
}

export interface StubSite {
  name: string;
  /** The declaration, without its doc comment. */
  span: Span;
  isExported: boolean;
  signature: string;
}

export interface StubPlan extends StubSite, Pick<StubDefinition, "answer" | "calls" | "options"> {
  description?: string;
  turns: TurnPlan[];
  output: Shape;
  stream?: "textStream" | "itemStream" | "partStream";
  /** The parameters that `OneOf` names. */
  choices: Value[];
  parameters: Value[];
  /** The parameters that `Quote` and `Passage` name. */
  quotes: Value[];
  /** Of a generic stub, each with the argument that gives its schema. */
  typeParameters: { name: string; schema: Value }[];
  tools: ToolUse[];
  check?: Callable;
  examples?: Value;
  model?: ModelName | Value;
  /** The parameters as one object, for a form. Its properties may be `invalid`, as only those in use need JSON. */
  input(): ToolInput;
}

/** A value as a comment names it. */
export interface Value {
  written: string;
  root:
    | { argument: number; isRest: boolean }
    /** The item of a loop, by the number of loops around that one. */
    | { loop: number }
    | { callee: Value; args: Value[] }
    | Reference;
  path: string[];
}

export interface Callable {
  value: Value;
  /** It may need its object as `this`. */
  isMethod: boolean;
}

export type TurnPlan = MessagePlan | { role: "example" | "history"; value: Value };

export interface MessagePlan {
  role: "system" | "user" | "assistant";
  pieces: Piece[];
  /** The template, for people to read. */
  written: string;
  /** Its last line holds only the markers of blocks. */
  endsWithMarkerLine: boolean;
}

export type Piece =
  | string
  | { format: "text" | "json" | "bullets" | "numbered"; value: Value; shape: Shape }
  | { format: "image" | "pdf" | "any"; value: Value }
  | { format: "if"; value: Value; isNegated: boolean; body: Piece[]; otherwise: Piece[] }
  | { format: "each"; value: Value; body: Piece[] };

/** The shapes of all that a template writes, inside its blocks too. */
export function shapesIn(pieces: readonly Piece[]): Shape[] {
  return pieces.flatMap((piece) => {
    if (typeof piece === "string") return [];
    if (piece.format === "if") return shapesIn([...piece.body, ...piece.otherwise]);
    return piece.format === "each" ? shapesIn(piece.body) : "shape" in piece ? [piece.shape] : [];
  });
}

export interface ToolUse extends Callable {
  name: string;
  /** Absent if the value is a `Tool` already. */
  tool?: ToolPlan;
  /** The stub's `ToolCall` type names it. */
  isTyped: boolean;
}

export interface ToolInput {
  shape: ObjectShape;
  /** How each parameter of the function is filled. */
  slots: Slot[];
}

export interface ToolPlan extends ToolInput {
  name: string;
  description?: string;
  result?: Shape;
}

export type Slot =
  | { kind: "context"; isRequired: boolean }
  | { kind: "one" | "rest"; key: string }
  /** A generic stub's `FunctionSchema`, which a form gives as JSON Schema. */
  | { kind: "schema"; key: string }
  | { kind: "pattern"; keys: string[] };

/** A call of `schemaOf` or `tool`, which gets more arguments after its first. */
export type CallPlan = {
  span: Span;
  /** Where they go, and whether a comma must come first. */
  insertAt: number;
  needsComma: boolean;
} & ({ kind: "schemaOf"; shape: Shape } | ToolCallPlan);

export interface ToolCallPlan {
  kind: "tool";
  tool: ToolPlan;
  /** The object of a method: `this`, or the expression before the last dot. */
  owner?: Span | "this";
  /** A second argument follows. */
  hasOptions?: boolean;
}

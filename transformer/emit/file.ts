import type { Span } from "../plan/diagnostics.js";
import type {
  CallPlan,
  FilePlan,
  Piece,
  Slot,
  StubPlan,
  StubSite,
  ToolPlan,
  ToolUse,
  TurnPlan,
  Value,
} from "../plan/plan.js";
import type { Shape } from "../plan/shape.js";
import { isInherited, list, literal, member, objectOf, pascal, quote } from "./code.js";
import { Decoders } from "./decoder.js";
import { Encoders } from "./encoder.js";
import { type Accessor, type Import, Module } from "./module.js";
import { type RootSchema, rootSchema } from "./schema.js";

/** What a host puts into a file. All of it is JavaScript that is also valid TypeScript syntax. */
export interface GeneratedFile {
  /** Goes first, and then `head`, before any of the file's own imports can call a stub. */
  runtime: Import | undefined;
  head: string;
  /** Go after the file's own imports, whose order of running must not change. */
  imports: Import[];
  accessors: Accessor[];
  /** Each declaration becomes `function name(...args) { return result; }`, where `args` is `argumentsName`. */
  stubs: (StubSite & { result: string })[];
  argumentsName: string;
  calls: { span: Span; insertAt: number; needsComma: boolean; argument: string }[];
  /** Function declarations, which may go anywhere at the top level. */
  tail: string;
}

const ARGUMENTS = "args";

export function emitFile(plan: FilePlan): GeneratedFile {
  const module = new Module(plan.takenNames);
  const emitter = new FileEmitter(module);
  const head: string[] = [];
  const stubs = plan.stubs.map((stub) => {
    const define = emitter.stub(stub);
    const attached = module.name(stub.name);
    // The mark lets a bundler drop a stub that is not used, and the `??` serves a call from an import cycle.
    head.push(`var ${attached} = /* @__PURE__ */ ${module.runtime}.attach(${stub.name}, ${define});`);
    return { ...siteOf(stub), result: `${module.runtime}.call(${attached} ?? ${define}, ${ARGUMENTS})` };
  });
  const broken = [...new Map(plan.brokenStubs.map((stub) => [stub.name, stub])).values()];
  for (const stub of broken) {
    const result = `${module.runtime}.broken(${quote(stub.name)})`;
    // So that `inspect`, `run` and `configure` blame the build errors, and not the set-up.
    head.push(`${module.runtime}.attach(${stub.name}, () => ${result});`);
    stubs.push({ ...stub, result });
  }
  const calls = plan.calls.map((call) => {
    const { span, insertAt, needsComma } = call;
    return { span, insertAt, needsComma, argument: emitter.call(call) };
  });
  module.finish();
  const runtime = module.imports.get("declaim/runtime");
  return {
    runtime,
    head: head.join("\n"),
    imports: [...module.imports.values()].filter((one) => one !== runtime),
    accessors: [...module.accessors.values()],
    stubs,
    argumentsName: ARGUMENTS,
    calls,
    tail: module.functions.join("\n"),
  };
}

function siteOf({ name, span, isExported, signature }: StubSite): StubSite {
  return { name, span, isExported, signature };
}

export function toolSchema({ name, description, shape }: ToolPlan): RootSchema {
  return { ...rootSchema(shape, name), description };
}

class FileEmitter {
  private readonly decoders: Decoders;
  private readonly encoders: Encoders;
  private readonly contracts = new Map<Shape, string>();

  constructor(private readonly module: Module) {
    this.decoders = new Decoders(module);
    this.encoders = new Encoders(module);
  }

  call(call: CallPlan): string {
    return call.kind === "tool" ? this.tool(call.tool) : this.contract(call.shape, "result");
  }

  stub(stub: StubPlan): string {
    const { name, description, answer, calls, stream, turns, choices, tools, check, options } = stub;
    const definition = objectOf([
      ["name", quote(name)],
      ["description", description !== undefined && quote(description)],
      ["output", `${this.contract(stub.output, name)}()`],
      ["answer", quote(answer)],
      ["calls", calls && quote(calls)],
      ["hasTypedCalls", tools.some(({ isTyped }) => isTyped) && "true"],
      ["stream", stream && `${this.module.runtime}.${stream}`],
      ["messages", `(args, prompt) => ${list(turns.map((turn) => this.turn(turn)))}`],
      [
        "choices",
        choices.length > 0 && `(args) => (${objectOf(choices.map((value) => [value.written, this.value(value)]))})`,
      ],
      ["tools", tools.length > 0 && `() => ${list(tools.map((tool) => this.toolUse(tool)))}`],
      ["check", check && `(value, args) => ${this.value(check.value)}(value, ...args)`],
      ["model", this.model(stub.model)],
      ["options", options && literal(options)],
    ]);
    return this.module.define(`define${pascal(name)}`, "", [`return ${definition};`]);
  }

  private contract(shape: Shape, fallbackName: string, known?: RootSchema): string {
    let name = this.contracts.get(shape);
    if (name !== undefined) return name;
    const schema = known ?? rootSchema(shape, fallbackName);
    const hint = pascal(schema.name);
    const contract = objectOf([
      ...Object.entries(schema).map(([key, value]) => [key, value !== undefined && literal(value)] as const),
      ["decode", this.decoders.functionFor(shape, hint)],
      ["encode", this.encoders.functionFor(shape, hint)],
    ]);
    name = this.module.define(`schemaOf${hint}`, "", [`return ${contract};`]);
    if (shape.kind === "named" && shape.name !== undefined) this.contracts.set(shape, name);
    return name;
  }

  private value({ root, path }: Value): string {
    const start =
      "argument" in root
        ? root.isRest
          ? `args.slice(${root.argument})`
          : `args[${root.argument}]`
        : this.module.reach(root);
    return path.reduce((code, key) => member(code, key, true), start);
  }

  private turn(turn: TurnPlan): string {
    if ("pieces" in turn) return `prompt.${turn.role}(${turn.pieces.map((piece) => this.piece(piece)).join(", ")})`;
    const value = this.value(turn.value);
    return turn.role === "example"
      ? `prompt.example(${value})`
      : `...prompt.history(${value}, ${quote(turn.value.written)})`;
  }

  private piece(piece: Piece): string {
    if (typeof piece === "string") return quote(piece);
    const [value, name] = [this.value(piece.value), quote(piece.value.written)];
    if (!("shape" in piece)) return `prompt.attachments(${value}, ${quote(piece.format)}, ${name})`;
    return `prompt.${piece.format}(${value}, ${this.encoders.functionFor(piece.shape, pascal(piece.value.written))}, ${name})`;
  }

  private model(model: StubPlan["model"]): string | undefined {
    if (!model) return undefined;
    if ("root" in model) return `() => ${this.value(model)}`;
    const create = member(this.module.namespace(model.entry), model.provider);
    return `${this.module.runtime}.once(() => ${create}(${quote(model.name)}))`;
  }

  private toolUse(use: ToolUse): string {
    const { value, tool, isMethod } = use;
    if (!tool) return this.value(value);
    const owner = isMethod ? `, ${this.value({ ...value, path: value.path.slice(0, -1) })}` : "";
    return `${this.module.runtime}.tool(${this.value(value)}, ${this.tool(tool)}${owner})`;
  }

  private tool(tool: ToolPlan): string {
    const hint = pascal(tool.name);
    const definition = objectOf([
      ["input", `${this.contract(tool.shape, tool.name, toolSchema(tool))}()`],
      ["toArguments", `(input, context) => ${list(tool.slots.map((slot) => this.slot(slot)))}`],
      ["needsContext", tool.slots.some((slot) => slot.kind === "context" && slot.isRequired) && "true"],
      ["encodeResult", tool.result && this.encoders.functionFor(tool.result, `${hint}Result`)],
    ]);
    return this.module.define(`tool${hint}`, "", [`return ${definition};`]);
  }

  private slot(slot: Slot): string {
    if (slot.kind === "context") return "context";
    if (slot.kind === "pattern") return `${this.module.runtime}.pick(input, ${literal(slot.keys)})`;
    const read = member("input", slot.key);
    const own = isInherited(slot.key)
      ? `({}.hasOwnProperty.call(input, ${quote(slot.key)}) ? ${read} : undefined)`
      : read;
    return slot.kind === "rest" ? `...(${own} ?? [])` : own;
  }
}

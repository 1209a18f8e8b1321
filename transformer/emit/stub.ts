import type { Span } from "../plan/diagnostics.js";
import { reachable } from "../plan/graph.js";
import type { Slot, StubPlan, ToolCallPlan, ToolPlan, ToolUse, Value } from "../plan/plan.js";
import type { Shape } from "../plan/shape.js";
import { isInherited, list, literal, member, objectOf, pascal, quote } from "./code.js";
import type { Contracts } from "./contracts.js";
import type { Module } from "./module.js";
import { moduleValuesIn, promptHash } from "./prompt-identity.js";
import { rootSchema, toolSchema } from "./schema.js";
import { Templates } from "./template.js";

/** A host turns the expression at `span` into `(variable = expression)`, so that it is evaluated only once. */
export interface Capture {
  span: Span;
  variable: string;
}

/** Emits the functions that give a `StubDefinition` or a `ToolDefinition`. */
export class Stubs {
  private readonly templates: Templates;

  constructor(
    private readonly module: Module,
    private readonly contracts: Contracts,
  ) {
    this.templates = new Templates(module, contracts);
  }

  stub(stub: StubPlan): string {
    const { name, description, answer, calls, stream, turns, choices, tools, check, options } = stub;
    const shown = moduleValuesIn(turns);
    const rest = stub.parameters.find(({ root, path }) => "argument" in root && root.isRest && path.length === 0);
    const definition = objectOf([
      ["name", quote(name)],
      ["description", description !== undefined && quote(description)],
      ["parameters", stub.parameters.length > 0 && objectOf(stub.parameters.map(placeOf))],
      ["restParameter", rest && quote(rest.written)],
      ["output", `${this.contracts.functionFor(stub.output, name)}()`],
      ["answer", quote(answer)],
      ["calls", calls && quote(calls)],
      ["hasTypedCalls", tools.some(({ isTyped }) => isTyped) && "true"],
      ["stream", stream && `${this.module.runtime}.${stream}`],
      ["messages", `(args, prompt) => ${this.templates.turns(turns)}`],
      ["promptHash", quote(promptHash(turns))],
      ["promptValues", shown.length > 0 && `() => ${list(shown.map((value) => this.templates.value(value)))}`],
      [
        "choices",
        choices.length > 0 &&
          `(args) => (${objectOf(choices.map((value) => [value.written, this.templates.value(value)]))})`,
      ],
      ["bind", this.bind(stub)],
      ["tools", tools.length > 0 && `() => ${list(tools.map((tool) => this.toolUse(tool)))}`],
      ["check", check && `(value, args) => ${this.templates.value(check.value)}(value, ...args)`],
      ["checkStub", check && `() => ${this.templates.value(check.value)}`],
      ["model", this.model(stub.model)],
      ["examples", stub.examples && `() => ${this.templates.value(stub.examples)}`],
      ["options", options && literal(options)],
    ]);
    return this.module.define(`define${pascal(name)}`, "", [`return ${definition};`]);
  }

  private bind({ typeParameters, quotes, output }: StubPlan): string | false {
    const schemas = objectOf(typeParameters.map(({ name, schema }) => [name, this.templates.value(schema)]));
    const types = typeParameters.length > 0 && `${this.module.runtime}.bindTypes((args) => (${schemas}))`;
    if (quotes.length === 0) return types;
    const texts = objectOf(quotes.map((value) => [value.written, this.templates.value(value)]));
    const hasPassage = [...reachable(output).keys()].some((shape) => shape.kind === "object" && shape.passageOf);
    return `${this.module.runtime}.${hasPassage ? "bindPassages" : "bindQuotes"}((args) => (${texts})${types ? `, ${types}` : ""})`;
  }

  private model(model: StubPlan["model"]): string | undefined {
    if (!model) return undefined;
    if ("root" in model) return `() => ${this.templates.value(model)}`;
    const create = member(this.module.namespace(model.entry), model.provider);
    return `${this.module.runtime}.once(() => ${create}(${quote(model.name)}))`;
  }

  private toolUse(use: ToolUse): string {
    const { value, tool, isMethod } = use;
    if (!tool) return this.templates.value(value);
    const owner = isMethod ? `, ${this.templates.value({ ...value, path: value.path.slice(0, -1) })}` : "";
    return `${this.module.runtime}.tool(${this.templates.value(value)}, ${this.tool(tool)}${owner})`;
  }

  /** What `tool(fn, options)` gets between its two arguments: the definition, and the object of a method. */
  toolCall({ tool, owner, hasOptions }: ToolCallPlan): { argument: string; capture?: Capture } {
    const definition = this.tool(tool, true);
    if (owner === "this") return { argument: `${definition}, this` };
    if (!owner) return { argument: hasOptions ? `${definition}, undefined` : definition };
    const variable = this.module.name("owner");
    this.module.functions.push(`var ${variable};`);
    return { argument: `${definition}, ${variable}`, capture: { span: owner, variable } };
  }

  /** Only a `Tool` that the program holds can be served over MCP, so only that `describesResult`. */
  tool(tool: ToolPlan, describesResult = false): string {
    const hint = pascal(tool.name);
    const output = describesResult && tool.result && rootSchema(tool.result, tool.name);
    const definition = objectOf([
      ["input", `${this.contracts.functionFor(tool.shape, tool.name, toolSchema(tool))}()`],
      ["toArguments", `(input, context) => ${list(tool.slots.map((slot) => this.slot(slot)))}`],
      ["needsContext", tool.slots.some((slot) => slot.kind === "context" && slot.isRequired) && "true"],
      ["hasAttachments", tool.result && holdsAttachments(tool.result) && "true"],
      ["encodeResult", tool.result && this.contracts.encoders.functionFor(tool.result, `${hint}Result`)],
      ["output", output && `() => (${literal({ parameters: output.parameters, wrapped: output.wrapped })})`],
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
    if (slot.kind === "schema") return `${this.module.namespace("declaim")}.schemaFrom(${own})`;
    return slot.kind === "rest" ? `...(${own} ?? [])` : own;
  }
}

function placeOf({ written, root, path }: Value): [string, string] {
  return [written, literal(["argument" in root ? root.argument : 0, ...path])];
}

function holdsAttachments(result: Shape): boolean {
  return [...reachable(result).keys()].some(
    (shape) => shape.kind === "object" && shape.properties.some(({ name }) => name === "declaim.attachment"),
  );
}

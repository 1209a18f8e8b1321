import { CODE_FORMAT } from "../../src/codec/code-format.js";
import { isObject, type JsonSchema } from "../../src/core/json.js";
import type { Shape } from "../plan/shape.js";
import { list, literal, objectOf, pascal } from "./code.js";
import { Decoders } from "./decoder.js";
import { Encoders } from "./encoder.js";
import type { Module } from "./module.js";
import { type RootSchema, rootSchema } from "./schema.js";

/** Up to these many characters, a schema reads better in its place. */
const SMALL_DEFINITION = 400;
const SMALL_OBJECT = 2000;

/** Emits the functions that give a type's `Contract`: its schema, decoder and encoder. */
export class Contracts {
  readonly encoders: Encoders;
  private readonly decoders: Decoders;
  private readonly contracts = new Map<Shape, string>();

  constructor(private readonly module: Module) {
    this.decoders = new Decoders(module);
    this.encoders = new Encoders(module);
  }

  functionFor(shape: Shape, fallbackName: string, known?: RootSchema): string {
    let name = this.contracts.get(shape);
    if (name !== undefined) return name;
    const schema = known ?? rootSchema(shape, fallbackName);
    const hint = pascal(schema.name);
    const contract = objectOf([
      ["codeFormat", String(CODE_FORMAT)],
      ...Object.entries(schema).map(
        ([key, value]) =>
          [
            key,
            value !== undefined && (key === "parameters" ? this.schema(schema.parameters, hint) : literal(value)),
          ] as const,
      ),
      ["decode", this.decoders.functionFor(shape, hint)],
      ["encode", this.encoders.functionFor(shape, hint)],
    ]);
    name = this.module.define(`schemaOf${hint}`, "", [`return ${contract};`]);
    if (shape.kind === "named" && shape.name !== undefined) this.contracts.set(shape, name);
    return name;
  }

  /** Each definition, and each large object, is a function of its own, so that the file's schemas share its text. */
  private schema(root: JsonSchema, hint: string): string {
    const write = (json: unknown, name: string, isDefinition = false): string => {
      if (Array.isArray(json)) return list(json.map((item) => write(item, name)));
      if (!isObject(json)) return literal(json);
      const code = objectOf(
        Object.entries(json).map(([key, value]) => [
          key,
          value !== undefined && write(value, json === root.$defs ? pascal(key) : name, json === root.$defs),
        ]),
      );
      const isShared =
        code.length > (isDefinition ? SMALL_DEFINITION : SMALL_OBJECT) && (isDefinition || json.type === "object");
      return isShared ? `${this.module.define(`describe${name}`, "", [`return ${code};`])}()` : code;
    };
    return write(root, hint);
  }
}

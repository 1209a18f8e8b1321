import type { Reference } from "../plan/shape.js";
import { block, member, pascal } from "./code.js";

export interface Import {
  /** Generated code imports whole namespaces, which mean the same in both module formats. */
  alias: string;
  specifier: string;
  attributes?: Record<string, string>;
}

/** `function alias() { return name; }`. A host writes these, so that its compiler can rewrite `name` to `exports.name`. */
export interface Accessor {
  alias: string;
  name: string;
}

/** The generated part of one file: its names, imports and functions. */
export class Module {
  readonly imports = new Map<string, Import>();
  readonly accessors = new Map<string, Accessor>();
  readonly functions: string[] = [];
  private readonly counts = new Map<string, number>();
  private readonly given = new Set<string>();
  private readonly byText = new Map<string, string>();
  private readonly unwritten: (() => void)[] = [];

  constructor(private readonly takenNames: ReadonlySet<string>) {}

  /** A name that nothing in the file has. */
  name(wanted: string): string {
    let count = this.counts.get(wanted) ?? 0;
    let name: string;
    do name = `$${wanted}${count++ === 0 ? "" : count}`;
    while (this.takenNames.has(name) || this.given.has(name) || name === "$input");
    this.counts.set(wanted, count);
    this.given.add(name);
    return name;
  }

  namespace(specifier: string, attributes?: Import["attributes"], wanted?: string): string {
    const stem =
      specifier
        .replace(/\.\w+$/, "")
        .split("/")
        .at(-1) ?? "";
    const known = this.imports.get(specifier) ?? {
      alias: this.name(wanted ?? `from${pascal(stem)}`),
      specifier,
      attributes,
    };
    this.imports.set(specifier, known);
    return known.alias;
  }

  get runtime(): string {
    return this.namespace("declaim/runtime", undefined, "declaim");
  }

  /** An expression for a value, read anew each time so that import cycles do no harm. */
  reach({ from, path }: Reference): string {
    if (from) return path.reduce((code, key) => member(code, key), this.namespace(from.specifier, from.attributes));
    const [name = "", ...rest] = path;
    const accessor = this.accessors.get(name) ?? { alias: this.name(`get${pascal(name)}`), name };
    this.accessors.set(name, accessor);
    return rest.reduce((code, key) => member(code, key), `${accessor.alias}()`);
  }

  /** A hoisted function. Two with the same text are one. */
  define(wanted: string, parameters: string, body: readonly string[]): string {
    const text = `(${parameters}) ${block(body)}`;
    let name = this.byText.get(text);
    if (name === undefined) {
      name = this.name(wanted);
      this.byText.set(text, name);
      this.functions.push(`function ${name}${text}`);
    }
    return name;
  }

  /** A hoisted function whose body is written later, so that it can refer to itself. */
  declare(wanted: string, parameters: string, body: (name: string) => readonly string[]): string {
    const name = this.name(wanted);
    this.unwritten.push(() => this.functions.push(`function ${name}(${parameters}) ${block(body(name))}`));
    return name;
  }

  finish(): void {
    for (const write of this.unwritten) write();
    this.unwritten.length = 0;
  }
}

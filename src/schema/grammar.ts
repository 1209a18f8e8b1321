import type { JsonSchema, JsonType } from "../core/json.js";
import { MemberRules } from "./grammar-members.js";
import { listedValues, resolve, typesOf } from "./keywords.js";
import { GRAMMAR_FORMATS, LONGEST_REPETITION } from "./llamacpp.js";
import { QUOTED, type Quoted, type QuotedSchema } from "./quoted.js";

// The JSON has no line breaks, which saves tokens and lets a line end a tool call.
const COMMON_RULES = String.raw`
space ::= " "?
comma ::= "," space
char ::= [^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" hex{4})
hex ::= [0-9a-fA-F]
string ::= "\"" char* "\""
integer ::= "-"? ("0" | [1-9] [0-9]*)
number ::= integer ("." [0-9]+)? ([eE] [-+]? [0-9]+)?
boolean ::= "true" | "false"
null ::= "null"
member ::= string ":" space value
object ::= "{" space (member (comma member)* space)? "}"
array ::= "[" space (value (comma value)* space)? "]"
value ::= object | array | string | number | boolean | null
date ::= [0-9]{4} "-" ("0" [1-9] | "1" [0-2]) "-" ("0" [1-9] | [12] [0-9] | "3" [01])
clock ::= ([01] [0-9] | "2" [0-3]) ":" [0-5] [0-9]
time ::= clock ":" [0-5] [0-9] ("." [0-9]{1,9})? ("Z" | [-+] clock)
date-time ::= date "T" time
uuid ::= hex{8} "-" hex{4} "-" hex{4} "-" hex{4} "-" hex{12}
text ::= [^\x00]*
`;

/** The expression that matches exactly this text. */
export function literal(text: string): string {
  return JSON.stringify(text);
}

/**
 * A grammar in GBNF, llama.cpp's notation. node-llama-cpp's own conversion from JSON Schema won't do: it writes
 * every optional property, turns `anyOf` and open schemas into `null`, and can't offer a choice of tools or text.
 */
export class Grammar {
  readonly members = new MemberRules((body) => this.rule(body));
  private readonly bodies: string[] = [];
  private readonly quotes = new Map<Quoted, string>();

  /** Adds a rule, and gives its name. A function is called with the name, so that the rule can refer to itself. */
  rule(body: string | ((name: string) => string)): string {
    const index = this.bodies.push("") - 1;
    this.bodies[index] = typeof body === "string" ? body : body(`r${index}`);
    return `r${index}`;
  }

  /** Adds a rule for each item, and gives the name of the first. They can refer to each other by their indexes. */
  rules<T>(items: readonly T[], body: (item: T, index: number, nameOf: (index: number) => string) => string): string {
    const first = this.bodies.length;
    const nameOf = (index: number): string => `r${first + index}`;
    for (const [index, item] of items.entries()) this.bodies.push(body(item, index, nameOf));
    return nameOf(0);
  }

  /** An expression for the passages of a text. All of its quotes share one set of rules. */
  passages(quoted: Quoted): string {
    const rule = this.quotes.get(quoted) ?? quoted.rule(this);
    this.quotes.set(quoted, rule);
    return rule;
  }

  /** The name of a rule for the values of a schema, lowered or neutral. */
  json(schema: JsonSchema): string {
    return new SchemaRules(this, schema).nameOf(schema);
  }

  print(root: string): string {
    return [`root ::= ${root}`, ...this.bodies.map((body, index) => `r${index} ::= ${body}`), COMMON_RULES].join("\n");
  }
}

class SchemaRules {
  private readonly names = new Map<JsonSchema, string>();

  constructor(
    private readonly grammar: Grammar,
    private readonly root: JsonSchema,
  ) {}

  nameOf(schema: JsonSchema | boolean | undefined): string {
    if (typeof schema !== "object") return "value";
    return (
      this.names.get(schema) ??
      this.grammar.rule((name) => {
        this.names.set(schema, name);
        return this.alternatives(schema).join(" | ") || "value";
      })
    );
  }

  private alternatives(schema: QuotedSchema): string[] {
    if (schema.$ref !== undefined) return [this.nameOf(resolve(schema, this.root))];
    const values = listedValues(schema);
    const quoted = schema[QUOTED];
    if (values) {
      const inText = values.filter((value) => quoted?.find(String(value)));
      return (inText.length > 0 ? inText : values).map((value) => literal(JSON.stringify(value)));
    }
    if (quoted) return [this.grammar.passages(quoted)];
    if (schema.anyOf) return schema.anyOf.map((member) => this.nameOf(member));
    return typesOf(schema).map((type) => this.ofType(type, schema));
  }

  private ofType(type: JsonType, schema: JsonSchema): string {
    if (type === "object") return `"{" space ${this.members(schema)} "}"`;
    if (type === "array") return `"[" space ${this.items(schema)} "]"`;
    if (type !== "string") return type;
    const content = GRAMMAR_FORMATS.includes(schema.format)
      ? schema.format
      : repeat("char", Number(schema.minLength ?? 0), Number(schema.maxLength ?? Infinity));
    return `"\\"" ${content} "\\""`;
  }

  private members(schema: JsonSchema): string {
    const { properties, additionalProperties = properties === undefined } = schema;
    let [first, later] = ['""', "space"];
    if (additionalProperties) {
      const key = this.nameOf({ type: "string", ...schema.propertyNames });
      const free = this.grammar.rule(`${key} ":" space ${this.nameOf(additionalProperties)}`);
      later = this.grammar.rule(`(comma ${free})* space`);
      first = this.grammar.rule(`(${free} ${later})?`);
    }
    const members = Object.entries(properties ?? {}).map(([key, property]) => ({
      rule: this.grammar.rule(`${literal(`${JSON.stringify(key)}:`)} space ${this.nameOf(property)}`),
      isRequired: schema.required?.includes(key) ?? false,
    }));
    return this.grammar.members.before({ first, later }, members).first;
  }

  private items(schema: JsonSchema): string {
    const prefix = schema.prefixItems ?? [];
    const min = Number(schema.minItems ?? 0);
    const max = Math.min(Number(schema.maxItems ?? Infinity), schema.items === false ? prefix.length : Infinity);
    if (max === 0) return "";
    // The first item has no comma before it, so a plain list is written as a tuple of one with a rest.
    const leading = (prefix.length > 0 ? prefix : [schema.items]).slice(0, max).map((item) => this.nameOf(item));
    const further = this.grammar.rule(`comma ${this.nameOf(schema.items)}`);
    const rest = repeat(further, Math.max(0, min - leading.length), max - leading.length);
    const items = leading.reduceRight(
      (after, item, index) => `(${index > 0 ? "comma " : ""}${item} ${after})${index < min ? "" : "?"}`,
      rest,
    );
    return `${items} space`;
  }
}

/** A bound that is too large for a grammar is left to validation. */
function repeat(rule: string, min: number, max: number): string {
  if (max === 0) return "";
  return `${rule}{${Math.min(min, LONGEST_REPETITION)},${max > LONGEST_REPETITION ? "" : max}}`;
}

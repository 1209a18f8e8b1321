// What `$ref`, `$id` and anchors name, within one document.
import { isObject, type JsonSchema } from "../../core/json.js";
import { subschemas } from "../subschemas.js";
import { checkLimit, unusable } from "./limits.js";

/** A schema, and the URI that its references start from. */
export interface Located {
  schema: unknown;
  base: string;
}

/** Stands for the address of a document that has no `$id`. */
const NO_ADDRESS = "declaim://schema/";

export class References {
  readonly root: Located;
  private characters = 0;
  private index: Map<string, Located> | undefined;
  private readonly dynamicAnchors = new Map<string, Located[]>();

  constructor(
    source: unknown,
    /** The keyword for a schema's URI, if it has one. */
    private readonly idOf: (schema: JsonSchema) => unknown,
  ) {
    this.root = { schema: source, base: this.baseOf(source, NO_ADDRESS) };
  }

  baseOf(schema: unknown, outer: string): string {
    const id = isObject(schema) ? this.idOf(schema) : undefined;
    if (typeof id !== "string") return outer;
    this.characters += id.length + outer.length;
    checkLimit("characters", this.characters);
    return absolute(splitFragment(id)[0], outer) ?? outer;
  }

  resolve(keyword: string, reference: string, base: string, where: string): Located {
    const [address, fragment] = splitFragment(reference);
    const uri = absolute(address, base);
    const resource = uri === this.root.base ? this.root : uri === undefined ? undefined : this.named(uri);
    const shown = JSON.stringify(reference.slice(0, 200));
    if (!resource) {
      throw unusable(keyword, where, `leads to another document, ${shown}, which is never fetched. Put it in $defs`);
    }
    const isPointer = fragment === "" || fragment.startsWith("/");
    const find = (within: Located): Located | undefined =>
      isPointer ? this.follow(within, fragment) : this.named(`${within.base}#${fragment}`);
    // An `id` is often a mere label, and the references below it still mean the whole document.
    const isUnderLabel = address === "" && Object(resource.schema).$id === undefined;
    const target = find(resource) ?? (isUnderLabel ? find(this.root) : undefined);
    if (!target) throw unusable(keyword, where, `leads to ${shown}, which the schema does not have`);
    if (keyword === "$ref") return target;
    const anchor = dynamicAnchorOf(target.schema);
    return anchor === fragment ? this.outermost(keyword, anchor, where) : target;
  }

  /** A dynamic reference leads to the first such anchor on the way to it. That must be the same by every way. */
  private outermost(keyword: string, anchor: string, where: string): Located {
    this.named("");
    const all = this.dynamicAnchors.get(anchor) ?? [];
    const found = all.length === 1 ? all[0] : all.find(({ base }) => base === this.root.base);
    if (found) return found;
    throw unusable(keyword, where, "is not supported where its target depends on the way to it. Use $ref");
  }

  private follow(resource: Located, pointer: string): Located | undefined {
    let { schema, base } = resource;
    for (const step of pointer.split("/").slice(1)) {
      const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
      if (typeof schema !== "object" || schema === null || !Object.hasOwn(schema, key)) return undefined;
      schema = (schema as JsonSchema)[key];
      base = this.baseOf(schema, base);
    }
    return { schema, base };
  }

  /** Most documents have only pointers, so the index is made when it is first needed. */
  private named(uri: string): Located | undefined {
    this.index ??= this.makeIndex();
    return this.index.get(uri);
  }

  private makeIndex(): Map<string, Located> {
    const index = new Map<string, Located>();
    const add = (uri: string, located: Located): unknown => index.has(uri) || index.set(uri, located);
    const labels: [string | undefined, Located][] = [];
    const all = [this.root];
    for (const located of all) {
      const { schema, base } = located;
      if (!isObject(schema)) continue;
      add(base, located);
      // Where `id` starts no new base, it still names its schema.
      const id = this.idOf(schema) ?? (schema.$ref === undefined ? schema.id : undefined);
      if (typeof id === "string" && !this.idOf(schema)) labels.push([absolute(splitFragment(id)[0], base), located]);
      const dynamic = dynamicAnchorOf(schema);
      for (const anchor of [schema.$anchor, dynamic, typeof id === "string" && splitFragment(id)[1]]) {
        if (anchor && typeof anchor === "string") add(`${base}#${anchor}`, located);
      }
      if (dynamic !== undefined) {
        if (!this.dynamicAnchors.has(dynamic)) this.dynamicAnchors.set(dynamic, []);
        this.dynamicAnchors.get(dynamic)?.push(located);
      }
      for (const inner of subschemas(schema)) {
        checkLimit("schemas", all.push({ schema: inner, base: this.baseOf(inner, base) }));
      }
    }
    for (const [uri, located] of labels) if (uri) add(uri, located);
    return index;
  }
}

/** The `$recursiveAnchor` of draft 2019-09 is a dynamic anchor with no name. */
function dynamicAnchorOf(schema: unknown): string | undefined {
  if (!isObject(schema)) return undefined;
  if (typeof schema.$dynamicAnchor === "string") return schema.$dynamicAnchor;
  return schema.$recursiveAnchor === true ? "" : undefined;
}

function splitFragment(uri: string): [address: string, fragment: string] {
  const at = uri.indexOf("#");
  if (at < 0) return [uri, ""];
  const fragment = uri.slice(at + 1);
  try {
    return [uri.slice(0, at), decodeURIComponent(fragment)];
  } catch {
    // Generators write names such as `50%` as they are.
    return [uri.slice(0, at), fragment];
  }
}

function absolute(address: string, base: string): string | undefined {
  if (address === "") return base;
  return URL.canParse(address, base) ? new URL(address, base).href : undefined;
}

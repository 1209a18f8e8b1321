import type { Contract } from "../contract.js";
import type { JsonObject } from "../json.js";
import type { Delta } from "../model.js";
import { REASONING_TAG } from "../reply/reasoning.js";
import { JsonTree } from "./json-tree.js";

/** The answer as far as it has come. */
export interface Answer {
  tree: JsonTree;
  /** The value's own JSON, without its wrapper. */
  json: unknown;
}

const TAG = new RegExp(`^<(/?)(${REASONING_TAG})(?:\\s[^<>]*)?>$`, "i");
const LONGEST_TAG = 220;

/** What may come before a list that has no wrapper. After other prose, it could be a citation. */
const BEFORE_A_LIST = /^\s*$|```\w*\s*$/;

/**
 * Follows a reply past its reasoning, prose and fences to the JSON of its answer. Where it is unsure it finds
 * nothing, which only means that the value comes at the end, from the parser of whole replies.
 */
export class AnswerFinder {
  /** `"brackets"` is prose such as `{name, age}`. After `"over"`, only the end of unopened reasoning matters. */
  private place: "prose" | "reasoning" | "json" | "brackets" | "over" = "prose";
  private tree: JsonTree | undefined;
  private reasoningTag = "";
  private tag = "";
  private recentProse = "";

  constructor(
    private readonly contract: Contract,
    private readonly maxDepth: number,
  ) {}

  get answer(): Answer | undefined {
    const { tree, contract } = this;
    if (!tree) return undefined;
    const { root } = tree;
    if (Array.isArray(root))
      return contract.wrapped && BEFORE_A_LIST.test(this.recentProse) ? { tree, json: root } : undefined;
    if (contract.wrapped) return root.value === undefined ? undefined : { tree, json: root.value };
    return hasKnownKey(root, contract) ? { tree, json: root } : undefined;
  }

  write(text: string): void {
    for (let index = 0; index < text.length; ) {
      if (this.place === "json") index = this.readJson(this.tree as JsonTree, text, index);
      else this.read(text.charAt(index++));
    }
  }

  private readJson(tree: JsonTree, text: string, start: number): number {
    const end = tree.write(text, start);
    if (tree.status === "open") return end;
    const size = Object.keys(tree.root).length;
    if (tree.status === "broken" && size === 0) this.moveOn("brackets");
    else if (tree.status === "broken" || this.answer) this.place = "over";
    else this.moveOn("prose");
    return end;
  }

  private moveOn(place: "prose" | "brackets"): void {
    this.place = place;
    this.tree = undefined;
    this.recentProse = "…";
  }

  private read(character: string): void {
    if (this.place === "prose" && (character === "{" || character === "[")) {
      this.tree = new JsonTree(character, this.maxDepth + 1);
      this.place = "json";
      this.tag = "";
      return;
    }
    if (this.place === "prose") this.recentProse = (this.recentProse + character).replace(/^.+(.{40})$/s, "…$1");
    // Untidy JSON: an object inside it must not be taken for the answer.
    else if (this.place === "brackets" && '{[:"'.includes(character)) this.place = "over";
    else if (this.place === "brackets" && "}]".includes(character)) this.place = "prose";
    if (character === "<") this.tag = character;
    else if (this.tag) this.readTag(this.tag + character);
  }

  private readTag(written: string): void {
    const isWhole = written.endsWith(">");
    this.tag = isWhole || written.length > LONGEST_TAG ? "" : written;
    const [, isClosing, name] = (isWhole && TAG.exec(written.toLowerCase())) || [];
    if (!name) return;
    if (isClosing && (this.place !== "reasoning" || name === this.reasoningTag)) {
      // Some chat templates open the reasoning themselves, so all before this was a draft.
      this.moveOn("prose");
      this.recentProse = "";
    } else if (!isClosing && this.place === "prose") {
      this.place = "reasoning";
      this.reasoningTag = name;
    }
  }
}

function hasKnownKey(json: JsonObject, { parameters: { properties, additionalProperties } }: Contract): boolean {
  for (const key in json) if (additionalProperties || Object.hasOwn(properties ?? {}, key)) return true;
  return false;
}

/** Picks the answer's text out of a reply's deltas: its content, or the first call of the return tool. */
export function answerText(returnTool: string | undefined, write: (text: string) => void): (delta: Delta) => void {
  let followed: number | undefined;
  return (delta) => {
    if (delta.type === "call" && delta.name === returnTool) followed ??= delta.index;
    if (delta.type === "text" ? returnTool === undefined : delta.index === followed) write(delta.text);
  };
}

import type { Contract } from "../codec/contract.js";
import type { JsonObject } from "../core/json.js";
import type { Delta } from "../core/model.js";
import type { ParseSettings } from "../reply/parse.js";
import { opensLine, wordsIn } from "../reply/prose.js";
import { endOfReasoning, REASONING_END, REASONING_START } from "../reply/reasoning.js";
import { JsonTree } from "./json-tree.js";

/** The answer as far as it has come. */
export interface Answer {
  tree: JsonTree;
  /** The value's own JSON, without its wrapper. */
  json: unknown;
}

const OPENS_REASONING = new RegExp(`(?:${REASONING_START})$`, "i");
const ENDS_REASONING = new RegExp(`(?:${REASONING_END})$`, "i");
const LONGEST_MARK = 240;

/**
 * Follows a reply past its reasoning, its fences and any prose that is ignored, to the JSON of its answer. Where it is unsure it finds
 * nothing, which only means that the value comes at the end, from the parser of whole replies.
 */
export class AnswerFinder {
  /** `"brackets"` is prose such as `{name, age}`. After `"over"`, only the end of unopened reasoning matters. */
  private place: "prose" | "reasoning" | "json" | "brackets" | "over" = "prose";
  private tree: JsonTree | undefined;
  private mayBeAnswer = false;
  /** A list that has no wrapper comes first, or opens a fence. After other prose, it could be a citation. */
  private mayBeList = false;
  private isFenced = false;
  /** What opened the reasoning. */
  private mark = "";
  /** The end of the text outside JSON, as a mark may be split. */
  private recent = "";

  constructor(
    private readonly contract: Contract,
    private readonly settings: ParseSettings,
  ) {}

  get answer(): Answer | undefined {
    const { tree, contract } = this;
    if (!tree || !this.mayBeAnswer) return undefined;
    const { root } = tree;
    if (Array.isArray(root)) return contract.wrapped && this.mayBeList ? { tree, json: root } : undefined;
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
    // What began like a list may be a mark such as `[THINK]`.
    if (Array.isArray(tree.root) && tree.root.length === 0) this.remember(text.slice(start, end));
    if (tree.status === "open") return end;
    if (tree.status === "broken" && Object.keys(tree.root).length === 0) this.moveOn("brackets");
    else if (tree.status === "broken" || this.answer) this.place = "over";
    else this.moveOn("prose");
    return end;
  }

  private moveOn(place: "prose" | "brackets"): void {
    this.place = place;
    this.tree = undefined;
  }

  private read(character: string): void {
    if (this.place === "prose" && (character === "{" || character === "[")) {
      const hasWords = wordsIn(this.recent, "before") !== "";
      this.tree = new JsonTree(character, this.settings.maxDepth + 1);
      this.mayBeAnswer = this.settings.prose === "ignore" ? opensLine(this.recent) : !hasWords;
      this.mayBeList = !hasWords || (this.isFenced && /```\w*\s*$/.test(this.recent));
      this.place = "json";
    } else if (this.place === "brackets") {
      // Untidy JSON: an object inside it must not be taken for the answer.
      if ('{[:"'.includes(character)) this.place = "over";
      if ("}]".includes(character)) this.place = "prose";
    }
    this.remember(character);
    if (character === "`" && /(?<!`)```$/.test(this.recent.slice(-4))) this.isFenced = !this.isFenced;
    this.readMark();
  }

  private remember(text: string): void {
    this.recent = (this.recent + text).slice(-LONGEST_MARK);
  }

  private readMark(): void {
    const { place, recent } = this;
    const opening = place === "prose" && OPENS_REASONING.exec(recent)?.[0];
    if (opening) {
      // The end of a fence of reasoning is known only from the fences inside it.
      this.place = opening.startsWith("`") ? "over" : "reasoning";
      this.mark = opening;
    } else if (ENDS_REASONING.test(recent) && (place !== "reasoning" || endOfReasoning(recent, this.mark, 0))) {
      // Some chat templates open the reasoning themselves, so all before this was a draft in any case.
      this.moveOn("prose");
      this.isFenced = false;
    } else {
      return;
    }
    this.recent = "";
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

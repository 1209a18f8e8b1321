// The partial values of a call's replies.
import type { Job } from "../call/job.js";
import type { Contract } from "../codec/contract.js";
import type { Delta } from "../core/model.js";
import type { ParseSettings } from "../reply/parse.js";
import { AnswerFinder, answerText } from "./answer-finder.js";
import { endsInHalfCharacter, type JsonTree } from "./json-tree.js";
import { PartialReader } from "./partial-reader.js";

/** Takes more of one reply's text, and gives its value so far, or `undefined` if it has none to show. */
type Draft = (more: string) => unknown;

/** What the work on one partial value costs, counted in properties that are copied. */
export interface Costs {
  /** For each item of an open list. */
  item: number;
  /** For each character of the open string. */
  character: number;
}

const COPYING: Costs = { item: 1 / 128, character: 0 };

/** Where each value is also written as JSON, and compared with the last. */
export const COMPARING: Costs = { item: 1 / 2, character: 1 / 128 };

// Each partial value copies the open containers. For that to take linear time in all, a very wide one must wait for
// new text in proportion to its width.
const FREE_WIDTH = 128;
const WIDTH_PER_CHARACTER = 8;

const mustWait = (width: number, unshown: number): boolean => width > FREE_WIDTH + unshown * WIDTH_PER_CHARACTER;

/** Does no work until it is asked for a value: a delta is only kept. */
export class Drafts {
  costs = COPYING;
  /** The characters of the answer in the latest reply. */
  length = 0;
  private draft: Draft | undefined;
  private unread = "";

  constructor(private readonly onText: () => void) {}

  begin(job: Job, settings: ParseSettings, returnTool: string | undefined): (delta: Delta) => void {
    this.end();
    if (job.output) this.draft = this.draftOfValue(job.output, settings);
    else if (job.allowsText) this.draft = this.draftOfText();
    return answerText(returnTool, (text) => {
      this.unread += text;
      this.length += text.length;
      this.onText();
    });
  }

  /** The value so far, or `undefined` if there is nothing new. */
  latest(): unknown {
    const more = this.unread;
    this.unread = "";
    return more ? this.draft?.(more) : undefined;
  }

  end(): void {
    [this.draft, this.unread, this.length] = [undefined, "", 0];
  }

  private draftOfText(): Draft {
    let [text, shown] = ["", 0];
    return (more) => {
      text += more;
      if (mustWait(text.length * this.costs.character, text.length - shown)) return undefined;
      shown = text.length;
      return endsInHalfCharacter(more) ? text.slice(0, -1) || undefined : text;
    };
  }

  private draftOfValue(contract: Contract, settings: ParseSettings): Draft {
    const finder = new AnswerFinder(contract, settings);
    let [reader, followed, isWhole]: [PartialReader?, JsonTree?, boolean?] = [];
    let unshown = 0;
    return (more) => {
      finder.write(more);
      unshown += more.length;
      const { tree, json } = finder.answer ?? {};
      if (!tree?.hasChanged || mustWait(tree.width(this.costs.item, this.costs.character), unshown)) return undefined;
      tree.hasChanged = false;
      unshown = 0;
      if (!reader || tree !== followed) [reader, followed, isWhole] = [new PartialReader(tree, settings), tree, false];
      if (isWhole || reader.failures > 0) return undefined;
      isWhole = !tree.isOpen(json);
      try {
        const value = contract.decode(json, reader, contract.wrapped ? "value" : undefined);
        return reader.failures > 0 ? undefined : value;
      } catch {
        // Such as a limit that is passed. The parser of the whole reply meets it too, and ends the call.
        reader.failures++;
        return undefined;
      }
    };
  }
}

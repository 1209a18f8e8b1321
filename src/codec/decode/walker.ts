import type { WireForm } from "../../core/dialect.js";
import { type Issue, LimitError } from "../../core/errors.js";
import { type JsonObject, setOwn } from "../../core/json.js";
import { sameValue } from "./equality.js";

/** Where a value stands in its parent; `undefined` for the root. */
export type At = string | number | undefined;

/** A generated decoder or encoder. It gives `undefined` after a failure. */
export type Step<W> = (input: unknown, walker: W, at: At) => unknown;

/** A union's members in words. It is a function where they depend on a call's choices. */
export type Expected = string | (() => string);

const MOST_ISSUES = 50;

/** An issue that is not yet put in words, as most of those in a union's trials never are. */
interface Fault {
  path: At[];
  at: At;
  input: unknown;
  expected: string;
  received: string | undefined;
}

/** What one member of a union made of a value. */
interface Trial {
  value: unknown;
  failures: number;
  faults: Fault[];
  kept: number;
  coerced: number;
  converted: number;
  /** The value is of another kind altogether, so this member's issues would mislead. */
  ruledOut: boolean;
  /** The tag that ruled it out, if one did. */
  wrongTag: Tag | undefined;
}

interface Tag {
  key: At;
  input: unknown;
}

/** What reading and writing share: the path, the issues, the depth limit, and choosing a union's member. */
export abstract class Walker {
  failures = 0;
  /** Keys that the type declares and the value has. The member of a union that keeps the most wins. */
  kept = 0;
  protected coerced = 0;
  protected converted = 0;
  protected depth = 0;
  protected trials = 0;
  private faults: Fault[] = [];
  private readonly path: At[] = [];
  private trialDepth = -1;
  protected ruledOut = false;
  private wrongTag: Tag | undefined;
  private chosen: Map<unknown, Map<unknown, Trial>> | undefined;

  constructor(
    readonly form: WireForm,
    protected readonly maxDepth: number,
  ) {}

  get issues(): Issue[] {
    return this.faults.map(({ path, at, input, expected, received }) => ({
      path: formatPath([...path, at]),
      expected,
      received: received ?? describe(input),
    }));
  }

  /** For keys such as `constructor`, which every object inherits. */
  own(input: JsonObject, key: string): unknown {
    return Object.hasOwn(input, key) ? input[key] : undefined;
  }

  set(value: JsonObject, key: string, item: unknown): void {
    setOwn(value, key, item);
  }

  /** Records that a value of the right kind is invalid. */
  fail(input: unknown, at: At, expected: string, received?: string): undefined {
    this.failures++;
    if (this.faults.length < MOST_ISSUES) {
      this.faults.push({ path: this.path.slice(0, this.depth), at, input, expected, received });
    }
    return undefined;
  }

  /** Records that a value is of the wrong kind. A wrong tag rules out the object that holds it. */
  protected mismatch(input: unknown, at: At, expected: string, tag?: Tag): undefined {
    const isOwnTag = tag && this.depth === this.trialDepth + 1;
    if (isOwnTag) this.wrongTag ??= tag;
    if (isOwnTag || this.depth === this.trialDepth) this.ruledOut = true;
    return this.fail(input, at, expected);
  }

  protected mismatchOfLiterals(input: unknown, at: At, values: readonly unknown[]): undefined {
    const expected = describeValues(values) || "no value, as there are no choices";
    const isTag = values.length === 1 && input !== undefined;
    return this.mismatch(input, at, expected, isTag ? { key: at, input } : undefined);
  }

  /** Steps into a container, and gives the mark that `leave` wants. */
  protected enter(at: At): number {
    if (this.depth >= this.maxDepth) throw new LimitError("maxDepth", this.maxDepth);
    this.path[this.depth++] = at;
    return this.failures;
  }

  protected leave<T>(mark: number, value: T): T | undefined {
    this.depth--;
    return this.failures === mark ? value : undefined;
  }

  protected each(items: readonly unknown[], at: At, item: Step<this>): unknown[] | undefined {
    const mark = this.enter(at);
    const values = new Array(items.length);
    for (let index = 0; index < items.length; index++) values[index] = item(items[index], this, index);
    return this.leave(mark, values);
  }

  /** Takes the member that loses no data, whatever their order. `union` is the generated function that calls this. */
  union(input: unknown, at: At, union: Step<this>, expected: Expected, members: Step<this>[]): unknown {
    const choose = (): Trial => this.choose(input, at, expected, members);
    const trial = this.trials > 0 && typeof input === "object" ? this.remembered(input, union, choose) : choose();
    this.failures += trial.failures;
    if (trial.failures > 0) this.faults.push(...trial.faults.slice(0, MOST_ISSUES - this.faults.length));
    this.kept += trial.kept;
    this.coerced += trial.coerced;
    this.converted += trial.converted;
    if (trial.ruledOut && this.isMemberOnTrial) {
      this.ruledOut = true;
      this.wrongTag = trial.wrongTag;
    }
    return trial.value;
  }

  private choose(input: unknown, at: At, expected: Expected, members: Step<this>[]): Trial {
    const tried = members.map((member) => this.attempt(() => member(input, this, at)));
    const [trial, isTie] = best(tried, (tag, value) => this.losesTag(tag, value));
    if (trial && !(isTie && this.tieIsError(trial.converted))) return trial;
    const words = typeof expected === "string" ? expected : expected();
    return this.attempt(() => this.mismatchOrTie(input, at, words, tried, isTie));
  }

  /** Whether it is an issue that two members make different values of one input. */
  protected tieIsError(_converted: number): boolean {
    return true;
  }

  /** Whether a member got its value only by leaving out a key that is another member's tag, perhaps misspelt. */
  protected losesTag({ key, input }: Tag, value: unknown): boolean {
    return input !== null && !(String(key) in Object(value));
  }

  /** Whether the value at hand is the one that a union is trying its members on. */
  protected get isMemberOnTrial(): boolean {
    return this.depth === this.trialDepth;
  }

  private mismatchOrTie(input: unknown, at: At, expected: string, tried: Trial[], isTie: boolean): undefined {
    if (isTie)
      return this.fail(input, at, `exactly one of ${expected}`, "a value that fits several of them equally well");
    const tag = tried.find(({ wrongTag }) => wrongTag)?.wrongTag;
    [this.ruledOut, this.wrongTag] = [true, tag];
    const received =
      typeof tag?.key === "string" ? `an object whose ${describe(tag.key)} is ${describe(tag.input)}` : undefined;
    return this.fail(input, at, expected, received);
  }

  /** Each member of an outer union may reach the same inner one: without this, nesting takes exponential time. */
  private remembered(input: unknown, union: unknown, choose: () => Trial): Trial {
    this.chosen ??= new Map();
    const known = this.chosen.get(union) ?? new Map<unknown, Trial>();
    this.chosen.set(union, known);
    const trial = known.get(input) ?? choose();
    known.set(input, trial);
    return trial;
  }

  /** Runs a step, and takes back all that it recorded. */
  protected attempt(step: () => unknown): Trial {
    const { faults, failures, kept, coerced, converted, trialDepth, ruledOut, wrongTag } = this;
    this.faults = [];
    this.trialDepth = this.depth;
    this.ruledOut = false;
    this.wrongTag = undefined;
    this.trials++;
    const trial: Trial = {
      value: step(),
      faults: this.faults,
      failures: this.failures - failures,
      kept: this.kept - kept,
      coerced: this.coerced - coerced,
      converted: this.converted - converted,
      ruledOut: this.ruledOut,
      wrongTag: this.wrongTag,
    };
    this.trials--;
    this.faults = faults;
    this.failures = failures;
    this.kept = kept;
    this.coerced = coerced;
    this.converted = converted;
    this.trialDepth = trialDepth;
    this.ruledOut = ruledOut;
    this.wrongTag = wrongTag;
    return trial;
  }
}

function best(
  tried: Trial[],
  losesTag: (tag: Tag, value: unknown) => boolean,
): [best: Trial | undefined, isTie: boolean] {
  const rank = (a: Trial, b: Trial): number => b.kept - a.kept || a.coerced - b.coerced || b.converted - a.converted;
  const [winner, ...others] = tried.filter(({ failures }) => failures === 0).sort(rank);
  const mayBeMeant = ({ ruledOut, wrongTag }: Trial): boolean =>
    !ruledOut || (winner !== undefined && wrongTag !== undefined && losesTag(wrongTag, winner.value));
  const [nearest] = tried
    .filter((trial) => trial.failures > 0 && mayBeMeant(trial))
    .sort((a, b) => b.kept - a.kept || a.failures - b.failures);
  // Beside a member that knows none of the keys, a wrong tag is the cause to name.
  if (!winner && nearest?.kept === 0 && tried.some(({ wrongTag }) => wrongTag)) return [undefined, false];
  // A member that knows more of the keys was meant, and another must not succeed by dropping them.
  if (nearest && (!winner || nearest.kept > winner.kept)) return [nearest, false];
  if (!winner) return [undefined, false];
  const isTie = others.some((other) => rank(winner, other) === 0 && !sameValue(winner.value, other.value));
  return [winner, isTie];
}

export function formatPath(path: readonly At[]): string {
  const step = (at: At): string => {
    if (at === undefined) return "";
    return typeof at === "string" && /^[A-Za-z_$][\w$]*$/.test(at) ? `.${at}` : `[${JSON.stringify(at)}]`;
  };
  return `$${path.map(step).join("")}`;
}

export function describeValues(values: readonly unknown[]): string {
  const shown = values.slice(0, 40).map(describe).join(" | ");
  return values.length > 40 ? `${shown} or one of ${values.length - 40} more` : shown;
}

export function describe(value: unknown): string {
  if (value === undefined) return "nothing";
  if (typeof value === "string") return JSON.stringify(value.length > 80 ? `${value.slice(0, 77)}...` : value);
  if (Array.isArray(value)) return `an array of length ${value.length}`;
  if (typeof value === "function") return "a function";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

// Each request to TypeScript 7 is a round trip to its process, which costs far more than the answer. So results are
// cached, and a request about one node or type is batched with the same request about its neighbours of that kind.
import type ts from "typescript";
import type * as native from "typescript-7/sync";
import { memoize } from "../../support/memoize.js";

const BATCH_SIZE = 256;

type Request = Parameters<native.API["batch"]>[number];

/** A method of the compiler's API, which is either called or put in a batch. */
interface Method {
  (...args: never[]): unknown;
  gen(...args: never[]): Request;
}

type Call = [Method, unknown[]];

export type Ask = (subject: object, detail?: unknown) => never;

const kindOf = ({ kind, parent }: ts.Node): number => kind * 1000 + (parent?.kind ?? 0);

export class Batcher {
  private readonly groups = new Map<string | number, object[]>();
  private readonly groupOfAnswer = new Map<object, object[]>();

  constructor(private readonly api: native.API) {}

  /** Neighbours are nodes of one kind under parents of one kind, or answers of one kind, in the order of arrival. */
  addNode(node: ts.Node): void {
    this.group(kindOf(node)).push(node);
  }

  private addAnswer(method: string, answer: { flags?: number; objectFlags?: number } | undefined): void {
    if (answer?.flags === undefined || this.groupOfAnswer.has(answer)) return;
    const group = this.group(`${method} ${answer.flags} ${answer.objectFlags}`);
    group.push(answer);
    this.groupOfAnswer.set(answer, group);
  }

  private group(kind: string | number): object[] {
    let group = this.groups.get(kind);
    if (!group) {
      group = [];
      this.groups.set(kind, group);
    }
    return group;
  }

  /** The subject, and the neighbours after it. */
  private batchFrom(subject: object): object[] {
    const group = "pos" in subject ? this.group(kindOf(subject as ts.Node)) : this.groupOfAnswer.get(subject);
    const index = group?.lastIndexOf(subject) ?? -1;
    return group && index >= 0 ? group.slice(index, index + BATCH_SIZE) : [subject];
  }

  /** A method of the checker, whose first argument is the subject. Subjects with the same key share one request. */
  ofChecker(
    checker: native.Checker,
    name: keyof native.Checker,
    keyOf?: (subject: never) => unknown,
    onAnswer?: (answer: never) => void,
  ): Ask {
    const callFor = (subject: object, detail: unknown): Call => [
      checker[name] as Method,
      detail === undefined ? [subject] : [subject, detail],
    ];
    return this.define(name, callFor, keyOf as (subject: object) => unknown, onAnswer);
  }

  /** A method of the subject itself. */
  ofSubject(name: string): Ask {
    return this.define(name, (subject) => [(subject as Record<string, Method>)[name] as Method, []]);
  }

  private define(
    name: string,
    callFor: (subject: object, detail: unknown) => Call,
    keyOf?: (subject: object) => unknown,
    onAnswer?: (answer: never) => void,
  ): Ask {
    const answersFor = memoize((_detail: unknown) => new Map<unknown, unknown>());
    const keyFor = keyOf ? memoize((subject: object) => keyOf(subject) ?? subject) : (subject: object) => subject;
    const fetch = (subject: object, detail: unknown, answers: Map<unknown, unknown>): void => {
      const wanted = new Map<unknown, object>();
      for (const one of this.batchFrom(subject)) {
        const key = keyFor(one);
        if (!answers.has(key) && !wanted.has(key)) wanted.set(key, one);
      }
      const keys = [...wanted.keys()];
      this.send([...wanted.values()].map((one) => callFor(one, detail))).forEach((answer, position) => {
        answers.set(keys[position], answer);
        onAnswer?.(answer as never);
        for (const item of Array.isArray(answer) ? answer : [answer]) this.addAnswer(name, item);
      });
    };
    return (subject, detail) => {
      const answers = answersFor(detail);
      const key = keyFor(subject);
      if (!answers.has(key)) fetch(subject, detail, answers);
      return answers.get(key) as never;
    };
  }

  /** The answer to the first call, and if all goes well to the others. */
  private send(given: Call[]): unknown[] {
    const calls = given as [Method, never[]][];
    try {
      if (calls.length > 1) return this.api.batch(...calls.map(([method, args]) => method.gen(...args)));
    } catch {
      // A request that was only a guess must not fail the real one.
    }
    return calls.slice(0, 1).map(([method, args]) => method(...args));
  }
}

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

/** These take a list of subjects, which is cheaper at both ends than a batch of requests. */
const TAKES_LIST = new Set(["getSymbolAtLocation", "getTypeAtLocation", "getTypeOfSymbol"]);

interface Hooks {
  /** Subjects with the same key share one request. */
  keyOf?(subject: never): unknown;
  /** Hears of each answer as it arrives. */
  onAnswer?(answer: never): void;
}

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

  /** A method of the checker, whose first argument is the subject. */
  ofChecker(checker: native.Checker, name: keyof native.Checker, hooks: Hooks = {}): Ask {
    const method = checker[name] as Method;
    return this.define(name, hooks, (subjects, detail) =>
      TAKES_LIST.has(name)
        ? (method(subjects as never) as unknown[])
        : this.send(subjects.map((one) => [method, detail === undefined ? [one] : [one, detail]])),
    );
  }

  /** A method of the subject itself. */
  ofSubject(name: string): Ask {
    return this.define(name, {}, (subjects) => this.send(subjects.map((one) => [one[name as never], []])));
  }

  private define(
    name: string,
    { keyOf, onAnswer }: Hooks,
    request: (subjects: object[], detail: unknown) => unknown[],
  ): Ask {
    const answersFor = memoize((_detail: unknown) => new Map<unknown, unknown>());
    const keyFor = keyOf
      ? memoize((subject: object) => keyOf(subject as never) ?? subject)
      : (subject: object) => subject;
    const fetch = (subject: object, detail: unknown, answers: Map<unknown, unknown>): void => {
      const wanted = new Map<unknown, object>();
      for (const one of this.batchFrom(subject)) {
        const key = keyFor(one);
        if (!answers.has(key) && !wanted.has(key)) wanted.set(key, one);
      }
      const keys = [...wanted.keys()];
      let received: unknown[];
      try {
        received = request([...wanted.values()], detail);
      } catch {
        // A request that was only a guess must not fail the real one.
        received = request([subject], detail);
      }
      received.forEach((answer, position) => {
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

  private send(calls: [Method, unknown[]][]): unknown[] {
    return this.api.batch(...calls.map(([method, args]) => method.gen(...(args as never[]))));
  }
}

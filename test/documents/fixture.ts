import { createRequire } from "node:module";
import { declaim, load } from "../support/compile.js";
import { MAJORITY } from "../support/majority.js";
import { testing } from "../testing/fixture.js";

export const documents = createRequire(import.meta.url)("../../dist/src/entries/documents.js");

const stub = (name: string, type: string) => `/** @prompt {text} */
  export declare function ${name}(text: string): Promise<${type}>;`;

export const app = await load({
  "majority.ts": MAJORITY,
  "main.ts": `
    import { type FunctionSchema, type OneOf, type Passage, type Quote, registerType, type tags } from "declaim";
    import { chunked } from "declaim/documents";
    export { majority } from "./majority.js";

    export class Money { #cents: number; constructor(cents: number) { this.#cents = cents; } get cents() { return this.#cents; } add(other: Money) { this.#cents += other.cents; return this; } }
    export const money = registerType<Money, { cents: number }>({ name: "money", parse: ({ cents }) => new Money(cents), serialize: ({ cents }) => ({ cents }) });
    /** Its serializer does not undo its parser. */
    export class Line { constructor(readonly name: string) {} }
    export const line = registerType<Line, { name: string }>({ name: "line", parse: ({ name }) => new Line("#" + name), serialize: ({ name }) => ({ name }) });
    export class Sheet { constructor(readonly title: string, readonly lines: Line[]) { if (!title) throw new Error("No title."); } }

    interface Lease { rent: number; pets?: boolean; landlord: string | null; rooms: string[] }
    ${stub("lease", "Lease")}
    ${stub("receipt", "{ name: string; price: number }[]")}
    ${stub("names", '{ name: Passage<"text">; note?: string }[]')}
    ${stub("maybe", "{ rent: number; by?: { name: string; age: number } | { name: string; vat: string } | { to: string } } | null")}
    ${stub("count", "number")}
    ${stub("summary", "string")}
    ${stub("sheet", "Sheet")}
    interface Section { heading: string; parent?: Section; sections: Section[] }
    ${stub("outline", "Section")}
    ${stub("paper", '{ kind: "lease"; rent: number; deposit: number } | { kind: "bill"; rent: number } | { to: string }')}
    ${stub(
      "all",
      `{
        date?: Date; big?: bigint; pair?: [number, number]; total?: Money; prices?: Money[]; tags?: Set<{ tag: string }>;
        byName?: Map<string, number[]>; entries?: { key: string; value: number }[]; record?: Record<string, { a: number; b: number[] }>;
        said?: string & Quote<"text">; where?: Passage<"text">; address?: { street: string; city: string };
        currency?: string & tags.Default<"EUR">; two?: number[] & tags.MinItems<2> & tags.MaxItems<3>;
        parties?: { name: string; role?: string; sites: string[] }[];
      }`,
    )}
    /** @prompt {text} {topic} */
    export declare function label(names: string[], { topic, text }: { topic: string; text: string }): Promise<{
      labels: (string & OneOf<"names">)[]; topic: Passage<"topic">;
    }>;
    /** @prompt {text} */
    export declare function generic<T>(text: string, schema: FunctionSchema<T>): Promise<T>;

    function hasRooms({ rooms }: Lease) { if (rooms.length < 2) throw new Error("Too few rooms."); }
    /**
     * @prompt {text}
     * @check hasRooms
     */
    export declare function checked(text: string): Promise<Lease>;
    /** @prompt Join {parts} */
    export declare function joinUp(parts: string[]): Promise<string>;
    const readLease = chunked(lease, { argument: "text", chunkSize: 40 });
    /**
     * @prompt Help.
     * @tools readLease
     */
    export declare function help(): Promise<string>;`,
});

/** A model that answers with the JSON, text, raw reply or error that `answer` gives for each prompt. */
export function modelOf(answer: (prompt: string) => unknown) {
  return testing.responder(async ({ messages }) => {
    const given = await answer(messages.findLast(({ role }) => role === "user")?.content as string);
    if (given instanceof Error || Object(given).parts) return given;
    const text = typeof given === "string" ? given : JSON.stringify(given);
    return testing.reply({ text, usage: { inputTokens: 1, outputTokens: 0 } });
  });
}

/** A text with one page for each answer, and a model that gives them. */
export function pagesOf(answers: unknown[]) {
  const text = answers.map((_, page) => `Rosa signed page ${page} of the lease.`).join("\n\n");
  return { text, model: modelOf((prompt) => answers[Number(/page (\d)/.exec(prompt)?.[1])]) };
}

export const BY_PAGE = { argument: "text", chunkSize: 40, overlap: 0 };

export function merged(stub: (...args: unknown[]) => unknown, answers: unknown[], merge?: object, ...rest: unknown[]) {
  const { text, model } = pagesOf(answers);
  return declaim.configure(documents.chunked(stub, { ...BY_PAGE, merge }), { model, retries: 0 })(text, ...rest);
}

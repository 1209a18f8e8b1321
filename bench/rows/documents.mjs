// `chunked` without the model: ten times the text should take ten times as long.
import { pathToFileURL } from "node:url";
import { interleave } from "../measure.mjs";
import { compiled, DECLAIM_PLUGIN } from "../prepare.mjs";
import { atMost, figures, ratio } from "../report.mjs";

const SOURCE = `import type { Passage, Quote } from "declaim";
/** @prompt {text} */
export declare function passages(text: string): Promise<{ title: string; items: Passage<"text">[] }>;
/** @prompt {text} */
export declare function quotes(text: string): Promise<{ title: string; items: (string & Quote<"text">)[] }>;
/** @prompt {text} */
export declare function strings(text: string): Promise<{ title: string; items: string[] }>;`;

const english = (number) =>
  `The buyer shall pay the deposit within ten days of notice, under clause №${number}. The goods remain at the seller's risk until delivery.${number % 6 === 0 ? "\n\n" : " "}`;
/** With no line break or space, so that only sentences can end a chunk. */
const japanese = (number) =>
  `買主は通知から十日以内に№${number}の手付金を支払う。商品は引き渡しまで売主が危険を負担する。`;

function textOf(clause, length) {
  const clauses = [];
  for (let size = 0; size < length; size += clauses.at(-1).length) clauses.push(clause(clauses.length));
  return { text: clauses.join(""), count: clauses.length };
}

export async function documents() {
  const { configure } = await import("declaim");
  const { chunked } = await import("declaim/documents");
  const { reply, responder } = await import("declaim/testing");
  const stubs = await import(pathToFileURL(compiled("documents", SOURCE, DECLAIM_PLUGIN)).href);

  /** CPU ms. */
  async function sample({ stub, overlap, item = (text) => text }, { text, count }) {
    const model = responder(({ messages }) => {
      // A real model keeps no request.
      model.requests.length = 0;
      const found = messages.at(-1).content.match(/№\d+/g) ?? [];
      return reply(JSON.stringify({ title: "Terms", items: found.map(item) }));
    });
    const start = process.cpuUsage();
    const { items } = await configure(chunked(stub, { argument: "text", overlap }), { model })(text);
    const { user, system } = process.cpuUsage(start);
    if (items.length !== count) throw new Error(`There are ${count} clauses, and ${items.length} came back.`);
    return { figure: (user + system) / 1000 };
  }

  const rows = {
    "Passages, in English": { clause: english, stub: stubs.passages, item: (text) => ({ text }) },
    "Quotes, in English": { clause: english, stub: stubs.quotes },
    "Strings with an overlap, in Japanese": { clause: japanese, stub: stubs.strings, overlap: 400 },
  };
  const lines = {};
  for (const [name, row] of Object.entries(rows)) {
    const [usual, long] = [textOf(row.clause, 1e6), textOf(row.clause, 1e7)];
    await sample(row, usual);
    lines[name] = await interleave({ "1 MB": () => sample(row, usual), "10 MB": () => sample(row, long) }, 3);
  }
  return {
    text: figures("CPU ms", lines),
    targets: Object.entries(lines).map(([name, results]) =>
      atMost(`${name}: CPU for ten times the text`, ratio(results, "10 MB", "1 MB"), 12),
    ),
  };
}

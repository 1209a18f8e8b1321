// The replies: a catalogue of products, the same in every run.
const WORDS = 'oak lamp with a "linen" shade café table for small rooms sturdy light folding chair'.split(" ");
const CATEGORIES = ["home", "garden", "office"];

const words = (seed, count) => Array.from({ length: count }, (_, at) => WORDS[(seed * 7 + at * 3) % WORDS.length]);

function product(id) {
  return {
    id,
    name: words(id, 3).join(" "),
    description: words(id + 1, 12).join(" "),
    price: ((id * 7919) % 50_000) / 100,
    inStock: id % 3 > 0,
    category: CATEGORIES[id % 3],
    tags: words(id + 2, 3),
    note: id % 4 === 0 ? words(id, 4).join(" ") : null,
  };
}

/** A catalogue whose JSON has at least this many characters. */
export function catalogue(size) {
  const products = [];
  for (let length = 0; length < size; length += JSON.stringify(products.at(-1)).length + 1) {
    products.push(product(products.length));
  }
  return { title: "Catalogue", products };
}

const HEAD = { id: "chatcmpl-1", created: 1, model: "bench" };
const USAGE = { prompt_tokens: 10, completion_tokens: 10, total_tokens: 20 };

export function completion(content) {
  const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }];
  return JSON.stringify({ ...HEAD, object: "chat.completion", choices, usage: USAGE });
}

/** The events of a Chat Completions stream, with 4 characters in each. */
export function events(content) {
  const event = (delta, finish_reason = null, usage = undefined) => {
    const choices = [{ index: 0, delta, finish_reason }];
    return `data: ${JSON.stringify({ ...HEAD, object: "chat.completion.chunk", choices, usage })}\n\n`;
  };
  const deltas = content.match(/.{1,4}/gs).map((piece) => event({ content: piece }));
  return [event({ role: "assistant", content: "" }), ...deltas, `${event({}, "stop", USAGE)}data: [DONE]\n\n`];
}

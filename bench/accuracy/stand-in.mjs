// A model that is always right, on loopback. It finds each chunk in its document, and answers from the labels.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const isPlace = ({ type }) => ["GPE", "LOC", "FAC"].includes(type);
export const isPerson = ({ type }) => type === "PER";

/** What a `Passage` asks for: the words and, if they occur twice, enough whole words beside them. */
function passage(chunk, { start, end }) {
  // A passage matches any kind of space or quotation mark.
  const plain = chunk.replace(/\s/g, " ").replace(/[“”]/g, '"').replace(/[‘’]/g, "'");
  let [from, to] = [start, end];
  const isRepeated = () => plain.indexOf(plain.slice(from, to)) !== plain.lastIndexOf(plain.slice(from, to));
  while (isRepeated()) {
    from -= /\S*\s*$/.exec(chunk.slice(Math.max(0, from - 100), from))[0].length;
    if (isRepeated()) to += /^\s*\S*/.exec(chunk.slice(to))[0].length;
  }
  const [before, after] = [chunk.slice(from, start), chunk.slice(end, to)].map((words) => words.trim() || undefined);
  return { text: chunk.slice(start, end), before, after };
}

/** Each library's form of an answer. */
const FORMS = {
  mentions: (chunk, labels) => ({ mentions: labels.map((one) => ({ type: one.type, at: passage(chunk, one) })) }),
  peopleAndPlaces: (chunk, labels) => ({
    people: labels.filter(isPerson).map((one) => passage(chunk, one)),
    places: labels.filter(isPlace).map((one) => passage(chunk, one)),
  }),
  langextract: (chunk, labels) => ({
    extractions: labels.map(({ type, start, end }) => ({ [type]: chunk.slice(start, end) })),
  }),
};

/** A request's model is a key of `FORMS`, a space, and a document's id. */
export async function startStandIn(documents) {
  function answer({ model, messages }) {
    const [, form, id] = /^(\S+) (.*)$/.exec(model);
    const { text, entities } = documents.find((one) => one.id === id);
    const prompt = messages.at(-1).content;
    const chunk = form === "langextract" ? /^.*\nQ: (.*)\nA: $/s.exec(prompt)[1] : prompt;
    const at = text.indexOf(chunk);
    if (at < 0) throw new Error(`${id} has no chunk ${JSON.stringify(chunk)}.`);
    const labels = entities
      .map(({ type, start, end }) => ({ type, start: start - at, end: end - at }))
      .filter(({ start, end }) => start >= 0 && end <= chunk.length)
      .sort((a, b) => a.start - b.start || b.end - a.end);
    return JSON.stringify(FORMS[form](chunk, labels));
  }
  // An error here ends the run, as a library would take it for a wrong answer.
  const server = createServer(async (request, response) => {
    const message = { role: "assistant", content: answer(await json(request)) };
    const reply = { object: "chat.completion", choices: [{ index: 0, message, finish_reason: "stop" }] };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}/v1`;
}

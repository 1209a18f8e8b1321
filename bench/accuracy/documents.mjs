// Mentions in long texts. A stand-in tests the splitting, positions and merging alone, and a local model tests the whole.
import { execFile } from "node:child_process";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { configure, ProviderError, SetupError } from "declaim";
import { chunked } from "declaim/documents";
import { local } from "declaim/local";
import { compatible } from "declaim/openai";
import { installLlamaCpp } from "../../examples/dataframe/scripts/prepare.mjs";
import { compiled, DECLAIM_PLUGIN, ENVIRONMENT } from "../prepare.mjs";
import { table } from "../report.mjs";
import { f1, total } from "./score.mjs";
import { isPerson, isPlace, startStandIn } from "./stand-in.mjs";

const CHUNK_SIZES = [1000, 3000, 8000];
const INSTRUCTION = "List each mention of an entity, in the text's order.";
/** What the local model may write for one text, retries included. It bounds the time of a model that repeats itself. */
const TOKENS_PER_CHARACTER = 0.6;

const SOURCE = `import type { Passage } from "declaim";
/**
 * @system ${INSTRUCTION}
 * @prompt {text}
 */
export declare function mentions(text: string): Promise<{ mentions: { type: string; at: Passage<"text"> }[] }>;
const example = {
  people: [{ text: "Rosa", start: 0, end: 4 }, { text: "her brother", start: 9, end: 20 }, { text: "Rosa", start: 51, end: 55 }],
  places: [{ text: "the inn", start: 24, end: 31 }, { text: "Lisbon", start: 61, end: 67 }],
};
/**
 * @system List each mention of a person or a place, by a name or a noun phrase. Leave out pronouns.
 * @user Rosa met her brother at the inn , and that evening Rosa left Lisbon .
 * @assistant {example}
 * @prompt {text}
 * @temperature 0
 * @retries 1
 */
export declare function peopleAndPlaces(text: string): Promise<{ people: Passage<"text">[]; places: Passage<"text">[] }>;`;

const stubs = await import(pathToFileURL(compiled("accuracy/documents", SOURCE, DECLAIM_PLUGIN)));
const standInModel = (baseURL, form, { id }) => compatible(`${form} ${id}`, { baseURL, apiKey: "dummy" });
const count = (number) => number.toLocaleString("en");
const keeping = (documents, keeps) =>
  documents.map((one) => ({ ...one, entities: one.entities.filter((label) => keeps(label, one)) }));

/** A label is right if it comes back once, with its type and position. */
function tally(labels, found) {
  const isSame = (label) => (one) => ["type", "start", "end"].every((key) => one[key] === label[key]);
  const right = labels.filter((label) => found.filter(isSame(label)).length === 1).length;
  return { right, given: found.length, expected: labels.length };
}

async function declaimMentions(documents, baseURL, chunkSize) {
  const found = [];
  for (const one of documents) {
    const stub = configure(stubs.mentions, { model: standInModel(baseURL, "mentions", one), retries: 0 });
    const { mentions } = await chunked(stub, { argument: "text", chunkSize })(one.text);
    found.push(mentions.map(({ type, at }) => ({ type, ...at })));
  }
  return { name: "declaim", found };
}

async function langextractMentions(documents, baseURL, chunkSize, python) {
  const env = { ...ENVIRONMENT, DO_NOT_TRACK: "1", OTEL_SDK_DISABLED: "true" };
  const script = join(import.meta.dirname, "langextract-peer.py");
  const running = promisify(execFile)(python, [script], { env, maxBuffer: 1e8 });
  running.child.stdin.end(JSON.stringify({ documents, baseURL, chunkSize, instruction: INSTRUCTION }));
  const { version, found } = JSON.parse((await running).stdout);
  return { name: `langextract ${version}`, found };
}

export async function withStandIn(given, python) {
  const all = keeping(given, ({ end }, { text }) => !/^\p{L}{2}/u.test(text.slice(end - 1, end + 1)));
  const holds = (outer, inner) => outer !== inner && outer.start <= inner.start && inner.end <= outer.end;
  const outermost = keeping(all, (label, { entities }) => !entities.some((other) => holds(other, label)));
  const lines = [];
  for (const [kind, documents] of Object.entries({ All: all, Outermost: outermost })) {
    const baseURL = await startStandIn(documents);
    for (const library of python ? [declaimMentions, langextractMentions] : [declaimMentions]) {
      let heading;
      const cells = [];
      for (const chunkSize of CHUNK_SIZES) {
        const { name, found } = await library(documents, baseURL, chunkSize, python);
        const tallies = documents.map(({ entities }, at) => tally(entities, found[at]));
        const [right, returned, expected] = ["right", "given", "expected"].map((key) => total(tallies, key));
        heading = [`${kind}, ${count(expected)}`, name];
        cells.push(
          `${count(right)} (${(Math.floor((right / expected) * 1000) / 10).toFixed(1)}%), ${count(returned - right)} wrong`,
        );
        console.error(...heading, chunkSize, cells.at(-1));
      }
      lines.push([...heading, ...cells]);
    }
  }
  return table([["Mentions", "Library", ...CHUNK_SIZES.map((size) => `Chunks of ${count(size)}`)], ...lines]);
}

/** With no `gguf`, the stand-in answers, and every score must be 1. */
export async function withLocalModel(given, gguf, characters) {
  const starts = given
    .slice(0, 3)
    .map((one) => ({ ...one, text: one.text.slice(0, one.text.lastIndexOf(" ", characters)) }));
  const documents = keeping(starts, ({ end }, { text }) => end <= text.length);
  if (gguf) installLlamaCpp();
  const [model, baseURL] = gguf ? [local(gguf)] : [undefined, await startStandIn(documents)];
  const chunkSize = Math.ceil(characters * 0.4);
  const ways = {
    Whole: (stub) => stub,
    [`In chunks of ${count(chunkSize)}`]: (stub) =>
      chunked(stub, { argument: "text", chunkSize, overlap: 0, concurrency: 1 }),
  };
  const lines = [];
  for (const [name, wrap] of Object.entries(ways)) {
    const [people, places] = [[], []];
    let failed = 0;
    for (const one of documents) {
      const middleware = [tokenBudget(Math.round(characters * TOKENS_PER_CHARACTER))];
      const stub = configure(stubs.peopleAndPlaces, {
        model: model ?? standInModel(baseURL, "peopleAndPlaces", one),
        middleware,
      });
      const found = await wrap(stub)(one.text).catch((error) => {
        if (error instanceof SetupError || error instanceof ProviderError) throw error;
        console.error(`${one.id}: ${error.message}`);
        failed++;
        return { people: [], places: [] };
      });
      people.push(tally(positions(one.entities.filter(isPerson)), positions(found.people)));
      places.push(tally(positions(one.entities.filter(isPlace)), positions(found.places)));
      console.error(name, one.id, JSON.stringify({ people: people.at(-1), places: places.at(-1) }));
    }
    const cell = (tallies) =>
      `${f1(tallies).toFixed(2)} (${total(tallies, "right")} right of ${total(tallies, "given")}; ${total(tallies, "expected")} labels)`;
    lines.push([name, cell(people), cell(places), `${failed} of ${documents.length}`]);
  }
  const heading = `${gguf ? basename(gguf) : "The stand-in"}, the first ${count(characters)} characters`;
  return table([[heading, "F1, people", "F1, places", "Failed texts"], ...lines]);
}

function positions(mentions) {
  return mentions.map(({ start, end }) => ({ start, end }));
}

function tokenBudget(tokens) {
  let left = tokens;
  return async (request, next) => {
    if (left <= 0) throw new RangeError(`The model wrote over ${tokens} tokens.`);
    const reply = await next({ ...request, maxTokens: left });
    left -= reply.usage?.outputTokens ?? 0;
    return reply;
  };
}

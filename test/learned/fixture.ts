import { createRequire } from "node:module";
import { join } from "node:path";
import { ROOT } from "../support/compile.js";

export const confidence: typeof import("../../src/entries/confidence.js") = createRequire(import.meta.url)(
  join(ROOT, "dist/src/entries/confidence.js"),
);

const RESULTS = {
  topic: '"tea" | "bus" | "rain"',
  reordered: '"rain" | "tea" | "bus"',
  wider: '"tea" | "bus" | "rain" | "snow"',
  numbered: "Level",
  numberedAgain: "Documented",
  renumbered: "Moved",
  isTea: "boolean",
  maybe: '"tea" | "bus" | null',
  orUndefined: '"tea" | "bus" | undefined',
  topics: "Topic[]",
  topicSet: "Set<Topic>",
  levels: "(10 | 2 | 1)[]",
  city: "Said",
  cityOrNull: "Said | null",
  cities: "Said[]",
  citySet: "Set<Said>",
  place: 'Passage<"text">',
  places: 'Passage<"text">[]',
  trip: "Trip",
  tripReordered:
    '{ stay?: { nights: 2 | 1; in: Said } | null; also?: Said[]; topic: "rain" | "bus" | "tea"; to: Said | null }',
  route: "{ from: Said; to: Said }",
  overlapping: '{ phrase: Said; where?: { "the city": Passage<"text"> } }',
  anyNumber: "{ topics: Topic[] }",
  atLeastOne: "{ /** @minItems 1 */ topics: Topic[] }",
  free: "{ topic: Topic; inner: { note?: string } }",
  count: "number",
  rows: "{ rows: { topic: Topic }[] }",
  pair: "[Topic, Topic]",
  keyed: "{ byName: Record<string, Topic> }",
  either: '{ kind: "a"; x: boolean } | { kind: "b" }',
  mixed: '{ value: "none" | Date }',
  chain: "Chain",
};

export const STUBS = `
import { type OneOf, type Passage, type Quote, type TextStream } from "declaim";
type Topic = "tea" | "bus" | "rain";
type Said = string & Quote<"text">;
enum Level { Low, Middle, High }
enum Documented { High = 2, /** The least. */ Low = 0, Middle }
enum Moved { High, Middle, Low }
interface Trip { topic: Topic; to: Said | null; also?: Said[]; stay?: { in: Said; nights: 1 | 2 } | null }
interface Chain { topic: Topic; next?: Chain }
${Object.entries(RESULTS)
  .map(([name, type]) => `/** @prompt {text} */\nexport declare function ${name}(text: string): Promise<${type}>;`)
  .join("\n")}
/** @prompt {text} {labels} */
export declare function pick(text: string, labels: string[]): Promise<string & OneOf<"labels">>;
/** @prompt {text} */
export declare function say(text: string): TextStream;
/** @prompt {text} {photo:image} */
export declare function seen(text: string, photo: string): Promise<Topic>;
/** @prompt {first} {second} {order} */
export declare function several(first: string, { second }: { second: string }, order: { isPaid: boolean; total: number }):
  Promise<{ first: Topic; second: Topic; isPaid: boolean; isLarge: boolean; to: string & Quote<"second"> }>;
/** @prompt {texts} */
export declare function last(...texts: string[]): Promise<Topic>;
const isDry = (topic: Topic) => topic !== "rain";
/**
 * @check {isDry}
 * @prompt {text}
 */
export declare function dry(text: string): Promise<Topic>;
/** @prompt Is {topic} the topic of {text}? */
declare function judge(topic: Topic, text: string): Promise<boolean>;
/**
 * @check {judge}
 * @prompt {text}
 */
export declare function judged(text: string): Promise<Topic>;
`;

export const TOPICS = ["tea", "bus", "rain"];
export const CITIES = ["Oslo", "Lima", "New York", "Cairo", "Bern", "Quito", "Hanoi"];
const WORDS = { tea: ["kettle", "teapot"], bus: ["ticket", "driver"], rain: ["umbrella", "puddle"] };
const OPENINGS = ["where is the", "tell me about the", "I lost my", "have you seen a", "there was no"];
const ENDINGS = ["today", "again", "at noon", "this week", "last night", "by the door", "after work"];

export const topicOf = (text) => TOPICS.find((topic) => WORDS[topic].some((word) => text.includes(word)));

/** The first 210 are all different. */
export const sentence = (at) => `${OPENINGS[at % 5]} ${WORDS[TOPICS[at % 3]][at % 2]} ${ENDINGS[at % 7]}`;

export const range = (count, make) => Array.from({ length: count }, (_, at) => make(at));

export const topicCases = (count, answer = (topic) => topic) =>
  range(count, (at) => ({ args: [sentence(at)], expected: answer(TOPICS[at % 3]) }));

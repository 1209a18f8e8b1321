// Finds the tasks under a folder. Nothing is known of one but its cases.
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parse } from "csv-parse/sync";
import { seededRandom, shuffled } from "../../dist/src/core/random.js";

const KINDS = {
  // { "text": …, "expected": { slot: passage } } on each line.
  "train.jsonl": {
    kind: "slots",
    testCases: 100,
    budget: 100,
    instruction: "Extract the slots that the request mentions. Copy each value from it, and leave out the other slots.",
    read: (text) => text.split("\n").flatMap((line) => (line.trim() ? JSON.parse(line) : [])),
  },
  // A header, and then a text and its label on each row.
  "train.csv": {
    kind: "label",
    testCases: 200,
    // A case is only right or wrong, so it takes more of them to show a gain.
    budget: 200,
    instruction: "Choose the label that fits the message.",
    read: (text) => parse(text, { from: 2 }).map(([text, label]) => ({ text, expected: { label } })),
  },
};

export function findTasks(folder) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .flatMap((path) => {
      const [, name, ending] = /^(?:(.+)\.)?(train\.(?:jsonl|csv))$/.exec(basename(path)) ?? [];
      return ending ? taskOf(resolve(folder, path), name, KINDS[ending]) : [];
    });
}

/** { "id": …, "text": …, "entities": [{ "type": …, "start": …, "end": … }] } on each line. */
export function findDocuments(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => basename(path) === "documents.jsonl")
    .sort()
    .flatMap((path) => KINDS["train.jsonl"].read(new TextDecoder().decode(readFileSync(resolve(folder, path)))));
}

function taskOf(file, name, { read, testCases, ...kind }) {
  const casesIn = (path) => read(new TextDecoder().decode(readFileSync(path)));
  // Files are often sorted by label.
  const mixed = (cases) => shuffled(cases, seededRandom(1));
  const train = mixed(casesIn(file));
  const test = mixed(casesIn(join(dirname(file), basename(file).replace(/train(?=\.\w+$)/, "test"))));
  const distinct = (pick) => [...new Set(train.flatMap(({ expected }) => pick(expected)))].sort();
  return {
    name: name ?? basename(dirname(file)),
    ...kind,
    train,
    test: test.slice(0, testCases),
    wholeTest: test,
    fixedExamples: train.slice(0, 12),
    slots: distinct(Object.keys),
    labels: distinct(Object.values),
  };
}

// NLP.js, trained on all training cases. Each gives a function from a text to its answer.
import { containerBootstrap, LangEn, Nlp } from "@nlpjs/basic";

function newNlp() {
  const container = containerBootstrap({}, false);
  container.use(LangEn);
  // Every case has a label, so it should never answer "None".
  const nlu = { log: false, useNoneFeature: false };
  return new Nlp({ container, languages: ["en"], autoSave: false, autoLoad: false, nlu });
}

async function classifier({ train }) {
  const nlp = newNlp();
  for (const { text, expected } of train) nlp.addDocument("en", text, expected.label);
  await nlp.train();
  // `process` would also look for entities and sentiment.
  return async (text) => ({ label: (await nlp.classify("en", text)).classifications[0]?.intent });
}

/** It learns no tagger. Its enum entities look up the values that the cases had. */
function extractor({ train }) {
  const nlp = newNlp();
  const values = new Map(train.flatMap(({ expected }) => Object.entries(expected)).map((pair) => [pair.join(), pair]));
  for (const [slot, value] of values.values()) nlp.addNerRuleOptionTexts("en", slot, value, [value]);
  return async (text) => {
    // A threshold of 1 is its advice for long lists.
    const { entities } = await nlp.ner.process({ locale: "en", text, threshold: 1 });
    const longestLast = entities.toSorted((a, b) => a.len - b.len);
    return Object.fromEntries(longestLast.map(({ entity, utteranceText }) => [entity, utteranceText]));
  };
}

export const trainPeer = (task) => (task.kind === "label" ? classifier : extractor)(task);

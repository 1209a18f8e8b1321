// What the small models learn, how they are stored, and what they predict. They know nothing of stubs or schemas.

/** Passages of one kind, in the input's text with the index `text`. */
export interface Slot {
  text: number;
  count: "one" | "optional" | "many";
}

/** What to learn. A head chooses one label, and is given as its number of labels. */
export interface Task {
  heads: readonly number[];
  slots: readonly Slot[];
}

/** `slot` is an index in the task's slots. The passage is `text.slice(start, end)`. */
export interface Span {
  slot: number;
  start: number;
  end: number;
}

export interface Example {
  /** One for each argument. */
  texts: readonly string[];
  /** For each head, the index of its label. With `undefined`, the example teaches that head nothing. */
  labels: readonly (number | undefined)[];
  spans: readonly Span[];
}

export interface Tagged {
  /** In the order of their text, within each slot. */
  spans: (Span & { probability: number })[];
  /** That all spans are right, and none is missing. */
  probability: number;
  /** The same for each slot. It is an estimate, from the slot's least certain word. */
  slots: number[];
}

export interface Prediction {
  /** For each head, the probability of each label. */
  heads: number[][];
  /** `undefined` if no spans were found that keep the slots' counts. */
  tagged: Tagged | undefined;
  /** False for an input that is unlike the examples. */
  isFamiliar: boolean;
}

/** A linear model. A row lists pairs of an output's index and its weight in hundredths, parted by spaces. */
export interface StoredWeights {
  /** A feature's hash, a tab, and its row. */
  features: string[];
  /** A row for each number of the vector. */
  vector: string[];
}

/** A linear-chain CRF over some slots of one text. */
export interface StoredTagger {
  text: number;
  slots: number[];
  weights: StoredWeights;
  /** The score of each tag after each tag, row by row. */
  transitions: number[];
}

/** What the examples had as one argument. */
export interface StoredVocabulary {
  /** Parted by tabs. */
  known: string;
  /** The least share of a familiar text that is known. */
  least: number;
  mayBeEmpty: boolean;
}

export interface StoredEmbedding {
  /** The vector of a fixed text, by which another `embed` is noticed. */
  probe: number[];
  /** The means of the examples' vectors. */
  textMean: number[];
  wordMean: number[];
}

/** Plain JSON. The features are part of the format: a change to them needs a new version of the file. */
export interface Models {
  heads: number[];
  slots: Slot[];
  classifier: StoredWeights;
  taggers: StoredTagger[];
  vocabularies: StoredVocabulary[];
  /** Only if there are labels to choose. */
  evidence?: StoredEvidence;
  embedding?: StoredEmbedding;
}

export interface StoredEvidence {
  /** Parted by tabs. */
  words: string;
  /** For each word, how much it says about the labels. */
  weights: number[];
  /** An input whose words weigh less in all is unlike the examples. */
  least: number;
}

// What is compared. Each row makes a function from a text to an answer.
import { nearestCases, nearestLabel, stubFor, tunedStub } from "./declaim.mjs";
import { aiSdk, baml, tunedAx } from "./peers.mjs";

export const PLAIN = "declaim";
export const TUNED = "declaim, `Quote`, tuned";
export const TUNED_LABEL = "declaim, tuned";
export const NEAREST = "The nearest case's label";

export const ROWS = {
  slots: [
    { name: "AI SDK", peer: "plain", make: (task, run) => aiSdk(task, run, () => []) },
    { name: "BAML", peer: "plain", make: (task, run) => baml(task, run, []) },
    { name: PLAIN, make: (task, run) => stubFor(task, run, "plain") },
    { name: "AI SDK, 12 examples", peer: "shown", make: (task, run) => aiSdk(task, run, () => task.fixedExamples) },
    { name: "BAML, 12 examples", peer: "shown", make: (task, run) => baml(task, run, task.fixedExamples) },
    { name: "Ax, optimised", peer: "shown", make: tunedAx },
    { name: TUNED, make: tunedStub },
  ],
  label: [
    { name: NEAREST, peer: "plain", make: nearestLabel },
    { name: TUNED_LABEL, make: tunedStub },
  ],
};

/** As many as `tune` chooses for the slot tasks. */
const NEAREST_COUNT = 16;

/** Both get the same examples, so only the library differs. */
export const SAME_EXAMPLES_ROWS = {
  slots: [
    {
      name: `AI SDK, ${NEAREST_COUNT} nearest`,
      make: (task, run) => aiSdk(task, run, nearestCases(task, NEAREST_COUNT)),
    },
    {
      name: `declaim, \`Quote\`, ${NEAREST_COUNT} nearest`,
      make: (task, run) => stubFor(task, run, "quoted", { nearestCount: NEAREST_COUNT }),
    },
  ],
};

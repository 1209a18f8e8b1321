// What is compared. Each row makes a function from a text to an answer.
import { nearestLabel, stubFor, tunedStub } from "./declaim.mjs";
import { aiSdk, baml, tunedAx } from "./peers.mjs";

export const PLAIN = "declaim";
export const TUNED = "declaim, `Quote`, tuned";
export const TUNED_LABEL = "declaim, tuned";
export const NEAREST = "The nearest case's label";

export const ROWS = {
  slots: [
    { name: "AI SDK", peer: "plain", make: (task, run) => aiSdk(task, run, []) },
    { name: "BAML", peer: "plain", make: (task, run) => baml(task, run, []) },
    { name: PLAIN, make: (task, run) => stubFor(task, run, "plain") },
    { name: "AI SDK, 12 examples", peer: "shown", make: (task, run) => aiSdk(task, run, task.fixedExamples) },
    { name: "BAML, 12 examples", peer: "shown", make: (task, run) => baml(task, run, task.fixedExamples) },
    { name: "Ax, optimised", peer: "shown", make: tunedAx },
    { name: TUNED, make: tunedStub },
  ],
  label: [
    { name: NEAREST, peer: "plain", make: nearestLabel },
    { name: TUNED_LABEL, make: tunedStub },
  ],
};

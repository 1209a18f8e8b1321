import { learned } from "declaim/confidence";
// `npm run learn` writes this file.
import file from "../evals/command.learned.json" with { type: "json" };
import { command } from "./command.js";

// With a model set up, `cascade(small, command)` gives the sure answers, and asks that model for the others.
const small = learned(command, file);

const samples = [
  "please dim the lights in the garage",
  "could you switch off the kitchen radiator",
  "turn the radio up",
  "what is the capital of Peru",
  "mach das Licht aus",
];
for (const request of process.argv.length > 2 ? process.argv.slice(2) : samples) {
  const { value, isSure } = await small(request);
  console.log(`${request}\n  ${isSure ? JSON.stringify(value) : "not sure, so it would go to the language model"}`);
}

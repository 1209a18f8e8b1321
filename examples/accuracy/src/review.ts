// A review queue: sure answers are accepted, and the others wait for a person, the least sure first.
import { existsSync, readFileSync } from "node:fs";
import { assess } from "declaim/confidence";
import { triage } from "./triage.js";

// `npm run calibrate` writes this file. Until then, nothing is sure.
const file = new URL("../evals/triage.calibration.json", import.meta.url);
const calibration = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
const assessed = assess(triage, { calibration });

const given = process.argv.slice(2);
const inbox = given.length > 0 ? given : ["The tap in the kitchen drips", "Something smells odd near the meter"];
const answers = await Promise.all(inbox.map(async (message) => ({ message, ...(await assessed(message)) })));

for (const { message, value } of answers.filter(({ isSure }) => isSure)) {
  console.log(`Accepted: ${message}\n  ${JSON.stringify(value)}`);
}

const queue = answers.filter(({ isSure }) => !isSure).sort((a, b) => a.confidence - b.confidence);
for (const { message, value, confidence, fields } of queue) {
  const paths = Object.keys(fields).filter((path) => path !== "$");
  const weakest = paths.sort((a, b) => fields[a] - fields[b])[0];
  console.log(`To review: ${message}\n  ${JSON.stringify(value)}, ${confidence.toFixed(2)}. Check ${weakest} first.`);
}

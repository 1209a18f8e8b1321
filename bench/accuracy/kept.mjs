// Keeps each reply in a file, so that a run which was stopped goes on where it was.
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";

/** Gives a function from a request's text to its reply, which calls `ask` only if the file lacks it. */
export function keptIn(file) {
  // A last line with no end was cut off.
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  const replies = new Map(lines.filter((line) => line.endsWith("}]")).map((line) => JSON.parse(line)));
  return async (request, ask) => {
    const key = createHash("sha256").update(request).digest("hex");
    if (!replies.has(key)) {
      replies.set(key, await ask());
      appendFileSync(file, `\n${JSON.stringify([key, replies.get(key)])}`);
    }
    return structuredClone(replies.get(key));
  };
}

/** A model that keeps its replies so. */
export function keptModel(model, file) {
  const kept = keptIn(file);
  return {
    ...model,
    generate(request) {
      const { messages, format, temperature, probabilities, sample } = request;
      return kept(JSON.stringify([messages, format, temperature, probabilities, sample]), () =>
        model.generate(request),
      );
    },
  };
}

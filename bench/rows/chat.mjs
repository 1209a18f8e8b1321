import { join } from "node:path";
import { interleave, timeProcess } from "../measure.mjs";
import { BENCH } from "../prepare.mjs";
import { atMost, figures, ratio, round } from "../report.mjs";

export async function chat() {
  const sampler = (turns) => async () =>
    JSON.parse((await timeProcess(["--expose-gc", join(BENCH, "chat-job.mjs"), String(turns)])).stdout);
  const results = await interleave({ "200 turns": sampler(200), "2,000 turns": sampler(2000) }, 3);
  const long = results["2,000 turns"];
  const jsonAlone = Object.fromEntries(Object.entries(results).map(([name, { json }]) => [name, { figure: json }]));
  return {
    text: `${figures("CPU ms for one more turn", { "`respondToChat`": results, "Reading and writing its JSON alone": jsonAlone })}

The longer chat is stored as ${round(long.size / 1e6)} MB, and a request keeps ${round(long.memory)} times that alive while the model answers.`,
    targets: [
      atMost("Chat route: CPU after 2,000 turns over 200", ratio(results, "2,000 turns", "200 turns"), 12),
      atMost("Chat route, 2,000 turns: memory over the chat's size", long.memory, 3),
    ],
  };
}

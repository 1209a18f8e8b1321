import { compare, withWorkers } from "../measure.mjs";
import { atMost, figures, ratio, round } from "../report.mjs";

export function parse({ peers }) {
  const compared = ["declaim", "JSON.parse", "zod"];
  return withWorkers([...compared, ...peers(["typia", "BAML"])], async (workers) => {
    const [lines, targets] = [{}, []];
    for (const kilobytes of [1, 100]) {
      const results = await compare(workers, { task: "parse", size: kilobytes * 1000 }, { rounds: 21, compared });
      const work = `Parse and validate ${kilobytes} KB`;
      lines[work] = results;
      targets.push(atMost(`${work}: CPU over \`JSON.parse\`'s`, ratio(results, "declaim", "JSON.parse"), 1.35));
      targets.push(atMost(`${work}: CPU over zod's`, ratio(results, "declaim", "zod"), 1.05));
    }
    return { text: figures("CPU µs", lines), targets };
  });
}

export function call({ peers }) {
  return withWorkers(["declaim", "bare openai", "openai + zod", ...peers(["ai + zod"])], async (workers) => {
    const results = await compare(workers, { task: "call", size: 1000 }, { rounds: 31, warmUps: 15 });
    return {
      text: figures("CPU µs", { "One call, 1 KB reply": results }),
      targets: [atMost("One call: CPU over that of `openai` + zod", ratio(results, "declaim", "openai + zod"), 1)],
    };
  });
}

export function load({ server }) {
  return withWorkers(["declaim"], async ({ declaim }) => {
    const calls = 10_000;
    const { figure, heap } = await declaim({ task: "load", baseURL: server.urlOf("echo", 1000), calls, atOnce: 200 });
    return {
      text: `Of 10,000 calls, 200 at a time, ${round(figure)} got their own reply. The live heap after each 2,000 was ${heap.map(round).join(", ")} MB.`,
      targets: [
        atMost("10,000 calls: replies lost or mixed up", calls - figure, 0, ""),
        atMost("10,000 calls: heap at the end over that after 2,000", heap.at(-1) / heap[0], 1.1),
      ],
    };
  });
}

// `assess` without the model: from token probabilities, beside a plain call with the same reply.
import { pathToFileURL } from "node:url";
import { interleave } from "../measure.mjs";
import { compiled, DECLAIM_PLUGIN } from "../prepare.mjs";
import { atMost, figures, ratio } from "../report.mjs";

const SOURCE = `interface Line { name: string; description: string; quantity: number; price: number; note?: string }
/** @prompt {text} */
export declare function invoice(text: string): Promise<{ seller: string; lines: Line[] }>;`;

function replyOf(length) {
  const line = (at) => ({
    name: `Article ${at}`,
    description: "Green tea from the hills, loose, in a tin of 250 grams",
    quantity: 1 + (at % 9),
    price: at + 0.25,
    note: at % 4 === 0 ? "Sent later" : null,
  });
  const lines = Array.from({ length: Math.round(length / JSON.stringify(line(99)).length) }, (_, at) => line(at));
  const content = JSON.stringify({ seller: "Tea House", lines });
  const tokens = content.match(/.{1,4}/g).map((text, at) => ({ text, logprob: -(at % 7) / 1000 }));
  return {
    message: { role: "assistant", content },
    stop: "complete",
    usage: { inputTokens: 1, outputTokens: 1 },
    tokens,
  };
}

export async function confidence() {
  const { configure } = await import("declaim");
  const { assess } = await import("declaim/confidence");
  const { compatible } = await import("declaim/openai");
  const { invoice } = await import(pathToFileURL(compiled("confidence", SOURCE, DECLAIM_PLUGIN)).href);

  /** CPU ms for one call. The reply is ready, so no time goes into HTTP. */
  function sampler(stub, length) {
    const reply = replyOf(length);
    const call = configure(stub, { model: { ...compatible("model"), generate: async () => reply } });
    const calls = 5e6 / length;
    return async () => {
      const start = process.cpuUsage();
      for (let count = 0; count < calls; count++) await call("An invoice.");
      const { user, system } = process.cpuUsage(start);
      return { figure: (user + system) / 1000 / calls };
    };
  }

  const lines = {};
  for (const size of [10, 100]) {
    const samplers = { Plain: sampler(invoice, size * 1000), assess: sampler(assess(invoice), size * 1000) };
    await interleave(samplers, 2);
    lines[`${size} KB`] = await interleave(samplers, 5);
  }
  const growth = lines["100 KB"].assess.figure / lines["10 KB"].assess.figure;
  return {
    text: figures("CPU ms", lines),
    targets: [
      atMost("assess: CPU for a 10 KB reply, over a plain call's", ratio(lines["10 KB"], "assess", "Plain"), 2),
      atMost("assess: CPU for ten times the reply", growth, 12),
    ],
  };
}

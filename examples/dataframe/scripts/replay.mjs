import { readFileSync } from "node:fs";
import { neutralDialect, SetupError } from "declaim";

const { model, replies } = JSON.parse(readFileSync(new URL("replies.json", import.meta.url), "utf8"));

/** Gives the reply that a real model gave to the same prompt, and says that it is a replay. */
export const replay = {
  provider: "replay",
  name: model,
  mode: "native",
  dialect: neutralDialect,
  async generate({ messages }) {
    const asked = messages.at(-1).content.toLowerCase();
    const recorded = replies.find(({ prompt }) => prompt.toLowerCase() === asked);
    if (!recorded) {
      const dishes = replies.map(({ dish }) => dish).join(" and ");
      throw new SetupError(`Replies are recorded only for ${dishes}. For any other dish, set DECLAIM_MODEL.`);
    }
    console.log(`REPLAY, not a live answer: what ${model} replied for ${recorded.dish}, mistakes included.`);
    const usage = { inputTokens: 0, outputTokens: 0 };
    return { message: { role: "assistant", content: recorded.reply }, stop: "complete", usage };
  },
};

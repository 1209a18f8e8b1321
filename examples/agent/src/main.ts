// A support agent that looks up orders and refunds them. The arguments are the customer's message.
import { run, withOptions } from "declaim";
import { listOrders, refund, type Session } from "./shop.js";

interface Resolution {
  /** What to tell the customer. */
  reply: string;
  refundedOrders: string[];
}

/**
 * @system You work for a tea shop. Look up the customer's orders first. Refund only what arrived damaged.
 * @prompt {message}
 * @tools {@link listOrders}, {@link refund}
 * @maxSteps 5
 */
declare function support(message: string): Promise<Resolution>;

const message = process.argv.slice(2).join(" ") || "My teapot arrived with a broken lid.";
const session: Session = { customer: "ada" };
const { value, messages, usage } = await withOptions({ context: session }, () => run(support, message));

for (const step of messages) if (step.role === "tool") console.log(`${step.name}: ${step.content}`);
console.log(`\n${value.reply}`);
console.log(`Refunded: ${value.refundedOrders.join(", ") || "nothing"}`);
console.log(`Tokens: ${usage.inputTokens} in, ${usage.outputTokens} out`);

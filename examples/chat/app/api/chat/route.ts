import { type Message, tool, webSearch } from "declaim";
import { respondToChat } from "declaim/ai-sdk";
import { quotaOf } from "@/quota";
import { currentUser, storeOf } from "@/store";

/** Looks up an order. */
function findOrder(orderId: string): { orderId: string; item: string; dollars: number } {
  return { orderId, item: "Espresso machine", dollars: 5000 };
}

/** Refunds an order. */
function refund(orderId: string, dollars: number): string {
  console.log(`Refunding $${dollars} for ${orderId}.`);
  return `Refunded $${dollars}.`;
}

/** @prompt Summarize this conversation. Keep each order's id, and what was done about it. {conversation} */
declare function summarize(conversation: string): Promise<string>;

/** Without the bytes of files. */
const asText = (messages: Message[]): string =>
  JSON.stringify(messages, (key, value) => (key === "data" || key === "providerData" ? undefined : value));

export function POST(request: Request): Promise<Response> {
  const user = currentUser();
  // Only OpenAI's and Anthropic's models can search.
  const search = process.env.WEB_SEARCH ? [webSearch({ maxUses: 3 })] : [];
  return respondToChat(request, {
    store: storeOf(user),
    messages: [
      { role: "system", content: "You help a shop's staff with orders. Look an order up before you refund it." },
    ],
    tools: [tool(findOrder), tool(refund, { needsApproval: true }), ...search],
    history: { maxTokens: 30_000, summarize: (messages) => summarize(asText(messages)) },
    budget: quotaOf(user),
    maxTokens: 8000,
  });
}

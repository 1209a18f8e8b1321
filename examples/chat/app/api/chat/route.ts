import { tool } from "declaim";
import { respondToChat } from "declaim/ai-sdk";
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

export function POST(request: Request): Promise<Response> {
  return respondToChat(request, {
    store: storeOf(currentUser()),
    messages: [
      { role: "system", content: "You help a shop's staff with orders. Look an order up before you refund it." },
    ],
    tools: [tool(findOrder), tool(refund, { needsApproval: true })],
  });
}

import type { ToolContext } from "declaim";

interface Order {
  id: string;
  item: string;
  dollars: number;
  delivered: Date;
}

export interface Session {
  customer: string;
}

// The model is shown only what Order declares, so it never sees `customer`.
const orders = [
  { id: "A1", customer: "ada", item: "teapot", dollars: 32, delivered: new Date("2026-03-02") },
  { id: "A2", customer: "ada", item: "oolong, 100 g", dollars: 9, delivered: new Date("2026-03-09") },
  { id: "B1", customer: "bob", item: "kettle", dollars: 54, delivered: new Date("2026-03-04") },
];

/** Lists the customer's orders. */
export function listOrders({ context }: ToolContext<Session>): Order[] {
  return orders.filter(({ customer }) => customer === context.customer);
}

/**
 * Refunds an order in full.
 * @param orderId - An id from listOrders.
 */
export function refund(orderId: string, toolContext: ToolContext<Session>): { refundedDollars: number } {
  const order = listOrders(toolContext).find(({ id }) => id === orderId);
  if (!order) throw new Error(`This customer has no order ${orderId}.`);
  return { refundedDollars: order.dollars };
}

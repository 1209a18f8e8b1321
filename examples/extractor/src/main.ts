// Extracts typed data from notes, shown one worked example. Each argument is a note.
import { map, type tags } from "declaim";

interface Expense {
  merchant: string;
  amount: number & tags.ExclusiveMinimum<0>;
  currency: "USD" | "EUR" | "GBP";
  category: "food" | "travel" | "office" | "other";
  /** Only if the note names other people. */
  guests?: string[];
}

const example: Expense = { merchant: "Luigi's", amount: 84.5, currency: "EUR", category: "food", guests: ["Mira"] };

function namesMerchant({ merchant }: Expense, note: string): void {
  if (!note.toLowerCase().includes(merchant.toLowerCase())) throw new Error("Copy the merchant's name from the note.");
}

/**
 * @system You turn expense notes into records.
 * @user dinner w/ Mira at Luigi's, €84,50
 * @assistant {@link example}
 * @prompt {note}
 * @check {@link namesMerchant}
 * @temperature 0
 */
declare function extractExpense(note: string): Promise<Expense>;

const given = process.argv.slice(2);
const notes = given.length > 0 ? given : ["Uber to the airport, 41 bucks", "printer ink from Ryman £18.99"];

for (const result of await map(extractExpense, notes, { concurrency: 2 })) {
  console.log(`${result.input}\n  ${result.ok ? JSON.stringify(result.value) : result.error}`);
  if (!result.ok) process.exitCode = 1;
}

// What the page is told of a review. All of it is JSON.
import type { Json } from "../../src/entries/internal-browser.js";
import type { OutputRow } from "../cases/output-row.js";
import type { QuotedText } from "./protocol.js";

/** Rows in the order `unsure` become cases for training, and those in the order `random` cases of the sample. */
export type Order = "unsure" | "random";

export interface ReviewRow extends OutputRow {
  /** The same for all rows with these arguments. */
  key: string;
}

export interface ReviewState {
  order: Order;
  /** The next row, if any is left. */
  row?: ReviewRow;
  /** Only of a row that is a case for training: the answer that was saved there. */
  trained?: Json;
  quotes: QuotedText[];
  /** How many distinct rows the output has, and how many of them are cases. */
  total: number;
  reviewed: number;
  files: Record<Order, { name: string; cases: number }>;
}

/** The error among the surest answers, for a rising share of all answers. */
export interface ErrorCurve {
  estimates: { share: number; error: number }[];
  maxError: number;
  sureShare: number;
}

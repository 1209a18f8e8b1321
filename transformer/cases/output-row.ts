import type { Json, JsonObject } from "../../src/entries/internal-browser.js";

/** A row of the table that `declaim run` wrote. */
export interface OutputRow {
  line: number;
  args: JsonObject;
  /** Absent if the call failed. */
  answer?: Json;
  error?: string;
  confidence?: number;
  isSure?: boolean;
}

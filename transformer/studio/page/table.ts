import { isObject, type Json } from "../../../src/entries/internal-browser.js";

export interface Table {
  columns: string[];
  rows: (Json | undefined)[][];
  /** The property that holds the rows, if they are lists. */
  rowsKey?: string;
}

const MAX_COLUMNS = 16;

/** A value as a table, if that shows all of it: a list of like objects, or a list of names beside a list of rows. */
export function tableOf(value: Json): Table | undefined {
  if (Array.isArray(value)) return value.every(isObject) ? ofObjects(value as Record<string, Json>[]) : undefined;
  const parts = isObject(value) ? Object.entries(value) : [];
  const header = parts.find(([key]) => /col|head|field/i.test(key));
  const columns = header?.[1];
  const [rowsKey, rows] = parts.find((part) => part !== header) ?? [];
  if (parts.length !== 2 || !Array.isArray(columns) || !Array.isArray(rows)) return undefined;
  const isTable =
    columns.every((name) => typeof name === "string") &&
    rows.every((row) => Array.isArray(row) && row.length <= columns.length);
  return isTable && columns.length > 0 ? { columns, rows: rows as Json[][], rowsKey } : undefined;
}

function ofObjects(objects: Record<string, Json>[]): Table | undefined {
  const columns = [...new Set(objects.flatMap(Object.keys))];
  if (columns.length === 0 || columns.length > MAX_COLUMNS) return undefined;
  const rows = objects.map((object) => columns.map((key) => (Object.hasOwn(object, key) ? object[key] : undefined)));
  return { columns, rows };
}

import { type ColumnTable, table } from "arquero";
import { registerType } from "declaim";

type Cell = string | number | boolean | null;

interface Rows {
  columns: string[];
  /** Each row has one cell for each column. */
  data: Cell[][];
}

// The server and the page both use this registration.
export const dataFrame = registerType<ColumnTable, Rows>({
  name: "dataframe",
  parse: toTable,
  serialize: (frame) => ({ columns: frame.columnNames(), data: rowsOf(frame) }),
  // The last row may be half written.
  partial: ({ columns, data }) => columns && data && toTable({ columns, data: data.slice(0, -1) }),
});

export function rowsOf(frame: ColumnTable): Rows["data"] {
  return Array.from({ length: frame.numRows() }, (_, row) =>
    frame.columnNames().map((name) => frame.get(name, row) ?? null),
  );
}

function toTable({ columns, data }: Rows): ColumnTable {
  if (new Set(columns).size < columns.length) throw new Error("Each column must have a name of its own.");
  // arquero keeps its columns in a plain object, where this one would be lost.
  if (columns.includes("__proto__")) throw new Error('No column can be named "__proto__".');
  if (data.some((row) => row.length !== columns.length)) throw new Error("Each row must have a cell for each column.");
  return table(new Map(columns.map((name, index) => [name, data.map((row) => row[index])])));
}

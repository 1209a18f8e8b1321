import { type ColumnTable, table } from "arquero";
import { registerType } from "declaim";

type Cell = string | number | boolean | null;

// A table as a model reads and writes it. The schema is generated from this type and its doc comments.
interface Rows {
  /** The name of each column. */
  columns: string[];
  /** The rows, each with one cell for each column. */
  data: Cell[][];
}

// Exporting this is enough: any stub in the program can now take or return a ColumnTable.
export const dataFrame = registerType<ColumnTable, Rows>({
  name: "dataframe",
  description: "A table of rows under named columns.",

  parse(rows) {
    // What is thrown here goes back to the model, which tries again.
    const fault = findFault(rows);
    if (fault) throw new Error(fault);
    return toTable(rows);
  },

  serialize(frame) {
    const columns = frame.columnNames();
    const data = frame.objects().map((row: Partial<Record<string, Cell>>) => columns.map((name) => row[name] ?? null));
    return { columns, data };
  },

  // While a reply streams in, its last row may be half written.
  partial({ columns, data }) {
    if (!columns || !data) return undefined;
    const finished = { columns, data: data.slice(0, -1) };
    return findFault(finished) ? undefined : toTable(finished);
  },
});

function findFault({ columns, data }: Rows): string | undefined {
  const repeated = columns.find((name, index) => columns.indexOf(name) !== index);
  if (repeated !== undefined) return `The column name "${repeated}" is used more than once.`;
  // arquero keeps its columns in a plain object, where this one would be lost.
  if (columns.includes("__proto__")) return 'No column can be named "__proto__".';
  const index = data.findIndex((row) => row.length !== columns.length);
  if (index >= 0) return `Row ${index + 1} has ${data[index].length} cells, but there are ${columns.length} columns.`;
  return undefined;
}

function toTable({ columns, data }: Rows): ColumnTable {
  return table(new Map(columns.map((name, index) => [name, data.map((row) => row[index])])));
}

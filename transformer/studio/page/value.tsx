import { createContext, type JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { formatPath, isObject, type Json } from "../../../src/entries/internal-browser.js";
import { Confidence } from "./confidence.js";
import type { Quoting } from "./quotes.js";
import { useStored } from "./stored.js";
import { type Table, tableOf } from "./table.js";
import { Code, JsonCode, Tabs } from "./widgets.js";

const FORMATS = ["Value", "JSON", "Printed"] as const;

type Path = (string | number)[];

/** What is known of a value's fields, by their paths. */
export interface Marks {
  quoting?: Quoting;
  confidences?: Record<string, number>;
}

const MarksContext = createContext<Marks>({});

/** A value as its serializer writes it. `printed` is the value itself, as `console.log` shows it. */
export function useValueView(
  value: Json | undefined,
  printed?: string,
  marks: Marks = {},
): { tabs?: JSX.Element; view?: JSX.Element } {
  const [format, setFormat] = useStored<(typeof FORMATS)[number]>("value format", "Value");
  if (value === undefined) return {};
  const asJson = format === "Printed" && printed !== undefined ? <Code text={printed} /> : <JsonCode value={value} />;
  return {
    tabs: <Tabs label="Result format" names={FORMATS} current={format} onPick={setFormat} />,
    view: format === "Value" ? <MarkedValue value={value} marks={marks} /> : asJson,
  };
}

export function MarkedValue({ value, marks }: { value: Json; marks: Marks }): JSX.Element {
  return (
    <div class="value">
      <MarksContext.Provider value={marks}>
        <Value value={value} path={[]} />
      </MarksContext.Provider>
    </div>
  );
}

function Value({ value, path }: { value: Json | undefined; path: Path }): JSX.Element {
  const { quoting, confidences } = useContext(MarksContext);
  const name = formatPath(path);
  const [place] = quoting?.places.get(name) ?? [];
  // The whole value's confidence stands above it.
  const confidence = path.length > 0 ? confidences?.[name] : undefined;
  const shown = place ? (
    <button
      type="button"
      class="passage text"
      title={name}
      aria-pressed={quoting?.picked?.path === name}
      onClick={() => quoting?.pick(name)}
    >
      {isObject(value) ? value.text : value}
      {place.page !== undefined && <span class="page">p. {place.page}</span>}
    </button>
  ) : (
    <Plain value={value} path={path} />
  );
  if (confidence === undefined) return shown;
  return (
    <div class="assessed">
      <div>{shown}</div>
      <Confidence value={confidence} />
    </div>
  );
}

function Plain({ value, path }: { value: Json | undefined; path: Path }): JSX.Element | null {
  const { quoting } = useContext(MarksContext);
  if (value === undefined) return null;
  if (typeof value === "string") return value ? <span class="text">{value}</span> : <span class="muted">""</span>;
  if (typeof value !== "object" || value === null) return <span class="constant">{String(value)}</span>;
  if (Object.keys(value).length === 0) return <span class="muted">{JSON.stringify(value)}</span>;
  const table = tableOf(value);
  const holdsPassages = table?.rows.some((_, at) => quoting?.places.has(formatPath([...path, at])));
  if (table && !holdsPassages) return <Grid table={table} path={path} />;
  if (isObject(value)) {
    return (
      <dl>
        {Object.entries(value).map(([key, inner]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd>
              <Value value={inner} path={[...path, key]} />
            </dd>
          </div>
        ))}
      </dl>
    );
  }
  return (
    <ol class="bullets">
      {value.map((item, at) => (
        <li key={at}>
          <Value value={item} path={[...path, at]} />
        </li>
      ))}
    </ol>
  );
}

const FIRST_ROWS = 200;

function Grid({ table: { columns, rows, rowsKey }, path }: { table: Table; path: Path }): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  const pathOf = (row: number, column: number): Path =>
    rowsKey === undefined ? [...path, row, columns[column] as string] : [...path, rowsKey, row, column];
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {columns.map((name, at) => (
              <th key={at}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(showsAll ? rows : rows.slice(0, FIRST_ROWS)).map((row, index) => (
            <tr key={index}>
              {columns.map((_, at) => (
                <td key={at}>
                  <Value value={row[at]} path={pathOf(index, at)} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {!showsAll && rows.length > FIRST_ROWS && (
        <button type="button" class="small" onClick={() => setShowsAll(true)}>
          Show all {rows.length} rows
        </button>
      )}
    </div>
  );
}

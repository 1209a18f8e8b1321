// The parts of an eval's report. With two runs, each has a column.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import {
  type CaseResult,
  caseName,
  confidenceLines,
  type Json,
  reportNotes,
  stageRows,
  worstRun,
} from "../../../src/entries/internal-browser.js";
import type { EvalRun } from "../protocol.js";
import { Download } from "./buttons.js";
import { costText, counted, duration, facts, fixed, tokensText } from "./figures.js";
import { Notes, Panel } from "./widgets.js";

const FIRST_CASES = 30;

function Bar({ score, interval }: { score: number; interval?: readonly [number, number] }): JSX.Element {
  const percent = (share: number): string => `${share * 100}%`;
  return (
    <div class="bar" aria-hidden="true">
      <div class="filled" style={{ width: percent(score) }} />
      {interval && <div class="interval" style={{ left: percent(interval[0]), right: percent(1 - interval[1]) }} />}
    </div>
  );
}

export function Score({ run: { number, model, report }, isOld }: { run: EvalRun; isOld: boolean }): JSX.Element {
  const { score, interval, cases, usage, milliseconds } = report;
  const tools = (
    <>
      <code class="text">{model}</code>
      <Download name={`${report.stub}.report.json`} text={() => `${JSON.stringify(report, null, 2)}\n`} />
    </>
  );
  return (
    <Panel title={`Run ${number}`} tools={tools}>
      <p class="row">
        <strong class="score">{fixed(score)}</strong> <span>95%: {interval.map(fixed).join(" to ")}</span>
      </p>
      <Bar score={score} interval={interval} />
      <p class="muted">
        {facts(
          `${cases.filter((one) => one.score === 1).length} of ${counted(cases.length, "case")} wholly right`,
          tokensText(usage),
          costText(report.dollars),
          duration(milliseconds),
        )}
      </p>
      {confidenceLines(report).map((line) => (
        <p key={line}>{line}</p>
      ))}
      {report.stages && <Stages rows={stageRows(report.stages)} />}
      {isOld && <p class="muted">This run is from before the last edit.</p>}
      <Notes notes={reportNotes(report)} />
    </Panel>
  );
}

function Stages({ rows }: { rows: string[][] }): JSX.Element {
  return (
    <table>
      {rows.map((cells, row) => (
        <tr key={row}>{cells.map((cell, at) => (row === 0 ? <th key={at}>{cell}</th> : <td key={at}>{cell}</td>))}</tr>
      ))}
    </table>
  );
}

function Head({ first, runs, alone }: { first: string; runs: EvalRun[]; alone: string }): JSX.Element {
  return (
    <thead>
      <tr>
        <th>{first}</th>
        {runs.map(({ number }) => (
          <th key={number}>{runs.length > 1 ? `Run ${number}` : alone}</th>
        ))}
      </tr>
    </thead>
  );
}

export function Fields({ runs }: { runs: EvalRun[] }): JSX.Element {
  const byRun = runs.map(({ report }) => new Map(Object.entries(report.fields)));
  const names = [...new Set(byRun.flatMap((fields) => [...fields.keys()]))];
  return (
    <Panel title="Fields">
      <table class="report">
        <Head first="Field" runs={runs} alone="Score" />
        <tbody>
          {names.map((name) => (
            <tr key={name}>
              <td>
                <code class="text">{name}</code>
              </td>
              {byRun.map((fields, at) => {
                const field = fields.get(name);
                return field ? (
                  <td key={at} title={`Precision ${fixed(field.precision)}, recall ${fixed(field.recall)}`}>
                    <div class="field-score">
                      <Bar score={field.score} />
                      {fixed(field.score)}
                    </div>
                  </td>
                ) : (
                  <td key={at} class="muted">
                    no values
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}

/** The cases that a run did not get wholly right: first those on which two runs differ most, and then the worst. */
export function FailedCases({ runs }: { runs: EvalRun[] }): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  const byRun = runs.map(({ report }) => new Map(report.cases.map((one) => [one.id, one])));
  const all = new Map(runs.flatMap(({ report }) => report.cases.map((one) => [one.id, one])));
  const rows = [...all]
    .map(([id, latest]) => {
      const results = byRun.map((cases) => cases.get(id));
      const scores = results.flatMap((one) => one?.score ?? []);
      const worst = Math.min(1, ...scores);
      return { id, latest, results, worst, gap: Math.max(worst, ...scores) - worst };
    })
    .filter(({ results }) => results.some((one) => one && one.score !== 1))
    .sort((a, b) => b.gap - a.gap || a.worst - b.worst);
  return (
    <Panel title="Failed cases" tools={<span class="muted">{`${rows.length} of ${all.size}`}</span>}>
      {rows.length === 0 ? (
        <p class="muted">Every case is wholly right.</p>
      ) : (
        <table class="report">
          <Head first="Case" runs={runs} alone="What differs" />
          <tbody>
            {(showsAll ? rows : rows.slice(0, FIRST_CASES)).map(({ id, latest, results }) => (
              <tr key={id}>
                <td class="text">
                  {latest.input} <code class="muted">{caseName(latest)}</code>
                </td>
                {results.map((result, at) => (
                  <td key={at}>{result ? <CaseScore result={result} /> : <span class="muted">not run</span>}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {!showsAll && rows.length > FIRST_CASES && (
        <button type="button" class="small" onClick={() => setShowsAll(true)}>
          Show all {rows.length}
        </button>
      )}
    </Panel>
  );
}

function CaseScore({ result }: { result: CaseResult }): JSX.Element {
  const { score } = result;
  const { differences, error } = worstRun(result);
  const shown = (value: Json | undefined): string => (value === undefined ? "nothing" : JSON.stringify(value));
  return (
    <div class="outcome">
      <span class={`badge ${score === 1 ? "good" : score === null ? "" : score > 0 ? "warning" : "error"}`}>
        {score === null ? "no score" : fixed(score)}
      </span>
      <div class="text">
        {differences.map(({ path, expected, actual }, at) => (
          <p key={at}>
            <code>{path}</code>: expected <span class="wanted">{shown(expected)}</span>, got{" "}
            <span class="given">{shown(actual)}</span>
          </p>
        ))}
        {error}
      </div>
    </div>
  );
}

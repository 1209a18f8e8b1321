"use client";
import type { ColumnTable } from "arquero";
import { readStream, schemaOf } from "declaim/client";
import { useState } from "react";
import { rowsOf } from "@/frame";

export function Table() {
  const [frame, setFrame] = useState<ColumnTable>();
  const [status, setStatus] = useState("");

  async function fill(topic: string) {
    setStatus("Writing…");
    const response = fetch("/api/table", { method: "POST", body: topic });
    for await (const partial of readStream(response, schemaOf<ColumnTable>())) setFrame(partial);
    setStatus("Done.");
  }

  const cell = (value: unknown, key: number) => <td key={key}>{String(value)}</td>;
  const line = (row: unknown[], key: number) => <tr key={key}>{row.map(cell)}</tr>;
  return (
    <section>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          fill(String(new FormData(event.currentTarget).get("topic"))).catch((error) => setStatus(error.message));
        }}
      >
        <input name="topic" aria-label="Topic" defaultValue="the planets" required />
        <button type="submit" className="primary" disabled={status === "Writing…"}>
          Tabulate
        </button>
        <output>{status}</output>
      </form>
      <table>
        <thead>{frame && line(frame.columnNames(), 0)}</thead>
        <tbody>{frame && rowsOf(frame).map(line)}</tbody>
      </table>
    </section>
  );
}

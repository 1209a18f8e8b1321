import { Table } from "./table";

export default function Page() {
  return (
    <main className="sheet">
      <h1>A data frame that fills in</h1>
      <Table />
    </main>
  );
}

import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { example } from "../../examples/dataframe/scripts/prepare.mjs";

/** A folder that is deleted after the test. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "declaim-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Does what `npm start` does after the build, with a home folder that holds no downloaded model. */
export function runExample(variables: Record<string, string>, args: string[] = [], home = temporaryFolder()) {
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...variables };
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [join(example, "scripts/run.mjs"), ...args], { env }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

/** The variables that point the example at a Chat Completions server. */
export function compatibleAt(baseURL: string, name: string): Record<string, string> {
  return { DECLAIM_MODEL: `compatible:${name}`, OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: "dummy" };
}

/** The cells of the table printed after the call, its heading first, without the column of indexes. */
export function printedTable(stdout: string): string[][] {
  const lines = stdout.slice(stdout.indexOf("listIngredients(")).match(/^│.*│$/gm) ?? [];
  return lines.map((line) =>
    line
      .split("│")
      .slice(2, -1)
      .map((cell) => cell.trim().replace(/^'(.*)'$/, "$1")),
  );
}

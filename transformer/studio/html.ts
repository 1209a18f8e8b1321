import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { PageData } from "./protocol.js";

export interface Page {
  html: string;
  /** Allows the page's own script and style, by their hashes, and nothing else. */
  policy: string;
}

const TITLE = "<title>declaim studio</title>";

export function isPage(text: string): boolean {
  return text.includes(TITLE) && text.includes('id="data"');
}

/** The whole page as one file. With a catalog it is read-only, and may connect to nothing. */
export function renderPage(data: PageData): Page {
  const [script, style] = ["js", "css"].map((kind) => readFileSync(join(__dirname, `page/main.${kind}`), "utf8"));
  const hash = (text = ""): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = [
    "default-src 'none'",
    `script-src ${hash(script)}`,
    `style-src ${hash(style)}`,
    `connect-src ${data.catalog ? "'none'" : "'self'"}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
${TITLE}
<style>${style}</style>
</head>
<body>
<div id="app"></div>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</body>
</html>
`;
  return { html, policy };
}

// The `embed` of docs/learned.md. Its vectors are kept in a file, so that each is computed once.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../prepare.mjs";

export const EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2";
const FILE = join(ROOT, ".scratch/accuracy/vectors.jsonl");
const BATCH = 32;

async function loadExtractor() {
  const { pipeline } = await import("@huggingface/transformers");
  return pipeline("feature-extraction", EMBEDDING_MODEL, { dtype: "q8", session_options: { intraOpNumThreads: 1 } });
}

export function keptEmbed() {
  mkdirSync(dirname(FILE), { recursive: true });
  const lines = existsSync(FILE) ? readFileSync(FILE, "utf8").split("\n").slice(0, -1) : [];
  const kept = new Map(lines.map((line) => JSON.parse(line)));
  let extractor;
  return async (texts) => {
    // A batch is padded to its longest text.
    const missing = [...new Set(texts)].filter((text) => !kept.has(text)).sort((a, b) => a.length - b.length);
    for (let at = 0; at < missing.length; at += BATCH) {
      extractor ??= await loadExtractor();
      const some = missing.slice(at, at + BATCH);
      for (const [row, vector] of (await extractor(some, { pooling: "mean" })).tolist().entries()) {
        kept.set(some[row], Buffer.from(Float32Array.from(vector).buffer).toString("base64"));
        appendFileSync(FILE, `${JSON.stringify([some[row], kept.get(some[row])])}\n`);
      }
    }
    return texts.map((text) => new Float32Array(Uint8Array.from(Buffer.from(kept.get(text), "base64")).buffer));
  };
}

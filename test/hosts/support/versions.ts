// Exact versions, so that somebody else's release cannot fail a run.

/** Node 20 takes the last versions that run on it; a later Node takes the newest. */
export const IS_NODE_20 = process.versions.node.startsWith("20.");

export const OPENAI = IS_NODE_20 ? "openai@6.49.0" : "openai@7.79.0";
export const TS_PATCH = IS_NODE_20 ? "ts-patch@3.3.0" : "ts-patch@4.0.1";
export const ROLLUP = IS_NODE_20 ? "rollup@4.71.1" : "rollup@5.2.1";
export const VITEST = IS_NODE_20 ? "vitest@4.1.12" : "vitest@5.1.2";

export const TYPESCRIPT_5 = "typescript@5.9.3";
export const TYPESCRIPT_6 = "typescript@6.0.3";
export const TYPESCRIPT_7 = "typescript@7.1.2";
export const NODE_TYPES = "@types/node@20.19.43";

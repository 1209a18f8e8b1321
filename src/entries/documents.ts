export { chunked } from "../documents/chunked.js";
export type { MergeRule } from "../documents/merge.js";
export { MergeError } from "../documents/merge-error.js";
export type { ChunkedOptions, ChunkProgress } from "../documents/options.js";
export { type PdfText, pdfText } from "../documents/pdf-text.js";

// Describes an image or a PDF. The argument is its path.
import { readFile } from "node:fs/promises";

interface Description {
  kind: "photo" | "chart" | "document" | "drawing" | "other";
  /** One sentence, for someone who cannot see it. */
  altText: string;
  mainColours: string[];
}

/** @prompt Describe this: {file} */
declare function describe(file: Uint8Array): Promise<Description>;

const path = process.argv[2] ?? new URL("../bars.png", import.meta.url);
console.log(await describe(await readFile(path)));

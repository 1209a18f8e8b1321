// The lines of a response from `toResponse`.
import { parsed } from "../../codec/decode/json-text.js";
import { AbortError, DeclaimError, SetupError, TruncatedError } from "../../core/errors.js";
import { isObject, type JsonObject } from "../../core/json.js";
import { readFormat, refusal } from "../../core/stored-format.js";
import { PATCHES_START } from "../../stream/patches.js";

const cutOff = (cause?: unknown): Error =>
  Object.assign(new TruncatedError("The connection closed before the end of the stream.", ""), { cause });

export const unexpected = (what: string): Error => new SetupError(`The response cannot be read: ${what}.`);

/** Gives each line to `take`, until that returns true for the last. A body that ends before that was cut. */
export async function readLines(
  given: Response | Promise<Response>,
  signal: AbortSignal,
  take: (line: JsonObject) => boolean | Promise<boolean>,
): Promise<void> {
  const response = await given;
  if (!response.ok || !response.body) {
    const { status } = response;
    throw Object.assign(new DeclaimError(`The server answered ${status}: ${(await response.text()).slice(0, 200)}`), {
      status,
    });
  }
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  const close = (): void => void reader.cancel().catch(() => {});
  signal.addEventListener("abort", close);
  let rest = "";
  try {
    while (!signal.aborted) {
      const { done, value } = await reader.read().catch((cause) => {
        throw cause?.name === "AbortError" ? new AbortError(cause) : cutOff(cause);
      });
      if (done) break;
      const pieces = decoder.decode(value, { stream: true }).split("\n");
      pieces[0] = rest + pieces[0];
      rest = pieces.pop() as string;
      for (const text of pieces) {
        if (!text.trim()) continue;
        const line = parseLine(text);
        // With no pause between the lines of one read, they make one partial value.
        const isLast = !line.format && take(line);
        if (isLast && (await isLast)) return;
      }
    }
    throw signal.aborted ? new AbortError(signal.reason) : cutOff();
  } finally {
    close();
  }
}

function parseLine(text: string): JsonObject {
  const line = parsed(text)?.json;
  if (!isObject(line))
    throw unexpected(`it is not from toResponse, as it has the line ${JSON.stringify(text.slice(0, 40))}`);
  if (line.format) readFormat(line, PATCHES_START, refusal("The response"));
  if (isObject(line.error))
    throw Object.assign(new DeclaimError(String(line.error.message)), { name: line.error.name });
  return line;
}

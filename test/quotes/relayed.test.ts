// A quote that leaves its process was checked where the call was made.
import { createRequire } from "node:module";
import { asyncLocalStorage } from "@temporalio/activity";
import { expect, test } from "vitest";
import { all, given, speaking } from "../stream/support.js";
import { declaim, load } from "../support/compile.js";

const { readStream } = createRequire(import.meta.url)("../../dist/src/entries/client.js");

const app = await load(`
  import type { Quote } from "declaim";
  import { schemaOf } from "declaim/client";
  import { activities } from "declaim/temporal";
  interface Slots { city: string & Quote<"text">; days: number }
  /** @prompt {text} */
  export declare function slots(text: string): Promise<Slots>;
  export const schema = schemaOf<Slots>();
  interface Terms { /** @format date */ due: Date; note: string }
  /** @prompt Go. */
  export declare function terms(): Promise<Terms>;
  export const termsSchema = schemaOf<Terms>();
  export const worker = activities({ slots });`);

const TEXT = "Two days in New York.";
const REPLY = ['{"city":"New', ' York",', '"days":2}'];
const SLOTS = { city: "New York", days: 2 };

test("a page reads a quote", async () => {
  const response = declaim.stream(given(app.slots, REPLY), TEXT).toResponse({ format: "patches" });
  expect((await all(readStream(response, app.schema))).slice(-2)).toEqual([{ city: "New York" }, SLOTS]);
});

test.each(["patches", undefined])("a page reads a day once it is whole, in the format %s", async (format) => {
  const response = declaim
    .stream(given(app.terms, ['{"due":"2027-', '05-01","note":"a', 'b"}']))
    .toResponse({ format });
  const values = await all(readStream(response, app.termsSchema));
  expect(values).toContainEqual({ due: new Date("2027-05-01"), note: "a" });
  expect(values.at(-1)).toEqual({ due: new Date("2027-05-01"), note: "ab" });
});

test("an activity gives a quote", async () => {
  const context = { info: { attempt: 1 }, cancellationSignal: new AbortController().signal, heartbeat() {} };
  const run = () => asyncLocalStorage.run(context as never, () => app.worker.slots(TEXT));
  expect(await declaim.withOptions({ model: speaking([REPLY]) }, run)).toEqual(SLOTS);
});

// The two promises: a released program keeps working, and what it stored still opens.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { declaim, load, ROOT } from "./support/compile.js";
import { testing } from "./testing/fixture.js";

const RELEASES = join(ROOT, "test/data/releases");

describe.each(readdirSync(RELEASES))("release %s", async (release) => {
  const path = (name) => join(RELEASES, release, name);
  const read = (name) => readFileSync(path(name), "utf8");
  const results = JSON.parse(read("results.json"));
  const program = await load(read("program.ts"));
  const replay = async (name, model) =>
    JSON.parse(JSON.stringify(await testing.withRecording(path(`recordings/${name}.json`), () => program.main(model))));

  describe.each(Object.keys(results))("on %s", (name) => {
    test("the program replays its recording", async () => {
      expect(await replay(name, program.models[name]())).toMatchObject(results[name]);
    });

    test("the recording replays with no model set", async () => {
      expect(await replay(name, undefined)).toMatchObject(results[name]);
    });

    test("the saved chats open whole, and go on", async () => {
      const { chatOptions, totalSchema } = program;
      const { pending, answered } = results[name].chats;
      for (const saved of [pending, answered]) expect(declaim.Chat.fromJSON(saved).toJSON()).toEqual(saved);
      expect(declaim.Chat.fromJSON(answered).valueAs(totalSchema)).toEqual({ total: 8 });
      const resumed = await declaim.Chat.fromJSON(pending, chatOptions).runCalls();
      expect(resumed.messages.at(-1)).toMatchObject({ role: "tool", content: "8" });
    });
  });
});

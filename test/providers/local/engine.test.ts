import { describe, expect, onTestFinished, test, vi } from "vitest";
import { AbortError, SetupError } from "../../../src/core/errors.js";
import { logprobOf, replyTokens, withProbabilities } from "../../../src/providers/local/probabilities.js";
import { Threads } from "../../../src/providers/local/threads.js";
import { standIn } from "./stand-in.js";

const ask = (user, system = "", more = {}) => ({
  messages: [...(system ? [{ role: "system", content: system }] : []), { role: "user", content: user }],
  tools: [],
  maxLength: 10_000,
  ...more,
});
const replying = (reply, times = 30) => standIn(...Array(times).fill(reply));
const all = (model, requests) => Promise.all(requests.map((request) => model.generate(request)));
const timesRead = (seen, character) => seen.batches.flat().join("").split(character).length - 1;
const FILLER = "\0";

describe("calls at once", () => {
  test("eight share every batch", async () => {
    const { local, seen } = replying("abc");
    await all(
      local(),
      [..."12345678"].map((user) => ask(user)),
    );
    expect(seen.batches.map((batch) => batch.join(""))).toEqual(["12345678", "aaaaaaaa", "bbbbbbbb", "cccccccc"]);
    expect(seen.contexts).toEqual(["1 of 8192", "8 of 1024"]);
  });

  test("of twenty on two sequences, three are aborted, and the rest wait their turn and are answered", async () => {
    const { local, seen } = replying("answer");
    const model = local("a/b", { sequences: 2 });
    const controller = new AbortController();
    const results = await Promise.allSettled(
      Array.from({ length: 20 }, (_, index) =>
        [0, 1, 9].includes(index)
          ? model.generate(ask(`${index}`, "", { signal: controller.signal }), () => controller.abort())
          : model.generate(ask(`${index}`)),
      ),
    );
    expect(results.filter(({ reason }) => reason instanceof AbortError)).toHaveLength(3);
    expect(results.filter(({ value }) => value?.message.content === "answer")).toHaveLength(17);
    const order = seen.requests.map(({ history }) => Number(history[0].text));
    expect(order).toEqual([...Array(20).keys()].filter((index) => index !== 9));
    expect(seen.mostAtOnce).toBe(2);
  });

  test("a long prompt is read in parts, while a short call goes on writing", async () => {
    const { local, seen } = replying("abc");
    await all(local(), [ask("L".repeat(400)), ask("s")]);
    expect(seen.batches.slice(0, 3)).toEqual([..."sab"].map((token) => [token, "L".repeat(127)]));
  });

  test("the sequence of a finished call fills its gap in the batch, and keeps its tokens", async () => {
    const { local, seen } = standIn("aaa", "", "ccc", "ddd", "");
    const model = local();
    await all(model, [ask("1"), ask("kept?"), ask("3"), ask("4")]);
    expect(seen.batches.at(-1)).toEqual(["a", "c", "d", FILLER]);
    await model.generate(ask("kept?!"));
    expect([seen.batches.at(-1), seen.evaluated.at(-1)]).toEqual([["!"], "kept?!"]);
  });

  test("a failed step fails its own call, and frees its sequence", async () => {
    const model = standIn(new Error("no memory"), "fine").local("a/b", { sequences: 1 });
    const results = await Promise.allSettled([model.generate(ask("1")), model.generate(ask("2"))]);
    expect(results).toMatchObject([{ status: "rejected" }, { value: { message: { content: "fine" } } }]);
  });

  test.each([0, 1.5, Number.NaN, "8"])("a count of %j is refused", (value) => {
    for (const option of ["sequences", "threads", "contextSize"]) {
      expect(() => standIn().local("a/b", { [option]: value })).toThrow(SetupError);
    }
  });

  test.each([1, 2, 3, 4])(
    "among random aborts, failures and unloads, each call has its own text (%i)",
    async (seed) => {
      const random = (count) => {
        seed = (seed * 48271) % 2147483647;
        return seed % count;
      };
      const calls = Array.from({ length: 24 }, (_, index) => ({
        system: "ABC"[random(3)].repeat([0, 100, 400][random(3)]),
        user: `<${index}>`.padEnd([5, 90, 600][random(3)], "u"),
        reply: `[${index}]`.padEnd(random(12) ? 5 + random(20) : 600, "r"),
        fate: ["abort", "failure", "unload"][random(10)],
      }));
      const { local, seen } = replying((history) => {
        const { reply, fate } = calls.find(({ user }) => user === history.at(-2).text);
        return fate === "failure" ? new Error("no memory") : reply;
      });
      const model = local("a/b", { sequences: 1 + random(8), contextSize: 2048 << random(2) });
      const turns = async (count) => {
        for (let turn = 0; turn < count; turn++) await new Promise(setImmediate);
      };
      await Promise.all(
        calls.map(async ({ system, user, reply, fate }) => {
          const controller = new AbortController();
          await turns(random(150));
          if (fate === "abort") void turns(random(40)).then(() => controller.abort());
          if (fate === "unload") void model.unload();
          const result = await model.generate(ask(user, system, { signal: controller.signal })).catch((error) => error);
          if (controller.signal.aborted) expect(result).toBeInstanceOf(AbortError);
          else if (fate === "failure") expect(result.message).toContain("no memory");
          else expect([result.message.content, seen.evaluated.includes(system + user + reply)]).toEqual([reply, true]);
        }),
      );
      await model.unload();
      const texts = calls.map(({ system, user, reply }) => system + user + reply);
      expect(seen.evaluated.filter((state) => !texts.some((text) => text.startsWith(state)))).toEqual([]);
      expect(seen.unloaded).toBe(seen.loaded.length);
    },
  );
});

describe("memory", () => {
  test("one stub, called in turn, keeps to one sequence and reads its system message once", async () => {
    const { local, seen } = replying("a");
    for (const user of "123") await local().generate(ask(user.repeat(900), "S".repeat(300)));
    expect([seen.contexts, timesRead(seen, "S")]).toEqual([["1 of 8192"], 300]);
  });

  test("so does one whose calls are retried or repeated", async () => {
    const { local, seen } = replying("a");
    for (const user of "123") {
      for (const more of ["", "", "retry"]) await local().generate(ask(user.repeat(200) + more, "S".repeat(300)));
    }
    expect([seen.contexts, timesRead(seen, "S")]).toEqual([["1 of 8192"], 300]);
  });

  test("a reply that moves goes before the calls that wait", async () => {
    const { local, seen } = standIn("a".repeat(600), ...Array(8).fill("b".repeat(400)));
    const requests = [..."12345"].map((user, index) => ask(user.repeat(index ? 1 : 500)));
    await all(local("a/b", { sequences: 2 }), requests);
    const ended = seen.evaluated.indexOf("1".repeat(500) + "a".repeat(600));
    expect(ended).toBeLessThan(seen.evaluated.indexOf("4"));
  });

  test("a prompt that fits alone fits beside others", async () => {
    const { local, seen } = replying("abc");
    const replies = await all(local(), [ask("1"), ask("L".repeat(8180)), ask("M".repeat(8180)), ask("2")]);
    expect(replies.map(({ message, stop }) => message.content + stop)).toEqual(Array(4).fill("abccomplete"));
    expect([timesRead(seen, "L"), timesRead(seen, "M")]).toEqual([8180, 8180]);
  });

  test("a reply that outgrows its sequence moves to a longer one, whole", async () => {
    const long = "0123456789".repeat(110);
    const { local, seen } = standIn(long, "b");
    const [reply] = await all(local(), [ask("Q"), ask("R")]);
    expect([reply.message.content, reply.stop, seen.evaluated.at(-1)]).toEqual([long, "complete", `Q${long}`]);
  });

  test.each([
    [
      "too little memory",
      (weights) =>
        vi
          .spyOn(weights.fileInsights, "estimateContextResourceRequirements")
          .mockReturnValue({ cpuRam: 2 ** 60, gpuVram: 0 }),
    ],
    ["a context that cannot be made", (weights) => vi.spyOn(weights, "createContext").mockRejectedValue(new Error())],
  ])("with %s, calls take turns", async (_, limit) => {
    const { local, seen, weights } = replying("a");
    await local().generate(ask("0"));
    limit(weights);
    expect(await all(local(), [ask("1"), ask("2"), ask("3")])).toHaveLength(3);
    expect(seen).toMatchObject({ contexts: ["1 of 8192"], mostAtOnce: 1 });
  });

  test("unloading waits for earlier calls, and a later call loads the model again", async () => {
    const { local, seen } = standIn("one", "two");
    const model = local();
    const [first, written, second] = await Promise.all([
      model.generate(ask("1")),
      model.unload().then(() => seen.written),
      model.generate(ask("2")),
    ]);
    expect([first.message.content, written, second.message.content]).toEqual(["one", 3, "two"]);
    expect([seen.unloaded, seen.loaded.length]).toEqual([1, 2]);
  });
});

describe("the start of a prompt", () => {
  test("stubs that alternate each keep their system message, though they begin alike", async () => {
    const { local, seen } = replying("a");
    for (const user of "123") {
      for (const stub of "ABC") await local().generate(ask(user, `template ${stub.repeat(300)}`));
    }
    expect([..."ABC"].map((stub) => timesRead(seen, stub))).toEqual([300, 300, 300]);
  });

  test("with no system message, a start is kept once it has come twice", async () => {
    const { local, seen } = replying("a");
    for (const user of "12345") for (const stub of "AB") await local().generate(ask(stub.repeat(300) + user));
    expect([..."AB"].map((stub) => timesRead(seen, stub))).toEqual([600, 600]);
  });

  test.skipIf(process.platform === "win32")(
    "calls at once read what they share once, through files with no name",
    async () => {
      const { local, seen } = replying("a");
      await all(
        local(),
        [..."12345678"].map((user) => ask(user, "S".repeat(300))),
      );
      expect(timesRead(seen, "S")).toBe(300);
      for (const user of "12345678") expect(seen.evaluated).toContain(`${"S".repeat(300)}${user}a`);
      expect(seen.files).toEqual(Array(7).fill({ names: 0 }));
    },
  );

  test("a call that waits for another's reading goes on if that one is aborted", async () => {
    const { local, seen } = replying("a");
    const controller = new AbortController();
    const first = local().generate(ask("1", "S".repeat(400), { signal: controller.signal }));
    const second = local().generate(ask("2", "S".repeat(400)));
    while (seen.batches.length === 0) await new Promise(setImmediate);
    controller.abort();
    await expect(first).rejects.toThrow(AbortError);
    await second;
    expect(seen.evaluated.at(-1)).toBe(`${"S".repeat(400)}2a`);
  });
});

describe("sampling", () => {
  const seeds = async (options, requests) => {
    const { local, seen } = replying("");
    await all(
      local("a/b", options),
      requests.map((more) => ask("Hi", "", more)),
    );
    return seen.requests.map(({ seed }) => seed);
  };

  test("calls with no seed don't share one", async () => {
    expect(new Set(await seeds({}, [{}, {}, { sample: 1 }, { sample: 1 }])).size).toBe(4);
  });

  test("a seed repeats, differs for each sample, and yields to the call's own", async () => {
    const requests = [{}, { providerOptions: { seed: 8 } }, { sample: 1 }, { sample: 2 }];
    const first = await seeds({ seed: 7 }, requests);
    expect([first.slice(0, 2), new Set(first).size]).toEqual([[7, 8], 4]);
    expect(await seeds({ seed: 7 }, requests)).toEqual(first);
  });

  test("tokens spell the content and end with an empty one, only for a call that asks", async () => {
    const { local, seen } = standIn([{ type: "segment", text: "Hmm" }, "No"], "No");
    const { tokens } = await local().generate(ask("1", "", { probabilities: true }));
    expect(tokens).toEqual(["N", "o", ""].map((text) => ({ text, logprob: Math.log(0.5) })));
    expect(await local().generate(ask("2"))).not.toHaveProperty("tokens");
    expect(seen.sampled[1].metadata).toEqual({});
  });

  test("a character that spans tokens is in the last, and a token is cut where the content begins", () => {
    const pieces = [[..."A:"], [..." x"], [0xe6], [0x97, 0xa5], []].map((piece) =>
      Buffer.from(piece.map((unit) => unit.codePointAt?.(0) ?? unit)),
    );
    const weights = { detokenize: (ids) => Buffer.concat(ids.map((id) => pieces[id])).toString() };
    const written = pieces.map((_, token) => ({ token, logprob: -token }));
    expect(replyTokens(written, "x日", weights).map(({ text, logprob }) => text + logprob)).toEqual([
      "x-1",
      "-2",
      "日-3",
      "-4",
    ]);
  });

  test("a probability is the model's own, whatever the temperature, top-k and top-p", () => {
    const [metadata, options] = withProbabilities({ temperature: 0.5, topK: 1, topP: 0.1 });
    expect([metadata.probabilities, options.topK, options.topP]).toEqual([true, 0, 1]);
    // 0.75 and 0.25, squared and normalized.
    const step = { confidence: 0.1, probabilities: new Map([0.9, 0.1].entries()) };
    expect(Math.exp(logprobOf(step, options))).toBeCloseTo(0.25);
    expect(withProbabilities({ temperature: 0.01 })).toMatchObject([{ probabilities: false }, { temperature: 0 }]);
  });
});

test("threads give way to other programs, and come back", async () => {
  const times = { now: 0, others: 0, cores: 4 };
  const clock = vi.spyOn(performance, "now").mockImplementation(() => times.now);
  onTestFinished(() => clock.mockRestore());
  const llama = { maxThreads: 4 };
  const threads = new Threads(llama, () => ({ ...times }));
  const used = [];
  for (const busyCores of [0.1, 0.8, 2, 4, 0]) {
    times.now += 1000;
    times.others += 1000 * busyCores;
    await threads.adjust(false);
    used.push(llama.maxThreads);
  }
  expect(used).toEqual([4, 3, 2, 1, 4]);
});

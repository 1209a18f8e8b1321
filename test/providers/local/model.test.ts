import { resolve } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { AbortError, LimitError, ProviderError, SetupError } from "../../../src/core/errors.js";
import { Engines } from "../../../src/providers/local/engine.js";
import { localModel } from "../../../src/providers/local/model.js";
import { matches } from "./gbnf.js";
import { standIn } from "./stand-in.js";

const ask = (more = {}) => ({ messages: [{ role: "user", content: "Hi" }], tools: [], maxLength: 1000, ...more });
const schema = (name, key) => ({
  name,
  description: `About ${name}.`,
  strict: true,
  parameters: { type: "object", properties: { [key]: { type: "string" } }, required: [key] },
});
const tools = [schema("weather", "city"), schema("time", "zone")];
const format = schema("result", "say");

describe("replies", () => {
  test("text is streamed, and each reply has its own usage", async () => {
    const { local, seen } = standIn("One", "Hello");
    await local().generate(ask());
    const deltas = [];
    expect(await local().generate(ask({ temperature: 0.5 }), (delta) => deltas.push(delta.text))).toEqual({
      message: { role: "assistant", content: "Hello" },
      stop: "complete",
      stopDetail: "eogToken",
      usage: { inputTokens: 2, outputTokens: 6 },
    });
    expect(deltas).toEqual([..."Hello"]);
    expect(seen.requests[1]).toMatchObject({ grammar: undefined, temperature: 0.5, repeatPenalty: false });
  });

  test("reasoning is left out of text, but nothing is left out of a constrained reply", async () => {
    const { local } = standIn([{ type: "segment", text: "Hmm" }, "Yes"], [{ type: "segment", text: '{"say":"a"}' }]);
    expect((await local().generate(ask())).message.content).toBe("Yes");
    expect((await local().generate(ask({ format }))).message.content).toBe('{"say":"a"}');
  });

  test("providerOptions win", async () => {
    const { local, seen } = standIn("Hello");
    await local().generate(ask({ temperature: 1, maxTokens: 9, providerOptions: { temperature: 0, maxTokens: 3 } }));
    expect(seen.requests[0]).toMatchObject({ temperature: 0, maxTokens: 3 });
  });

  test("a reply cut by maxTokens or by the context is truncated", async () => {
    const { local } = standIn("Hello", "Hello");
    expect(await local().generate(ask({ maxTokens: 2 }))).toMatchObject({
      message: { content: "He" },
      stop: "truncated",
      stopDetail: "maxTokens",
    });
    expect(await local("a/b", { contextSize: 13 }).generate(ask({ maxTokens: 100 }))).toMatchObject({
      message: { content: "Hel" },
      stop: "truncated",
      stopDetail: "contextSize",
    });
  });

  test("a prompt that fills the context is refused, not shortened", async () => {
    await expect(standIn().local("a/b", { contextSize: 4 }).generate(ask())).rejects.toMatchObject({
      name: "ContextLengthError",
      message: expect.stringMatching(/2 tokens.*contextSize/),
    });
  });

  test.each([0, -1, null])("a maxTokens of %s doesn't let a reply run past the context", async (maxTokens) => {
    const model = standIn("Hello").local("a/b", { contextSize: 13 });
    expect(await model.generate(ask({ providerOptions: { maxTokens } }))).toMatchObject({
      message: { content: "Hel" },
      stopDetail: "contextSize",
    });
  });

  test("the library may not shorten the conversation to make room", async () => {
    const model = standIn(["Hel", { text: "lo", shiftsContext: true }]).local();
    await expect(model.generate(ask())).rejects.toMatchObject({ name: "ContextLengthError" });
  });

  test.each(["image", "pdf"])("an attachment (%s) is refused before anything is loaded", async (type) => {
    const { local, seen } = standIn();
    const messages = [{ role: "user", content: [{ type, url: "https://example.com/a" }] }];
    await expect(local().generate(ask({ messages }))).rejects.toThrow(SetupError);
    expect(seen.downloads).toEqual([]);
  });

  test("the library's failure is a ProviderError", async () => {
    await expect(standIn(new Error("no memory")).local().generate(ask())).rejects.toThrow(ProviderError);
  });
});

describe("modes and tools", () => {
  const [call, calls] = ['CALL time {"zone":"a"}', 'CALL time {"zone":"a"}\nCALL weather {"city":"b"}'];
  const texts = [call, calls, 'CALL time {"city":"a"}', '{"say":"a"}', '{"b":1}', 'ANSWER: {"say":"a"}', "ANSWER: Hi"];

  test.each([
    ["native", { format }, ['{"say":"a"}']],
    ["prompt", { expectsJson: true }, ['{"say":"a"}', '{"b":1}']],
    ["one forced call", { tools, toolChoice: "required", singleCall: true }, [call]],
    ["forced calls", { tools, toolChoice: "required" }, [call, calls]],
    ["tools or text", { tools }, [call, calls, 'ANSWER: {"say":"a"}', "ANSWER: Hi"]],
    ["tools or a value", { tools, format }, [call, calls, 'ANSWER: {"say":"a"}']],
  ])("the grammar for %s", async (_, request, allowed) => {
    const { local, seen } = standIn(allowed[0]);
    await local().generate(ask(request));
    expect(texts.filter((text) => matches(seen.requests[0].grammar, text))).toEqual(allowed);
  });

  test.each([
    ["by character", (text) => text],
    ["in one chunk", (text) => [text]],
  ])("calls and answers are told apart, %s", async (_, cut) => {
    const { local } = standIn(cut(calls), cut(`ANSWER: ${call}\nmore`));
    const streamed = {};
    const { message } = await local().generate(ask({ tools }), ({ type, index, name, text }) => {
      const key = `${type} ${index} ${name}`;
      streamed[key] = (streamed[key] ?? "") + text;
    });
    expect(streamed).toEqual({ "call 0 time": '{"zone":"a"}', "call 1 weather": '{"city":"b"}' });
    expect(message).toMatchObject({
      content: "",
      toolCalls: [
        { name: "time", arguments: '{"zone":"a"}' },
        { name: "weather", arguments: '{"city":"b"}' },
      ],
    });
    expect(message.toolCalls[0].id).not.toBe(message.toolCalls[1].id);
    expect((await local().generate(ask({ tools }))).message).toEqual({ role: "assistant", content: `${call}\nmore` });
  });

  test("the model is shown its tools, and earlier turns as it would write them", async () => {
    const { local, seen } = standIn("ANSWER: Noon");
    const messages = [
      { role: "system", content: "Be brief." },
      { role: "user", content: [{ type: "text", text: "Hi" }] },
      { role: "assistant", content: "Hello" },
      { role: "system", content: "Use UTC." },
      { role: "user", content: "Time?" },
      { role: "assistant", content: "", toolCalls: [{ id: "1", name: "time", arguments: '{"zone":"a"}' }] },
      { role: "tool", toolCallId: "1", name: "time", content: "No such zone", isError: true },
    ];
    await local().generate(ask({ tools, messages }));
    expect(seen.requests[0].history).toEqual([
      { type: "system", text: expect.stringMatching(/^Be brief\.\n.*weather\n {2}About weather\..*"city"/s) },
      { type: "user", text: "Hi" },
      { type: "model", response: ["ANSWER: Hello"] },
      { type: "user", text: "Use UTC.\n\nTime?" },
      { type: "model", response: [call] },
      { type: "user", text: "Error from time: No such zone" },
      { type: "model", response: [] },
    ]);
  });
});

describe("stopping", () => {
  test("concurrent calls share one loaded model", async () => {
    const { local, seen } = standIn("one", "two", "three");
    const models = [local(), local(), local("owner/name", { mode: "tool" })];
    const replies = await Promise.all(models.map((model) => model.generate(ask())));
    expect(replies.map((reply) => reply.message.content)).toEqual(["one", "two", "three"]);
    expect(seen).toMatchObject({ loaded: ["downloaded.gguf"], mostAtOnce: 3 });
  });

  test("an abort ends a running call and a waiting one, and the next call runs", async () => {
    const { local, seen } = standIn("a long reply", "next");
    const model = local("a/b", { sequences: 1 });
    const controller = new AbortController();
    const request = ask({ signal: controller.signal });
    const [running, waiting, next] = await Promise.allSettled([
      model.generate(request, () => controller.abort("enough")),
      model.generate(request),
      model.generate(ask()),
    ]);
    for (const { reason } of [running, waiting]) expect(reason).toEqual(new AbortError("enough"));
    expect(next.value.message.content).toBe("next");
    expect(seen.written).toBe(1 + "next".length);
  });

  test("an abort ends a download, and one beforehand starts none", async () => {
    const { local, library } = standIn();
    library.resolveModelFile = vi.fn(() => new Promise(() => {}));
    await expect(local().generate(ask({ signal: AbortSignal.abort() }))).rejects.toThrow(AbortError);
    expect(library.resolveModelFile).not.toHaveBeenCalled();
    await expect(local().generate(ask({ signal: AbortSignal.timeout(5) }))).rejects.toThrow(AbortError);
    expect(library.resolveModelFile.mock.calls[0][1].signal.aborted).toBe(true);
  });

  test("what onDelta throws stops the model, and is thrown on", async () => {
    const { local, seen } = standIn("a long reply", "");
    const error = new Error("mine");
    const reply = local().generate(ask(), () => {
      throw error;
    });
    await expect(reply).rejects.toBe(error);
    await local().generate(ask());
    expect(seen.written).toBe(1);
  });

  test("a reply past maxLength is a LimitError", async () => {
    await expect(
      standIn("Hello")
        .local()
        .generate(ask({ maxLength: 4 })),
    ).rejects.toThrow(LimitError);
  });
});

describe("loading", () => {
  test.each([
    ["Qwen/Qwen2.5-1.5B-Instruct-GGUF", "hf:Qwen/Qwen2.5-1.5B-Instruct-GGUF"],
    ["owner/name:Q8_0", "hf:owner/name:Q8_0"],
    ["hf:owner/name/file.gguf", "hf:owner/name/file.gguf"],
    ["https://example.com/file.gguf", "https://example.com/file.gguf"],
  ])("%s is downloaded", async (name, address) => {
    const { local, seen } = standIn("");
    await local(name).generate(ask());
    expect(seen.downloads).toEqual([address]);
  });

  test("a file that exists is loaded, even if its path reads like a repository", async () => {
    const { local, seen } = standIn("");
    await local("docs/local.md").generate(ask());
    expect(seen).toMatchObject({ downloads: [], loaded: [resolve("docs/local.md")] });
  });

  test.each(["models/missing.gguf", "./missing", "src"])("%s is reported, and not downloaded", async (name) => {
    await expect(standIn().local(name).generate(ask())).rejects.toThrow(`no model file at ${resolve(name)}`);
  });

  test("without node-llama-cpp, the error says what to install", async () => {
    const engines = new Engines(() => Promise.reject(new Error("Cannot find package")));
    const reply = localModel("owner/name", {}, engines).generate(ask());
    await expect(reply).rejects.toThrow(SetupError);
    await expect(reply).rejects.toThrow("npm install node-llama-cpp");
  });

  test("a download fails once it has got no further for a minute", async () => {
    vi.useFakeTimers();
    onTestFinished(vi.useRealTimers);
    const { local, library } = standIn();
    library.resolveModelFile = vi.fn(() => new Promise(() => {}));
    const failed = expect(local().generate(ask())).rejects.toThrow("hf:owner/name: no progress for 60 seconds");
    const abortedAfter = async (downloadedSize) => {
      await vi.advanceTimersByTimeAsync(40_000);
      const [, { signal, onProgress }] = library.resolveModelFile.mock.calls[0];
      onProgress({ downloadedSize });
      return signal.aborted;
    };
    const aborted = [await abortedAfter(1), await abortedAfter(2), await abortedAfter(1), await abortedAfter(2)];
    expect(aborted).toEqual([false, false, false, true]);
    await failed;
  });

  test("a failed download or load is reported, and the next call tries again", async () => {
    const { local, library, llama } = standIn("ok");
    vi.spyOn(library, "resolveModelFile").mockRejectedValueOnce(new Error("403"));
    vi.spyOn(llama, "loadModel").mockRejectedValueOnce(new Error("Invalid magic"));
    await expect(local().generate(ask())).rejects.toThrow("Could not download hf:owner/name: 403");
    await expect(local().generate(ask())).rejects.toThrow(/Could not load .* Invalid magic/);
    expect((await local().generate(ask())).message.content).toBe("ok");
  });
});

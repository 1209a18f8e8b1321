import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import "../support/clean-environment.js";

const { LIVE_GGUF, LIVE_SERVER = "llama-server", LIVE_THREADS } = process.env;

export default async function setup({ provide }) {
  if (!LIVE_GGUF) throw new Error("Set LIVE_GGUF to the path of a GGUF chat model. See docs/local.md.");
  const gguf = resolve(LIVE_GGUF);
  const { server, origin } = await startServer(gguf);
  process.once("exit", () => server.kill());
  provide("live", { gguf, baseURL: `${origin}/v1`, threads: LIVE_THREADS ? Number(LIVE_THREADS) : undefined });
  return () => void server.kill();
}

async function startServer(gguf) {
  const port = await freePort();
  const flags = ["--model", gguf, "--host", "127.0.0.1", "--port", port, "--ctx-size", "4096", "--parallel", "1"];
  const server = spawn(LIVE_SERVER, [...flags, "--threads", LIVE_THREADS ?? "-1"], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  server.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await once(server, "spawn").catch((cause) => {
    const remedy = "Install llama.cpp (conda-forge has it), and put llama-server on PATH or in LIVE_SERVER.";
    throw new Error(`Could not run ${LIVE_SERVER}. ${remedy}`, { cause });
  });
  const origin = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${origin}/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null || server.signalCode !== null) throw new Error(`llama-server stopped:\n${log}`);
    await sleep(200);
  }
  return { server, origin };
}

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return String(port);
}

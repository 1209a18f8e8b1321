// Starts Ollama on loopback, with one model and a home folder of its own.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

/** ChatML, which all the live models use. Ollama offers tools only to a model whose template has them. */
const TEMPLATE = `{{- if .Tools }}<|im_start|>system
You can call these tools: {{ .Tools }}<|im_end|>
{{ end }}
{{- range .Messages }}<|im_start|>{{ if eq .Role "tool" }}user{{ else }}{{ .Role }}{{ end }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

/** The model is named `live`, and its context is 512 tokens unless a request says otherwise. */
export async function startOllama(program: string, gguf: string, threads: number | undefined) {
  const home = mkdtempSync(join(tmpdir(), "declaim-ollama-"));
  const env = { ...process.env, HOME: home, USERPROFILE: home, OLLAMA_NO_CLOUD: "1", OLLAMA_CONTEXT_LENGTH: "512" };
  const server = spawn(program, ["serve"], {
    env: { ...env, OLLAMA_HOST: "127.0.0.1:0" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const stop = () => {
    server.kill();
    rmSync(home, { recursive: true, force: true });
  };
  process.once("exit", stop);
  let log = "";
  server.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await once(server, "spawn");
  const findHost = () => /Listening on (127\.0\.0\.1:\d+)/.exec(log)?.[1];
  while (!findHost()) {
    if (server.exitCode !== null || server.signalCode !== null) throw new Error(`Ollama stopped:\n${log}`);
    await sleep(200);
  }
  const modelfile = [`FROM "${gguf}"`, `TEMPLATE """${TEMPLATE}"""`, `PARAMETER num_thread ${threads ?? 0}`];
  writeFileSync(join(home, "Modelfile"), modelfile.join("\n"));
  await promisify(execFile)(program, ["create", "live"], { cwd: home, env: { ...env, OLLAMA_HOST: findHost() } });
  return { baseURL: `http://${findHost()}`, stop };
}

// Many MCP tools: what it costs to list them, and to make a call that offers them all and runs one.
import { interleave } from "../measure.mjs";
import { atMost, figures, ratio } from "../report.mjs";

const COUNTS = [100, 1000];

/** Each has patterns of its own, and one that they all share. */
const toolAt = (index) => ({
  name: `shop.tool${index}`,
  description: `Looks up the records of kind ${index}.`,
  annotations: { readOnlyHint: index % 2 === 0 },
  inputSchema: {
    type: "object",
    properties: {
      code: { type: "string", pattern: `^K${index}-\\d{4}$`, description: "The record's code." },
      owner: { type: "string", pattern: "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$" },
      since: { type: "string", format: "date" },
      state: { enum: ["open", "closed", "all"] },
      limit: { type: "integer", minimum: 1, maximum: 100 },
      tags: { type: "array", items: { type: "string" } },
    },
    required: ["code"],
  },
  outputSchema: { type: "object", properties: { count: { type: "integer" } } },
});

/** Stands in for the SDK's client, so that only declaim's work is counted. */
function clientWith(count) {
  const list = JSON.stringify({ tools: Array.from({ length: count }, (_, index) => toolAt(index)) });
  const result = { content: [], structuredContent: { count: 1 } };
  const request = async ({ method }) => (method === "tools/list" ? JSON.parse(list) : result);
  return { request, callTool: request, getServerCapabilities: () => ({ tools: {} }) };
}

const call = { id: "1", name: "shop_tool0", input: { code: "K0-2026" } };
const usage = { input_tokens: 1, output_tokens: 1 };

/** Each API's reply with the tool call, and then its last reply. */
const REPLIES = {
  openai: [
    { type: "function_call", call_id: call.id, name: call.name, arguments: JSON.stringify(call.input) },
    { type: "message", role: "assistant", content: [{ type: "output_text", text: "One." }] },
  ].map((item) => ({ status: "completed", output: [item], usage })),
  anthropic: [
    { content: [{ type: "tool_use", ...call }], stop_reason: "tool_use", usage },
    { content: [{ type: "text", text: "One." }], stop_reason: "end_turn", usage },
  ],
};

async function modelOf(provider, name) {
  const { [provider]: make } = await import(`declaim/${provider}`);
  let requests = 0;
  const fetch = async () => Response.json(REPLIES[provider][requests++ % 2]);
  return make(name, { apiKey: "none", baseURL: "http://127.0.0.1:9", fetch });
}

async function cpuOf(work) {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return { figure: (user + system) / 1000 };
}

export async function mcp() {
  const [{ Chat }, { mcpTools }] = [await import("declaim"), await import("declaim/mcp")];
  // Half of them need approval, and the others say nothing of it.
  const list = async (client) => [
    ...(await mcpTools(client, { only: (tool) => tool.annotations.readOnlyHint })),
    ...(await mcpTools(client, { only: (tool) => !tool.annotations.readOnlyHint, needsApproval: true })),
  ];
  const ask = async (model, tools) => {
    const { messages } = await new Chat({ model, tools }).addUserMessage("How many?").complete();
    if (messages[2].content !== '{"count":1}') throw new Error(`The tool did not run: ${messages[2].content}`);
  };
  const calling = (model, isFirst) => async (client) => {
    const listed = await list(client);
    return async () => {
      const tools = isFirst ? await list(client) : listed;
      return cpuOf(() => ask(model, tools));
    };
  };
  const [gpt, claude] = [await modelOf("openai", "gpt-5"), await modelOf("anthropic", "claude-sonnet-4-5")];
  const works = {
    "List the tools": (client) => () => cpuOf(() => list(client)),
    "The first call, to OpenAI": calling(gpt, true),
    "A later call, to OpenAI": calling(gpt, false),
    "A later call, to Anthropic": calling(claude, false),
  };
  const lines = {};
  for (const [work, samplerOf] of Object.entries(works)) {
    const samplers = {};
    for (const count of COUNTS) samplers[`${count} tools`] = await samplerOf(clientWith(count));
    await interleave(samplers, 2);
    lines[work] = await interleave(samplers, 5);
  }
  const growth = Math.max(...Object.values(lines).map((results) => ratio(results, "1000 tools", "100 tools")));
  return { text: figures("CPU ms", lines), targets: [atMost("MCP tools, CPU for ten times as many", growth, 12)] };
}

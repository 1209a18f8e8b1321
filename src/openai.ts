export {
  compatible,
  deepseek,
  gemini,
  llamacpp,
  mistral,
  ollama,
  openrouter,
  vllm,
  xai,
} from "./providers/chat/presets.js";
export type { OpenAIOptions } from "./providers/openai-client.js";
export { openai } from "./providers/responses/model.js";

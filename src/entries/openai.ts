export type { OpenAIOptions } from "../providers/http/openai-client.js";
export { type OllamaOptions, ollama } from "../providers/ollama/model.js";
export { compatible } from "../providers/openai-chat/compatible.js";
export { openrouter } from "../providers/openai-chat/openrouter.js";
export {
  deepseek,
  gemini,
  groq,
  llamacpp,
  mistral,
  vllm,
  xai,
} from "../providers/openai-chat/presets.js";
export { openai } from "../providers/openai-responses/model.js";

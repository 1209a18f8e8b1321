export { type AiSdkOptions, fromAiSdk } from "../providers/ai-sdk/model.js";
export { type ChatRouteOptions, respondToChat } from "../ui/chat-route.js";
export { loadChat } from "../ui/replay.js";
export type { ChatStore } from "../ui/stored-chat.js";
export { fromUIMessages } from "../ui/ui-messages.js";
export { toUIResponse } from "../ui/ui-response.js";

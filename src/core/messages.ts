import type { Json } from "./json.js";

/** One turn of a conversation. Messages are plain data: `JSON.stringify` loses nothing. */
export type Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage;

export interface SystemMessage {
  role: "system";
  content: string;
}

export interface UserMessage {
  role: "user";
  content: string | Part[];
}

export interface AssistantMessage {
  role: "assistant";
  content: string;
  toolCalls?: RequestedCall[];
  /** The web pages that it cites or, if it cites none, those that its searches found. */
  sources?: Source[];
  /** What a provider wants back untouched (thinking blocks, signatures), under that provider's name. */
  providerData?: Record<string, Json>;
}

export interface Source {
  url: string;
  title?: string;
  /** Words of the page that the reply relies on, where the provider gives them. */
  citedText?: string;
}

export interface ToolMessage {
  role: "tool";
  toolCallId: string;
  name: string;
  content: string;
  /** The images and PDFs of the result. */
  attachments?: Attachment[];
  isError?: boolean;
}

export interface RequestedCall {
  id: string;
  name: string;
  /** JSON text, as the model wrote it. */
  arguments: string;
  /** The dialect that the arguments are written in. Default: `"neutral"`. */
  dialect?: string;
  /** The tool is a stub that stopped for an approval. This is what had followed its prompt, and it goes on from there. */
  paused?: Message[];
}

export type Part = { type: "text"; text: string } | Attachment;

/** An image or a PDF: its address, or its bytes in base64. */
export type Attachment = (AttachmentKind & { url: string }) | (AttachmentKind & { mediaType: string; data: string });

interface AttachmentKind {
  type: "image" | "pdf";
  /** Never set: it is how the build knows an attachment by its type. */
  readonly "declaim.attachment"?: true;
}

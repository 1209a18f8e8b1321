/** A content block, as far as declaim reads it. */
export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: unknown;
  [field: string]: unknown;
}

/** What is kept of a reply in `providerData`. */
export interface AnthropicState {
  blocks?: Block[];
}

/** A request with one user message. */
export const ask = (content, more = {}) => ({
  messages: [{ role: "user", content }],
  tools: [],
  maxLength: 10_000,
  ...more,
});

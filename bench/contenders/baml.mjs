const at = ({ baseURL }) => ({ env: { BENCH_URL: baseURL } });

export const call = (b, options) => (topic) => b.Subject0(topic, at(options));

export function partials(b, options) {
  return async (show) => {
    const reply = b.stream.Subject0("furniture", at(options));
    for await (const partial of reply) show(partial);
    return reply.getFinalResponse();
  };
}

export const parse = (b) => (text) => b.parse.Subject0(text, at({ baseURL: "http://127.0.0.1:9" }));

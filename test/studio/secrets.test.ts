import { expect, test } from "vitest";
import { Secrets } from "../../transformer/runner/secrets.js";

const KEY = "q7/Zr+41mm0Xa9TTe2bb8Lk3";
const secrets = new Secrets();
secrets.learn([
  ["SHOP_API_KEY", KEY],
  ["authorization", "Bearer from-a-header"],
  ["OLLAMA_API_KEY", "ollama"],
  ["GIT_AUTHOR_NAME", "Ada Lovelace"],
  ["GOOGLE_APPLICATION_CREDENTIALS", "/home/ada/project/account.json"],
]);

test.each([
  [`a ${KEY} b`, "a [redacted] b"],
  [`?key=${encodeURIComponent(KEY)}`, "?key=[redacted]"],
  [`received "${KEY.slice(0, 15)}…"`, 'received "[redacted]…"'],
  [`ends in ${KEY.slice(-14)}`, "ends in [redacted]"],
  ["sent from-a-header", "sent [redacted]"],
  [`in code: sk-proj-${"a1".repeat(12)}.`, "in code: [redacted]."],
  ["postgres://ada:hunter2@db/shop", "postgres://ada:[redacted]@db/shop"],
])("%s loses its key", (text, expected) => {
  expect(secrets.redact({ list: [text], [text]: 1 })).toEqual({ list: [expected], [expected]: 1 });
});

test.each([
  "ask ollama about Ada Lovelace",
  "at /home/ada/project/main.ts:3",
  "the sk-learn-style-of-naming-things, a Bearer instrument",
  "http://localhost:8080/a@b",
])("%s is left as it is", (text) => {
  expect(secrets.redact(text)).toBe(text);
});

test("a key that is streaming in is held back", () => {
  for (let length = 4; length <= KEY.length; length++)
    expect(secrets.redact(`It is ${KEY.slice(0, length)}`, true)).toMatch(/^It is (\[redacted\])?$/);
});

test.each([
  ["POSTGRES_PASSWORD", "postgres"],
  ["DB_PASSWORD", "Password"],
  ["RABBITMQ_PASSWORD", "rabbitmq"],
  ["AUTH_PROVIDER", "password"],
  ["AUTH_METHOD", "client_credentials"],
  ["NEXTAUTH_URL", "http://localhost:3000"],
  ["KEYCLOAK_ADMIN", "administrator"],
  ["SESSION_COOKIE_NAME", "__Host-sessionId"],
  ["TOKEN_LIMIT", "10000000"],
])("%s=%s is no secret", (name, value) => {
  const own = new Secrets();
  own.learn([[name, value]]);
  expect(own.namesIn(`Explain ${value}.`)).toEqual([]);
});

test.each([
  ["POSTGRES_PASSWORD", "sunshine"],
  ["JWT_SECRET", "development-secret"],
  ["SHOP_TOKEN", "kqzvxwpdmrtbnhgfslcj"],
  ["WEBHOOK_SECRET_URL", "https://hooks.example/T0a1b2c3d4e5f6g7"],
  ["AUTH_USER", "3f2504e0-4f89-11d3-9a0c-0305e82c3301"],
])("%s=%s is hidden, and named", (name, value) => {
  const own = new Secrets();
  own.learn([[name, value]]);
  const text = `A development-only use of ${value}.`;
  expect([own.redact(text), own.namesIn(text)]).toEqual([
    "A development-only use of [redacted].",
    [`the value of ${name}`],
  ]);
});

// The studio can run code and spend money, so it answers only its own page, on this machine.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { isObject } from "../../src/entries/internal.js";
import { readDocument } from "./documents.js";
import { renderPage } from "./html.js";
import { ACTIONS, type Catalog, type Decision, type Evals, type Trial, type TrialEvent } from "./protocol.js";
import { Relay } from "./relay.js";

/** A method with `send` sends until it is done, or until `signal` says that the page has gone. */
export interface Backend {
  follow(send: (catalog: Catalog) => void, signal: AbortSignal): Promise<void>;
  attempt(trial: Trial, send: (event: TrialEvent) => void, signal: AbortSignal): Promise<void>;
  decide(decision: Decision): void;
  evalsOf(stub: string): Evals;
  outputs(): string[];
}

export interface Server {
  /** With the token. */
  url: string;
  close(): void;
}

const MAX_FILES_MB = 32;
/** Files come in base64, beside the other arguments. */
const MAX_BODY_BYTES = ((MAX_FILES_MB * 4) / 3 + 1) * 2 ** 20;

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export async function serve(backend: Backend, wantedPort: number): Promise<Server> {
  const token = randomBytes(24).toString("base64url");
  const page = renderPage({});
  const headers = {
    "content-security-policy": `${page.policy}; frame-ancestors 'none'`,
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
  };

  const relays = new Map<string, Relay>();

  /** Each reads its body, and gives what then writes the response. */
  const routes: Record<string, (body: string) => (response: ServerResponse) => unknown> = {
    "/catalog": () => async (response) => {
      const gone = new AbortController();
      response.on("close", () => gone.abort());
      await backend.follow((catalog) => response.write(lineOf(catalog)), gone.signal);
      response.end();
    },
    "/trial": (body) => {
      const trial = toTrial(body);
      if (relays.has(trial.id)) throw new Refusal(400, "Another trial has this id.");
      const relay = new Relay(trial.id !== "", () => relays.delete(trial.id));
      if (trial.id !== "") relays.set(trial.id, relay);
      return (response) => {
        relay.serve(response);
        return backend.attempt(trial, (event) => relay.send(event), relay.signal).finally(() => relay.end());
      };
    },
    "/more": (body) => {
      const relay = relays.get(fieldsOf(body, { id: "" }).id);
      if (!relay) throw new Refusal(404, "The trial was stopped, as the page had not asked for it.");
      return (response) => relay.serve(response);
    },
    "/stop": (body) => {
      relays.get(fieldsOf(body, { id: "" }).id)?.stop();
      return (response) => response.end();
    },
    "/decide": (body) => {
      backend.decide(fieldsOf(body, { id: "", call: "", isApproved: false }));
      return (response) => response.end();
    },
    "/document": (body) => {
      const { name, data } = fieldsOf(body, { name: "", data: "" });
      return async (response) => response.end(lineOf(await readDocument(name, data)));
    },
    "/outputs": () => (response) => response.end(lineOf(backend.outputs())),
    "/evals": (body) => {
      const evals = backend.evalsOf(fieldsOf(body, { stub: "" }).stub);
      return (response) => response.end(lineOf(evals));
    },
  };

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = admit(request, token);
    if (request.method === "GET" && pathname === "/") {
      response.writeHead(200, { ...headers, "content-type": "text/html; charset=utf-8" }).end(page.html);
      return;
    }
    const route = request.method === "POST" && routes[pathname];
    if (!route) throw new Refusal(404, "There is no such page.");
    const respond = route(await readBody(request));
    response.writeHead(200, { ...headers, "content-type": "application/x-ndjson" }).flushHeaders();
    await respond(response);
  }

  const server = createServer((request, response) =>
    answer(request, response).catch((error) => {
      const isRefusal = error instanceof Refusal;
      if (!isRefusal && !request.errored) console.error(error);
      if (response.headersSent) return void response.destroy();
      response.writeHead(isRefusal ? error.status : 500, { ...headers, "content-type": "text/plain; charset=utf-8" });
      response.end(isRefusal ? error.message : "The studio failed. Its terminal says why.");
    }),
  );
  await once(server.listen(wantedPort, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** `Host` stops a site whose name was made to resolve here, `Origin` any other site, and the token other programs. */
function admit({ method, url = "", headers, socket }: IncomingMessage, token: string): URL {
  const { host = "", origin, authorization } = headers;
  const own = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  if (!own.includes(host)) throw new Refusal(403, `The Host must be ${own.join(" or ")}.`);
  const isNavigation = method === "GET";
  if (origin !== `http://${host}` && !(isNavigation && origin === undefined))
    throw new Refusal(403, "The Origin must be the studio's own.");
  const target = URL.parse(`http://${host}${url}`);
  if (!target) throw new Refusal(400, "The path is not valid.");
  // Not a cookie, which a browser would also send to every other port of this machine.
  const given = isNavigation ? target.searchParams.get("token") : authorization?.replace(/^Bearer /, "");
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  if (!timingSafeEqual(digest(given ?? ""), digest(token)))
    throw new Refusal(403, 'The token is missing or old. Open the URL that "declaim studio" printed.');
  return target;
}

async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) break;
    chunks.push(chunk);
  }
  if (request.readableEnded) return Buffer.concat(chunks).toString();
  request.resume();
  throw new Refusal(413, `The input is too large. Its files can have ${MAX_FILES_MB} MB in all.`);
}

function lineOf(data: object): string {
  return `${JSON.stringify(data)}\n`;
}

/** The fields of a JSON body. `usual` has the value of each that is left out, and so its type. */
function fieldsOf<Fields extends object>(body: string, usual: Fields): Fields {
  let given: unknown;
  try {
    given = JSON.parse(body);
  } catch {
    throw new Refusal(400, "The body is not JSON.");
  }
  const fields: Record<string, unknown> = { ...usual, ...(isObject(given) && given) };
  for (const [name, value] of Object.entries(usual)) {
    if (typeof fields[name] !== typeof value) throw new Refusal(400, `The ${name} must be a ${typeof value}.`);
  }
  return fields as Fields;
}

const USUAL_TRIAL = {
  action: "",
  id: "",
  stub: "",
  input: "{}",
  model: "",
  streams: true,
  reply: "",
  dialect: "neutral",
  otherModel: "",
  limit: 0,
  expected: "",
  recording: "",
  file: "",
  folder: "",
  order: "",
  step: "",
  row: "",
  skipped: "",
  maxError: 0,
};

function toTrial(body: string): Trial {
  const trial = fieldsOf(body, USUAL_TRIAL) as Trial;
  if (!ACTIONS.includes(trial.action)) throw new Refusal(400, `The action must be one of ${ACTIONS.join(", ")}.`);
  return trial;
}

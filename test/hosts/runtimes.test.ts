import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { chatServer } from "../support/chat-server.js";
import { app } from "./support/app.js";
import { launchBrowser, type Project } from "./support/index.js";

const RECIPE = {
  title: "Soup",
  course: "main",
  id: "0b8f2a52-7f0e-4c57-9d5b-0c1d2e3f4a5b",
  steps: [],
  price: { cents: 250 },
  cook: { name: "Al" },
};

const SITE = {
  "vite.config.ts": 'import declaim from "declaim/vite";\nexport default { plugins: [declaim()] };',
  "index.html": '<script type="module" src="/src/page.ts"></script><p></p>',
  "src/ask.ts": `import { configure } from "declaim";
    import { compatible } from "declaim/openai";
    import { recipe } from "./stubs";
    export async function ask(): Promise<string> {
      const model = compatible("test", { baseURL: location.origin + "/v1", apiKey: "dummy", dangerouslyAllowBrowser: true });
      return configure(recipe, { model })("soup").then(({ price }) => String(price), String);
    }`,
  "src/trip.json": readFileSync(new URL("../data/evals/learned-1.json", import.meta.url), "utf8"),
  "src/trip.ts": `import type { Quote } from "declaim";
    import { learned } from "declaim/confidence";
    import file from "./trip.json";
    /** @prompt {text} {order} */
    declare function trip(text: string, order: { isPaid: boolean; total: number }):
      Promise<{ topic: "tea" | "bus" | "rain"; flags: ("paid" | "large")[]; to?: string & Quote<"text"> }>;
    export const city = async () => (await learned(trip, file)("I lost my ticket to Oslo", { isPaid: true, total: 300 })).value.to;`,
  "src/worker.ts": 'import { ask } from "./ask";\nask().then((text) => postMessage(text));',
  "src/page.ts": `import { ask } from "./ask";
    import { city } from "./trip";
    const refusals: string[] = [];
    addEventListener("securitypolicyviolation", (event) => refusals.push(event.blockedURI));
    const own = [await ask(), await city()].join(" ");
    try { new Function(""); } catch {}
    new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }).onmessage = ({ data }) => {
      document.querySelector("p")!.textContent = [own, data, ...refusals].join(" ");
    };`,
};

/** Serves the built site under a strict policy, with the model behind the same origin. */
async function serve(project: Project, modelUrl: string): Promise<string> {
  const server = createServer((incoming, response) => {
    const { url = "/", method, headers } = incoming;
    if (method === "POST") {
      incoming.pipe(
        request(new URL(url, modelUrl), { method, headers }, (reply) =>
          reply.pipe(response.writeHead(reply.statusCode ?? 500, reply.headers)),
        ),
      );
      return;
    }
    const isScript = url.endsWith(".js");
    response.writeHead(200, {
      "content-security-policy": "default-src 'self'",
      "content-type": isScript ? "text/javascript" : "text/html",
    });
    response.end(project.read(isScript ? `dist${url}` : "dist/index.html"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("a stub runs in a page and in a worker, and a learned one too, under a policy that forbids eval", async () => {
  const project = await app(7, SITE);
  expect((await project.attempt("vite build")).output).toMatch(/^(?!.*externalized).*built in/s);
  // The page's first reply breaks a constraint, and the worker's needs repair.
  const model = await chatServer(
    JSON.stringify({ ...RECIPE, id: "7" }),
    JSON.stringify(RECIPE),
    JSON.stringify(RECIPE).replace(/}$/, ",}"),
  );
  onTestFinished(model.close);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(await serve(project, model.url), { timeout: 0 });
  // The one refusal is of the page's own attempt, which shows that the policy is in force.
  await expect.poll(() => page.textContent("p")).toBe("$2.5 Oslo $2.5 eval");
  expect(model.requests).toHaveLength(3);
});

const MIXED = {
  "required.cjs": `const { setDefaults, SetupError } = require("declaim");
    exports.setUp = () => setDefaults({ model: { provider: "test", name: "test", mode: "prompt", generate() { throw new SetupError("from the default"); } } });`,
  "src/main.ts": `import { SetupError } from "declaim";
    import { setUp } from "../required.cjs";
    import { hello } from "./hello";
    setUp();
    hello().catch((error) => console.log(error instanceof SetupError, error.message));`,
  "src/hello.ts": "/** @prompt Hello. */\nexport declare function hello(): Promise<string>;",
  "build.mjs": `import declaim from "declaim/esbuild";
    import { build } from "esbuild";
    const targets = {
      node: { platform: "node" },
      browser: { platform: "browser" },
      neutral: { platform: "neutral" },
      workerd: { conditions: ["workerd", "worker", "browser"] },
      custom: { platform: "node", conditions: ["development"] },
    };
    for (const [name, target] of Object.entries(targets))
      await build({ ...target, entryPoints: ["src/main.ts"], bundle: true, outfile: \`dist/\${name}.cjs\`, plugins: [declaim()] });`,
  "webpack.config.cjs": `module.exports = { mode: "none", entry: "./src/main.ts", output: { filename: "webpack.cjs" }, resolve: { extensions: [".ts", ".js"] },
    module: { rules: [{ test: /\\.ts$/, loader: "esbuild-loader" }] }, plugins: [require("declaim/webpack")()] };`,
  "vite.config.mjs": `import declaim from "declaim/vite";
    export default { plugins: [declaim()], build: { emptyOutDir: false, lib: { entry: "src/main.ts", formats: ["cjs"], fileName: () => "vite.cjs" } } };`,
};

test("those who require and those who import share defaults and error classes", async () => {
  const project = await app(7, MIXED);
  for (const command of ["node build.mjs", "webpack", "vite build"]) await project.run(command);
  const bundles = ["node", "browser", "neutral", "workerd", "custom", "webpack", "vite"].map(
    (name) => `dist/${name}.cjs`,
  );
  for (const script of ["--import declaim/register src/main.ts", ...bundles]) {
    expect(await project.run(`node ${script}`), script).toBe("true from the default\n");
  }
});

test("every entry that is not for Node alone bundles for a browser, with no optional peer", async () => {
  const entries = ["", "/openai", "/ai-sdk", "/runtime", "/predicates", "/confidence"];
  const project = await app(7, {
    "all.js": entries.map((entry, index) => `export * as e${index} from "declaim${entry}";`).join("\n"),
  });
  const { status, stderr } = await project.attempt(
    "esbuild all.js --bundle --platform=browser --log-level=warning --outdir=dist",
  );
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  // re2js has a method named eval, which runs no code.
  expect(project.read("dist/all.js")).not.toMatch(/(?<![.\w])eval\((?![\w, ]*\) \{)|\bFunction\(/);
});

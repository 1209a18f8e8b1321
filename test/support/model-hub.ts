import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** A loopback mirror of Hugging Face for one test. It serves `files` by path, and answers 403 to anything else. */
export async function modelHub(files: Record<string, Buffer> = {}, token?: string) {
  const paths: string[] = [];
  const server = createServer(({ url = "", headers }, response) => {
    const path = url.replace(/\?.*/, "");
    paths.push(path);
    const file = files[path];
    if (!file) return void response.writeHead(403).end();
    if (token && headers.authorization !== `Bearer ${token}`) return void response.writeHead(401).end();
    response.writeHead(200, { "content-length": file.length }).end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, paths };
}

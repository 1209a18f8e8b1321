import { once } from "node:events";
import { dirname, resolve } from "node:path";
import { configPathOf, openProjects, UsageError } from "../project/open-project.js";
import { serve } from "../studio/server.js";
import { Session } from "../studio/session.js";
import type { ProjectFlags, RunFlags } from "./flags.js";

interface StudioFlags extends ProjectFlags, RunFlags {
  port?: number;
}

export async function studio({ project, port = 0, env, setup }: StudioFlags): Promise<number> {
  const session = new Session(openProjects(project), {
    root: dirname(configPathOf(project)),
    setup: setup && resolve(setup),
    env: env && resolve(env),
  });
  const server = await serve(session, port).catch((error) => {
    if (error.syscall !== "listen") throw error;
    throw new UsageError(`Port ${port} cannot be used (${error.code}). Give another --port, or none for a free one.`);
  });
  const stopped = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
  console.log(`declaim studio is at ${server.url}\nWhoever has this URL can run the project's stubs. Ctrl+C stops it.`);
  await stopped;
  server.close();
  session.close();
  return 0;
}

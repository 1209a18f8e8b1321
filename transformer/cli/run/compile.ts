// Compiles the project for `declaim run`. It is a process of its own, so a long job doesn't hold a compiler's memory.
import { configPathOf, openProjects } from "../../project/open-project.js";
import { buildWithStubs } from "../../runner/build.js";
import { checkSameDeclaim } from "../../runner/runner.js";
import { serve } from "../../runner/serve.js";
import { findStub } from "../../runner/stubs.js";

function compile(path: string, name: string) {
  const { project, place, plan } = findStub(openProjects(configPathOf(path)), name);
  checkSameDeclaim(project);
  const compiled = { build: buildWithStubs(project), place, slots: plan.input().slots };
  project.close();
  return compiled;
}

export type CompileWorker = { compile: typeof compile };

void serve((): CompileWorker => ({ compile }));

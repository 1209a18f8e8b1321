// The worker of `check --live`, which loads one project's stubs and sends their requests.
import { leavesOf, messageOf, stubOf } from "../../../src/entries/internal.js";
import { nameOf } from "../../runner/models.js";
import { Modules, NotAStubError, type StubPlace } from "../../runner/modules.js";
import { serve } from "../../runner/serve.js";
import { type Finding, lookUpShutdown, type Probe, probesFor, send } from "./probe.js";

export interface LiveStub extends StubPlace {
  /** Its name and place, as printed. */
  label: string;
  choices: string[];
  isGeneric: boolean;
}

/** A stub on one of its models. `model` is absent if the stub could not be loaded, or has none. */
export interface LiveCheck {
  label: string;
  model?: string;
  /** Its provider may have a record of the model. */
  canLookUp?: boolean;
  failure?: string;
}

export type LiveWorker = {
  /** Gives the checks that it can make, which are then named by their indexes. It sends nothing. */
  load(stubs: LiveStub[]): Promise<LiveCheck[]>;
  /** Gives the failure, if there is one. */
  send(check: number, tokenLimit: number): Promise<string | undefined>;
  lookUp(check: number): Promise<Finding | "unknown" | undefined>;
};

void serve(({ setup, secrets }): LiveWorker => {
  const modules = new Modules(setup);
  const probes: Probe[] = [];
  return {
    async load(stubs) {
      const checks: LiveCheck[] = [];
      for (const { label, choices, isGeneric, ...place } of stubs) {
        try {
          const parts = leavesOf(stubOf((await modules.load(place)).fn));
          for (const probe of (await Promise.all(parts.map((part) => probesFor(part, choices, isGeneric)))).flat()) {
            probes[checks.length] = probe;
            checks.push({ label, model: nameOf(probe.model), canLookUp: probe.model.lookUp !== undefined });
          }
        } catch (error) {
          if (!(error instanceof NotAStubError)) checks.push({ label, failure: secrets.redact(messageOf(error)) });
        }
      }
      return checks;
    },
    // The user's own code, or a model of their own, may put a key in an error.
    send: async (check, tokenLimit) => secrets.redact(await send(probes[check] as Probe, tokenLimit)),
    lookUp: (check) => lookUpShutdown((probes[check] as Probe).model),
  };
});

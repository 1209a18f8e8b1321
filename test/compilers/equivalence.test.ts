import { expect, onTestFinished, test } from "vitest";
import { built, LIGHT, workspace } from "./workspace.js";

const stubs = (...types: string[]) =>
  types.map((type, at) => `/** @prompt Go. */\nexport declare function f${at}(): Promise<${type}>;`).join("\n");

// The same text means different things in each of these places.
const FILES = {
  "a.ts": `type Id = number;
    interface Plain { id: Id; name: string; tags: string[]; kind: "a" | "b" }
    interface Optional { id?: Id; name?: string; kind?: "b" | "a" }
    interface Generic<Id> { id: Id; ids: Id[] }
    namespace Inner { type Id = boolean; export interface Plain { id: Id; ids: Id[] } }
    type Named = "a" | "b";
    interface Aliased { kind: Named; ids: Id[]; inner: { id: Id } }
    interface Indexed { name: string; [key: string]: string }
    interface Merged { name: string }
    interface Merged { [key: string]: string }
    interface Child extends Indexed { other: string }
    type Mapped = { [Key in keyof Plain]: boolean };
    interface Keys { "a-b": string; __a: number; "__@b"?: string; __proto__: string; toString: string; 1e3: string }
    interface Quoted { "a-b": string; __a: number; "__@b"?: string; readonly toString: string; rest?: Id | null }
    interface Linked { next?: this; name: string }
    ${stubs("Keys", "Quoted", "Linked", "Plain", "Optional", "Generic<string>", "Inner.Plain", "Aliased", "Indexed", "Merged", "Child", "Mapped")}
    /** @prompt Go. */
    export declare function helpers(): Promise<[Partial<Plain>, Required<Optional>]>;`,
  "types.ts": "type Id = null;\nexport interface Far { id: Id; ids?: Id[] }",
  "b.ts": `import type { Far } from "./types.js";\ntype Id = string;\ninterface Plain { id: Id; ids: Id[]; far: Far }\n${stubs("Plain")}`,
};

test("TypeScript 7, which is asked once for types that are spelt alike, generates what TypeScript 6 does", () => {
  const [six, seven] = ([6, 7] as const).map((version) => {
    const { folder } = workspace(version, { "tsconfig.json": { compilerOptions: LIGHT }, ...FILES });
    const project = built("project/open-project").openProject(folder);
    onTestFinished(() => project.close());
    const plans = project.reader.allPlans();
    expect(plans.map((plan) => plan.stubs.length)).toEqual([13, 1]);
    return plans.map((plan) => built("emit/file").emitFile(plan).tail);
  });
  expect(seven).toEqual(six);
});

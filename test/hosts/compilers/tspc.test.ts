import { describe, expect, test } from "vitest";
import { PLUGIN, printed, SOURCES, shop, stubFrom } from "./sources.js";

describe.each(["5.9", "6"] as const)("tspc on TypeScript %s", (version) => {
  test("with path aliases, isolatedModules and verbatimModuleSyntax, beside typia's transformer", async () => {
    const project = await shop(
      version,
      {
        paths: { "@shop/*": ["./src/*"] },
        isolatedModules: true,
        verbatimModuleSyntax: true,
        plugins: [{ transform: "typia/lib/transform" }, PLUGIN],
      },
      {
        "src/item.ts": SOURCES["src/item.ts"].replaceAll("./", "@shop/"),
        "src/main.ts": stubFrom("@shop/item.js"),
        "src/both.ts": `import { inspect } from "declaim";
          import typia, { type tags } from "typia";
          declare const console: { log(text: string): void };
          interface Person { age: number & tags.Minimum<18> }
          /** @prompt Invent an adult. */
          declare function adult(): Promise<Person>;
          const verdicts = [17, 18].map((age) => typia.is<Person>({ age }));
          console.log(JSON.stringify([verdicts, inspect(adult).output.parameters.properties]));`,
      },
    );
    await project.run("tspc");
    expect(await printed(project)).toEqual({ cents: 250, schema: expect.stringContaining('["small","large"]') });
    expect(await printed(project, "out/both.js")).toEqual([[false, true], { age: { type: "number", minimum: 18 } }]);
    expect(await project.run("declaim check")).toBe("Checked 2 stubs: 0 errors, 0 warnings.\n");
  });
});

/** The source of a module with a wrapper of stubs, which tests use to prove that stubs compose. */
export const MAJORITY = `
  import { createRequire } from "node:module";
  const require = createRequire(import.meta.url);
  const { compose } = require(require.resolve("declaim").replace(/index\\.js$/, "internal.js"));

  /** Asks three times, and gives the commonest answer. */
  export function majority<F>(stub: F): F {
    return compose({
      parts: [stub],
      async execute(args: unknown[], [part]: unknown[], run: (part: unknown, args: unknown[]) => Promise<{ value: unknown }>) {
        const values = (await Promise.all([0, 1, 2].map(() => run(part, args)))).map(({ value }) => value);
        const votes = (value: unknown) => values.filter((other) => JSON.stringify(other) === JSON.stringify(value)).length;
        const [value] = values.toSorted((a, b) => votes(b) - votes(a));
        return { value, votes: votes(value) };
      },
    });
  }
`;

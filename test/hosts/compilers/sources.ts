import { installedProject, TS_PATCH, TYPESCRIPT_5, TYPESCRIPT_6, TYPESCRIPT_7 } from "../support/index.js";

const TYPIA = "typia@12.2.1";

export const PACKAGES = {
  // ts-patch 4 needs TypeScript 6.
  "5.9": [TYPESCRIPT_5, "ts-patch@3.3.0", TYPIA],
  "6": [TYPESCRIPT_6, TS_PATCH, TYPIA],
  "7": [TYPESCRIPT_7],
};

export type Version = keyof typeof PACKAGES;

export const PLUGIN = { transform: "declaim/transformer", transformProgram: true };

export const OPTIONS = {
  target: "es2022",
  module: "nodenext",
  strict: true,
  skipLibCheck: true,
  lib: ["es2023"],
  types: [],
  rootDir: "src",
  outDir: "out",
  plugins: [PLUGIN],
};

export const moneyWith = (description: string) => `import { registerType } from "declaim";
export class Money {
  #cents: number;
  constructor(cents: number) { this.#cents = cents; }
  get cents(): number { return this.#cents; }
}
export const money = registerType<Money, { cents: number }>({
  name: "money",
  description: "${description}",
  parse: ({ cents }) => new Money(cents),
  serialize: ({ cents }) => ({ cents }),
});
`;

export const sizeWith = (members: string) => `export type Size = ${members};\n`;

/** Its schema depends on size.ts, which the stub's file doesn't import. */
export const ITEM = `import type { Money } from "./money.js";
import type { Size } from "./size.js";
export interface Item {
  /** As on the label. */
  name: string;
  size: Size;
  price: Money;
}
`;

export const stubFrom = (specifier: string) => `import { inspect } from "declaim";
import type { Item } from "${specifier}";
declare const console: { log(text: string): void };

/** @prompt Price {thing}. */
export declare function price(thing: string): Promise<Item>;

const { parameters, parse } = inspect(price).output;
const { cents } = parse('{ "name": "tea", "size": "small", "price": { "cents": 250 } }').price;
console.log(JSON.stringify({ schema: JSON.stringify(parameters), cents }));
`;

export const SOURCES = {
  "src/money.ts": moneyWith("An amount."),
  "src/size.ts": sizeWith('"small" | "large"'),
  "src/item.ts": ITEM,
  "src/main.ts": stubFrom("./item.js"),
};

export function shop(version: Version, compilerOptions = {}, files = {}) {
  const tsconfig = { compilerOptions: { ...OPTIONS, ...compilerOptions }, include: ["src"] };
  return installedProject(PACKAGES[version], { "tsconfig.json": tsconfig, ...SOURCES, ...files }, "café shop");
}

export async function printed(project, path = "out/main.js"): Promise<{ schema: string; cents: number }> {
  return JSON.parse(await project.run(["node", path]));
}

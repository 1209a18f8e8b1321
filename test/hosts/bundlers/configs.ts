// Each bundler's set-up, as docs/setup.md gives it. TypeScript 6 has an ES module for a config, and 7 a CommonJS one.
import type { Files } from "../support/index.js";

export interface Host {
  name: string;
  typescript: 6 | 7;
  files: Files;
  build: string;
  watch: string;
}

const MAIN = "dist/main.mjs";

const vite = (plugins: string) => `{
  plugins: [${plugins}],
  build: { lib: { entry: "src/main.ts", formats: ["es"], fileName: () => "main.mjs" }, sourcemap: true },
}`;

const esbuild = `(async () => {
  const options = { entryPoints: ["src/main.ts"], outfile: "${MAIN}", bundle: true, format: "esm", sourcemap: true, plugins: [declaim()] };
  if (process.argv.includes("--watch")) await (await esbuild.context(options)).watch();
  else await esbuild.build(options);
})();`;

const rollup = (plugins: string) =>
  `{ input: "src/main.ts", output: { file: "${MAIN}", sourcemap: true }, plugins: [${plugins}] }`;

const webpack = (loader: string) => `{
  mode: "development",
  devtool: "source-map",
  entry: "./src/main.ts",
  output: { filename: "main.mjs" },
  cache: { type: "filesystem" },
  resolve: { extensions: [".ts", ".js"] },
  module: { rules: [{ test: /\\.ts$/, loader: "${loader}" }] },
  plugins: [declaim()],
}`;

const both = (name: string, build: string, six: Files, seven: Files): Host[] => [
  { name, typescript: 6, files: six, build, watch: `${build} --watch` },
  { name, typescript: 7, files: seven, build, watch: `${build} --watch` },
];

export const HOSTS: Host[] = [
  ...both(
    "Vite",
    "vite build",
    { "vite.config.ts": `import declaim from "declaim/vite";\nexport default ${vite("declaim()")};` },
    { "vite.config.cjs": `module.exports = ${vite('require("declaim/vite")()')};` },
  ),
  ...both(
    "esbuild",
    "node build.js",
    { "build.js": `import declaim from "declaim/esbuild";\nimport esbuild from "esbuild";\n${esbuild}` },
    {
      "package.json": { type: undefined },
      "build.js": `const declaim = require("declaim/esbuild");\nconst esbuild = require("esbuild");\n${esbuild}`,
    },
  ),
  ...both(
    "Rollup",
    "rollup -c",
    {
      "rollup.config.mjs": `import resolve from "@rollup/plugin-node-resolve";
import typescript from "@rollup/plugin-typescript";
import declaim from "declaim/rollup";
export default ${rollup("resolve(), typescript(), declaim()")};`,
    },
    {
      // @rollup/plugin-typescript needs the API of TypeScript 6.
      "rollup.config.cjs": `const resolve = require("@rollup/plugin-node-resolve");
const strip = { name: "strip", transform: (code, id) => id.endsWith(".ts") ? require("esbuild").transform(code, { loader: "ts", sourcemap: true }) : null };
module.exports = ${rollup('require("declaim/rollup")(), resolve({ extensions: [".ts", ".js"] }), strip')};`,
    },
  ),
  ...both(
    "webpack",
    "webpack",
    { "webpack.config.mjs": `import declaim from "declaim/webpack";\nexport default ${webpack("ts-loader")};` },
    {
      "webpack.config.cjs": `const declaim = require("declaim/webpack");\nmodule.exports = ${webpack("esbuild-loader")};`,
    },
  ),
];

// typia 12's validators, made by its own transformer, which shares no code with declaim's.
import { createRequire } from "node:module";
import { join } from "node:path";
import { project } from "../support/compile.js";

const require = createRequire(import.meta.url);
const ts: typeof import("typescript") = require("typescript");

export function typiaValidators(declarations: string, types: string[]) {
  const folder = project(
    `import typia, { type tags } from "oracle-typia";
    ${declarations}
    export const validators = [
      ${types.map((type) => `typia.createIs<${type}>()`).join(",\n")}
    ];`,
    { type: "commonjs" },
  );
  const options = { strict: true, target: "es2022", lib: ["es2022"], types: [], module: "nodenext" };
  const program = ts.createProgram(
    [join(folder, "main.ts")],
    ts.convertCompilerOptionsFromJson(options, folder).options,
  );
  const addDiagnostic = ({ messageText }) => {
    throw new Error(messageText);
  };
  const before = [require("oracle-typia/lib/transform").default(program, {}, { addDiagnostic })];
  const exports = {};
  const run = (_: string, code: string) =>
    new Function("exports", "require", code)(exports, (name: string) =>
      require(name.replace(/^typia/, "oracle-typia")),
    );
  program.emit(program.getSourceFile(join(folder, "main.ts")), run, undefined, false, { before });
  return exports.validators;
}

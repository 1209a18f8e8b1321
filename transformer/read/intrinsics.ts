import type ts from "typescript";
import { readDoc } from "./comments.js";
import type { Compiler } from "./compiler.js";
import { firstDeclaration, symbolAt } from "./queries.js";
import { is, nodesAt } from "./syntax.js";

export type Intrinsic = "schemaOf" | "tool" | "registerType";

/** The calls in a file of one of declaim's compiled functions, under whatever name the file imports it. */
export function callsOf(compiler: Compiler, file: ts.SourceFile, intrinsic: Intrinsic): ts.CallExpression[] {
  const renamed = [...file.text.matchAll(new RegExp(`\\b${intrinsic}\\s+as\\s+([\\p{ID_Continue}$]+)`, "gu"))];
  const names = [intrinsic, ...renamed.map(([, name = ""]) => name.replaceAll("$", "\\$"))];
  // Looking only where the text has the name spares a walk of the whole tree.
  const mentions = file.text.matchAll(new RegExp(`(?<![\\w$])(?:${names.join("|")})\\s*[<(/]`, "g"));
  return [...mentions].flatMap(({ index }) => {
    const name = nodesAt(file, index).at(-1);
    if (!is(compiler, name, "Identifier") || name.getStart() !== index) return [];
    const callee = is(compiler, name.parent, "PropertyAccessExpression") ? name.parent : name;
    const call = callee.parent;
    if (!is(compiler, call, "CallExpression") || call.expression !== callee) return [];
    const { tags } = readDoc(compiler, firstDeclaration(compiler, symbolAt(compiler, name)));
    return tags.some((tag) => tag.name === "declaim" && tag.text === intrinsic) ? [call] : [];
  });
}

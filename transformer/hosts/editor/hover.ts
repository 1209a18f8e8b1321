import type ts from "typescript";
import { literal } from "../../emit/code.js";
import type { Span } from "../../plan/diagnostics.js";
import { describeStub, type StubReport } from "../../project/describe.js";
import { count } from "../../project/print.js";
import { readDoc } from "../../read/comments.js";
import type { ProjectReader } from "../../read/project.js";
import { firstDeclaration, symbolAt } from "../../read/queries.js";
import { is, spanOf } from "../../read/syntax.js";
import { identifierAt } from "./identifiers.js";
import { mentionAt } from "./mentions.js";

const MOST_SCHEMA_LINES = 80;

export interface Hover {
  span: Span;
  /** A line of TypeScript, for a place at which TypeScript itself has none. */
  code?: string;
  markdown?: string;
}

const LABELS: Record<string, string> = { module: "module value", item: "loop item" };

/** The type of a name in a prompt, or the schema of a stub whose name is at the position. */
export function hoverAt(reader: ProjectReader, fileName: string, position: number): Hover | undefined {
  const { compiler } = reader;
  const mention = mentionAt(compiler, fileName, position);
  if (mention) {
    const { span, kind, name, declaration } = mention;
    const code = `(${LABELS[kind] ?? kind}) ${name}: ${mention.typeText()}`;
    return { span, code, markdown: kind === "item" ? undefined : readDoc(compiler, declaration).description };
  }
  const name = identifierAt(compiler, fileName, position);
  const stub = name && stubNamed(reader, name);
  return stub && { span: spanOf(name), markdown: schemaText(stub) };
}

function stubNamed(reader: ProjectReader, name: ts.Node): StubReport | undefined {
  const { compiler } = reader;
  const declaration = firstDeclaration(compiler, symbolAt(compiler, name));
  if (!is(compiler, declaration, "FunctionDeclaration") || declaration.body) return undefined;
  const { fileName } = declaration.getSourceFile();
  const plan = reader.planOf(fileName)?.stubs.find(({ span }) => span.end === declaration.end);
  return plan && describeStub(reader, { fileName }, plan);
}

function schemaText({ name, answer, schemaName, parameters, tools }: StubReport): string {
  const lines = literal(parameters).split("\n");
  const schema = [
    `Schema \`${schemaName}\`, ${sizeOf(parameters)}:`,
    ["```js", ...lines.slice(0, MOST_SCHEMA_LINES), "```"].join("\n"),
    ...(lines.length > MOST_SCHEMA_LINES ? [`For the rest, run \`npx declaim inspect ${name}\`.`] : []),
  ];
  const plain = `The model answers with ${answer === "text" ? "text" : "tool calls"}, which needs no schema.`;
  const toolSizes = tools.map((tool) => `\`${tool.name}\` (${sizeOf(tool)})`).join(", ");
  return [...(answer === "value" ? schema : [plain]), ...(toolSizes ? [`Tools: ${toolSizes}`] : [])].join("\n\n");
}

function sizeOf(schema: object): string {
  return count(Buffer.byteLength(JSON.stringify(schema)), "byte");
}

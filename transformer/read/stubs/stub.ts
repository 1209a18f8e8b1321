import type ts from "typescript";
import { reachable } from "../../plan/graph.js";
import type { StubPlan, StubSite } from "../../plan/plan.js";
import { type Comment, readDoc } from "../comments.js";
import { readNamedParameters } from "../named-parameters.js";
import { hasModifier, is, spanOf, textOf } from "../syntax.js";
import type { FileContext, StubContext } from "./context.js";
import { readExamples } from "./examples.js";
import { readTypeParameters } from "./generics.js";
import { readTurn } from "./messages.js";
import { readOptions } from "./options.js";
import { readResult } from "./result.js";
import { StubScope } from "./scope.js";
import { MESSAGE_TAGS, NUMBER_TAGS, type Section, splitSections, tagsInsideText, WORD_TAGS } from "./sections.js";
import { readInput } from "./tools.js";
import { checkUnused } from "./unused.js";
import { readCheck, readModel, readTools } from "./wiring.js";

const ONCE_ONLY = ["prompt", "check", "model", "examples", ...NUMBER_TAGS, ...WORD_TAGS];

export function siteOf({ compiler }: FileContext, node: ts.FunctionDeclaration): StubSite {
  const text = textOf(node);
  return {
    name: node.name?.text ?? "default",
    span: spanOf(node),
    isExported: hasModifier(compiler, node, "ExportKeyword"),
    signature: text
      .slice((node.name?.getStart() ?? 0) - node.getStart())
      .replace(/;$/, "")
      .replaceAll("\r\n", "\n"),
  };
}

/** Reports every mistake in a stub. The plan that it gives is whole only if there were none. */
export function readStub(file: FileContext, node: ts.FunctionDeclaration, comment: Comment): StubPlan | undefined {
  const { compiler, report } = file;
  const { checker } = compiler;
  const site = siteOf(file, node);
  const nameSpan = spanOf(node.name ?? node);
  const { description, sections } = splitSections(comment, report);
  const tagged = (...tags: string[]): Section[] => sections.filter(({ tag }) => tags.includes(tag));
  checkTags(file, node, comment, sections);

  const symbol = node.name && checker.getSymbolAtLocation(node.name);
  const overloads = (symbol ? compiler.declarationsOf(symbol) : []).filter((one) =>
    is(compiler, one, "FunctionDeclaration"),
  );
  if (overloads.length > 1) {
    report(
      "overloaded-stub",
      nameSpan,
      `${site.name} has ${overloads.length} signatures, but a stub has one schema. Give each a name of its own.`,
    );
  }
  const signature = (): ts.Signature => checker.getSignatureFromDeclaration(node) as ts.Signature;
  const parameters = (): readonly ts.Symbol[] => compiler.signatureParts(signature()).parameters;
  const context: StubContext = { scope: new StubScope(compiler, node, report), ...file };
  const typeParameters = readTypeParameters(context, node);
  if (!typeParameters) return undefined;
  const result = readResult(
    context,
    node,
    node.type ? checker.getTypeFromTypeNode(node.type) : checker.getReturnTypeOfSignature(signature()),
  );
  const earlier = tagged(...MESSAGE_TAGS, "history").filter(({ tag }) => tag !== "prompt");
  const turns = [...earlier, ...tagged("prompt")].flatMap((section) => readTurn(context, section, result) ?? []);
  const tools = readTools(context, tagged("tools"), result, spanOf(node.type ?? node));
  const [check] = tagged("check").map((section) => readCheck(context, section, result, parameters()));
  const [model] = tagged("model").map((section) => readModel(context, section));
  const [examples] = tagged("examples").map((section) => readExamples(context, section, result, parameters()));
  const options = readOptions(file, tagged(...NUMBER_TAGS, ...WORD_TAGS));
  if (!result) return undefined;
  const shapes = [...reachable(result.output).keys()];
  const choices = readNamedParameters(context, "oneOf", shapes, node);
  const quotes = readNamedParameters(context, "quote", shapes, node);
  checkUnused(context, comment, sections);
  const { answer, calls, stream, output } = result;
  const input: StubPlan["input"] = () => readInput(file, parameters(), readDoc(compiler, node));
  return {
    description,
    turns,
    answer,
    calls,
    stream,
    output,
    choices,
    parameters: [...context.scope.parameters.values()].map(({ value }) => value),
    quotes,
    typeParameters,
    tools,
    check,
    model,
    examples,
    options,
    input,
    // Last, as keys that follow a spread are slow to add.
    ...site,
  };
}

function checkTags({ report }: FileContext, node: ts.FunctionDeclaration, comment: Comment, sections: Section[]): void {
  const hasPrompt = sections.some(({ tag }) => tag === "prompt");
  const inside = tagsInsideText(comment);
  for (const { tag, span } of inside) {
    const advice = `Start a line with it or, for text, write \\@${tag}.`;
    if (hasPrompt || tag !== "prompt")
      report("tag-inside-text", span, `@${tag} is in the middle of a line, so it is text. ${advice}`);
    else report("missing-prompt", span, `@prompt is in the middle of a line, so this is no stub. ${advice}`);
  }
  if (!hasPrompt && !inside.some(({ tag }) => tag === "prompt")) {
    report("missing-prompt", spanOf(node.name ?? node), "A stub needs a @prompt tag, which is its last user message.");
  }
  for (const tag of ONCE_ONLY) {
    const [, second] = sections.filter((section) => section.tag === tag);
    const advice = tag === "prompt" ? "Write @user for an earlier message." : "Keep one.";
    if (second) report("repeated-tag", second.span, `A stub has one @${tag}. ${advice}`);
  }
}

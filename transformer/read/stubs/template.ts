// A message's template with its names resolved. Mistakes in blocks and calls are reported here.
import type { Span } from "../../plan/diagnostics.js";
import {
  type BlockMarker,
  type BlockNode,
  type InsertNode,
  loopVariableIn,
  MAX_BLOCK_DEPTH,
  type Marker,
  parseTemplate,
  pathsIn,
  segmentsOf,
  type TemplateNode,
  type TextNode,
} from "../../plan/template.js";
import { callSignatures, isType } from "../queries.js";
import { innerSite } from "../types/site.js";
import type { NameContext } from "./context.js";
import { isPromise, resolveExpression } from "./expressions.js";
import { intendedBlock, isLikeElse, isMeantAsBlock, isMeantAsCall } from "./markers.js";
import { canBe, isNullish, itemTypesOf } from "./narrowing.js";
import { type BlockScope, membersOf, OUTSIDE_BLOCKS, type Resolved, showType, typedAs } from "./scope.js";
import { positionInSection, type Section, textOfSection } from "./sections.js";

export const FORMATTERS = ["json", "bullets", "numbered", "image", "pdf"] as const;

export type ResolvedNode =
  | TextNode
  /** Braces that are text. The backslash of an escaped one is not sent. */
  | { kind: "braces"; marker: Marker }
  | { kind: "insert"; node: InsertNode; found: Resolved | undefined }
  | ResolvedBlock;

export interface ResolvedBlock {
  kind: "block";
  node: BlockNode;
  found: Resolved | undefined;
  body: ResolvedNode[];
  otherwise: ResolvedNode[];
}

export interface Template {
  text: string;
  nodes: ResolvedNode[];
  /** Each branch of each block with its scope, outer ones first. */
  branches: { span: Span; within: BlockScope }[];
}

const FORMS = { if: "{#if path} or {#if !path}", each: "{#each list as item}" };

export function resolveTemplate(context: NameContext, section: Section): Template {
  return new Resolver(context, section).resolve();
}

/** The scope at a position in the file. */
export function scopeAt({ branches }: Template, position: number): BlockScope {
  return branches.findLast(({ span }) => span.start <= position && position <= span.end)?.within ?? OUTSIDE_BLOCKS;
}

class Resolver {
  private readonly text: string;
  private readonly branches: Template["branches"] = [];
  /** Markers of no block, and escaped ones. What they mean depends on whether the message has logic elsewhere. */
  private readonly loose: { marker: BlockMarker | InsertNode; output: ResolvedNode }[] = [];
  private hasLogic = false;
  private hasMalformedBlock = false;

  constructor(
    private readonly context: NameContext,
    private readonly section: Section,
  ) {
    this.text = textOfSection(section);
  }

  resolve(): Template {
    const { text, section } = this;
    const tree = parseTemplate(text, (offset) => positionInSection(section, offset));
    const nodes = this.nodes(tree, OUTSIDE_BLOCKS);
    for (const { marker, output } of this.loose) this.settle(marker, output);
    return { text, nodes, branches: this.branches };
  }

  private nodes(nodes: TemplateNode[], outer: BlockScope): ResolvedNode[] {
    let within = outer;
    return nodes.flatMap((node): ResolvedNode[] => {
      if (node.kind === "text") return [node];
      if (node.kind === "block") return this.block(node, within);
      if (node.kind === "insert") return [this.insert(node, within)];
      const isOpening = node.sign === "#" && intendedBlock(node) !== undefined;
      const isMeant = isOpening && isMeantAsBlock(this.context, node, within);
      this.hasLogic ||= isMeant;
      if (node.isEscaped || !isOpening) return [this.defer(node)];
      if (!isMeant) return [asText(node)];
      this.reportMalformed(node, node.keyword === intendedBlock(node));
      // The variable of a loop with a mistake in its keyword is no further mistake.
      const name = loopVariableIn(node.head);
      if (name) within = { ...within, loops: [...within.loops, { name }] };
      return [];
    });
  }

  private insert(node: InsertNode, within: BlockScope): ResolvedNode {
    const { context } = this;
    const { expression, formatter, span, isEscaped } = node;
    if (expression.args) {
      const isMeant = isMeantAsCall(context, node, within);
      this.hasLogic ||= isMeant;
      if (isEscaped) return this.defer(node);
      // A method of a parameter gets the warning that all code does.
      if (!isMeant && context.scope.kindOf(expression.path, within) !== "parameter") {
        this.warnOfText(node, `${expression.path.written} is no synchronous function of this module`);
      }
      if (!isMeant) return asText(node);
    } else {
      // `{age:number}` in an example of JSON is text, unless there is an `age` that it could mean.
      const isUnknown = formatter && !FORMATTERS.some((known) => known === formatter.written);
      if (isEscaped || (isUnknown && !context.scope.kindOf(expression.path, within))) {
        return { kind: "braces", marker: node };
      }
    }
    return { kind: "insert", node, found: resolveExpression(context, expression, { span, within }) };
  }

  private block(node: BlockNode, within: BlockScope): ResolvedNode[] {
    const { open, otherwise, close } = node;
    if (!isMeantAsBlock(this.context, open, within)) return this.blockAsText(node, within);
    this.hasLogic = true;
    const { found, body, other } = open.keyword === "if" ? this.condition(node, within) : this.loop(node, within);
    if (!close) {
      const advice = `Write {/${open.keyword}} in the same message or, for text, \\${open.written}.`;
      this.context.report("bad-block", open.span, `${open.written} is never closed. ${advice}`);
    }
    if (otherwise && open.keyword === "each") {
      const advice = "For an empty list, put the loop inside {#if list} … {:else} … {/if}.";
      this.context.report("bad-block", otherwise.marker.span, `{:else} belongs to an {#if}. ${advice}`);
    }
    // While it is being typed, a block runs on to the end of the comment.
    const end = close?.span.start ?? Number.POSITIVE_INFINITY;
    this.branches.push({ span: { start: open.span.end, end: otherwise?.marker.span.start ?? end }, within: body });
    if (otherwise) this.branches.push({ span: { start: otherwise.marker.span.end, end }, within: other });
    return [
      {
        kind: "block",
        node,
        found,
        body: this.nodes(node.body, body),
        otherwise: this.nodes(otherwise?.body ?? [], other),
      },
    ];
  }

  private blockAsText({ open, body, otherwise, close }: BlockNode, within: BlockScope): ResolvedNode[] {
    if (otherwise && !close && within !== OUTSIDE_BLOCKS) {
      const message = `It is unclear whether this belongs to ${open.written}, which is text. Write \\${open.written}.`;
      this.context.report("bad-block", otherwise.marker.span, message);
    }
    this.warnOfText(open, "it names no parameter and no value in this module");
    return [
      asText(open),
      ...this.nodes(body, within),
      ...(otherwise ? [asText(otherwise.marker), ...this.nodes(otherwise.body, within)] : []),
      ...(close ? [asText(close)] : []),
    ];
  }

  private head({ open, expression }: BlockNode, within: BlockScope): Resolved | undefined {
    const { span, keyword } = open;
    if (expression) return resolveExpression(this.context, expression, { span, within, isTestOnly: keyword === "if" });
    this.reportMalformed(open);
    return undefined;
  }

  private condition(node: BlockNode, within: BlockScope): Branches {
    const { compiler, report } = this.context;
    const found = this.head(node, within);
    if (!found) return { found, body: { ...within }, other: { ...within } };
    const { value } = found;
    const members = membersOf(compiler, found);
    const always = `${value.written} is a ${showType(compiler, found)}, which is always true.`;
    if (members.some((member) => isPromise(compiler, member))) {
      report("bad-block", node.open.span, `${always} Await it, and pass the result to the stub.`);
    } else if (!found.mayBeAbsent && !members.some((member) => canBe(compiler, member, [], false))) {
      const isFunction = callSignatures(compiler, found.type).length > 0;
      if (isFunction) report("bad-block", node.open.span, `${always} Call it, as in {#if ${value.written}(…)}.`);
      else if (members.every((member) => isType(compiler, member, "Object", "Intersection"))) {
        report("constant-condition", node.open.span, `${always} Test a property of it, such as a Map's size.`);
      }
    }
    const given = (isTrue: boolean): BlockScope => ({
      ...within,
      conditions: [...within.conditions, { value, isTrue }],
    });
    return { found, body: given(!node.isNegated), other: given(node.isNegated) };
  }

  private loop(node: BlockNode, within: BlockScope): Branches {
    const found = this.head(node, within);
    const item = found && this.itemOf(node, found, within);
    if (node.item && item) this.context.scope.onName?.(node.item, "item", item, node.item);
    const loops = node.item ? [...within.loops, { name: node.item, item }] : within.loops;
    return { found, body: { ...within, loops }, other: { ...within } };
  }

  private itemOf({ open, item }: BlockNode, list: Resolved, within: BlockScope): Resolved | undefined {
    const { compiler, report } = this.context;
    const present = membersOf(compiler, list).filter((member) => !isNullish(compiler, member));
    const lists = present.map((member) => itemTypesOf(compiler, member));
    const types = lists.flatMap((items) => items ?? []);
    if (lists.includes(undefined) || types.length === 0) {
      const problem = `{#each} takes an array or a Set, but ${list.value.written} is a ${showType(compiler, list)}.`;
      report("bad-block", open.span, `${problem} A function of the module can make a list of it.`);
      return undefined;
    }
    const typed = typedAs(compiler, types);
    const site = { scope: { known: new Map() }, node: list.node, around: [], lineage: [] };
    return {
      value: { written: item?.written ?? "", root: { loop: within.loops.length }, path: [] },
      ...typed,
      node: typed.members ? undefined : innerSite(compiler, site, 0).node,
    };
  }

  private reportMalformed(marker: BlockMarker, isTooDeep = false): void {
    const { scope, report } = this.context;
    const { written, span, head } = marker;
    const block = intendedBlock(marker) ?? "if";
    this.hasMalformedBlock = true;
    for (const path of pathsIn(head)) scope.tested.add(segmentsOf(path)[0].written);
    const message = isTooDeep
      ? `Blocks nest at most ${MAX_BLOCK_DEPTH} deep.`
      : `${written} is not of the form ${FORMS[block]}. Any other logic goes into a function of the module, which stands in place of the path as name(a, b). For text, write \\{.`;
    report("bad-block", span, message);
  }

  private defer(marker: BlockMarker | InsertNode): ResolvedNode {
    const output = asText(marker);
    this.loose.push({ marker, output });
    return output;
  }

  /** A message with no logic is sent as it stands, with its backslashes. */
  private settle(marker: BlockMarker | InsertNode, output: ResolvedNode): void {
    const { written, span, isEscaped } = marker;
    if (marker.kind === "marker" && !intendedBlock(marker) && !isLikeElse(marker)) return;
    const isOurs = marker.kind === "insert" || /^(if|each|else)$/.test(marker.keyword);
    if (isEscaped && this.hasLogic) Object.assign(output, { kind: "braces", marker });
    else if (isEscaped || marker.kind === "insert") return;
    else if (this.hasLogic && isLikeElse(marker)) {
      const advice = "An {#if} has one {:else}, with no condition: for more cases, put another {#if} after it.";
      const problem = written === "{:else}" ? "belongs to no {#if}" : "is no marker";
      this.context.report("bad-block", span, `${written} ${problem}. ${advice} For text, write \\${written}.`);
    } else if (this.hasLogic && isOurs && !this.hasMalformedBlock) {
      this.context.report("bad-block", span, `${written} closes no block. For text, write \\${written}.`);
    } else if (!this.hasLogic && isOurs) this.warnOfText(marker, "it belongs to no block of this message");
  }

  private warnOfText({ written, span }: Marker, reason: string): void {
    this.context.report("marker-as-text", span, `${written} is sent as text, since ${reason}.`);
  }
}

interface Branches {
  found: Resolved | undefined;
  body: BlockScope;
  other: BlockScope;
}

function asText({ from, to }: Marker): ResolvedNode {
  return { kind: "text", from, to };
}

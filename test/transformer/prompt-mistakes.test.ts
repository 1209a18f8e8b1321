import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openProject } from "../../transformer/project/open-project.js";
import { project } from "../support/compile.js";

const PRELUDE = `
import type { Tool } from "declaim";
interface Rule { name: string; note?: string }
const describe = (rule: Rule) => rule.name;
const shout = (text: string) => text;
const later = async (text: string) => text;
const log = (_text: string) => {};
const always = () => true;
const matches = (value: string, secret: string) => value === secret;
const tenant = "acme";
`;
const PARAMETERS = {
  rules: "Rule[]",
  text: "string",
  acct: "{ about: string | null; plan?: { name: string } }",
  outcome: "{ ok: true; value: number } | { ok: false; error: string }",
  sizes: "Map<string, number>",
  tenantId: "string",
};

/** A stub with those of `PARAMETERS` that its comment has, and any `others`. */
function stub(comment, ...others) {
  const parameters = Object.entries(PARAMETERS).filter(([name]) => comment.includes(name) || others.includes(name));
  const signature = parameters.map(([name, type]) => `${name}: ${type}`).join(", ");
  const lines = `${/^@/.test(comment) ? "" : "@prompt "}${comment}`.replaceAll("\n", "\r\n * ");
  return `${PRELUDE}/**\r\n * ${lines}\r\n */\r\nexport declare function f(${signature}): Promise<string>;`;
}

// The comment; the diagnostic's name, the text that it points at, and a part of its message; then what its fix changes.
const CASES: [string, string, string, string, [string, string]?][] = [
  ["{#if text}a", "bad-block", "{#if text}", "never closed"],
  ["{#if text}\n{#each rules as rule}\n{rule.name}\n{/if}", "bad-block", "{#each rules as rule}", "{/each}"],
  ["{#if text}a{/if}{/each}", "bad-block", "{/each}", "closes no block"],
  ["{#if text}a{:else}b{:else}c{/if}", "bad-block", "{:else}", "one {:else}"],
  ["{#if text}a{:else if text}b{/if}", "bad-block", "{:else if text}", "another {#if}"],
  ["{#if text}a{#else}b{/if}", "bad-block", "{#else}", "{:else}"],
  ["{#if text}a{else}b{/if}", "unknown-placeholder", "{else}", "write {:else}"],
  ["{#each rules as rule}a{:else}b{/each}", "bad-block", "{:else}", "empty list"],
  ["{#each text as letter}{letter}{/each}", "bad-block", "{#each text as letter}", "text is a string"],
  ["{#each sizes as size}{size}{/each}", "bad-block", "{#each sizes as size}", "array or a Set"],
  ["{#each rule in rules}{rule.name}{/each}", "bad-block", "{#each rule in rules}", "{#each list as item}"],
  ["{#each rules as rule, i}{rule.name}{/each}", "bad-block", "{#each rules as rule, i}", "{#each list as item}"],
  ["{#for rule of rules}{rule.name}{/for}", "bad-block", "{#for rule of rules}", "{#each list as item}"],
  ["{#iff text}a{/if}", "bad-block", "{#iff text}", "{#if path}"],
  ["{#if rules.length > 1}a{/if}", "bad-block", "{#if rules.length > 1}", "function of the module"],
  ["{#if always}a{/if}", "bad-block", "{#if always}", "Call it"],
  ["{text}{#if txet}a{/if}", "unknown-placeholder", "{#if txet}", "{text}?", ["txet", "text"]],
  [
    "{rules}{#each rulse as r}{r.name}{/each}",
    "unknown-placeholder",
    "{#each rulse as r}",
    "{rules}?",
    ["rulse", "rules"],
  ],
  ["{#each rules as rule}\n{rule.nmae}\n{/each}", "unknown-placeholder", "{rule.nmae}", '"name"?', ["nmae", "name"]],
  ["{#each rules as one}{/each}{one}", "unknown-placeholder", "{one}", "names no parameter"],
  ["{#each rules as rule}{rule.name[0]}{/each}", "lost-argument", "{rule.name[0]}", "runs no code"],
  ["{#if outcome.ok}{outcome.error}{/if}", "unknown-placeholder", "{outcome.error}", 'no property "error"'],
  ["{#if outcome.ok}{/if}{outcome.value}", "unknown-placeholder", "{outcome.value}", 'no property "value"'],
  ["{text}{shotu(text)}", "unknown-placeholder", "{shotu(text)}", "{shout}?", ["shotu", "shout"]],
  ["{#each rules as rule}{summarize(rule)}{/each}", "unknown-placeholder", "{summarize(rule)}", "no value"],
  ["{#each rules as rule}{rule.name.trim()}{/each}", "bad-call", "{rule.name.trim()}", "function of the module"],
  ["{describe(text)}", "bad-call", "text", "takes a Rule here, but text is a string"],
  ["{shout(text, text)}", "bad-call", "{shout(text, text)}", "takes 1 argument, but is given 2"],
  ["{shout()}", "bad-call", "{shout()}", "is given 0"],
  ['{shout("a")}', "bad-call", '"a"', "a name or a path"],
  ["{shout(acct.about)}", "bad-call", "acct.about", "{#if acct.about}"],
  ["{shout(acct.plan.name)}", "bad-call", "acct.plan.name", "may be missing"],
  ["{#if acct.about}{:else}{shout(acct.about)}{/if}", "bad-call", "acct.about", "may be missing"],
  ["{later(text)}", "bad-call", "{later(text)}", "promise"],
  ["{log(text)}", "bad-call", "{log(text)}", "returns nothing"],
  ["{tenant(text)}", "bad-call", "{tenant(text)}", "not a function"],
  ["{shout(text):jsno}", "bad-formatter", "{shout(text):jsno}", ":json?", ["jsno", "json"]],
  ["A\n@reasoning hgih", "bad-tag-value", "@reasoning", "none, low, medium, high", ["hgih", "high"]],
  ["A\n@cache always", "bad-tag-value", "@cache", "stands alone"],
  ["A\n@tools log, shotu", "unknown-placeholder", "shotu", '"shout"?', ["shotu", "shout"]],
  ["A\n@sytem B", "misspelt-tag", "@sytem", "@system?", ["@sytem", "@system"]],
  ["{#if loggedIn}a{/if}", "marker-as-text", "{#if loggedIn}", "names no parameter"],
  ["{text} {integrate(text)}", "marker-as-text", "{integrate(text)}", "no synchronous function"],
  ["\\frac{f(text)}{2} {text}", "marker-as-text", "{f(text)}", "no synchronous function"],
  ["{later(x)}", "marker-as-text", "{later(x)}", "no synchronous function"],
  ["{#if tool}a{/if}", "marker-as-text", "{#if tool}", "names no parameter"],
  ["{#if shouts}a{/if}", "marker-as-text", "{#if shouts}", "names no parameter"],
  ["a{/if}", "marker-as-text", "{/if}", "no block"],
  ["{text}{% if not text %}a{% endif %}", "foreign-block", "{% if not text %}", "{#if !text}"],
  ["{rules}{%- for r in rules -%}a{% endfor %}", "foreign-block", "{%- for r in rules -%}", "{#each rules as r}"],
  ["{rules}{{#each rules}}{{this}}{{else}}{{/each}}", "foreign-block", "{{#each rules}}", "{#each rules as item}"],
  [
    "{#each rules as r}{{ r.name }}{/each}",
    "foreign-placeholder",
    "{{ r.name }}",
    "{r.name}",
    ["{{ r.name }}", "{r.name}"],
  ],
  [
    "{#each rules\n  as\u00a0rule}{describe(\n  rlue\n)}{/each}",
    "unknown-placeholder",
    "{describe(\r\n *   rlue\r\n * )}",
    "{rule}?",
    ["rlue", "rule"],
  ],
  [
    "{text}{{ shout(text) }}",
    "foreign-placeholder",
    "{{ shout(text) }}",
    "{shout(text)}",
    ["{{ shout(text) }}", "{shout(text)}"],
  ],
  ["{acct}{{#with acct}}a{{/with}}", "foreign-block", "{{#with acct}}", "{#if acct}"],
  ["{#if text}a{% else %}b{/if}", "foreign-block", "{% else %}", "Write {:else}"],
  ["{#if text}a{%- elif other %}b{/if}", "foreign-block", "{%- elif other %}", "no condition"],
  ["{#if text}a{{else}}b{/if}", "foreign-block", "{{else}}", "Write {:else}"],
  ["{#each rules as rule}{{this.name}}{/each}", "foreign-block", "{{this.name}}", "item is {rule}"],
  ["{#each rules as rule}{{ loop.index }} {rule}{/each}", "foreign-block", "{{ loop.index }}", "no index"],
  ["{#each rules as rule}{{ rule.name | upper }}{/each}", "lost-argument", "{{ rule.name | upper }}", "{name(rule)}"],
  ["{text}{{ text | upper }}", "foreign-placeholder", "{{ text | upper }}", "runs no code"],
  ["{text}{shout(text).length}", "foreign-placeholder", "{shout(text).length}", "{name(text)}"],
  ["{#each rules as rule}{tenant[rule.name]}{/each}", "foreign-placeholder", "{tenant[rule.name]}", "{name(rule)}"],
  ["{acct.about}", "nullable-placeholder", "{acct.about}", "{#if acct.about}{acct.about}{/if}"],
  ["{#if sizes}a{/if}", "constant-condition", "{#if sizes}", "always true"],
  ["For {tenant}\n@param tenant Whose.", "module-value-sent", "tenant", "renamed"],
  ["A\n@minimum 3", "tag-inside-text", "@minimum", "checks nothing"],
  ["A\n@reasoning think hard", "tag-inside-text", "@reasoning", "sets nothing"],
];

const HARMLESS = [
  "{#if acct.about}{acct.about}{/if} {acct.about:json} {acct.plan.name}",
  "{#if acct.plan}{shout(acct.plan.name)}{/if} {tenant}",
  "{#if text}Some.{/if}",
  "{text} Explain {% else %}, {{this}} and {tenant[0]}.",
  "{text} void f() {\n#if text\n}",
  "Reply as {text: string}\n@check matches",
  "A\n@reasoning low\n@cache\n@temperature 0",
];

const LOST = ["{{ text }}\n@check always", "{{ text }}\n@check matches", "{#if text}{text.trim()}{/if}"];

const sources = [...CASES.map(([comment]) => comment), ...HARMLESS, ...LOST].map((comment) => [comment, stub(comment)]);
sources.push(["deep", stub("{#if text}".repeat(65) + "{/if}".repeat(64))]);
sources.push(["renamed", stub("For {tenant}", "tenantId")]);
const folder = project(Object.fromEntries(sources.map(([, source], index) => [`${index}.ts`, source])));
const opened = openProject(folder);
const { reader } = opened;
afterAll(() => opened.close());

function planOf(comment) {
  const index = sources.findIndex(([key]) => key === comment);
  const plan = reader.planOf(join(folder, `${index}.ts`));
  const at = ({ start, end }) => sources[index][1].slice(start, end);
  const diagnostics = plan.diagnostics.map(({ name, message, span, fix }) => ({
    name,
    message,
    at: at(span),
    fix: fix && [at(fix.span), fix.text],
  }));
  return { ...plan, diagnostics };
}

test.each(CASES)("%j gives %s", (comment, name, at, advice, fix) => {
  expect(planOf(comment).diagnostics).toEqual([{ name, at, message: expect.stringContaining(advice), fix }]);
});

test.each(HARMLESS)("%j gives nothing", (comment) => {
  expect(planOf(comment).diagnostics).toEqual([]);
});

test.each(LOST)("in %j, neither a check nor a condition hides a lost argument", (comment) => {
  const lost = planOf(comment).diagnostics.find(({ name }) => name === "lost-argument");
  expect(lost.message).toContain("The model never sees text");
});

test("a placeholder left behind by a renamed parameter gets a warning, with the new name as its fix", () => {
  expect(planOf("renamed").diagnostics).toMatchObject([
    { name: "module-value-sent", at: "tenant", fix: ["tenant", "tenantId"] },
    { name: "unused-parameter" },
  ]);
});

test("blocks nest to a limit", () => {
  expect(planOf("deep").diagnostics).toMatchObject([{ name: "bad-block", message: "Blocks nest at most 64 deep." }]);
});

test("@reasoning and @cache are options", () => {
  expect(planOf(HARMLESS.at(-1)).stubs[0].options).toEqual({ reasoning: "low", cache: true, temperature: 0 });
});

export const MORE_TYPES = {
  Named: "{ name: string }",
  Kind: "{ type: string }",
  Filter: "{ city?: string; maxPrice?: number }",
  Status: '{ status: "in_progress" | "done" | "A-1" }',
  Event: "{ at: Date }",
  Serial: "{ id: bigint }",
  Grid: "{ rows: number[][] }",
  Either: "{ size: number | string[] }",
  Lookup: "{ prices: Map<string, number> }",
  Words: "string[]",
  Numbers: "number[]",
  People: "Person[]",
  Flag: "boolean",
  Count: "number",
  Mood: '"positive" | "negative"',
  Dictionary: "Record<string, Record<string, string>>",
  Anything: "unknown",
  Nested: "Nested[]",
  JsonValue: "string | number | null | JsonValue[] | { [key: string]: JsonValue }",
  Fork: "{ next: Fork | null; a: number } | { next: Fork | null; b: number }",
};

const ada = { name: "Ada", age: 36 };
const ADA = '{"name": "Ada", "age": 36}';
const BOB = '{"name": "Bob", "age": 20}';
const fence = (text: string, language = "json") => `\`\`\`${language}\n${text}\n\`\`\``;
const named = (written: string) => `{"name": ${written}, "age": 36}`;
const saying = (name: string, written: string): Recovered => ["Person", { name, age: 36 }, named(written)];
const amount = (written: string) => `{"amount": ${written}}`;
const task = { title: "Ship", priority: "high", done: false, note: null };

type Recovered = [type: string, expected: unknown, ...replies: string[]];

export const RECOVERED: Record<string, Recovered[]> = {
  fences: [
    [
      "Person",
      ada,
      ...["JSON", "json5", "jsonc", "javascript", "python"].map((language) => fence(ADA, language)),
      ...[`~~~json\n${ADA}\n~~~`, `\`\`\`json${ADA}\`\`\``, `\`${ADA}\``, `\`\`\`json\n${ADA}`, `${ADA}\n\`\`\``],
      ...[`\ufeff${ADA}`, fence(ADA).replaceAll("\n", "\r\n"), `<answer>${ADA}</answer>`, `json\n${ADA}`],
      ...[`${ADA}<|im_end|>`, `const person = ${ADA};`, fence(`// person.json\n${ADA}`), `**${ADA}**`],
    ],
    saying("```json\n{}\n```", '"```json\\n{}\\n```"'),
  ],
  prose: [
    [
      "Person",
      ada,
      `Ada's details, as you'd asked: ${ADA}. That's all!`,
      `Here is the "person" object:\n${ADA}\n\nNote: "age" is in years [1].`,
      `See [Ada's page](https://example.com/a_(b)) and [2, 3].\n${ADA}\n[1]: https://example.com`,
      `- [x] name\n- [ ] age\n${ADA}`,
      `Ages lie in [0, 120) and it starts with "{" as asked.\n${ADA}`,
      `I filled in {{name}} and \${age}:\n${ADA}`,
      `It follows {"name": string, "age": number}:\n${ADA}`,
      `It follows {name: string, age: number}:\n${ADA}`,
      `Format: {"name": "<name>", "age": <age>}\nAnswer: ${ADA}`,
      `Format: {"name": "...", "age": ...}\nAnswer: ${ADA}`,
      `Format: {"name": "string", "age": "number"}\nAnswer: ${ADA}`,
      `Schema: {"type":"object","properties":{"name":{"type":"string"},"age":{"type":"number"}}}\n${ADA}`,
      `You gave {"name": "Ada"}, so:\n${ADA}`,
      `${ADA}\nRead it with person["name"] or people[0].`,
      `${ADA}\nAgain:\n${fence('{"age": 36, "name": "Ada"}')}`,
      `结果如下：${ADA}。`,
      `Not {} but ${ADA}`,
      `Here's an example of such a person:\n${ADA}`,
      `${ADA}}`,
    ],
    ["Words", ["a", "b"], 'The tags are ["a", "b"].', 'Tags:\n["a", "b"]\nSources: [1]', `<list>["a", "b"]</list>`],
    ["Numbers", [4, 5], "Going by [1], they are:\n[4, 5]", fence("[4, 5,]"), "**Answer:** [4, 5]", "```json[4, 5]```"],
    ["Words", [], "None found:\n[]", fence('{"value": []}')],
    ["Filter", {}, fence("{}")],
  ],
  reasoning: [
    [
      "Person",
      ada,
      ...["thinking", "Thought", "reasoning", "scratchpad", "seed:think"].map(
        (tag) => `<${tag}>${BOB}?</${tag}>${ADA}`,
      ),
      `Perhaps ${BOB}. No.\n</think>\n\n${ADA}`,
      `Perhaps {"name": "Bo... no, it's not.\n</think>\n${ADA}`,
      `<think>{"name": "Bob", "age":</think>${fence(ADA)}`,
      `<think>${BOB}</think>Hm.<think>${BOB}</think>${ADA}`,
      `${ADA}\n<reflection>Or ${BOB}? No.</reflection>`,
      `[THINK]${BOB}[/THINK]${ADA}`,
      `◁think▷${BOB}◁/think▷${ADA}`,
      `<|channel|>analysis<|message|>${BOB}<|end|><|start|>assistant<|channel|>final<|message|>${ADA}<|return|>`,
      `${fence(`Perhaps\n${fence(BOB)}\nNo.`, "thinking")}\n${fence(ADA)}`,
    ],
    ["Person", { name: "<think>a</think>", age: 36 }, fence(named('"<think>a</think>"'))],
    ["Count", 4, "<think>2 + 2 is not 5.</think>\n4"],
  ],
  syntax: [
    [
      "Person",
      ada,
      "{name:'Ada',age:36,}",
      "{‘name’: ‘Ada’, ‘age’: 36}",
      '{"name": "Ada" "age": 36}',
      '{"age": 36 "name": "Ada"}',
      '{\n  "name": "Ada", # it\'s her "first" name\n  "age": 36 // in {years}\n}',
      '{"name": "Ada"/* first */, "age": 36}'.replace("/*", " /*"),
      '{\n"name": "Ada",// first\n"age": 36// years\n}',
      '{\u00a0"name":\u00a0"Ada",\u200b"age": 36}',
      '{"name": "Ada", "age": +36}',
      '{"name": "Bob", "age": 36, "name": "Ada",}',
      '{"name": "Ada", "age": 36, "extra": {true: [1,], None: 2}}',
    ],
    ["Task", task, '{"title": "Ship", "priority": "high", "done": FALSE, "note": NULL}'],
    ["Team", { members: [ada, ada] }, `{"members": [${ADA} ${ADA}]}`, `{"members": [\n${ADA}\n${ADA},\n],\n}`],
    ["Tags", { tags: ["a", "b"] }, '{"tags": [\n"a"\n"b"\n]}', "{'tags': ['a', \"b\"]}"],
    ["Price", { amount: -0.5 }, amount("-.5"), amount("-5e-1,")],
    [
      "Numbers",
      Array.from({ length: 500 }, (_, index) => index),
      `[${Array.from({ length: 500 }, (_, index) => index).join("\n")}]`,
    ],
  ],
  "strings, unaltered": [
    saying("O'Brien", "'O'Brien'"),
    saying("O'Brien", "'O\\'Brien'"),
    saying('the 90\'s "best"', "'the 90's \"best\"'"),
    saying("“Ada” – ‘x’", "'“Ada” – ‘x’'"),
    saying("Ada’s “notes”", "“Ada’s “notes””"),
    saying("a\tb\r\nc", '"a\tb\r\nc"'),
    saying('She said "hi", then left', '"She said "hi", then left"'),
    saying('"Ada"', '""Ada""'),
    saying('<a href="//example.com/a">go</a>', '"<a href="//example.com/a">go</a>"'),
    saying('the "# Title" line', '"the "# Title" line"'),
    saying('他说"你好"了', '"他说"你好"了"'),
    saying("True, None, // a /* b */ [1,] {a:1,}", "'True, None, // a /* b */ [1,] {a:1,}'"),
    saying(" é😀\\ \u00a0", "' \\u00e9\\ud83d\\ude00\\\\ \u00a0'"),
    saying('{"a": "b", "c": 1}', `'{"a": "b", "c": 1}'`),
    saying("$& $1", "'$& $1'"),
    ["Task", { ...task, note: "null" }, '{"title": "Ship", "priority": "high", "done": "False", "note": "null"}'],
  ],
  "other spellings": [
    [
      "Person",
      ada,
      '{"NAME": "Ada", "age": " 36 "}',
      '{"name": "Ada", "age": "36.0"}',
      '{"name": "Ada", "age": "+36"}',
    ],
    ["Filter", { maxPrice: 5 }, '{"max_price": 5}', '{"Max Price": "5", "city": null}', '{"maxPrice": 5, "x": 1}'],
    ["Status", { status: "in_progress" }, '{"status": "In Progress"}', '{"status": "in-progress "}'],
    ["Price", { amount: 0.125 }, amount('"0.125"')],
    ["Serial", { id: 42n }, '{"id": 42}'],
    [
      "Event",
      { at: new Date("2026-01-31T09:30:00Z") },
      ...["2026-01-31 09:30:00Z", "2026-01-31T09:30Z", "2026-01-31T10:30:00+0100", "2026-01-31 09:30:00 UTC"].map(
        (at) => `{"at": "${at}"}`,
      ),
    ],
    ["Lookup", { prices: new Map([["a", 1]]) }, '{"prices": {"a": 1}}', '{"prices": [["a", 1], ["a", 1]]}'],
    ["Tags", { tags: ["machine learning"] }, '{"tags": "machine learning"}'],
    ["Tags", { tags: ["日本"] }, '{"tags": "日本"}'],
  ],
  "double encoding": [
    [
      "Person",
      ada,
      JSON.stringify(JSON.stringify(ADA)),
      fence(JSON.stringify(ADA)),
      JSON.stringify(fence(ADA)),
      JSON.stringify(ADA).slice(1, -1),
      JSON.stringify(JSON.stringify(ada, null, 2)).slice(1, -1),
      JSON.stringify("{'name': 'Ada', 'age': 36}"),
      `"${ADA}"`,
      `'${ADA}'`,
    ],
    [
      "Team",
      { members: [ada] },
      JSON.stringify({ members: [ADA] }),
      JSON.stringify({ members: `[${JSON.stringify(ADA)}]` }),
    ],
    ["Words", ["a"], JSON.stringify('{"value": ["a"]}'), JSON.stringify({ value: '["a"]' })],
  ],
  wrappers: [
    [
      "Person",
      ada,
      ...["person", "value", "result", "data", "properties"].map((key) => `{"${key}": ${ADA}}`),
      ...[`[${ADA}]`, fence(`[${ADA}]`), `{"type": "object", "properties": ${ADA}}`],
    ],
    ["Named", { name: "Ada" }, '<tool_call>{"name": "Named", "arguments": {"name": "Ada"}}</tool_call>'],
    ["Filter", { city: "Oslo" }, '{"filter": {"city": "Oslo"}}'],
    ["Words", ["a"], '["a"]', '{"items": ["a"]}', '{"Value": ["a"]}', '{"value": ["a"], "note": "one"}'],
    ["People", [ada], ADA, fence(ADA), `Found [${ADA}] there.`],
    ["Flag", true, "true", "True", "True.", fence("true"), '{"answer": true}'],
    ["Mood", "positive", "positive", '"positive"', "Positive.", "**positive**", "`positive`\n"],
    ["Dictionary", { a: { b: "c" } }, '{"a": {"b": "c"}}'],
  ],
};

export const REFUSED: Record<string, [type: string, ...replies: string[]][]> = {
  "numbers with no one reading": [
    [
      "Price",
      ...["1.500", "1 500", "1'500", "$5", "5%", "5k", "~5", "1/2", "(5)", "007", "0x10", "five", "NaN", "Infinity"]
        .concat("5 kg", "<5", "1e999", "9007199254740993", " ", "-", "1_000")
        .map((text) => amount(`"${text}"`)),
      ...["1,500", "1 500", "10-20", "1/2", "2 * 3", "5 kg", "007", "1.2.3", "NaN", "undefined", "1e999", "true"]
        .concat("[5]", "5.", "-", "", "+-5", "5\n6")
        .map(amount),
    ],
    ["Serial", '{"id": 9007199254740993}', '{"id": 9007199254740993,}', '{"id": "1e3"}'],
    ["Numbers", "[1 000]", "[1,,2]", "[,1]", "[1, 000]"],
    ["Count", "About 4", "4 or 5", "1,500", "4."],
  ],
  "other values with no one reading": [
    ["Person", named("42"), named("null"), named('["Ada"]'), named("Ada"), '{"Name": "Ada", "NAME": "Bob", "age": 36}'],
    ["Status", ...["progress", "don", "done or in_progress", "A1", "A 1"].map((status) => `{"status": "${status}"}`)],
    ["Flag", "yes", "1", "not true", "True or false"],
    ["Mood", "not positive", "positive or negative", "Mostly positive."],
    ["Event", ...["2026-01-31", "01/02/2026", "2026-01-31 09:30", "2026-02-30 09:30Z"].map((at) => `{"at": "${at}"}`)],
    [
      "Tags",
      ...["a, b", "a; b", "a and b", "a、b", "", "none", "N/A", "No tags found", "-", "[a]", "['a'"].map((text) =>
        JSON.stringify({ tags: text }),
      ),
      '{"tags": null}',
      '{"tags": {}}',
    ],
    ["Grid", '{"rows": [1, 2]}'],
    ["Either", '{"size": "10-20"}'],
    ["Team", `{"members": {"a": ${ADA}, "b": ${BOB}}}`, '{"members": {}}'],
    ["Lookup", '{"prices": [{"key": "a", "value": 1}, {"key": "a", "value": 2}]}'],
  ],
  "strings with no one reading": [
    [
      "Person",
      ...['"Ada" or "Bob"', '"Ada" + " King"', '"Ada"+"King"', '"Ada" | "Bob"', '"Ada"/"Bob"', '"Ada" "King"'].map(
        named,
      ),
      ...['"Ada', 'Ada"', '"5" tall"', '"""Ada"""', '"C:\\dir"', '"a\\_b"', '"\\u12"', '"Ada" (probably)'].map(named),
      '{"name": "Ada”, “nick”: “A", "age": 36,}',
    ],
    ["Tags", '{"tags": ["a, "b", "c"]}', '{"tags": ["a" "b"]}', '{"tags": ["a"，"b"]}', '{"tags": ["a"; "b"]}'],
  ],
  "cut-off and abridged text": [
    ["Person", fence('{"name": "Ada", "age": 36'), `${BOB}\nSorry, I meant {"name": "Ad`, `{"team": [${ADA}, `],
    ["Person", `"lead": ${ADA}}`, `"lead":\n${ADA}\n}`, `{"name": "Ada", "age": 36 /* }`],
    [
      "Tags",
      ...["...", "…", "// ...", "/* 8 more */", "\n// remaining tags go here", "// and so on", "etc"].map(
        (rest) => `{"tags": ["a", ${rest}\n]}`,
      ),
      '{"tags": ["a", "b"}',
      '{"tags": ["a"]}, "b"]}',
      `{"tags": ${JSON.stringify('["a", "b"')}}`,
    ],
    ["Filter", '{"city": "Oslo"}, "maxPrice": 5}', '{"city": "Oslo", "maxPrice"}', '{"city": "Oslo", "maxPrice":}'],
    ["People", `[${ADA}, {"na`, `[${ADA}], ${BOB}]`, `${ADA},\n{"name": "B`],
  ],
  drafts: [
    [
      "Person",
      ...[`<think>${BOB}`, `<think>${BOB}</think>`, `<think>${BOB}</think>I can't tell.`, `${BOB}\n</think>\nUnknown.`],
      ...[`[THINK]${BOB}[/THINK]`, `<|channel|>analysis<|message|>${BOB}`, fence(BOB, "thinking"), `${BOB}<think>No`],
      `<think>${BOB}</think>{"name": "Ada"}`,
      `I can't tell who it is. The answer would look like this:\n${fence(BOB)}`,
      `Give me some text. For example, ${BOB}`,
    ],
  ],
  "two answers": [
    [
      "Person",
      ...[`${ADA}\n${BOB}`, `${ADA}${BOB}`, `[${ADA}, ${BOB}]`, `${ADA}, ${BOB}`, `${ADA}\nAll: [${ADA}, ${BOB}]`],
      `${BOB}\nCorrection: {"name": "Ada", "age": "unknown"}`,
      `${BOB}\nCorrection: {name: Ada, age: 36}`,
      `${BOB}\nCorrection: {"age": 36}`,
      `${BOB}\nCorrection: {"result": {"name": "Ada"}}`,
      `For example, ${BOB}. Here: ${ADA}`,
    ],
    ["Words", '["a"]\nOr maybe ["b"] is better.', '["a"]\n["b"]', '{"value": ["a"]}\n["b"]'],
    ["Numbers", "[1, 2]\nActually it is [3, 4], sorry.", "[1, 2],\n[3, 4]"],
    ["People", `${ADA}\n${BOB}`],
    ["Dictionary", '{"value": {}, "other": {"c": "d"}}'],
    ["Anything", '{"value": 5, "unit": "m"}'],
  ],
  "no answer": [
    ["Person", "", "null", "[]", "name: Ada\nage: 36", `{"rejected": ${ADA}}`, '{"error": "Unknown person"}'],
    [
      "Filter",
      "I can't help with {that}.",
      'Failed: {"error": "unknown"}',
      '{"found": {"city": "Oslo"}}',
      "Not {} now.",
    ],
    ["Kind", '{"type": "object", "properties": {"type": {"type": "string"}}}'],
    ["Numbers", "I don't know [1].", "I don't know.\nSources: [1, 2]", "See pages [1, 2] for that."],
    ["Words", "I can't make a string[] of that.", '{"errors": ["timeout"]}', "- [ ] a"],
  ],
};

// Model-written replies, as chat models write them: ordinary ones, and ones that look as good but have two readings.
import { ADA, ada, BOB, fence, PROSE, type Recovered, type Refused } from "./samples.js";

const { raw } = String;
const bob = { name: "Bob", age: 20 };
const unit = (text: string) => `{"unit": "${text}"}`;
const tex = (text: string) => `{"tex": "${text}"}`;
const entry = (key: string) => `{"notes": [{"key": ${key}, "value": "a"}]}`;

export const ORDINARY: Record<string, Recovered[]> = {
  "keys that lose nothing": [
    ["Person", ada, '{"name": "Ada", "age": 36, "name": "Ada"}', '{"name": "Ada", "Name": "Ada", "age": 36}'],
    ["Person", ada, '{"name": "Ada", "age": 36, "page": 2, "names": ["Augusta"]}', '{"name" : "Ada", "age" : 36}'],
    ["Person", { name: 'a": "b : c', age: 36 }, raw`{"name": "a\": \"b : c", "age": 36}`],
    ["People", [ada, bob], `[${ADA}, ${BOB}]`],
    ["Filter", { maxPrice: 1 }, '{"maxPrice": 1, "pity": true}'],
    [
      "Guest",
      { name: "A" },
      ...["null", '""', "false", "0", "[]", "{}", '"none"'].map((none) => `{"name": "A", "error": ${none}}`),
      '{"name": "A", "terror": 1}',
    ],
    ["Anything", { error: "x" }, '{"value": {"error": "x"}}'],
    [
      "Order",
      { item: "tea", quantity: 1 },
      ...["note", "confidence", "currency", "id", "type", "reasoning"].map((key) => `{"item": "tea", "${key}": "x"}`),
      '{"item": "tea", "quanity": null}',
    ],
  ],
  "case that carries no meaning": [
    ["Unit", { unit: "kg" }, unit("KG"), unit("Kg")],
    ["Unit", { unit: "USD" }, unit("usd"), unit("Usd")],
    ["Unit", { unit: "no" }, unit("No"), unit("NO")],
    ["Unit", { unit: "iOS" }, unit("ios"), unit("IOS")],
    ["Unit", { unit: "km/h" }, unit("KM/H")],
    ["Power", { unit: "mW" }, unit("mW ")],
  ],
  "numbers that keep their digits": [
    ["Id", { id: 9007199254740992 }, '{"id": 9007199254740992}'],
    ["Big", { id: 9007199254740993n }, '{"id": "9007199254740993"}'],
    ["Price", { amount: 6.022e23 }, '{"amount": 6.022e23}', '{"amount": 602200000000000000000000}'],
    ["Price", { amount: Math.PI }, '{"amount": 3.14159265358979323846}'],
    ["Versions", { notes: { 2024: "a" } }, entry("2024")],
    ["Versions", { notes: { "1.10": "a" } }, entry('"1.10"')],
  ],
  "escapes with one meaning": [
    ["Formula", { tex: raw`\frac{a}{2} \times \beta` }, tex(raw`\\frac{a}{2} \\times \\beta`)],
    ["Formula", { tex: "\frac" }, tex(raw`\u000crac`), raw`{tex: '\u000crac'}`],
    ["Formula", { tex: "a\timestamp" }, tex(raw`a\timestamp`)],
    ["Formula", { tex: "a\times" }, tex("a\times")],
    ...[
      "one\ntwo\r\nthree\tfour",
      "if x {\n\top := 1\n\text := 2\n}",
      "a\nequal\ne.g.\nu",
      "Plan C:\nthen",
      "1\f2",
      "C:\\a\\b.txt\nand more",
      "C:\\a\nD:\\b",
      "cd C:\\app\nnpm install",
      "\\alpha\nand",
      "A:\nyes\nno",
    ].map((text): Recovered => ["Formula", { tex: text }, JSON.stringify({ tex: text })]),
  ],
  "other forms with one reading": [
    [
      "People",
      [ada, bob],
      `${ADA}\n${BOB}`,
      `${ADA}\r\n${BOB}\r\n`,
      fence(`${ADA}\n${BOB}`, "jsonl"),
      `${JSON.stringify(ada, null, 2)}\n\n{name: 'Bob', age: '20'}`,
    ],
    ["People", [ada, ada], `${ADA}\n${ADA}`],
    ["Rows", [{ a: 1 }, { b: 2 }], '{"a": 1}\n{"b": 2}'],
    ["Rows", [{ a: 1 }], '{"value": [{"a": 1}]}\n{"value": [{"a": 1}]}'],
    ["Person", ada, '{"name": """Ada""", "age": 36}', "{'name': '''Ada''', 'age': 36}"],
    ["Formula", { tex: '\nsay("a", "b")\n' }, '{"tex": """\nsay("a", "b")\n"""}'],
    ["Formula", { tex: 'a "b"' }, '{"tex": """a "b""""}'],
    ["Formula", { tex: "" }, '{"tex": """"""}'],
    ["Digit", "TWO", '["TWO"]', '{"value": ["two"]}', fence('["TWO"]')],
    ["Status", { status: "done" }, '{"status": ["done"]}'],
    ...["e-mail", "ada@example.com", "https://example.com/a?b=1&c=2", "2027-05-01", "Москва", "東京", "café"].map(
      (value): Recovered => ["Words", [value], JSON.stringify({ value })],
    ),
  ],
};

const TWICE = "twice in one object, with different values";
const ESCAPE = "for a backslash and a letter, or \\u00";

export const TREACHEROUS: Record<string, Refused[]> = {
  "a repeated key": [
    [
      "People",
      `$[0].name: expected each key once, received the key "name" ${TWICE}`,
      '[{"name":"A","age":1,"name":"B","age":2}]',
      '[{"name":"A","age":1\n"name":"B","age":2}]',
      '{"value":[{"name":"A","age":1,"name":"B","age":2}]}',
      fence('[{"name":"A","age":1,"name":"B","age":2}]'),
      `{"name":"A","age":1,"name":"B"}\n${BOB}`,
    ],
    [
      "Person",
      TWICE,
      raw`{"name": "Bob", "n\u0061me": "Ada", "age": 36}`,
      '{"name" : "Bob", "name"\n: "Ada", "age": 36}',
      "{name: 'Bob', 'name': 'Ada', age: 36}",
      JSON.stringify('{"name": "Bob", "name": "Ada", "age": 36}'),
      `{"result": ${BOB}, "result": ${ADA}}`,
      `${ADA}\n{"name": "Bob", "name": "Ada", "age": 36}`,
    ],
    ["Guest", TWICE, '{"name": "A", "allergies": ["nuts"], "allergies": null}'],
    ["Count", TWICE, '{"value": 1, "value": 2}'],
    ["Versions", TWICE, '{"notes": {"a": "x", "a": "y"}}', '{"notes": [{"key": "a", "value": "x", "key": "b"}]}'],
    ["Anything", TWICE, '{"value": [{"a": {"b": 1}, "a": {"b": 2}}]}'],
    ["Team", "expected array", JSON.stringify({ members: '[{"name":"A","age":1,"name":"B"}]' })],
    ["Count", "other keys beside it", '{"value": 1, "Value": 2}', '{"value": 1, "answer": 2}'],
  ],
  "a key that was meant for another": [
    [
      "Guest",
      'under the key "allergies"',
      '{"name":"A","allergies":null,"Allergies":["nuts"]}',
      '{"name":"A","allergies":[],"ALLERGIES":["nuts"]}',
      ...["allergy", "alergies", "allergens", "food_allergies", "knownAllergies"].map(
        (key) => `{"name": "A", "${key}": ["nuts"]}`,
      ),
      '{"name": "A", "details": {"allergies": ["nuts"]}}',
    ],
    [
      "Order",
      'under the key "quantity"',
      ...["quanity", "qauntity", "quantities", "qty", "quant", "item_quantity"].map(
        (key) => `{"item":"tea","${key}":12}`,
      ),
      '{"item":"tea","quantity":null,"quanity":12}',
    ],
    ["Person", 'under the key "name"', '{"name": "Ada", "Name": "Bob", "age": 36}'],
    ["People", 'under the key "name"', '[{"name": "Ada", "age": 36, "name2": "Bob", "age2": 20}]'],
    ["Order", 'under the key "quantity"', '{"item": "tea", "totalquantity": 12}'],
    ["People", "other keys beside it", `{"value": [], "people": [${ADA}]}`, `{"value": [${ADA}], "value2": [${BOB}]}`],
    ["Change", '$.kind: expected "delete"', '{"value": {"id": 1, "knd": "delete"}}'],
  ],
  "a value beside an error": [
    ["Doubled", 'the error "no number given"', '{"n": 0, "error": "no number given"}'],
    [
      "Doubled",
      "an answer with no key",
      ...[
        '"error": {"message": "unreadable"}',
        '"error": true',
        '"Error": "x"',
        '"errors": ["x"]',
        '"errorMessage": "x"',
        '"parse_error": 404',
      ].map((member) => `{"n": 0, ${member}}`),
      '{"result": {"n": 0, "error": true}}',
    ],
    ["People", '$[0].error: expected an answer with no key "error"', '[{"name": "", "age": 0, "error": true}]'],
    ["Count", "an answer with no key", '{"value": 0, "ERROR": {"code": 1}}'],
    [
      "People",
      'the error "unreadable"',
      '{"value": [], "error": "unreadable"}',
      fence('{"error": "unreadable", "value": []}'),
    ],
  ],
  "a symbol in another case": [
    ["Power", '"mW" | "kW"', unit("MW"), unit("mw"), unit("Mw")],
    ["Unit", '"mg" | "MB"', unit("Mg"), unit("Mb"), unit("mB"), unit("MBps"), unit("Co")],
    ["Reading", "$.mW: expected number", '{"MW": 5}'],
  ],
  "digits that would be lost": [
    ["Id", "would be rounded", '{"id": 9007199254740993}', "{id: -9007199254740993}", '{"id": 9007199254740993.0}'],
    ["Big", "would be rounded", '{"id": 9007199254740993}', '{"id": 9.007199254740993e15}'],
    ["Count", "would be rounded", "12345678901234567891", "**12345678901234567891**"],
    ["Anything", "would be rounded", '{"value": {"id": 1234567890123456789}}'],
    ["Versions", "key: expected string", ...["1.10", "2.0", "1e3", "-0"].map(entry), '{"notes": [[1.10, "a"]]}'],
  ],
  "a remark in place of a list": [
    [
      "Words",
      "expected array",
      ...["I cannot help with that.", "Sorry", "Unable to determine", "The text mentions several fruits", "Can't say"]
        .concat("Which text?", "Je ne peux pas vous aider", "抱歉我无法回答")
        .concat("Lo siento", "Je ne peux pas", "Keine Angaben", "keine bekannt", "Не могу помочь", "ich weiß es")
        .concat(
          "Nüsse und Milch",
          "noix et lait",
          "Rio de Janeiro",
          "nichts gefunden",
          "nuts/milk",
          "nuts+milk",
          "牛奶和坚果",
        )
        .concat("Access denied", "没有找到", "該当なし", "도와드릴 수 없습니다", "لا أستطيع", "ไม่ทราบ")
        .map((value) => JSON.stringify({ value })),
    ],
  ],
  "a backslash that may be meant": [
    [
      "Formula",
      ESCAPE,
      ...[
        raw`\frac{a}{2}`,
        raw`a \times b`,
        raw`\beta`,
        raw`\theta`,
        raw`a \neq b`,
        raw`\text{m}`,
        raw`\rho`,
        raw`\tan x`,
      ].map(tex),
      ...[raw`$x \to 0$`, raw`\\left( a \right)`, raw`\bword\b`, raw`\\d+\b`, raw`C:\temp`, raw`C:\new`].map(tex),
      ...[raw`\textcolor{red}{a}`, raw`a \nleq b`, raw`C:\\Users\new`, raw`C:\\My Files\\a\temp\\b`].map(tex),
      ...[raw`\\\\host\\share\reports`, raw`src\\lib\test.js`, raw`It is in C:\\Users\new.`].map(tex),
      raw`{tex: '\frac{a}{2}'}`,
      JSON.stringify(tex(raw`\frac{a}{2}`)),
    ],
  ],
  "other forms with two readings": [
    ["OneOrMore", "different answers", `${ADA}\n${BOB}`],
    ["People", "different answers", `${ADA}\nOr perhaps:\n${BOB}`, `[${ADA}]\n${BOB}`],
    ["People", "$[1].age: expected number", `${ADA}\n{"name": "Bob"}`],
    ["Formula", "cut off", '{"tex": """a"}'],
    ["Digit", '"ONE" | "TWO"', '["ONE", "TWO"]', "[]"],
    ["Flag", "different answers", "Answer: True\nHm.\nAnswer: False"],
    ["Flag", PROSE, '{"value": true}\nAnswer: False'],
    ["Digit", PROSE, '{"value": "ONE"}\nAnswer: TWO'],
    [
      "Flag",
      "a JSON object",
      "Answer: True\nBut that is only so for primes.",
      "Answer: True or False",
      "Answer: not true",
      "For example:\nAnswer: True",
      "<think>Answer: True</think>I can't tell.",
    ],
    ["Count", "a JSON object", "Answer: 1.500", "Answer: 4 or 5", "Answer: 5%"],
  ],
};

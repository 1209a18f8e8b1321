import * as $declaim from "declaim/runtime";
var $quote = /* @__PURE__ */ $declaim.attach(quote, $defineQuote);
var $choose = /* @__PURE__ */ $declaim.attach(choose, $defineChoose);
var $words = /* @__PURE__ */ $declaim.attach(words, $defineWords);
var $prices = /* @__PURE__ */ $declaim.attach(prices, $definePrices);
var $parts = /* @__PURE__ */ $declaim.attach(parts, $defineParts);
var $find = /* @__PURE__ */ $declaim.attach(find, $defineFind);
// The source of format-1.js, its build by release 7b573f6. That file must run unchanged while `CODE_FORMAT` is 1.
import { registerType, schemaOf, tool } from "declaim";
import * as $fromOpenai from "declaim/openai";
import * as $predicates from "declaim/predicates";
export class Money {
    #cents;
    constructor(cents) { this.#cents = cents; }
    get cents() { return this.#cents; }
}
export const money = registerType({
    name: "money",
    parse: ({ cents }) => new Money(cents),
    serialize: ({ cents }) => ({ cents }),
});
export class Point {
    x;
    label;
    constructor(x) {
        this.x = x;
    }
}
export const everything = schemaOf($schemaOfEverything);
/** Prices a thing. */
function price({ item }, { context }) {
    return new Money(item.length * context);
}
function isCheap(quote) {
    if (quote.total.cents > 99)
        throw new Error("Too dear.");
}
const example = { total: new Money(1), shop: "a" };
/**
 * @system Be brief.
 * @user One
 * @assistant {example}
 * @history {earlier}
 * @prompt {shops:bullets} {shops:numbered} {shops:json} {example.shop} {photo:image}
 * @tools price
 * @check isCheap
 * @retries 1
 */
export function quote(...args) {
    return $declaim.call($quote ?? $defineQuote, args);
}
/**
 * @prompt Go.
 * @tools price
 * @model ollama:llama3.2
 */
export function choose(...args) {
    return $declaim.call($choose ?? $defineChoose, args);
}
/** @prompt Go. */
export function words(...args) {
    return $declaim.call($words ?? $defineWords, args);
}
/** @prompt Go. */
export function prices(...args) {
    return $declaim.call($prices ?? $definePrices, args);
}
/**
 * @prompt Go.
 * @tools price
 */
export function parts(...args) {
    return $declaim.call($parts ?? $defineParts, args);
}
export const priceTool = tool(price, $toolPrice2);
export const numbers = schemaOf($schemaOfResult);
/** @prompt {#if hints}{#each hints as hint}{hint}. {/each}{/if}{text} */
export function find(...args) {
    return $declaim.call($find ?? $defineFind, args);
}
function $getExample() {
    return example;
}
function $getPrice() {
    return price;
}
function $getIsCheap() {
    return isCheap;
}
function $getMoney() {
    return money;
}
function $getPoint() {
    return Point;
}
function $schemaOfQuote() {
  return {
    name: "quote",
    parameters: {
      type: "object",
      properties: {
        total: {
          type: "object",
          properties: { cents: { type: "number" } },
          required: ["cents"],
          additionalProperties: false,
        },
        shop: { type: "string", $comment: "OneOf:shops" },
      },
      required: ["total", "shop"],
      additionalProperties: false,
    },
    wrapped: false,
    decode: $parseQuote,
    encode: $serializeQuote,
  };
}
function $serializeString(value, w, at) {
  return w.string(value, at);
}
function $serializeArrayString(value, w, at) {
  return w.array(value, at, $serializeString);
}
function $parsePriceFields(json, r) {
  return { item: r.string(json.item, "item") };
}
function $parsePrice(json, r, at) {
  return r.object(json, at, ["item"], $parsePriceFields);
}
function $serializePriceFields(value, w) {
  return { item: w.string(value.item, "item") };
}
function $serializePrice(value, w, at) {
  return w.object(value, at, ["item"], $serializePriceFields);
}
function $schemaOfPrice() {
  return {
    name: "price",
    description: "Prices a thing.",
    parameters: {
      type: "object",
      properties: { item: { type: "string" } },
      required: ["item"],
      additionalProperties: false,
    },
    wrapped: false,
    decode: $parsePrice,
    encode: $serializePrice,
  };
}
function $toolPrice() {
  return {
    input: $schemaOfPrice(),
    toArguments: (input, context) => [$declaim.pick(input, ["item"]), context],
    needsContext: true,
    encodeResult: $serializeMoney,
  };
}
function $defineQuote() {
  return {
    name: "quote",
    output: $schemaOfQuote(),
    answer: "value",
    messages: (args, prompt) => [
      prompt.system("Be brief."),
      prompt.user("One"),
      prompt.example($getExample()),
      ...prompt.history(args[1], "earlier"),
      prompt.user(prompt.bullets(args[0], $serializeArrayString, "shops"), " ", prompt.numbered(args[0], $serializeArrayString, "shops"), " ", prompt.json(args[0], $serializeArrayString, "shops"), " ", prompt.text($getExample()?.shop, $serializeString, "example.shop"), " ", prompt.attachments(args[2], "image", "photo")),
    ],
    choices: (args) => ({ shops: args[0] }),
    tools: () => [$declaim.tool($getPrice(), $toolPrice)],
    check: (value, args) => $getIsCheap()(value, ...args),
    checkStub: () => $getIsCheap(),
    options: { retries: 1 },
  };
}
function $parseString(json, r, at) {
  return r.string(json, at);
}
function $schemaOfChoose() {
  return {
    name: "choose",
    parameters: {
      type: "object",
      properties: { value: { type: "string" } },
      required: ["value"],
      additionalProperties: false,
    },
    wrapped: true,
    decode: $parseString,
    encode: $serializeString,
  };
}
function $defineChoose() {
  return {
    name: "choose",
    output: $schemaOfChoose(),
    answer: "none",
    calls: "one",
    hasTypedCalls: true,
    messages: (args, prompt) => [prompt.user("Go.")],
    tools: () => [$declaim.tool($getPrice(), $toolPrice)],
    model: $declaim.once(() => $fromOpenai.ollama("llama3.2")),
  };
}
function $schemaOfWords() {
  return {
    name: "words",
    parameters: {
      type: "object",
      properties: { value: { type: "string" } },
      required: ["value"],
      additionalProperties: false,
    },
    wrapped: true,
    decode: $parseString,
    encode: $serializeString,
  };
}
function $defineWords() {
  return {
    name: "words",
    output: $schemaOfWords(),
    answer: "text",
    stream: $declaim.textStream,
    messages: (args, prompt) => [prompt.user("Go.")],
  };
}
function $parseArrayMoney(json, r, at) {
  return r.array(json, at, $parseMoney);
}
function $serializeArrayMoney(value, w, at) {
  return w.array(value, at, $serializeMoney);
}
function $schemaOfPrices() {
  return {
    name: "prices",
    parameters: {
      type: "object",
      properties: {
        value: {
          type: "array",
          items: {
            type: "object",
            properties: { cents: { type: "number" } },
            required: ["cents"],
            additionalProperties: false,
          },
        },
      },
      required: ["value"],
      additionalProperties: false,
    },
    wrapped: true,
    decode: $parseArrayMoney,
    encode: $serializeArrayMoney,
  };
}
function $definePrices() {
  return {
    name: "prices",
    output: $schemaOfPrices(),
    answer: "value",
    stream: $declaim.itemStream,
    messages: (args, prompt) => [prompt.user("Go.")],
  };
}
function $schemaOfParts() {
  return {
    name: "parts",
    parameters: {
      type: "object",
      properties: { value: { type: "string" } },
      required: ["value"],
      additionalProperties: false,
    },
    wrapped: true,
    decode: $parseString,
    encode: $serializeString,
  };
}
function $defineParts() {
  return {
    name: "parts",
    output: $schemaOfParts(),
    answer: "text",
    calls: "many",
    stream: $declaim.partStream,
    messages: (args, prompt) => [prompt.user("Go.")],
    tools: () => [$declaim.tool($getPrice(), $toolPrice)],
  };
}
function $schemaOfFind() {
  return {
    name: "find",
    parameters: {
      type: "object",
      properties: {
        said: {
          type: "string",
          $comment: "Quote:text",
          description: "Copied exactly from the given text.",
        },
        more: { $comment: "TypeParameter:T" },
      },
      required: ["said"],
      additionalProperties: false,
    },
    wrapped: false,
    decode: $parseFind,
    encode: $serializeFind,
  };
}
function $defineFind() {
  return {
    name: "find",
    output: $schemaOfFind(),
    answer: "value",
    messages: (args, prompt) => [
      ...$declaim.compose("user", [
        $declaim.isTrue(args[1]) ? [
          $declaim.each(args[1], "hints", (item) => [prompt.text(item, $serializeString, "hint"), ". "]),
        ] : [],
        prompt.text(args[0], $serializeString, "text"),
      ], {}),
    ],
    bind: $declaim.bindQuotes((args) => ({ text: args[0] }), $declaim.bindTypes((args) => ({ T: args[2] }))),
  };
}
function $describeEverything() {
  return {
    type: "object",
    properties: {
      text: { type: "string", format: "email" },
      count: { type: "integer", minimum: 0, maximum: 255 },
      flag: { type: "boolean" },
      level: { type: "string", enum: ["low", "high"] },
      size: { type: "string", pattern: "^-?[0-9]+(?:\\.[0-9]+)?(?:[eE][+-]?[0-9]+)?px$" },
      big: { type: "string", pattern: "^-?(0|[1-9][0-9]*)$" },
      at: { type: "string", format: "date-time" },
      link: { type: "string", format: "uri" },
      bytes: { type: "string", contentEncoding: "base64" },
      any: {},
      pair: {
        type: "array",
        prefixItems: [{ type: "string" }, { type: "number" }],
        minItems: 1,
        items: false,
        maxItems: 2,
      },
      set: { type: "array", items: { type: "number" }, uniqueItems: true },
      map: {
        type: "array",
        items: {
          type: "object",
          properties: { key: { type: "string" }, value: { $ref: "#/$defs/money" } },
          required: ["key", "value"],
          additionalProperties: false,
        },
      },
      record: { type: "object", additionalProperties: { type: "number" } },
      open: {
        type: "object",
        properties: { known: { type: "string" } },
        required: ["known"],
        additionalProperties: { type: "string" },
      },
      mixed: {
        type: "array",
        items: {
          anyOf: [
            {
              type: "object",
              properties: { kind: { type: "string", enum: ["a"] } },
              required: ["kind"],
              additionalProperties: false,
            },
            {
              type: "object",
              properties: { kind: { type: "string", enum: ["b"] }, n: { type: "number" } },
              required: ["kind", "n"],
              additionalProperties: false,
            },
            { type: "number" },
            { type: "null" },
          ],
        },
      },
      point: {
        anyOf: [
          {
            type: "object",
            properties: { label: { type: "string" }, x: { type: "number" } },
            required: ["x"],
            additionalProperties: false,
          },
          { $ref: "#/$defs/money" },
        ],
      },
      constructor: { type: "string" },
      limit: { type: "number", default: 3 },
      note: { anyOf: [{ type: "string" }, { type: "null" }] },
      next: { $ref: "#" },
    },
    required: [
      "text",
      "count",
      "flag",
      "level",
      "size",
      "big",
      "at",
      "link",
      "bytes",
      "any",
      "pair",
      "set",
      "map",
      "record",
      "open",
      "mixed",
      "point",
      "constructor",
    ],
    additionalProperties: false,
    $defs: {
      money: {
        type: "object",
        properties: { cents: { type: "number" } },
        required: ["cents"],
        additionalProperties: false,
      },
    },
  };
}
function $schemaOfEverything() {
  return {
    name: "Everything",
    parameters: $describeEverything(),
    wrapped: false,
    decode: $parseEverything,
    encode: $serializeEverything,
  };
}
function $parseNumber(json, r, at) {
  return r.number(json, at);
}
function $parseArrayNumber(json, r, at) {
  return r.array(json, at, $parseNumber);
}
function $serializeNumber(value, w, at) {
  return w.number(value, at);
}
function $serializeArrayNumber(value, w, at) {
  return w.array(value, at, $serializeNumber);
}
function $schemaOfResult() {
  return {
    name: "result",
    parameters: {
      type: "object",
      properties: { value: { type: "array", items: { type: "number" } } },
      required: ["value"],
      additionalProperties: false,
    },
    wrapped: true,
    decode: $parseArrayNumber,
    encode: $serializeArrayNumber,
  };
}
function $toolPrice2() {
  return {
    input: $schemaOfPrice(),
    toArguments: (input, context) => [$declaim.pick(input, ["item"]), context],
    needsContext: true,
    encodeResult: $serializeMoney,
    output: () => ({
      parameters: {
        type: "object",
        properties: { cents: { type: "number" } },
        required: ["cents"],
        additionalProperties: false,
      },
      wrapped: false,
    }),
  };
}
function $parseQuoteFields(json, r) {
  return { total: $parseMoney(json.total, r, "total"), shop: r.oneOf(json.shop, "shop", "shops") };
}
function $parseQuote(json, r, at) {
  return r.object(json, at, ["total", "shop"], $parseQuoteFields);
}
function $serializeQuoteFields(value, w) {
  return { total: $serializeMoney(value.total, w, "total"), shop: w.string(value.shop, "shop") };
}
function $serializeQuote(value, w, at) {
  return w.object(value, at, ["total", "shop"], $serializeQuoteFields);
}
function $serializeMoney(value, w, at) {
  return w.custom(value, at, $serializeMoneyWire, $getMoney(), { name: "Money", typeof: "object", properties: [["cents"]], isClass: true });
}
function $parseMoney(json, r, at) {
  return r.custom(json, at, $parseMoneyWire, $getMoney());
}
function $parseFindFields(json, r) {
  const value = { said: $declaim.parseQuote(json.said, r, "said", "text", $parseString) };
  if ($declaim.parameterAllowsNull("T") ? r.hasNullable(json.more) : r.has(json.more)) value.more = $declaim.parseParameter($declaim.parameterAllowsNull("T") ? r.unwrap(json.more) : json.more, r, "more", "T");
  return value;
}
function $parseFind(json, r, at) {
  return r.object(json, at, ["said", "more"], $parseFindFields, "optional");
}
function $serializeT(value, w, at) {
  return $declaim.serializeParameter(value, w, at, "T");
}
function $serializeFindFields(value, w) {
  const json = { said: w.string(value.said, "said") };
  w.optional(json, "more", value.more, $serializeT, $declaim.parameterAllowsNull("T"));
  return json;
}
function $serializeFind(value, w, at) {
  return w.object(value, at, ["said", "more"], $serializeFindFields);
}
function $parseEverythingText(json, r, at) {
  const $input = r.string(json, at);
  if (!r.isWhole(json, $input)) return $input;
  if (!($predicates.isFormatEmail($input))) return r.fail(json, at, "a string in the format email");
  return $input;
}
function $parseEverythingCount(json, r, at) {
  const $input = r.number(json, at);
  if (!r.isWhole(json, $input)) return $input;
  if (!($predicates.isTypeUint8($input))) return r.fail(json, at, "an integer from 0 to 255");
  return $input;
}
function $parseEverythingFields(json, r) {
  const value = {
    text: $parseEverythingText(json.text, r, "text"),
    count: $parseEverythingCount(json.count, r, "count"),
    flag: r.boolean(json.flag, "flag"),
    level: r.literal(json.level, "level", ["low", "high"]),
    size: r.template(json.size, "size", /^-?[0-9]{1,100}?(?:\.[0-9]{1,100}?)??(?:[eE][+-]?[0-9]{1,100}?)??px$/u, "a string like `${number}px`"),
    big: r.bigint(json.big, "big"),
    at: r.date(json.at, "at"),
    link: r.url(json.link, "link"),
    bytes: r.bytes(json.bytes, "bytes"),
    any: r.json(json.any, "any"),
    pair: r.tuple(json.pair, "pair", { items: [$parseString, $parseNumber], required: 1 }),
    set: r.setOf(json.set, "set", $parseNumber),
    map: r.map(json.map, "map", $parseString, $parseMoney),
    record: r.record(json.record, "record", $parseString, $parseNumber),
    open: $parseEverythingOpen(json.open, r, "open"),
    mixed: r.array(json.mixed, "mixed", $parseEverythingMixedItem),
    point: $parseEverythingPoint(json.point, r, "point"),
    constructor: r.string(r.own(json, "constructor"), "constructor"),
  };
  if (r.has(json.limit)) value.limit = r.number(json.limit, "limit");
  else value.limit = r.fallback(json, 3, "limit", $parseNumber);
  if (r.hasNullable(json.note)) value.note = $parseEverythingNote(r.unwrap(json.note), r, "note");
  if (r.has(json.next)) value.next = $parseEverything(json.next, r, "next");
  return value;
}
function $parseEverything(json, r, at) {
  return r.object(json, at, [
    "text",
    "count",
    "flag",
    "level",
    "size",
    "big",
    "at",
    "link",
    "bytes",
    "any",
    "pair",
    "set",
    "map",
    "record",
    "open",
    "mixed",
    "point",
    "constructor",
    "limit",
    "note",
    "next",
  ], $parseEverythingFields, "optional");
}
function $serializeEverythingText(value, w, at) {
  return w.constrained(w.string(value, at), value, ($input) => ($predicates.isFormatEmail($input)));
}
function $serializeEverythingCount(value, w, at) {
  return w.constrained(w.number(value, at), value, ($input) => ($predicates.isTypeUint8($input)));
}
function $serializeEverythingFields(value, w) {
  const json = {
    text: $serializeEverythingText(value.text, w, "text"),
    count: $serializeEverythingCount(value.count, w, "count"),
    flag: w.boolean(value.flag, "flag"),
    level: w.literal(value.level, "level", ["low", "high"]),
    size: w.template(value.size, "size", /^-?[0-9]{1,100}?(?:\.[0-9]{1,100}?)??(?:[eE][+-]?[0-9]{1,100}?)??px$/u),
    big: w.bigint(value.big, "big"),
    at: w.date(value.at, "at"),
    link: w.url(value.link, "link"),
    bytes: w.bytes(value.bytes, "bytes"),
    any: w.json(value.any, "any"),
    pair: w.tuple(value.pair, "pair", { items: [$serializeString, $serializeNumber], required: 1 }),
    set: w.setOf(value.set, "set", $serializeNumber),
    map: w.map(value.map, "map", $serializeString, $serializeMoney),
    record: w.record(value.record, "record", $serializeString, $serializeNumber),
    open: $serializeEverythingOpen(value.open, w, "open"),
    mixed: w.array(value.mixed, "mixed", $serializeEverythingMixedItem),
    point: $serializeEverythingPoint(value.point, w, "point"),
    constructor: w.string(w.own(value, "constructor"), "constructor"),
  };
  w.optional(json, "limit", value.limit, $serializeNumber);
  w.optional(json, "note", value.note, $serializeEverythingNote, true);
  w.optional(json, "next", value.next, $serializeEverything);
  return json;
}
function $serializeEverything(value, w, at) {
  return w.object(value, at, [
    "text",
    "count",
    "flag",
    "level",
    "size",
    "big",
    "at",
    "link",
    "bytes",
    "any",
    "pair",
    "set",
    "map",
    "record",
    "open",
    "mixed",
    "point",
    "constructor",
    "limit",
    "note",
    "next",
  ], $serializeEverythingFields);
}
function $serializeMoneyWireFields(value, w) {
  return { cents: w.number(value.cents, "cents") };
}
function $serializeMoneyWire(value, w, at) {
  return w.object(value, at, ["cents"], $serializeMoneyWireFields);
}
function $parseMoneyWireFields(json, r) {
  return { cents: r.number(json.cents, "cents") };
}
function $parseMoneyWire(json, r, at) {
  return r.object(json, at, ["cents"], $parseMoneyWireFields);
}
function $parseEverythingOpenFields(json, r) {
  const value = { known: r.string(json.known, "known") };
  r.rest(json, ["known"], $parseString, $parseString, value);
  return value;
}
function $parseEverythingOpen(json, r, at) {
  return r.object(json, at, ["known"], $parseEverythingOpenFields, "free");
}
function $parseEverythingMixedItem(json, r, at) {
  if (json === null) return undefined;
  switch (r.kind(json)) {
    case "number": return r.number(json, at);
    case "object": switch (json.kind) {
      case "a": return $parseEverythingMixedItemA(json, r, at);
      case "b": return $parseEverythingMixedItemB(json, r, at);
    }
  }
  return r.union(json, at, $parseEverythingMixedItem, "an object whose \"kind\" is \"a\" | \"b\", or number, or null", [$parseEverythingMixedItemA, $parseEverythingMixedItemB, $parseNumber]);
}
function $parseEverythingPoint(json, r, at) {
  return r.union(json, at, $parseEverythingPoint, "Point | money", [$parsePoint, $parseMoney]);
}
function $parseEverythingNote(json, r, at) {
  if (json === null) return null;
  return r.string(json, at);
}
function $serializeEverythingOpenFields(value, w) {
  const json = { known: w.string(value.known, "known") };
  w.rest(value, ["known"], $serializeString, $serializeString, json);
  return json;
}
function $serializeEverythingOpen(value, w, at) {
  return w.object(value, at, ["known"], $serializeEverythingOpenFields);
}
function $serializeEverythingMixedItem(value, w, at) {
  if (value === undefined) return null;
  if (typeof value === "number") return w.number(value, at);
  switch (value?.kind) {
    case "a": return $serializeEverythingMixedItemA(value, w, at);
    case "b": return $serializeEverythingMixedItemB(value, w, at);
  }
  return w.union(value, at, $serializeEverythingMixedItem, "{ kind } | { kind, n } | number | null", [$serializeEverythingMixedItemA, $serializeEverythingMixedItemB, $serializeNumber]);
}
function $serializePointInstance(value, w, at) {
  return w.instance(value, at, $getPoint(), $serializePoint);
}
function $serializeEverythingPoint(value, w, at) {
  return w.union(value, at, $serializeEverythingPoint, "Point | money", [$serializePointInstance, $serializeMoney]);
}
function $serializeEverythingNote(value, w, at) {
  if (value === null) return null;
  return w.string(value, at);
}
function $parseEverythingMixedItemAFields(json, r) {
  return { kind: r.literal(json.kind, "kind", ["a"]) };
}
function $parseEverythingMixedItemA(json, r, at) {
  return r.object(json, at, ["kind"], $parseEverythingMixedItemAFields);
}
function $parseEverythingMixedItemBFields(json, r) {
  return { kind: r.literal(json.kind, "kind", ["b"]), n: r.number(json.n, "n") };
}
function $parseEverythingMixedItemB(json, r, at) {
  return r.object(json, at, ["kind", "n"], $parseEverythingMixedItemBFields);
}
function $parsePointDataFields(json, r) {
  const value = {};
  if (r.has(json.label)) value.label = r.string(json.label, "label");
  value.x = r.number(json.x, "x");
  return value;
}
function $parsePointData(json, r, at) {
  return r.object(json, at, ["label", "x"], $parsePointDataFields, "optional");
}
function $newPoint(data) {
  return $declaim.assign(new ($getPoint())(data.x), $declaim.pick(data, ["label"]));
}
function $parsePoint(json, r, at) {
  return r.custom(json, at, $parsePointData, { parse: $newPoint });
}
function $serializeEverythingMixedItemAFields(value, w) {
  return { kind: w.literal(value.kind, "kind", ["a"]) };
}
function $serializeEverythingMixedItemA(value, w, at) {
  return w.object(value, at, ["kind"], $serializeEverythingMixedItemAFields);
}
function $serializeEverythingMixedItemBFields(value, w) {
  return { kind: w.literal(value.kind, "kind", ["b"]), n: w.number(value.n, "n") };
}
function $serializeEverythingMixedItemB(value, w, at) {
  return w.object(value, at, ["kind", "n"], $serializeEverythingMixedItemBFields);
}
function $serializePointFields(value, w) {
  const json = {};
  w.optional(json, "label", value.label, $serializeString);
  w.set(json, "x", w.number(value.x, "x"));
  return json;
}
function $serializePoint(value, w, at) {
  return w.object(value, at, ["label", "x"], $serializePointFields);
};

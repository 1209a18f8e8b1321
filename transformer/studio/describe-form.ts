// From a shape to the form for its wire JSON.
import { describeKeyword, type Json, type JsonSchema } from "../../src/entries/internal.js";
import { membersOf } from "../plan/graph.js";
import { joinLines } from "../plan/keywords.js";
import type { ObjectShape, Shape } from "../plan/shape.js";
import type { Control, Form, FormType, Option } from "./form-types.js";
import { attachmentSource, isMarker, memberLabels, typeLabel } from "./type-label.js";

const ANY_JSON: Control = { kind: "text", syntax: "json" };

export function describeForm(root: Shape): Form {
  const indexes = new Map([[root, 0]]);
  const indexOf = (shape: Shape): number => {
    if (!indexes.has(shape)) indexes.set(shape, indexes.size);
    return indexes.get(shape) as number;
  };
  const form: Form = [];
  for (const shape of indexes.keys()) form.push(describeType(shape, indexOf));
  return withFiniteBlanks(form);
}

type IndexOf = (shape: Shape) => number;

function describeType(shape: Shape, indexOf: IndexOf): FormType {
  const layers = layersOf(shape);
  const keywords: JsonSchema = Object.assign(
    {},
    ...layers.map((layer) => layer.kind === "refined" && layer.keywords).reverse(),
  );
  const { description, default: initial, type, ...constraints } = keywords;
  const hints = [
    ...(type === "integer" ? [type] : []),
    ...Object.entries(constraints).map(([keyword, value]) => describeKeyword(keyword, value)),
  ];
  const control = controlOf(layers.at(-1) as Shape, indexOf);
  const isNumber = control.kind === "text" && control.syntax === "number";
  return {
    ...control,
    label: typeLabel(shape),
    description: joinLines(...layers.map((layer) => ("description" in layer ? layer.description : "")), description),
    hints: hints.length > 0 ? hints : undefined,
    initial: (initial === undefined && isNumber ? keywords.minimum : initial) as Json | undefined,
  };
}

/** A shape, and those that stand for it on the wire. The last one decides the control. */
function layersOf(shape: Shape): Shape[] {
  const inner = innerLayer(shape);
  return inner ? [shape, ...layersOf(inner)] : [shape];
}

function innerLayer(shape: Shape): Shape | undefined {
  if (shape.kind === "named") return shape.target;
  if (shape.kind === "refined" || shape.kind === "quote") return shape.base;
  if (shape.kind === "custom") return shape.wire;
  if (shape.kind === "class") return shape.fields;
  return shape.kind === "invalid" ? shape.whenWritten : undefined;
}

function controlOf(shape: Shape, indexOf: IndexOf): Control {
  const options = optionsOf(shape);
  if (options) return { kind: "choice", options };
  const listOf = (item: Shape): Control => ({ kind: "list", items: [], required: 0, rest: indexOf(item), last: [] });
  switch (shape.kind) {
    case "string":
    case "number":
    case "bigint":
    case "url":
      return { kind: "text", syntax: shape.kind };
    case "date":
      // A day is checked by the stub's decoder, as any string with a format is.
      return { kind: "text", syntax: shape.isDay ? "string" : "date" };
    case "template":
    case "oneOf":
      return { kind: "text", syntax: "string" };
    case "bytes":
      return { kind: "file", isAttachment: false };
    case "array":
    case "set":
      return listOf(shape.item);
    case "map": {
      const parts = Object.entries({ key: shape.key, value: shape.item });
      return listOf({ kind: "object", properties: parts.map(([name, shape]) => ({ name, shape, optional: false })) });
    }
    case "tuple": {
      const { items, required, rest, last } = shape;
      return {
        kind: "list",
        items: items.map(indexOf),
        required,
        rest: rest && indexOf(rest),
        last: last.map(indexOf),
      };
    }
    case "record":
      return { kind: "object", fields: [], rest: indexOf(shape.item) };
    case "object":
      return attachmentSource(shape) === "file" ? { kind: "file", isAttachment: true } : objectControl(shape, indexOf);
    case "union": {
      const isFile = (member: Shape): number => Number(attachmentSource(member) === "file");
      const members = membersOf(shape).sort((a, b) => isFile(b) - isFile(a));
      const labels = memberLabels(members);
      const labelled = members.map((target, at): Shape => ({ kind: "named", name: labels[at], target }));
      return { kind: "union", members: labelled.map(indexOf), start: 0 };
    }
    default:
      return ANY_JSON;
  }
}

/** All the values of a type, if it has only a few. */
function optionsOf(shape: Shape): Option[] | undefined {
  if (shape.kind === "literals") return shape.literals;
  if (shape.kind === "boolean") return [{ value: false }, { value: true }];
  if (shape.kind === "null" || shape.kind === "undefined") return [{ value: null }];
  if (shape.kind !== "union") return undefined;
  const groups = membersOf(shape).map((member) => optionsOf(layersOf(member).at(-1) as Shape));
  if (groups.includes(undefined)) return undefined;
  return [...new Map((groups as Option[][]).flat().map((option) => [option.value, option])).values()];
}

function objectControl({ properties, rest }: ObjectShape, indexOf: IndexOf): Control {
  const fields = properties
    .filter(({ name }) => !isMarker(name))
    .map(({ name, shape, optional, description }) => ({
      key: name,
      type: indexOf(shape),
      isOptional: optional,
      description,
    }));
  return { kind: "object", fields, rest: rest && indexOf(rest.item) };
}

/** Starts each union at its shallowest member. A type whose every value would be endless is entered as JSON. */
function withFiniteBlanks(form: Form): Form {
  const finite = new Map<number, FormType>();
  const hasBlank = (index: number): boolean => finite.has(index);
  const settled = (type: FormType): FormType | false => {
    if (type.kind === "object") return type.fields.every((one) => one.isOptional || hasBlank(one.type)) && type;
    if (type.kind === "list") return [...type.items.slice(0, type.required), ...type.last].every(hasBlank) && type;
    if (type.kind !== "union") return type;
    return type.members.some(hasBlank) && { ...type, start: type.members.findIndex(hasBlank) };
  };
  for (let count = -1; count < finite.size; ) {
    count = finite.size;
    const round = form.map((type, index) => !hasBlank(index) && settled(type));
    for (const [index, type] of round.entries()) if (type) finite.set(index, type);
  }
  return form.map(({ label }, index) => finite.get(index) ?? { ...ANY_JSON, label });
}

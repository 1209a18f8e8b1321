// A type in a few words, much as the source writes it.
import { bare } from "../plan/graph.js";
import type { ObjectShape, Shape, TupleShape } from "../plan/shape.js";

const BUILT_IN: Partial<Record<Shape["kind"], string>> = {
  url: "URL",
  bytes: "Uint8Array",
  json: "unknown",
  oneOf: "string",
};
const MOST_PARTS = 4;
const DEEPEST = 3;

export function typeLabel(shape: Shape, depth = 0): string {
  if (depth > DEEPEST) return "…";
  const inner = (part: Shape): string => typeLabel(part, depth + 1);
  switch (shape.kind) {
    case "named":
      // A registration's name is for the model.
      if (shape.target.kind === "custom" && shape.name === shape.target.registration.name) return inner(shape.target);
      return shape.name ?? typeLabel(shape.target, depth);
    case "refined":
    case "quote":
      return typeLabel(shape.base, depth);
    case "date":
      return shape.isDay ? "Date (YYYY-MM-DD)" : "Date";
    case "custom":
      return shape.registration.typeName;
    case "class":
      return shape.reference.path.join(".");
    case "invalid":
      return shape.whenWritten ? inner(shape.whenWritten) : "JSON";
    case "typeParameter":
      return shape.name;
    case "template":
      return shape.written;
    case "literals":
      return few(shape.literals.map(({ value }) => JSON.stringify(value))).join(" | ");
    case "union":
      return few(shape.members.map(inner)).join(" | ");
    case "array":
      return listLabel(inner(shape.item));
    case "set":
      return `Set<${inner(shape.item)}>`;
    case "map":
    case "record":
      return `${shape.kind === "map" ? "Map" : "Record"}<${inner(shape.key)}, ${inner(shape.item)}>`;
    case "tuple":
      return tupleLabel(shape, inner);
    case "object":
      return objectLabel(shape);
    default:
      return BUILT_IN[shape.kind] ?? shape.kind;
  }
}

function few(parts: string[]): string[] {
  return parts.length > MOST_PARTS ? [...parts.slice(0, MOST_PARTS), "…"] : parts;
}

function listLabel(item: string): string {
  return item.includes(" | ") ? `(${item})[]` : `${item}[]`;
}

function tupleLabel({ items, required, rest, last }: TupleShape, label: (shape: Shape) => string): string {
  const first = items.map((item, at) => label(item) + (at < required ? "" : "?"));
  return `[${few([...first, ...(rest ? [`...${listLabel(label(rest))}`] : []), ...last.map(label)]).join(", ")}]`;
}

/** By its keys, with the value of each that is a tag. */
function objectLabel(shape: ObjectShape): string {
  const source = attachmentSource(shape);
  if (source) return `Attachment (${source})`;
  const parts = shape.properties.map(({ name, shape, optional }) => {
    const core = bare(shape);
    const isTag = core.kind === "literals" && core.literals.length === 1;
    return name + (optional ? "?" : "") + (isTag ? `: ${typeLabel(core)}` : "");
  });
  return `{ ${few(parts).join(", ")} }`;
}

/** A label for each member of a union, no two of them the same. */
export function memberLabels(members: Shape[]): string[] {
  const labels = members.map((member) => typeLabel(member));
  return labels.map((label, at) => {
    const earlier = labels.slice(0, at).filter((other) => other === label).length;
    return earlier > 0 ? `${label} (${earlier + 1})` : label;
  });
}

/** A property by which the build knows a type. It is never set. */
export function isMarker(key: string): boolean {
  return key.startsWith("declaim.");
}

/** Which member of `Attachment` a shape is, if any. */
export function attachmentSource(shape: Shape): "file" | "URL" | undefined {
  const core = bare(shape);
  const keys = core.kind === "object" ? core.properties.map(({ name }) => name) : [];
  if (!keys.includes("declaim.attachment")) return undefined;
  const own = keys.filter((key) => !isMarker(key)).sort();
  return ({ "data,mediaType,type": "file", "type,url": "URL" } as const)[own.join() as "type,url"];
}

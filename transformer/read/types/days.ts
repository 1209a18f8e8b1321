import type { Shape } from "../../plan/shape.js";

/** The shape with the format `date` on each `Date` that it is, or is a list of. The very same shape if it has none. */
export function withDays(shape: Shape, ancestors: readonly Shape[] = []): Shape {
  if (ancestors.includes(shape)) return shape;
  const around = (inner: Shape, wrap: (inner: Shape) => Shape): Shape => {
    const result = withDays(inner, [...ancestors, shape]);
    return result === inner ? shape : wrap(result);
  };
  switch (shape.kind) {
    case "date":
      return { kind: "date", isDay: true };
    case "named":
      return around(shape.target, (target) => ({ ...shape, target }));
    case "refined":
      return around(shape.base, (base) => ({ ...shape, base }));
    case "array":
    case "set":
      return around(shape.item, (item) => ({ ...shape, item }));
    case "union": {
      const members = shape.members.map((member) => withDays(member, [...ancestors, shape]));
      return members.every((member, index) => member === shape.members[index]) ? shape : { kind: "union", members };
    }
    default:
      return shape;
  }
}

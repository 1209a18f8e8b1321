// Each realm, such as Jest's sandbox or a frame, has its own `Map`, `Date` and so on, which `instanceof` tells apart.

/** The name of a value's built-in class, such as "Map". It is "Object" for plain objects and for instances of users' classes. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** `instanceof` for a built-in class, which also holds for a value from another realm. */
export function isBuiltIn<T>(
  value: unknown,
  type: { prototype: T; name: string } & (new (...args: never) => unknown),
): value is T {
  return typeof value === "object" && (value instanceof type || tagOf(value) === type.name);
}

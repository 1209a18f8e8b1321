import fc from "fast-check";
import { expect, test, vi } from "vitest";
import type { Encoder } from "../../src/codec/encode/writer.js";
import { WIRE_FORMS } from "../../src/core/dialect.js";
import { PartialWriter, type Written } from "../../src/stream/partial-writer.js";

const nested: Encoder = (value, writer, at) => (Array.isArray(value) ? writer.array(value, at, nested) : `#${value}`);
const write = (value, encoder, written?: Written) =>
  encoder(value, new PartialWriter(WIRE_FORMS.neutral, 100, written), undefined);

test("a list is written the same whatever was written before it", () => {
  const lists = fc.array(fc.oneof(fc.nat(1), fc.array(fc.nat(1), { maxLength: 4 })), { maxLength: 4 });
  fc.assert(
    fc.property(fc.array(lists), (values) => {
      const written: Written = new WeakMap();
      for (const value of values) expect(write(value, nested, written)).toEqual(write(value, nested));
    }),
  );
});

test("a list that grows has each item written at most twice", () => {
  const [item, written] = [vi.fn(String), new WeakMap()];
  const list: Encoder = (value, writer, at) => writer.array(value, at, item);
  const items = [...Array(100).keys()];
  const last = items.map((index) => write(items.slice(0, index + 1), list, written)).at(-1);
  expect(last).toEqual(items.map(String));
  expect(item.mock.calls.length).toBeLessThanOrEqual(200);
});

// A `Date` with `@format date`: a day of the calendar. These are no methods of `Reader` and `Writer`, so that other bundles drop them.
import { _isFormatDate } from "typia/lib/internal/_isFormatDate";
import type { Reader } from "./decode/reader.js";
import type { At } from "./decode/walker.js";
import type { Writer } from "./encode/writer.js";

const EXPECTED = 'a date with no time, such as "2026-01-31"';
const DAY = /^\d{4}-\d\d-\d\d$/;
/** The same day, as a `Date` with no format is written. */
const UTC_MIDNIGHT = /^\d{4}-\d\d-\d\dT00:00:00(?:\.0+)?(?:Z|\+00:00)$/;

/** Gives the day's midnight in UTC, as `new Date("2026-01-31")` does. */
export function parseDay(json: unknown, reader: Reader, at: At): Date | undefined {
  if (typeof json === "string" && !DAY.test(json)) {
    if (reader.allowsTimeInDay || (reader.lenient && UTC_MIDNIGHT.test(json))) return reader.date(json, at);
  }
  const day = reader.template(json, at, DAY, EXPECTED);
  if (day === undefined) return undefined;
  return _isFormatDate(day) ? reader.date(`${day}T00:00:00Z`, at) : reader.fail(json, at, "a date that exists");
}

/** Takes a midnight in UTC, or in the local zone, as `new Date(2026, 0, 31)` gives. Any other moment is in two days. */
export function serializeDay(value: unknown, writer: Writer, at: At): string | undefined {
  const text = writer.date(value, at) as string | undefined;
  if (text === undefined || UTC_MIDNIGHT.test(text)) return text?.slice(0, 10);
  const date = new Date(text);
  if (new Date(text).setHours(0, 0, 0, 0) !== date.getTime()) {
    return writer.fail(
      value,
      at,
      "a Date at midnight, in UTC or in the local zone, as its type has @format date",
      text,
    );
  }
  const day = new Date(0);
  day.setUTCFullYear(date.getFullYear(), date.getMonth(), date.getDate());
  return day.toJSON().slice(0, 10);
}

// The tests of constraints, for generated code and run-time schemas, under the names that typia's tags use.
import { _isFormatUrl } from "typia/lib/internal/_isFormatUrl";
import { fingerprint } from "./decode/equality.js";

export { _isFormatByte as isFormatByte } from "typia/lib/internal/_isFormatByte";
export { _isFormatDate as isFormatDate } from "typia/lib/internal/_isFormatDate";
export { _isFormatDateTime as isFormatDateTime } from "typia/lib/internal/_isFormatDateTime";
export { _isFormatDuration as isFormatDuration } from "typia/lib/internal/_isFormatDuration";
export { _isFormatEmail as isFormatEmail } from "typia/lib/internal/_isFormatEmail";
export { _isFormatHostname as isFormatHostname } from "typia/lib/internal/_isFormatHostname";
export { _isFormatIdnEmail as isFormatIdnEmail } from "typia/lib/internal/_isFormatIdnEmail";
export { _isFormatIdnHostname as isFormatIdnHostname } from "typia/lib/internal/_isFormatIdnHostname";
export { _isFormatIpv4 as isFormatIpv4 } from "typia/lib/internal/_isFormatIpv4";
export { _isFormatIpv6 as isFormatIpv6 } from "typia/lib/internal/_isFormatIpv6";
export { _isFormatIri as isFormatIri } from "typia/lib/internal/_isFormatIri";
export { _isFormatIriReference as isFormatIriReference } from "typia/lib/internal/_isFormatIriReference";
export { _isFormatJsonPointer as isFormatJsonPointer } from "typia/lib/internal/_isFormatJsonPointer";
export { _isFormatPassword as isFormatPassword } from "typia/lib/internal/_isFormatPassword";
export { _isFormatRegex as isFormatRegex } from "typia/lib/internal/_isFormatRegex";
export { _isFormatRelativeJsonPointer as isFormatRelativeJsonPointer } from "typia/lib/internal/_isFormatRelativeJsonPointer";
export { _isFormatTime as isFormatTime } from "typia/lib/internal/_isFormatTime";
export { _isFormatUri as isFormatUri } from "typia/lib/internal/_isFormatUri";
export { _isFormatUriReference as isFormatUriReference } from "typia/lib/internal/_isFormatUriReference";
export { _isFormatUriTemplate as isFormatUriTemplate } from "typia/lib/internal/_isFormatUriTemplate";
export { _isFormatUuid as isFormatUuid } from "typia/lib/internal/_isFormatUuid";
export { _isMultipleOf as isMultipleOf } from "typia/lib/internal/_isMultipleOf";
export { _isTypeFloat as isTypeFloat } from "typia/lib/internal/_isTypeFloat";
export { _isTypeInt8 as isTypeInt8 } from "typia/lib/internal/_isTypeInt8";
export { _isTypeInt16 as isTypeInt16 } from "typia/lib/internal/_isTypeInt16";
export { _isTypeInt32 as isTypeInt32 } from "typia/lib/internal/_isTypeInt32";
export { _isTypeInt64 as isTypeInt64 } from "typia/lib/internal/_isTypeInt64";
export { _isTypeInt64Bigint as isTypeInt64Bigint } from "typia/lib/internal/_isTypeInt64Bigint";
export { _isTypeUint8 as isTypeUint8 } from "typia/lib/internal/_isTypeUint8";
export { _isTypeUint16 as isTypeUint16 } from "typia/lib/internal/_isTypeUint16";
export { _isTypeUint32 as isTypeUint32 } from "typia/lib/internal/_isTypeUint32";
export { _isTypeUint64 as isTypeUint64 } from "typia/lib/internal/_isTypeUint64";
export { _isTypeUint64Bigint as isTypeUint64Bigint } from "typia/lib/internal/_isTypeUint64Bigint";
export { _stringLength as stringLength } from "typia/lib/internal/_stringLength";

/** typia's pattern takes quadratic time, and RFC 9110 asks for no more than this length. */
export function isFormatUrl(text: string): boolean {
  return text.length <= 8000 && _isFormatUrl(text);
}

/** typia's own compares every pair of items, which takes quadratic time. */
export function isUniqueItems(items: unknown): boolean {
  return !Array.isArray(items) || new Set(items.map((item) => fingerprint(item))).size === items.length;
}

/** A custom validator that throws has refused the value. */
export function holds(test: () => unknown): boolean {
  try {
    return Boolean(test());
  } catch {
    return false;
  }
}

export function countKeys(value: object): number {
  return Object.keys(value).length;
}

import * as predicates from "../predicates.js";

const NAMES = [
  ...["byte", "date", "date-time", "duration", "email", "hostname", "idn-email", "idn-hostname", "ipv4", "ipv6", "iri"],
  ...[
    "iri-reference",
    "json-pointer",
    "regex",
    "relative-json-pointer",
    "time",
    "uri",
    "uri-reference",
    "uri-template",
    "uuid",
  ],
];

type Test = (text: string) => boolean;

/** The formats that are checked, by the same predicates as in compiled types. Any other is an annotation. */
export const FORMATS = new Map<unknown, Test>(
  NAMES.map((name) => {
    const predicate = `is-format-${name}`.replace(/-(.)/g, (_, first: string) => first.toUpperCase());
    return [name, Reflect.get(predicates, predicate) as Test];
  }),
);

// Keeps keys out of what a worker reports: the studio's page, and the errors that commands print.
import { isObject } from "../../src/entries/internal.js";

const SECRET_NAME = /key(?!board|map|ring|word|cloak)|token(?!iz)|secret|passw|credential|auth(?!or(?!iz))|cookie/i;
/** `AUTH_PROVIDER` or `TOKEN_URL` is a setting, which is secret only if its value has a random part. */
const SETTING_NAME =
  /[_-](provider|type|method|mode|scheme|strategy|algorithm|ur[li]|endpoint|host|domain|issuer|audience|realm|region|scopes?|name|user(name)?|prefix|sock|enabled|limit|length|ttl|expiry|timeout)$/i;
const RANDOM_PART = /(?=[A-Za-z]{0,64}\d)(?=\d{0,64}[A-Za-z])[A-Za-z\d]{12}|(?:[a-z]+[A-Z]+){4}|[\da-f]{8}-[\da-f]{4}-/;
/** What images and templates ship with. Such a value guards nothing, and is a word that a prompt may well hold. */
const USUAL_DEFAULT =
  /^(password|postgres(ql)?|change[-_]?(me|it|this)|placeholder|localhost|development|production|disabled|undefined|minioadmin|not[-_ ]needed|lm-studio)$/i;
/** Such as `development-secret`. Its start or its end alone is ordinary text. */
const PLAIN_WORDS = /^[a-z]{1,14}([-_ .][a-z]{1,14})*$/;
/** Shorter values are placeholders, such as "ollama". */
const SHORTEST = 8;
/** A message may quote only the start or the end of a long value. */
const TELLING_PART = 12;
const MARK = "[redacted]";

/** Keys that are written in code, by the forms that providers give them, and passwords in URLs. */
const KNOWN_FORMS: [string, RegExp][] = [
  [
    "text in the form of an API key",
    /\b(?:(?:sk|xai)-(?=[\w-]*\d)[\w-]{20,}|(?:gsk|hf)_[A-Za-z\d]{20,}|AIza[\w-]{30,})|(?<=\bBearer )(?=[\w.~+/-]*\d)[\w.~+/-]{16,}/g,
  ],
  ["a password in a URL", /(?<=:\/\/[^\s/:@]{0,64}:)[^\s/@]{1,256}(?=@)/g],
];

function isSecret(name: string, value: string): boolean {
  if (!SECRET_NAME.test(name) || value.length < SHORTEST) return false;
  if (SETTING_NAME.test(name)) return RANDOM_PART.test(value);
  // As in `KEYCLOAK_PASSWORD=keycloak`: to name the variable would give the value away.
  return !USUAL_DEFAULT.test(value) && !name.toLowerCase().includes(value.toLowerCase());
}

export class Secrets {
  /** Each spelling of a secret, and the words for it. */
  private readonly values = new Map<string, string>();

  constructor() {
    this.learn(Object.entries(process.env));
  }

  /** Takes variables or headers. One that is later removed stays secret. */
  learn(entries: Iterable<[string, string | undefined]>): void {
    for (const [name, given = ""] of entries) {
      const value = given.replace(/^(Bearer|Basic) /i, "").trim();
      if (!isSecret(name, value) || this.values.has(value)) continue;
      const label = `the value of ${entries instanceof Headers ? `the header ${name}` : name}`;
      for (const form of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)])
        this.values.set(form, label);
    }
  }

  /**
   * A copy of JSON data. With `isUnfinished`, a text that ends in the start of a key loses that too.
   * `hidden` gets the words for each secret that was found.
   */
  redact<Data>(data: Data, isUnfinished = false, hidden = new Set<string>()): Data {
    // The user's code may have loaded more variables since the last time.
    this.learn(Object.entries(process.env));
    const clean = (inner: unknown): unknown => {
      if (typeof inner === "string") return this.redactText(inner, isUnfinished, hidden);
      if (Array.isArray(inner)) return inner.map(clean);
      if (!isObject(inner)) return inner;
      return Object.fromEntries(
        Object.entries(inner).map(([key, value]) => [this.redactText(key, false, hidden), clean(value)]),
      );
    };
    return clean(data) as Data;
  }

  /** The words for each secret that JSON data holds. */
  namesIn(data: unknown): string[] {
    const hidden = new Set<string>();
    this.redact(data, false, hidden);
    return [...hidden];
  }

  private redactText(text: string, isUnfinished: boolean, hidden: Set<string>): string {
    if (text.length < SHORTEST) return text;
    let rest = text;
    const change = (changed: string, label: string): void => {
      if (changed !== rest) hidden.add(label);
      rest = changed;
    };
    for (const [secret, label] of this.values) change(rest.replaceAll(secret, MARK), label);
    for (const [secret, label] of this.values) change(withoutParts(rest, secret), label);
    for (const [label, form] of KNOWN_FORMS) change(rest.replace(form, MARK), label);
    // This may be the start of an ordinary word, so nothing is said of it.
    if (isUnfinished) for (const secret of this.values.keys()) rest = withoutStart(rest, secret);
    return rest;
  }
}

/** A variable such as GOOGLE_APPLICATION_CREDENTIALS holds a path, whose start is that of every stack frame. */
function isPath(secret: string): boolean {
  return /^([a-z]:)?[\\/]|:\/\//i.test(secret);
}

function withoutParts(text: string, secret: string): string {
  if (isPath(secret) || PLAIN_WORDS.test(secret)) return text;
  const [start, end] = [secret.slice(0, TELLING_PART), secret.slice(-TELLING_PART)];
  let rest = text;
  for (let length = secret.length - 1; length >= TELLING_PART && (rest.includes(start) || rest.includes(end)); length--)
    rest = rest.replaceAll(secret.slice(0, length), MARK).replaceAll(secret.slice(-length), MARK);
  return rest;
}

function withoutStart(text: string, secret: string): string {
  const longest = PLAIN_WORDS.test(secret) ? secret.length : TELLING_PART;
  for (let length = longest - 1; length > 3 && !isPath(secret); length--) {
    if (text.endsWith(secret.slice(0, length))) return text.slice(0, -length);
  }
  return text;
}

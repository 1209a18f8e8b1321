import { type Model, PROVIDER_ENTRIES, parseModelName, SetupError } from "../../src/entries/internal.js";

export function nameOf({ provider, name }: Model): string {
  return `${provider}:${name}`;
}

/** The model that `provider:name` stands for. Without a text, none. */
export function modelNamed(text: string | undefined): Model | undefined {
  if (!text) return undefined;
  const named = parseModelName(text);
  if (named) return require(named.entry)[named.provider](named.name);
  const providers = Object.keys(PROVIDER_ENTRIES).join(", ");
  throw new SetupError(`The model "${text}" must be provider:name. The providers are ${providers}.`);
}

import { dirname, relative } from "node:path";

/** The `paths` of a `tsconfig.json`, with absolute targets. */
export type Aliases = [pattern: string, targets: string[]][];

/** The relative specifiers that an alias may stand for. As for the compiler, the longest start that matches wins. */
export function expandAlias(specifier: string, importer: string, aliases: Aliases): string[] {
  const matches = aliases.flatMap(([pattern, targets]) => {
    const [start = "", end] = pattern.split("*");
    if (end === undefined) return specifier === pattern ? [{ rank: Number.MAX_SAFE_INTEGER, targets }] : [];
    if (!specifier.startsWith(start) || !specifier.slice(start.length).endsWith(end)) return [];
    const middle = specifier.slice(start.length, specifier.length - end.length);
    return [{ rank: start.length, targets: targets.map((target) => target.replace("*", () => middle)) }];
  });
  const [best] = matches.sort((a, b) => b.rank - a.rank);
  return (best?.targets ?? [])
    .filter((target) => !/\.d\.[cm]?ts$/.test(target))
    .map((target) => `./${relative(dirname(importer), target).replaceAll("\\", "/")}`);
}

// A JavaScript pattern, rewritten for RE2 with the same meaning.
import { RE2JS } from "re2js";
import { checkLimit } from "./limits.js";

export interface Translation {
  text: string;
  /** About the number of characters that it matches once each repeat is written out. */
  size: number;
  /** RE2 can look behind, but not ahead. So a pattern that looks ahead is mirrored, and matches the mirrored text. */
  isMirrored: boolean;
}

interface Piece extends Omit<Translation, "isMirrored"> {
  /** The product of its nested repeat counts. */
  copies: number;
}

/** RE2 refuses a count, or a product of nested counts, above this. */
const MOST_COPIES = 1000;

const ESCAPE = String.raw`[pPu]\{[\w=]+\}|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u\w{4}|x\w\w|c[a-zA-Z]|0[0-7]{0,2}`;
const CHARACTER = String.raw`\\(?:${ESCAPE}|.)|.`;
const CLASS_MEMBER = new RegExp(`(${CHARACTER})(?:-(${CHARACTER}))?`, "gsu");
const ATOM = String.raw`\((?:\?(?:<?[=!]|<[^>]*>|.))?|\[(?:\\.|[^\]\\])*\]|${CHARACTER}`;
const TOKEN = new RegExp(String.raw`(${ATOM})(?:([*+?]|\{\d+(?:,\d*)?\})\??)?`, "gsu");

/** Takes a pattern that `RegExp` accepts. Throws the reason if RE2 has no way to say it. */
export function translate(source: string): Translation {
  const tokens = [...source.matchAll(TOKEN)];
  const isMirrored = tokens.some(([, atom]) => atom === "(?=" || atom === "(?!");
  let next = 0;

  const group = (depth: number): Piece => {
    checkLimit("depth", depth);
    const branches: Piece[][] = [[]];
    for (let token = tokens[next++]; token && token[1] !== ")"; token = tokens[next++]) {
      const atom = token[1] as string;
      if (atom === "|") {
        branches.push([]);
        continue;
      }
      const piece = atom.startsWith("(")
        ? enclosed(opening(atom, isMirrored), group(depth + 1))
        : { text: single(atom, isMirrored), size: 1, copies: 1 };
      // After a group, the last token read is its closing bracket.
      const quantifier = tokens[next - 1]?.[2];
      branches.at(-1)?.push(quantifier ? repeated(piece, quantifier) : piece);
    }
    const all = branches.flat();
    const size = all.reduce((sum, piece) => sum + piece.size, branches.length);
    checkLimit("patterns", size);
    const texts = branches.map((pieces) => (isMirrored ? pieces.reverse() : pieces).map(({ text }) => text).join(""));
    return { text: texts.join("|"), size, copies: all.reduce((most, { copies }) => Math.max(most, copies), 1) };
  };

  const { text, size } = group(0);
  return { text, size, isMirrored };
}

function opening(atom: string, isMirrored: boolean): string {
  if (atom === "(?=" || atom === "(?!") return `(?<${atom[2]}`;
  if (atom === "(?<=" || atom === "(?<!") {
    if (isMirrored) throw new Error("it looks both ahead and behind");
    return atom;
  }
  if (/^\(\?[^:<]/.test(atom)) throw new Error("it sets a flag");
  return "(?:";
}

function enclosed(start: string, piece: Piece): Piece {
  return { ...piece, text: `${start}${piece.text})` };
}

function repeated({ text, size, copies }: Piece, quantifier: string): Piece {
  if (!quantifier.startsWith("{")) return { text: text + quantifier, size, copies };
  const [least = 0, most = least] = quantifier.split(",").map((bound) => Number(/\d+/.exec(bound)?.[0] ?? Infinity));
  const count = Math.max(most === Infinity ? least : most, 1);
  const step = Math.floor(MOST_COPIES / copies);
  checkLimit("patterns", size * count);
  const exactly = (times: number): string =>
    `${text}{${step}}`.repeat(Math.floor(times / step)) + (times % step > 0 ? `${text}{${times % step}}` : "");
  const upTo = (times: number): string =>
    times > step ? `(?:${text}{${step}}${upTo(times - step)}|${text}{0,${step - 1}})` : `${text}{0,${times}}`;
  return {
    text: exactly(least) + (most === Infinity ? `${text}*` : most > least ? upTo(most - least) : ""),
    size: size * (most === Infinity ? least + 1 : most - least > step ? 2 * count : count),
    copies: copies * Math.min(count, step),
  };
}

/** An assertion, or what matches one character. */
function single(atom: string, isMirrored: boolean): string {
  if (atom === "^" || atom === "$") return (atom === "^") === isMirrored ? "$" : "^";
  if (atom === "\\b" || atom === "\\B") return atom;
  if (atom === ".") return String.raw`[^\n\r\x{2028}\x{2029}]`;
  if (!atom.startsWith("[")) return RE2JS.translateRegExp(`[${character(atom)}]`);
  const start = atom.startsWith("[^") ? "[^" : "[";
  const members = atom.slice(start.length, -1).replace(CLASS_MEMBER, (_, from: string, to?: string) => {
    if (to === undefined) return character(from);
    // In `[\w-.]`, the hyphen stands for itself.
    const isRange = ![from, to].some((end) => /^\\[dsw]/i.test(end));
    return character(from) + (isRange ? "-" : "\\-") + character(to);
  });
  return RE2JS.translateRegExp(`${start}${members}]`);
}

/** As it is written inside a class. */
function character(given: string): string {
  // RE2 lacks this property, which is in zod's pattern for an emoji.
  if (given === "\\p{Regional_Indicator}") return "\\x{1F1E6}-\\x{1F1FF}";
  if (/^\\[pP]\{/.test(given)) return `${given.slice(0, 3)}${propertyName(given.slice(3, -1))}}`;
  if (/^\\(?:[dDsSwWtnvfr]|[uxc].)/.test(given)) return given;
  if (/^\\[1-9k]/.test(given)) throw new Error("it refers back to a group");
  const literal = given.startsWith("\\") ? given.slice(1) : given;
  const code = given === "\\b" ? 8 : given.startsWith("\\0") ? Number.parseInt(literal, 8) : literal.codePointAt(0);
  return `\\x{${code?.toString(16)}}`;
}

/** RE2 knows Unicode's general categories by their short names alone. */
const CATEGORIES = `
  Letter=L Cased_Letter=LC Uppercase_Letter=Lu Lowercase_Letter=Ll Titlecase_Letter=Lt Modifier_Letter=Lm Other_Letter=Lo
  Mark=M Nonspacing_Mark=Mn Spacing_Mark=Mc Enclosing_Mark=Me Number=N Decimal_Number=Nd digit=Nd Letter_Number=Nl
  Other_Number=No Punctuation=P punct=P Connector_Punctuation=Pc Dash_Punctuation=Pd Open_Punctuation=Ps
  Close_Punctuation=Pe Initial_Punctuation=Pi Final_Punctuation=Pf Other_Punctuation=Po Symbol=S Math_Symbol=Sm
  Currency_Symbol=Sc Modifier_Symbol=Sk Other_Symbol=So Separator=Z Space_Separator=Zs Line_Separator=Zl
  Paragraph_Separator=Zp Other=C Control=Cc Format=Cf Surrogate=Cs Private_Use=Co Unassigned=Cn ASCII=Ascii`;

function propertyName(given: string): string {
  const name = given.replace(/^(?:Script|sc|General_Category|gc)=/, "");
  return CATEGORIES.split(` ${name}=`)[1]?.split(/\s/)[0] ?? name;
}

import { Characters, WORD_BREAK } from "../codec/characters.js";
import { type Grammar, literal } from "../schema/grammar.js";
import { type Moves, suffixAutomaton } from "../schema/suffix-automaton.js";

/** A longer text gets no grammar of its own, and its quotes are only checked. */
export const LONGEST_TEXT = 51_200;

const QUOTATION_MARK = literal('"');

/** A symbol of the automaton is one of these marks, for whether a passage may start or end there, and then a character. */
const [BOUNDARY, INSIDE] = ["|", "+"];

/**
 * Adds the rules for a JSON string that is a passage of a text, and gives the name of the first. Each rule is a state
 * of a suffix automaton, so llama.cpp follows one path however often the passage's start occurs in the text.
 */
export function passageRule(grammar: Grammar, text: string): string {
  if (text.length > LONGEST_TEXT) return "string";
  const characters = new Characters(text);
  // A grammar must allow something. The check refuses this.
  if (characters.plain.length === 0) return literal('""');

  const expressions = expressionsOf(characters, grammar);
  const symbols = characters.plain.map((plain, index) => (characters.isBoundary(index) ? BOUNDARY : INSIDE) + plain);
  // The last symbol, with no character, is the end of the text.
  const states = suffixAutomaton([...symbols, BOUNDARY]);
  const isBreak = (symbol: string): boolean => symbol.slice(1) === " " || symbol.slice(1) === WORD_BREAK;
  // A passage is not empty, and neither starts nor ends with white space.
  const unfinished = new Set([0]);
  const start = states[0] as Moves;
  for (const symbol of start.keys()) if (!symbol.startsWith(BOUNDARY) || isBreak(symbol)) start.delete(symbol);

  // Only the states that a passage can reach get a rule.
  const numbers = new Map([[0, 0]]);
  for (const state of numbers.keys()) {
    for (const [symbol, next] of states[state] as Moves) {
      if (isBreak(symbol)) unfinished.add(next);
      if (symbol !== BOUNDARY && !numbers.has(next)) numbers.set(next, numbers.size);
    }
  }
  const first = grammar.rules([...numbers.keys()], (state, _, nameOf) => {
    const moves = [...(states[state] as Moves)];
    const next = moves
      .filter(([symbol]) => symbol !== BOUNDARY)
      .map(([symbol, target]) => `${expressions.get(symbol.slice(1))} ${nameOf(numbers.get(target) as number)}`);
    const mayEnd = !unfinished.has(state) && moves.some(([symbol]) => symbol.startsWith(BOUNDARY));
    return (mayEnd ? [...next, QUOTATION_MARK] : next).join(" | ");
  });
  return grammar.rule(`${QUOTATION_MARK} ${first}`);
}

/**
 * For each plain character, an expression for all of its spellings. A model that wants a space for a line break, or a
 * straight quote for a curly one, would otherwise stop short.
 */
function expressionsOf(characters: Characters, grammar: Grammar): Map<string, string> {
  const spellings = new Map<string, Set<string>>();
  for (const [index, plain] of characters.plain.entries()) {
    const known = spellings.get(plain) ?? new Set(plain === WORD_BREAK ? ["", "-", "- "] : [plain]);
    spellings.set(plain, known.add(characters.written(index)));
  }
  const expressions = new Map<string, string>();
  for (const [plain, all] of spellings) {
    const body = [...all].map((spelling) => literal(JSON.stringify(spelling).slice(1, -1))).join(" | ");
    expressions.set(plain, all.size > 1 ? grammar.rule(body) : body);
  }
  return expressions;
}

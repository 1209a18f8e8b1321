// Reads GBNF, so that grammars can be tried on text without llama.cpp. Slow, and only for short texts.
const TOKEN = /"(?:\\.|[^"\\])*"|\[(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|[\w-]+|\S/g;

type Matcher = (text: string, starts: number[]) => number[];

const unique = (positions: number[]) => [...new Set(positions)];

export function matches(grammar: string, text: string): boolean {
  const rules = new Map<string, Matcher>();
  for (const line of grammar.split("\n").filter(Boolean)) {
    const [, name, body] = /^([\w-]+) ::= (.*)$/s.exec(line);
    rules.set(name, choice(body.match(TOKEN) ?? []));
  }
  return rules.get("root")(text, [0]).includes(text.length);

  function choice(tokens: string[]): Matcher {
    const options: Matcher[][] = [[]];
    for (let token = tokens.shift(); token !== undefined && token !== ")"; token = tokens.shift()) {
      const steps = options.at(-1);
      if (token === "|") options.push([]);
      else if (/^[?*+{]/.test(token)) steps.push(repeated(steps.pop(), token));
      else steps.push(token === "(" ? choice(tokens) : atom(token));
    }
    return (text, starts) =>
      starts.length === 0 ? [] : unique(options.flatMap((steps) => steps.reduce((at, step) => step(text, at), starts)));
  }

  function atom(token: string): Matcher {
    if (token.startsWith('"')) {
      const literal = JSON.parse(token);
      return (text, starts) => starts.filter((at) => text.startsWith(literal, at)).map((at) => at + literal.length);
    }
    if (!token.startsWith("[")) return (text, starts) => rules.get(token)(text, starts);
    const set = new RegExp(token);
    return (text, starts) => starts.filter((at) => set.test(text.charAt(at))).map((at) => at + 1);
  }
}

function repeated(step: Matcher, token: string): Matcher {
  const [min, max = min] = ({ "?": "0,1", "*": "0,", "+": "1," }[token] ?? token.slice(1, -1)).split(",");
  return (text, starts) => {
    const ends = [];
    for (let count = 0, at = starts; at.length > 0 && count <= Number(max || Infinity); count++) {
      if (count >= Number(min)) ends.push(...at);
      at = step(text, at);
    }
    return unique(ends);
  };
}

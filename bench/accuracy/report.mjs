// The tables and the chart of an accuracy run. `results` has, for each task, its rows with their tallies.
import { table } from "../report.mjs";
import { NEAREST, PLAIN, TUNED, TUNED_LABEL } from "./rows.mjs";
import { f1, interval, total } from "./score.mjs";

const fixed = (number) => number.toFixed(2);
const signed = (number) => (number >= 0 ? "+" : "") + fixed(number);
const withInterval = (tallies) => `${fixed(f1(tallies))} (${interval(tallies).map(fixed).join(" to ")})`;

export function describeTask({ task, rows }) {
  const hasSlots = task.kind === "slots";
  const lines = rows.map(({ name, tallies, promptTokens }) => [
    name,
    withInterval(tallies),
    ...(hasSlots ? [`${total(tallies, "invented")} of ${total(tallies, "given")}`] : []),
    total(tallies, "failed"),
    Math.round(promptTokens / tallies.length).toLocaleString("en"),
  ]);
  const heading = [`${task.name}, ${task.test.length} cases`, "F1 (95%)"];
  const notes = rows.flatMap(({ name, note }) => (note ? `${name}: ${note}.` : []));
  return [
    table([[...heading, ...(hasSlots ? ["Values not in the text"] : []), "Failed calls", "Prompt tokens"], ...lines]),
    notes.join(" "),
  ]
    .join("\n\n")
    .trim();
}

/** How far the last row is ahead of the first. */
export function describeLead({ rows }) {
  if (rows.length < 2) return "";
  const [first, last] = [rows[0].tallies, rows.at(-1).tallies];
  const bounds = interval(last, first).map(signed).join(" to ");
  return `The second row's lead is ${signed(f1(last) - f1(first))} (${bounds}).`;
}

export function describeTargets(results) {
  const lines = results.flatMap(({ task, rows }) => {
    const own = (name) => rows.find((row) => row.name === name)?.tallies;
    const lead = (what, name, peers, isMet) => {
      const [best] = peers.toSorted((a, b) => f1(b.tallies) - f1(a.tallies));
      if (!own(name) || !best) return undefined;
      const gap = f1(own(name)) - f1(best.tallies);
      const bounds = interval(own(name), best.tallies).map(signed).join(" to ");
      return [what, `${signed(gap)} (${bounds}) against "${best.name}"`, isMet(gap)];
    };
    const peers = rows.filter(({ peer }) => peer);
    const plainPeers = peers.filter(({ peer }) => peer === "plain");
    const tuned = own(TUNED);
    return [
      lead("with no examples, no worse than the best plain peer", PLAIN, plainPeers, (gap) => gap >= 0),
      tuned && ["tuned, F1 of at least 0.75", fixed(f1(tuned)), f1(tuned) >= 0.75],
      lead("tuned, ahead of every peer", TUNED, peers, (gap) => gap > 0),
      tuned && ["tuned, no value that is not in the text", total(tuned, "invented"), total(tuned, "invented") === 0],
      lead(`tuned, ahead of ${NEAREST.toLowerCase()}`, TUNED_LABEL, peers, (gap) => gap > 0),
    ]
      .filter(Boolean)
      .map(([what, measured, isMet]) => [`${task.name}: ${what}`, measured, isMet ? "met" : "**missed**"]);
  });
  return table([["Target", "Measured (95%)", ""], ...lines]);
}

const [LEFT, WIDTH, LINE] = [210, 440, 24];

/** A bar for each row's F1, with its interval, as SVG. */
export function chart(results) {
  const x = (figure) => Math.round(LEFT + figure * WIDTH);
  const text = (words) => words.replaceAll("`", "").replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  let y = 26;
  const shapes = results.flatMap(({ task, rows }) => {
    y += 1.5 * LINE;
    const title = `  <text x="16" y="${y}" font-weight="bold">${text(task.name)}</text>`;
    const bars = rows.map(({ name, peer, tallies }) => {
      const [low, high] = interval(tallies).map(x);
      y += LINE;
      return `  <text x="${LEFT - 10}" y="${y}" text-anchor="end">${text(name)}</text>
  <rect x="${LEFT}" y="${y - 13}" width="${x(f1(tallies)) - LEFT}" height="16" fill="${peer ? "#afb8c1" : "#54aeff"}"/>
  <path d="M${low} ${y - 9}v8m0-4H${high}m0-4v8" stroke="#1f2328" fill="none"/>
  <text x="${high + 8}" y="${y}">${fixed(f1(tallies))}</text>`;
    });
    return [title, ...bars];
  });
  const title = "F1 on test cases, with 95% intervals. Longer is better.";
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 ${y + LINE}" width="720" font-family="sans-serif" font-size="14" fill="#1f2328">
  <title>${title}</title>
  <rect width="720" height="${y + LINE}" fill="#fff"/>
  <text x="16" y="26" font-size="16" font-weight="bold">${title}</text>
${shapes.join("\n")}
</svg>
`;
}

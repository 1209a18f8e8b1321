// The error among the surest test answers, against their share of all.
const [LEFT, TOP, WIDTH, HEIGHT] = [64, 48, 480, 260];
const COLOURS = ["#0969da", "#bc4c00", "#1a7f37", "#8250df"];
const TICKS = [0, 0.2, 0.4, 0.6, 0.8, 1];
/** Fewer answers than this give only noise. */
const FEWEST = 10;

const x = (share) => Math.round(LEFT + share * WIDTH);
const y = (error) => Math.round(TOP + (1 - error) * HEIGHT);
const errorOf = (answers) => answers.filter(({ isRight }) => !isRight).length / answers.length;

/** As SVG, with a line for each task, and a dot where its calibration cuts. */
export function errorChart(results) {
  const grid = TICKS.map(
    (tick) => `  <path d="M${LEFT} ${y(tick)}h${WIDTH}" stroke="#d0d7de"/>
  <text x="${LEFT - 8}" y="${y(tick) + 5}" text-anchor="end">${tick * 100}%</text>
  <text x="${x(tick)}" y="${y(0) + 20}" text-anchor="middle">${tick * 100}%</text>`,
  );
  const lines = results.map(({ task, probabilities, sure }, at) => {
    const ranked = probabilities.toSorted((a, b) => b.score - a.score);
    const point = (answers) => [x(answers.length / ranked.length), y(errorOf(answers))];
    const points = ranked.map((_, last) => point(ranked.slice(0, last + 1))).slice(FEWEST - 1);
    const colour = COLOURS[at % COLOURS.length];
    const name = task.name.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const [cx, cy] = point(sure);
    return `  <polyline points="${points.join(" ")}" fill="none" stroke="${colour}" stroke-width="2"/>
  <text x="${x(1) + 16}" y="${TOP + 20 * (at + 1)}" fill="${colour}">${name}</text>
  ${sure.length > 0 ? `<circle cx="${cx}" cy="${cy}" r="5" fill="${colour}"/>` : ""}`.trimEnd();
  });
  const title = "Error of the surest test answers. A dot is the calibrated cut.";
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 ${y(0) + 56}" width="720" font-family="sans-serif" font-size="14" fill="#1f2328">
  <title>${title}</title>
  <rect width="720" height="${y(0) + 56}" fill="#fff"/>
  <text x="16" y="26" font-size="16" font-weight="bold">${title}</text>
  <text x="${x(0.5)}" y="${y(0) + 44}" text-anchor="middle">Share answered, surest first</text>
${[...grid, ...lines].join("\n")}
</svg>
`;
}

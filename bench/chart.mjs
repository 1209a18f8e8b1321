import { round } from "./report.mjs";

const [LEFT, WIDTH, TOP, LINE] = [110, 380, 62, 30];

/** A bar for each library's CPU time, as SVG. The scale is linear, so the smallest bars are hairlines. */
export function chart(title, results) {
  const bars = Object.entries(results)
    .filter(([, result]) => result)
    .sort(([, a], [, b]) => a.figure - b.figure);
  const most = bars.at(-1)[1].figure;
  const shapes = bars.map(([name, { figure, partials }], index) => {
    const [y, width] = [TOP + index * LINE, Math.max(1, Math.round((figure / most) * WIDTH))];
    const [weight, colour] = name === "declaim" ? ["bold", "#0969da"] : ["normal", "#8c959f"];
    return `  <g font-weight="${weight}">
    <text x="${LEFT - 10}" y="${y + 15}" text-anchor="end">${name}</text>
    <rect x="${LEFT}" y="${y}" width="${width}" height="20" fill="${colour}"/>
    <text x="${LEFT + width + 8}" y="${y + 15}">${round(figure)} ms, ${partials.toLocaleString("en")} partials</text>
  </g>`;
  });
  const height = TOP + bars.length * LINE + 8;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 ${height}" width="720" font-family="sans-serif" font-size="14" fill="#1f2328">
  <title>${title}</title>
  <rect width="720" height="${height}" fill="#fff"/>
  <text x="16" y="26" font-size="16" font-weight="bold">${title}</text>
  <text x="16" y="46" fill="#59636e">CPU time of the client. Shorter is better.</text>
${shapes.join("\n")}
</svg>
`;
}

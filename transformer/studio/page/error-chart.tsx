import type { JSX } from "preact";
import { percent } from "../../../src/entries/internal-browser.js";
import type { ErrorCurve } from "../review-types.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [420, 230, 44, 402, 22, 190];
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const TOPS = [0.02, 0.04, 0.08, 0.12, 0.2, 0.4, 0.6, 0.8, 1];

/** How often the surest answers are wrong, as more and more of them are taken. */
export function ErrorChart({ curve, before }: { curve: ErrorCurve; before?: ErrorCurve }): JSX.Element {
  const { estimates, maxError, sureShare } = curve;
  const most = Math.max(maxError * 1.2, ...[...estimates, ...(before?.estimates ?? [])].map(({ error }) => error));
  const top = TOPS.find((one) => one >= most) ?? 1;
  const x = (share: number): number => LEFT + share * (RIGHT - LEFT);
  const y = (error: number): number => BOTTOM - (error / top) * (BOTTOM - TOP);
  const points = (one: ErrorCurve): string =>
    one.estimates.map(({ share, error }) => `${x(share)},${y(error)}`).join(" ");
  return (
    <figure class="chart">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="Error against the share answered">
        <rect class="sure" x={LEFT} y={TOP} width={x(sureShare) - LEFT} height={BOTTOM - TOP} />
        {TICKS.map((tick) => (
          <g key={tick}>
            <line class="grid" x1={LEFT} x2={RIGHT} y1={y(tick * top)} y2={y(tick * top)} />
            <text x={LEFT - 6} y={y(tick * top) + 4} text-anchor="end">
              {percent(tick * top)}
            </text>
            <text x={x(tick)} y={BOTTOM + 16} text-anchor="middle">
              {percent(tick)}
            </text>
          </g>
        ))}
        <text y={11}>Error</text>
        <text x={x(0.5)} y={HEIGHT - 4} text-anchor="middle">
          Share answered, surest first
        </text>
        <line class="promised" x1={LEFT} x2={RIGHT} y1={y(maxError)} y2={y(maxError)} />
        {before && <polyline class="before" points={points(before)} />}
        <polyline points={points(curve)} />
        {estimates.map(({ share, error }) => (
          <circle key={share} cx={x(share)} cy={y(error)} r={estimates.length > 12 ? 1 : 3}>
            <title>{`${percent(share)} answered, ${percent(error)} wrong`}</title>
          </circle>
        ))}
      </svg>
      <figcaption class="row muted">
        <span class="key-of now">estimate</span>
        {before && <span class="key-of before">the time before</span>}
        <span class="key-of promised">promised: {percent(maxError)}</span>
        <span class="key-of sure">sure: {percent(sureShare)}</span>
      </figcaption>
    </figure>
  );
}

// What `learn` found, as text for a terminal or a page.
import { type Labelled, unseenLabels } from "../learned/examples.js";
import type { LearnedFile } from "../learned/file.js";
import type { Parts } from "../learned/parts.js";
import { counted, fixed, percent } from "./describe.js";
import { heldOutCount } from "./learn-cases.js";
import type { Report } from "./report.js";

const MOST_LABELS = 10;

export function describeLearning(
  { stub, calibration, labelledWith }: LearnedFile,
  { score, interval, cases }: Report,
  { parts, learnedFrom, distinct, failed }: { parts: Parts; learnedFrom: Labelled[]; distinct: number; failed: number },
): string {
  const { cut, sureShare, maxError, casesNeeded } = calibration;
  const [measure, wrong] = labelledWith
    ? ["Agreement with the model", "differ from the model's"]
    : ["Score", "are wrong"];
  const promise = `at most ${percent(maxError)} of the sure answers ${wrong}`;
  let total = distinct + 1;
  while (heldOutCount(total, maxError) < (casesNeeded ?? 0)) total++;
  const advice = casesNeeded
    ? `It takes about ${counted(total - distinct, "more case")}, or a larger maxError.`
    : "Even its surest answers miss that. More cases, embed or a larger maxError may help.";
  const unseen = unseenLabels(parts, learnedFrom);
  const more = unseen.length > MOST_LABELS ? `, and ${unseen.length - MOST_LABELS} more` : "";
  const lines = [
    `Learned ${stub} from ${counted(learnedFrom.length, "case")}.`,
    failed > 0 && `Left out: ${counted(failed, "input")} whose call failed.`,
    unseen.length > 0 &&
      `No training case has these, so it never gives them: ${unseen.slice(0, MOST_LABELS).join(", ")}${more}.`,
    `${measure}: ${fixed(score)} (95%: ${interval.map(fixed).join(" to ")}) on ${counted(cases.length, "held-out case")}` +
      (cut === null ? ", before it trained on those too." : "."),
    cut === null
      ? `Nothing is sure, so it saves no calls: the cases do not show that ${promise}. ${advice}`
      : `Sure: ${percent(sureShare)}, so a cascade saves about ${Math.round(sureShare * 1000).toLocaleString("en")} of every 1,000 calls.`,
    cut !== null && `With 95% confidence, ${promise}, on inputs like the cases.`,
  ];
  return lines.filter(Boolean).join("\n");
}

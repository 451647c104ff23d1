// The curve of a loss that has changed, beside the baseline's.

import { chartBox, chartLegend, LINE_STYLES, lineLegendItem } from "tracker/charts.js";
import { breakable, h } from "tracker/dom.js";
import { say } from "tracker/words.js";

/**
 * @param {Change} change
 * @param {number} [partingStep] A line marks it.
 */
export function curvesPanel({ case: name, output }, partingStep) {
  if (!output?.steps) return null;
  const { steps } = output;
  const curves = [
    { losses: output.baseline, style: LINE_STYLES[0], text: say("baseline") },
    { losses: output.found, style: LINE_STYLES[1], text: say("after") },
  ];
  /** @param {number} position */
  const describe = (position) => ({
    lines: [
      say("at_step", { step: steps[position] }),
      ...curves.map(({ losses, text }) => `${text}: ${losses[position]?.toPrecision(7) ?? "–"}`),
    ],
  });
  const chart = chartBox(say("loss_by_step"), 240, {
    span: { first: 1, last: Math.max(...steps) },
    labelAt: (step) => [String(step)],
    lines: curves.map(({ losses, style }) => ({
      style,
      isJoined: true,
      points: losses.map((loss, n) => ({ x: steps[n], y: loss, describe: () => describe(n) })),
    })),
    rules: partingStep ? [{ x: partingStep, className: "dotted" }] : [],
  });
  return h(
    "section",
    { class: "panel" },
    h("h3", null, breakable(name), " · ", say("loss_by_step")),
    chart,
    chartLegend(curves.map(({ style, text }) => lineLegendItem(style, text))),
  );
}

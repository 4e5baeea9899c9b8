// A small chart of an optimisation: its best cost over time, and the bound that it cannot pass.

import "./cost.css";
import { html, oncePerFrame, setChildren, svg } from "./dom.ts";
import { clipped } from "./words.ts";

const [WIDTH, HEIGHT, TOP, BOTTOM, RIGHT] = [380, 124, 10, 102, 370];
const MOST_DOTS = 60;

interface Sample {
  seconds: number;
  best: string;
  bound?: string;
}

export interface CostChart {
  element: HTMLElement;
  /** May be called as often as there is news of the search. Only changes are kept. */
  add(seconds: number, best: string, bound?: string): void;
}

export function costChart(): CostChart {
  const element = html("figure", { class: "pic-cost" });
  const samples: Sample[] = [];
  let now = 0;
  const redraw = oncePerFrame(() => {
    const { best, bound } = samples[samples.length - 1];
    const improvements = samples.filter((sample, index) => sample.best !== samples[index - 1]?.best);
    const caption = html(
      "figcaption",
      {},
      html("span", { class: "best" }, "Best cost ", html("strong", {}, best)),
      bound === undefined ? null : html("span", { class: "bound" }, "Bound ", html("strong", {}, bound)),
    );
    setChildren(element, caption, plot(samples, improvements, now));
  });
  return {
    element,
    add(seconds, best, bound) {
      const last = samples.at(-1);
      if (last?.best !== best || last.bound !== bound) samples.push({ seconds, best, bound });
      now = seconds;
      redraw();
    },
  };
}

function plot(samples: Sample[], improvements: Sample[], now: number): SVGElement | null {
  const isNumber = (text: string | undefined): text is string => Number.isFinite(Number(text));
  const costs = samples
    .flatMap(({ best, bound }) => [best, bound])
    .filter(isNumber)
    .sort((a, b) => Number(a) - Number(b));
  if (costs.length === 0) return null;
  const [low, high] = [costs[0], costs[costs.length - 1]];
  const span = Number(high) - Number(low);
  const left = 12 + 7 * Math.min(12, Math.max(low.length, high.length));
  const x = (seconds: number): number => left + (now > 0 ? ((RIGHT - left) * seconds) / now : 0);
  const y = (cost: string): number =>
    span > 0 ? BOTTOM - 6 - ((BOTTOM - 6 - TOP) * (Number(cost) - Number(low))) / span : (TOP + BOTTOM) / 2;
  const stairs = (field: "best" | "bound"): SVGElement | null => {
    const points = samples.flatMap(({ seconds, [field]: cost }) => (isNumber(cost) ? [[x(seconds), y(cost)]] : []));
    return points.length === 0
      ? null
      : svg("path", {
          class: field,
          d: `M${points[0].join(" ")}${points.map(([across, down]) => `H${across}V${down}`).join("")}H${RIGHT}`,
        });
  };
  return svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": `The best cost went from ${samples[0].best} to ${samples[samples.length - 1].best}`,
    },
    svg("path", { class: "axis", d: `M${left} ${TOP - 6}V${BOTTOM}H${RIGHT}` }),
    ...[...new Set([low, high])].map((cost) =>
      svg("text", { x: left - 6, y: y(cost), "text-anchor": "end" }, clipped(cost, 12)),
    ),
    svg("text", { x: left, y: BOTTOM + 12 }, "0"),
    svg("text", { x: RIGHT, y: BOTTOM + 12, "text-anchor": "end" }, `${now.toFixed(now < 1 ? 2 : 1)} s`),
    stairs("bound"),
    stairs("best"),
    ...improvements
      .slice(-MOST_DOTS)
      .flatMap(({ seconds, best }) =>
        isNumber(best) ? [svg("circle", { cx: x(seconds), cy: y(best), r: 2.75 })] : [],
      ),
  );
}

// A group as a row for each variable: a cell for each value, or a bar when there are too many.

import { html, setChildren, svg } from "../dom.ts";
import {
  type Bound,
  type Domain,
  domainText,
  EVERYTHING,
  hull,
  isBounded,
  onlyValue,
  type Range,
  rangeSize,
  rangeValues,
  without,
} from "./domain.ts";
import type { Group } from "./groups.ts";
import type { History, Look } from "./history.ts";
import { fateOf, type GroupView, type Slot } from "./slots.ts";

const MOST_CELLS = 32;
/** In hundredths of a bar, the room at each end that stands for the way to infinity. */
const TAIL = 5;

function fitsCells(range: Range | null): range is Range {
  return range !== null && rangeSize(range) <= MOST_CELLS;
}

function cells(range: Range, look: Look): HTMLElement {
  const only = onlyValue(look.domain);
  const element = html("span", { class: "cells", "aria-hidden": "true" });
  element.style.setProperty("--digits", String(Math.max(String(range.low).length, String(range.high).length)));
  element.style.setProperty("--count", String(rangeSize(range)));
  for (const value of rangeValues(range))
    element.append(html("span", { class: value === only ? "only" : fateOf(value, look) }, String(value)));
  return element;
}

function bar(range: Range | null, { domain, before }: Look): SVGElement {
  const { low, high } = range ?? { low: 0n, high: 0n };
  const position = (bound: Bound, after: bigint): number =>
    typeof bound === "number"
      ? bound < 0
        ? 0
        : 100
      : TAIL + ((100 - 2 * TAIL) * Number(((bound + after - low) * 10_000n) / (high + 1n - low))) / 10_000;
  const spans = (part: Domain, look: string): SVGElement =>
    svg("path", {
      class: look,
      d: part.map(([from, to]) => `M${position(from, 0n)} 0H${position(to, 1n)}V1H${position(from, 0n)}z`).join(""),
    });
  return svg(
    "svg",
    { class: "gauge", viewBox: "0 0 100 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    before === EVERYTHING ? null : spans(without(before, domain), "removed"),
    spans(domain, onlyValue(domain) === null ? "kept" : "only"),
    spans(without(domain, before), "restored"),
  );
}

export function valuesView(group: Group, history: History): GroupView {
  const slots = group.rows.flat().map((first, index): Slot => {
    const own = "variable" in first ? hull(history.variables.get(first.variable) ?? []) : null;
    const range = fitsCells(group.range) ? group.range : own;
    const element = html("div", { role: "listitem" });
    return {
      element,
      draw(cell, look) {
        const name = "variable" in cell ? cell.variable : `${group.name}[${index + 1}]`;
        const text = "variable" in cell ? domainText(look.domain) : cell.given;
        const hasCells = fitsCells(range);
        element.className = `variable ${look.role} ${look.domain === EVERYTHING ? "unknown" : ""}`;
        setChildren(
          element,
          html("code", { class: "name" }, name),
          html(
            "span",
            { class: "values" },
            hasCells ? cells(range, look) : "variable" in cell ? bar(range, look) : null,
            html(
              "code",
              { class: hasCells && look.domain.length > 0 && isBounded(look.domain) ? "visually-hidden" : "text" },
              look.domain === EVERYTHING ? "any" : text,
            ),
          ),
        );
      },
    };
  });
  const element = html("div", { class: "pic-values", role: "list" });
  element.style.setProperty("--rows", String(slots.length));
  for (const slot of slots) element.append(slot.element);
  return { element, slots };
}

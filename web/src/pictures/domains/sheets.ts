// A group as a grid with the candidates in each cell, or as a chessboard with a row for each variable.

import { at, CELL, chequers, ground, queen, rulings, sheet, symbol } from "../boards/parts.ts";
import { type Child, setChildren, svg } from "../dom.ts";
import { clipped } from "../words.ts";
import { domainText, EVERYTHING, isBounded, onlyValue, type Range, rangeSize, rangeValues } from "./domain.ts";
import type { Group } from "./groups.ts";
import type { Look } from "./history.ts";
import { fateOf, type GroupView, type Slot } from "./slots.ts";

const MOST_CANDIDATES = 25;

function candidates(range: Range, look: Look): Child[] {
  const across = Math.ceil(Math.sqrt(rangeSize(range)));
  const down = Math.ceil(rangeSize(range) / across);
  const pitch = (CELL - 4) / across;
  const only = onlyValue(look.domain);
  return rangeValues(range).flatMap((value, index) => {
    const fate = value === only ? "only" : fateOf(value, look);
    if (fate === "gone") return [];
    const [x, y] = [
      2 + pitch * ((index % across) + 0.5),
      CELL / 2 + pitch * (Math.floor(index / across) + 0.5 - down / 2),
    ];
    const reach = pitch * 0.42;
    return [
      fate === "only" || fate === "restored" ? svg("circle", { class: fate, cx: x, cy: y, r: pitch / 2 }) : null,
      svg(
        "text",
        {
          class: `candidate ${fate}`,
          x,
          y,
          "font-size": Math.min(16, pitch * Math.min(0.88, 1.4 / String(value).length)),
        },
        String(value),
      ),
      fate === "removed"
        ? svg("path", { class: "strike", d: `M${x - reach} ${y + reach}l${2 * reach} ${-2 * reach}` })
        : null,
    ];
  });
}

function contents(range: Range | null, look: Look): Child[] {
  const { domain, before } = look;
  const only = onlyValue(domain);
  const hasRoom = range !== null && rangeSize(range) <= MOST_CANDIDATES;
  if (domain === EVERYTHING) return [];
  // In the step that settles a cell, its candidates stay, to show which of them went.
  if (only !== null && (!hasRoom || before === EVERYTHING || onlyValue(before) === only))
    return [symbol(String(only), "found")];
  if (hasRoom && isBounded(domain)) return candidates(range, look);
  return [
    symbol(
      domainText([[domain[0][0], domain[domain.length - 1][1]]]),
      domain === before ? "candidate" : "candidate changed",
      13,
    ),
  ];
}

export function gridView({ name, rows, range, box }: Group): GroupView {
  const columns = rows[0].length;
  const slots = rows.flatMap((cells, row) =>
    cells.map((_, column): Slot => {
      const element = at([row, column]);
      return {
        element,
        draw(cell, look) {
          if ("given" in cell) setChildren(element, ground("given"), symbol(cell.given, "given"));
          else
            setChildren(
              element,
              svg("title", {}, `${cell.variable} in ${domainText(look.domain)}`),
              ground(`open ${look.role}`),
              ...contents(range, look),
            );
        },
      };
    }),
  );
  const element = sheet(rows.length, columns, `${name} as a grid, with the values that each cell may still take`);
  element.append(...slots.map((slot) => slot.element), ...rulings(rows.length, columns, box));
  return { element, slots };
}

function squareContents(value: bigint, look: Look): Child[] {
  if (value === onlyValue(look.domain)) return [queen(look.role === "failing" ? "attacked" : "")];
  const fate = fateOf(value, look);
  if (fate === "removed") return [svg("path", { class: "cross", d: "M15 15l18 18M33 15L15 33" })];
  return fate === "gone"
    ? []
    : [svg("circle", { class: `spot ${fate}`, cx: CELL / 2, cy: CELL / 2, r: fate === "kept" ? 6 : 9 })];
}

export function boardView({ name, rows, range }: Group): GroupView {
  const values = range ? rangeValues(range) : [];
  const labels = rows.flat().map((cell) => ("variable" in cell ? clipped(cell.variable, 12) : ""));
  const slots = labels.map((label, row): Slot => {
    const element = at([row, 0]);
    return {
      element,
      draw(_, look) {
        setChildren(
          element,
          svg("title", {}, `${label} in ${domainText(look.domain)}`),
          svg("text", { class: `label row ${look.role}`, x: -8, y: CELL / 2 }, label),
          look.role === ""
            ? null
            : svg("rect", {
                class: `rank ${look.role}`,
                x: 1,
                y: 1,
                width: values.length * CELL - 2,
                height: CELL - 2,
              }),
          ...(look.domain === EVERYTHING
            ? []
            : values.map((value, column) => at([0, column], ...squareContents(value, look)))),
        );
      },
    };
  });
  const element = sheet(
    values.length,
    values.length,
    `${name} as a board, with the squares that each row's queen may still take`,
    12 + 10 * Math.max(...labels.map((label) => label.length)),
    24,
  );
  element.append(
    ...chequers(values.length),
    ...values.map((value, column) => svg("text", { class: "label", x: (column + 0.5) * CELL, y: -13 }, String(value))),
    ...slots.map((slot) => slot.element),
  );
  return { element, slots };
}

// The parts from which boards are drawn, for an answer and for domains alike. A square is CELL units wide.

import "./boards.css";
import { type Child, svg } from "../dom.ts";
import { clipped } from "../words.ts";
import type { Square } from "./rules.ts";

export const CELL = 48;
const CROWN = "M13 35l-4-19 8 10 1-14 6 13 6-13 1 14 8-10-4 19zM13 37h22v4H13z";
const PEARLS = [
  [9, 14],
  [18, 10],
  [30, 10],
  [39, 14],
];

/** `left` and `top` are room for labels. */
export function sheet(rows: number, columns: number, label: string, left = 0, top = 0): SVGSVGElement {
  const [width, height] = [columns * CELL + left + 4, rows * CELL + top + 4];
  const element = svg("svg", {
    class: "pic-sheet",
    viewBox: `${-left - 2} ${-top - 2} ${width} ${height}`,
    role: "img",
    "aria-label": label,
  });
  element.style.setProperty("--across", String(width / CELL));
  element.style.setProperty("--down", String(height / CELL));
  return element;
}

export function at([row, column]: Square, ...children: Child[]): SVGGElement {
  return svg("g", { transform: `translate(${column * CELL} ${row * CELL})` }, ...children);
}

export function ground(look: string): SVGElement {
  return svg("rect", { class: look, width: CELL, height: CELL });
}

/** A cell's value, as large as fits. */
export function symbol(text: string, look: string, largest = 28): SVGElement {
  const shown = clipped(text, 10);
  const size = Math.min(largest, (1.5 * CELL) / Math.max(1, Array.from(shown).length));
  return svg("text", { class: look, x: CELL / 2, y: CELL / 2, "font-size": size }, shown);
}

/** The lines between cells, thick around each box of this side. */
export function rulings(rows: number, columns: number, box: number | null): SVGElement[] {
  const lines = (step: number): string => {
    let path = "";
    for (let row = step; row < rows; row += step) path += `M0 ${row * CELL}H${columns * CELL}`;
    for (let column = step; column < columns; column += step) path += `M${column * CELL} 0V${rows * CELL}`;
    return path;
  };
  return [
    svg("path", { class: "thin", d: lines(1) }),
    svg("path", { class: "thick", d: `${lines(box ?? Infinity)}M0 0H${columns * CELL}V${rows * CELL}H0z` }),
  ];
}

export function chequers(size: number): SVGElement[] {
  let dark = "";
  for (let row = 0; row < size; row++) {
    for (let column = 1 - (row % 2); column < size; column += 2)
      dark += `M${column * CELL} ${row * CELL}h${CELL}v${CELL}h${-CELL}z`;
  }
  return [
    svg("rect", { class: "light", width: size * CELL, height: size * CELL }),
    svg("path", { class: "dark", d: dark }),
  ];
}

/** Drawn, as the chess characters differ from font to font. */
export function queen(look = ""): SVGElement {
  return svg(
    "g",
    { class: `queen ${look}` },
    svg("path", { d: CROWN }),
    ...PEARLS.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.8 })),
  );
}

// A proof as a tree that folds. Its rows are siblings in the page, as a proof may be deeper than a browser can nest.

import { html, icon, scrollWithin } from "../dom.ts";
import { type Frame, shortPlace } from "../frame.ts";
import type { ProofStep } from "../recording.ts";
import { counted } from "../../words.ts";

const ROWS_AT_FIRST = 20;
const DEEPEST_INDENT = 24;

export interface Row {
  step: ProofStep;
  parent: Row | null;
  children: Row[];
  depth: number;
  open: boolean;
}

/** The rows from top to bottom, open to the deepest level at which the whole proof is still short. */
export function proofRows(steps: ProofStep[]): Row[] {
  const rows: Row[] = [];
  for (const step of steps) {
    const parent = step.parent < 0 ? null : rows[step.parent];
    const row: Row = { step, parent, children: [], depth: parent ? parent.depth + 1 : 0, open: false };
    parent?.children.push(row);
    rows.push(row);
  }
  // The steps come level by level, so this is the first level that does not fit.
  const tooDeep = Math.max(2, rows.at(ROWS_AT_FIRST)?.depth ?? Infinity);
  const ordered: Row[] = [];
  const pending = rows.filter((row) => row.parent === null).reverse();
  for (let row = pending.pop(); row; row = pending.pop()) {
    row.open = row.depth + 1 < tooDeep;
    ordered.push(row);
    for (const child of row.children.toReversed()) pending.push(child);
  }
  return ordered;
}

export class Outline {
  readonly element = html("div", { class: "pic-proof", role: "tree", "aria-label": "Proof" });
  private readonly rows: Row[];
  private readonly elements = new Map<Row, HTMLElement>();
  private shown: Row[] = [];
  private current: Row | undefined;

  constructor(
    private readonly frame: Frame,
    steps: ProofStep[],
  ) {
    this.rows = proofRows(steps);
    this.current = this.rows.at(0);
    for (const row of this.rows) this.elements.set(row, this.element.appendChild(this.drawRow(row)));
    this.refresh();
  }

  openAll(open: boolean): void {
    for (const row of this.rows) row.open = open;
    this.refresh();
  }

  private drawRow(row: Row): HTMLElement {
    const { text, kind, place, remark, omitted } = row.step;
    const twisty = html("span", { class: "twisty" }, row.children.length > 0 ? icon("forward") : null);
    const element = html(
      "div",
      { class: `step ${kind}`, role: "treeitem", "aria-level": row.depth + 1, "aria-selected": "false" },
      twisty,
      html(
        "span",
        {},
        row.depth > DEEPEST_INDENT ? html("span", { class: "pic-muted" }, `level ${row.depth + 1} `) : null,
        html("code", {}, text),
        kind === "fact" ? html("span", { class: "pic-tag good" }, "fact") : null,
        place === "" ? null : html("span", { class: "pic-place" }, shortPlace(place)),
        remark === "" ? null : html("span", { class: "remark" }, remark),
        omitted > 0
          ? html("span", { class: "remark" }, `${counted(omitted, "step")} under this left out: the proof is too large`)
          : null,
      ),
    );
    element.style.setProperty("--depth", String(Math.min(row.depth, DEEPEST_INDENT)));
    twisty.addEventListener("click", () => this.setOpen(row, !row.open));
    element.addEventListener("click", () => this.select(row));
    element.addEventListener("keydown", (event) => this.press(event, row));
    return element;
  }

  private refresh(): void {
    const shown = new Set<Row>();
    for (const row of this.rows) if (!row.parent || (row.parent.open && shown.has(row.parent))) shown.add(row);
    this.shown = [...shown];
    while (this.current?.parent && !shown.has(this.current)) this.current = this.current.parent;
    for (const [row, element] of this.elements) {
      element.hidden = !shown.has(row);
      element.tabIndex = row === this.current ? 0 : -1;
      if (row.children.length > 0) element.ariaExpanded = String(row.open);
    }
  }

  private setOpen(row: Row, open: boolean): void {
    row.open = open;
    this.refresh();
  }

  private select(row: Row | null | undefined): void {
    const element = row && this.elements.get(row);
    if (!element) return;
    this.current = row;
    this.refresh();
    this.element.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    element.ariaSelected = "true";
    element.focus({ preventScroll: true });
    scrollWithin(this.element.parentElement ?? this.element, element);
    this.frame.mark(row.step.place);
  }

  private press(event: KeyboardEvent, row: Row): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [position, canFold] = [this.shown.indexOf(row), row.children.length > 0];
    const actions: Partial<Record<string, () => void>> = {
      ArrowUp: () => this.select(this.shown[position - 1]),
      ArrowDown: () => this.select(this.shown[position + 1]),
      ArrowLeft: () => (canFold && row.open ? this.setOpen(row, false) : this.select(row.parent)),
      ArrowRight: () => (canFold && !row.open ? this.setOpen(row, true) : this.select(row.children.at(0))),
      Home: () => this.select(this.shown[0]),
      End: () => this.select(this.shown.at(-1)),
      Enter: () => this.select(row),
      " ": () => this.setOpen(row, !row.open),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

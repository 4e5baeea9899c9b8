// What the three ways of drawing a group share. Each has a *slot* for each cell, redrawn only when its look changes.

import type { Cell } from "../recording.ts";
import { contains, EVERYTHING } from "./domain.ts";
import { givenDomain } from "./groups.ts";
import type { Look } from "./history.ts";

export interface Slot {
  element: Element;
  draw(cell: Cell, look: Look): void;
}

export interface GroupView {
  element: Element;
  slots: Slot[];
}

export type Fate = "kept" | "removed" | "restored" | "gone";

/** What the step did to one value. When a variable first gets bounds, the values outside them were never in sight. */
export function fateOf(value: bigint, { domain, before }: Look): Fate {
  if (contains(domain, value)) return contains(before, value) ? "kept" : "restored";
  return contains(before, value) && before !== EVERYTHING ? "removed" : "gone";
}

/** Gives a function that brings the slots up to date, and returns those that the step changed or involves, changed first. */
export function slotUpdater(slots: Slot[]): (cells: Cell[], lookOf: (name: string) => Look) => Element[] {
  const drawn: ({ cell: Cell; look: Look } | undefined)[] = [];
  return (cells, lookOf) => {
    const [changed, involved]: Element[][] = [[], []];
    cells.slice(0, slots.length).forEach((cell, index) => {
      const last = drawn[index];
      const look = "variable" in cell ? lookOf(cell.variable) : last?.cell === cell ? last.look : givenLook(cell.given);
      if (
        last?.cell !== cell ||
        last.look.domain !== look.domain ||
        last.look.before !== look.before ||
        last.look.role !== look.role
      )
        slots[index].draw(cell, look);
      drawn[index] = { cell, look };
      if (look.domain !== look.before) changed.push(slots[index].element);
      else if (look.role !== "") involved.push(slots[index].element);
    });
    return [...changed, ...involved];
  };
}

function givenLook(text: string): Look {
  const domain = givenDomain(text) ?? [];
  return { domain, before: domain, role: "" };
}

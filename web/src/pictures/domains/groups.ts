// Arranges the variables of a run as the program does, and says in which ways each group can be drawn.

import { attacks, boxSide, inRows, type Square } from "../boards/rules.ts";
import type { Cell } from "../recording.ts";
import { type Domain, hull, onlyValue, type Range, rangeSize } from "./domain.ts";
import { type History, type List, State } from "./history.ts";

const LARGEST_BOARD = 40;

export type View = "Values" | "Grid" | "Board";

export interface Group {
  name: string;
  /** As a grid has them. A list that makes no square is one row. */
  rows: Cell[][];
  range: Range | null;
  /** The first is the one to start with. */
  views: View[];
  /** The side of a sudoku's boxes. */
  box: number | null;
}

export function variablesOf(rows: Cell[][]): string[] {
  return rows.flat().flatMap((cell) => ("variable" in cell ? [cell.variable] : []));
}

export function givenDomain(text: string): Domain | null {
  return /^-?\d+$/.test(text) ? [[BigInt(text), BigInt(text)]] : null;
}

function isSameList(a: List, b: List): boolean {
  return a.name === b.name && a.rows.flat().length === b.rows.flat().length;
}

/** A group's cells at a moment. After backtracking, the same list may hold another puzzle. */
export function rowsAt(group: Group, state: State): Cell[][] {
  const own = new Set(variablesOf(group.rows));
  const list = state.lists.find(
    (other) => isSameList(other, group) && variablesOf(other.rows).some((name) => own.has(name)),
  );
  return list ? inRows(list.rows.flat(), group.rows[0].length) : group.rows;
}

export function findGroups(history: History): Group[] {
  const taken = new Set<string>();
  const chosen = new Set<List>();
  for (const list of history.lists.toSorted(
    (a, b) => b.rows.flat().length - a.rows.flat().length || b.rows.length - a.rows.length,
  )) {
    const names = variablesOf(list.rows);
    if (!names.some((name) => taken.has(name))) chosen.add(list);
    else if (
      ![...chosen].some(
        (other) =>
          other.name !== "" && isSameList(other, list) && variablesOf(other.rows).some((name) => names.includes(name)),
      )
    )
      continue;
    for (const name of names) taken.add(name);
  }

  // The others stand together if they differ only in a number, as Slot_2 and Slot_3 do.
  const byStem = new Map<string, Cell[]>();
  for (const variable of history.variables.keys()) {
    const stem = variable.replace(/(?<=.)(\[.*|_\d+)$/, "");
    if (!taken.has(variable)) byStem.set(stem, [...(byStem.get(stem) ?? []), { variable }]);
  }
  const families = [...byStem].filter(([, cells]) => cells.length > 2);
  const others = [...byStem.values()].filter((cells) => cells.length <= 2).flat();
  const loose = [...families, ["", others] as const].filter(([, cells]) => cells.length > 0);
  return [
    ...history.lists.filter((list) => chosen.has(list)).map((list) => arrange(list, history)),
    ...loose.map(([name, cells]): Group => ({
      name,
      rows: [cells],
      range: rangeOf([cells], history),
      views: ["Values"],
      box: null,
    })),
  ];
}

function rangeOf(rows: Cell[][], { variables }: History): Range | null {
  return hull(
    rows
      .flat()
      .flatMap((cell) => ("variable" in cell ? (variables.get(cell.variable) ?? []) : [givenDomain(cell.given) ?? []])),
  );
}

function arrange({ name, rows: listed }: List, history: History): Group {
  const [cells, range, names] = [listed.flat(), rangeOf(listed, history), new Set(variablesOf(listed))];
  // Words that share letters, or rows of different lengths, make no grid.
  if (names.size < variablesOf(listed).length || listed.some((row) => row.length !== listed[0].length)) {
    return { name, rows: [[...names].map((variable) => ({ variable }))], range, views: ["Values"], box: null };
  }
  const [values, side] = [range ? rangeSize(range) : 0, Math.sqrt(cells.length)];
  const rows = listed.length === 1 && Number.isInteger(side) && side > 2 ? inRows(cells, side) : listed;
  const views: View[] =
    rows.length === 1
      ? ["Values"]
      : listed.length > 1 || values !== cells.length
        ? ["Grid", "Values"]
        : ["Values", "Grid"];
  // Nine or sixteen variables need not be a square. They are taken for one if they have as many values as a row has cells.
  if (listed.length === 1 && views[0] === "Grid" && values !== side && side < 5) views.reverse();
  if (range && listed.length === 1 && values === cells.length && values >= 4 && values <= LARGEST_BOARD) {
    if (endsWithQueens(cells, range, history)) views.unshift("Board");
    else views.push("Board");
  }
  return { name, rows, range, views, box: values === rows.length ? constrainedBox(rows, history) : null };
}

/** Whether the run places a queen in each row and none attacks another, or as many as it placed when it ended. */
function endsWithQueens(cells: Cell[], range: Range, { steps }: History): boolean {
  const last = steps.find((step) => step.kind === "answer") ?? steps.findLast((step) => step.kind === "decided");
  if (!last) return false;
  const state = new State(last.kind === "answer" ? last.link : last.before);
  const queens = cells.flatMap((cell, row): Square[] => {
    const value = onlyValue("variable" in cell ? state.domainOf(cell.variable) : (givenDomain(cell.given) ?? []));
    return value === null ? [] : [[row, Number(value - range.low)]];
  });
  return queens.length >= 4 && attacks(queens).length === 0;
}

/** A Latin square has no boxes, so they are drawn only if some constraint lies in one, and in no single row or column. */
function constrainedBox(rows: Cell[][], { steps }: History): number | null {
  const box = boxSide(rows);
  if (box === null) return null;
  const squares = new Map(
    rows.flatMap((cells, row) =>
      cells.flatMap((cell, column): [string, Square][] => ("variable" in cell ? [[cell.variable, [row, column]]] : [])),
    ),
  );
  const liesInBox = (scope: string[]): boolean => {
    const own = scope.map((name) => squares.get(name)).filter((square) => square !== undefined);
    const spread = (coordinate: 0 | 1, unit: number): number =>
      new Set(own.map((square) => Math.floor(square[coordinate] / unit))).size;
    return spread(0, 1) > 1 && spread(1, 1) > 1 && spread(0, box) === 1 && spread(1, box) === 1;
  };
  return steps.some((step) => step.kind === "posted" && liesInBox(step.scope)) ? box : null;
}

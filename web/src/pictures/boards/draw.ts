// Draws a value of an answer as the board that find.ts saw in it.

import { html, svg } from "../dom.ts";
import { counted } from "../../words.ts";
import type { Board } from "./find.ts";
import { at, CELL, chequers, ground, queen, rulings, sheet, symbol } from "./parts.ts";
import { attacks, boxSide, type Square, sudokuClashes } from "./rules.ts";

export function drawBoard(board: Board): HTMLElement {
  const [picture, fault] =
    board.kind === "queens"
      ? drawQueens(board.name, board.size, board.queens)
      : drawGrid(board.name, board.rows, board.kind === "sudoku");
  return html("figure", { class: "pic-board" }, picture, fault === "" ? null : html("figcaption", {}, fault));
}

function drawGrid(name: string, rows: (string | null)[][], isSudoku: boolean): [SVGElement, string] {
  const box = isSudoku ? boxSide(rows) : null;
  const clashes = box === null ? [] : sudokuClashes(rows, box);
  const picture = sheet(
    rows.length,
    rows[0].length,
    `${name}, row by row: ${rows.map((row) => row.map((cell) => cell ?? "empty").join(" ")).join("; ")}`,
  );
  picture.append(
    ...clashes.map((square) =>
      at(square, ground("clash"), svg("circle", { class: "ring", cx: CELL / 2, cy: CELL / 2, r: CELL / 2 - 5 })),
    ),
    ...rows.flatMap((cells, row) =>
      cells.flatMap((cell, column) =>
        cell === null ? [] : [at([row, column], svg("title", {}, cell), symbol(cell, "value"))],
      ),
    ),
    ...rulings(rows.length, rows[0].length, box),
  );
  return [
    picture,
    clashes.length === 0 ? "" : `${clashes.length} cells share their value with another of their row, column or box.`,
  ];
}

function drawQueens(name: string, size: number, queens: Square[]): [SVGElement, string] {
  const pairs = attacks(queens);
  const attacked = new Set(pairs.flat());
  const middle = ([row, column]: Square): string => `${(column + 0.5) * CELL} ${(row + 0.5) * CELL}`;
  const picture = sheet(
    size,
    size,
    `${name}, with queens at ${queens.map(([row, column]) => `row ${row + 1} column ${column + 1}`).join(", ")}`,
  );
  picture.append(
    ...chequers(size),
    svg("path", { class: "attack", d: pairs.map(([from, to]) => `M${middle(from)}L${middle(to)}`).join("") }),
    ...queens.map((square) => at(square, queen(attacked.has(square) ? "attacked" : ""))),
  );
  return [
    picture,
    pairs.length === 0
      ? ""
      : `${counted(pairs.length, "pair")} of queens ${pairs.length === 1 ? "attacks" : "attack"} each other.`,
  ];
}

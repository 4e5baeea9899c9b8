// Finds the values of an answer that can be seen as a board, by their shape alone. It runs in the worker, and
// touches no DOM. Terms are told apart by their fields, so that the page need not load the engine's classes.

import { attacks, boxSide, inRows, type Square, sudokuClashes } from "./rules.ts";

/** A cell is the text of its value, or null while it is open. */
export type Shape =
  { kind: "grid" | "sudoku"; rows: (string | null)[][] } | { kind: "queens"; size: number; queens: Square[] };
export type Board = Shape & { name: string; label: string };

const LONGEST_SIDE = 100;
const MOST_CELLS = 2500;
const FEWEST_QUEENS = 4;
const DESCRIPTIONS = { grid: "a grid", sudoku: "a sudoku", queens: "a board of queens" };

type Cell = number | string | null;

export function findBoards(values: Record<string, unknown>): Board[] {
  return Object.entries(values).flatMap(([name, value]) =>
    (Array.isArray(value) && value.length <= MOST_CELLS ? shapesOf(value) : []).map((shape) => ({
      ...shape,
      name,
      label: `Show ${name} as ${DESCRIPTIONS[shape.kind]}`,
    })),
  );
}

function shapesOf(items: unknown[]): Shape[] {
  const cells = cellsOf(items);
  if (cells) return flatShapes(cells);
  const pairs = every(items, (item) => cellsOf(argumentsOf(item)));
  const paired = pairs?.every((pair) => pair.length === 2) ? pairedQueens(pairs) : null;
  if (paired) return [paired];
  const rows = every(items, cellsOf);
  if (
    !rows ||
    rows.length < 3 ||
    rows[0].length < 3 ||
    rows.length * rows[0].length > MOST_CELLS ||
    rows.some((row) => row.length !== rows[0].length)
  )
    return [];
  return [markedQueens(rows), sudoku(rows) ?? grid(rows)].filter((shape) => shape !== null);
}

function flatShapes(cells: Cell[]): Shape[] {
  if (cells.every((cell) => cell === null)) return [];
  const side = Math.sqrt(cells.length);
  const rows = Number.isInteger(side) && side >= 3 ? inRows(cells, side) : null;
  const puzzle = rows && sudoku(rows);
  if (puzzle) return [puzzle];
  const queens = numberedSquares(cells) ?? (isSorted(cells) ? null : permutation(cells));
  if (queens?.kind === "queens" && attacks(queens.queens).length === 0) return [queens];
  const isTable = rows && !isSorted(cells) && cells.every((cell) => typeof cell !== "string");
  return [queens, isTable ? grid(rows) : null].filter((shape) => shape !== null);
}

// Terms

function every<T>(items: unknown[], convert: (item: unknown) => T | undefined): T[] | undefined {
  const converted = items.map(convert);
  return converted.every((item) => item !== undefined) ? converted : undefined;
}

function argumentsOf(term: unknown): unknown {
  return typeof term === "object" && term !== null && "args" in term ? term.args : term;
}

function cellsOf(term: unknown): Cell[] | undefined {
  return Array.isArray(term) ? every(term, cellOf) : undefined;
}

function cellOf(term: unknown): Cell | undefined {
  if (typeof term === "number" || typeof term === "string") return term;
  if (typeof term === "bigint") return String(term);
  if (typeof term !== "object" || term === null || "args" in term) return undefined;
  if ("text" in term) return String(term.text);
  if ("value" in term) return Number(term.value).toFixed(1);
  return "name" in term ? null : undefined;
}

/** What numlist/3, msort/2 and reverse/2 give is hardly ever meant as a board. */
function isSorted(cells: Cell[]): boolean {
  return (
    cells.every((cell) => typeof cell === "number") &&
    [1, -1].some((sign) => cells.every((cell, index) => index === 0 || sign * (cell - cells[index - 1]) >= 0))
  );
}

function isBetween(cell: Cell, low: number, high: number): cell is number {
  return typeof cell === "number" && Number.isInteger(cell) && cell >= low && cell <= high;
}

// Grids

function texts(rows: Cell[][], blank: Cell = null): (string | null)[][] {
  return rows.map((row) => row.map((cell) => (cell === null || cell === blank ? null : String(cell))));
}

function grid(rows: Cell[][]): Shape {
  return { kind: "grid", rows: texts(rows) };
}

function sudoku(cells: Cell[][]): Shape | null {
  const [box, side, filled] = [boxSide(cells), cells.length, cells.flat().filter((cell) => cell !== null)];
  if (box === null) return null;
  const areDigits = filled.every((cell) => isBetween(cell, 0, side));
  // Many programs write 0 for an empty cell, but in a puzzle of the digits from 0 it is a symbol.
  const isZeroBlank = areDigits && (filled.includes(side) || filled.filter((cell) => cell === 0).length > side);
  const rows = texts(cells, isZeroBlank ? 0 : null);
  const symbols = new Set(rows.flat().filter((symbol) => symbol !== null)).size;
  if (symbols > side || symbols === 1 || (!areDigits && filled.every((cell) => typeof cell === "number"))) return null;
  // A large one that breaks the rules is a wrong answer, and worth seeing. A small one is some other table.
  return sudokuClashes(rows, box).length === 0 || (side >= 9 && areDigits && symbols > side / 2)
    ? { kind: "sudoku", rows }
    : null;
}

// Queens

function board(size: number, queens: Square[]): Shape | null {
  return size >= FEWEST_QUEENS && size <= LONGEST_SIDE && queens.length > 0 ? { kind: "queens", size, queens } : null;
}

/** Coordinates count from 1, unless one of them is 0. An open one leaves its queen off the board. */
function placed(pairs: Cell[][]): Square[] | null {
  const first = pairs.some((pair) => pair.includes(0)) ? 0 : 1;
  if (!pairs.flat().every((cell) => cell === null || isBetween(cell, first, pairs.length - 1 + first))) return null;
  return pairs.flatMap(([row, column]): Square[] =>
    typeof row === "number" && typeof column === "number" ? [[row - first, column - first]] : [],
  );
}

function areDistinct(queens: Square[], coordinate: 0 | 1): boolean {
  return new Set(queens.map((queen) => queen[coordinate])).size === queens.length;
}

/** The column of each row's queen. */
function permutation(columns: Cell[]): Shape | null {
  const first = columns.includes(0) ? 0 : 1;
  const queens = placed(columns.map((column, row) => [row + first, column]));
  return queens && areDistinct(queens, 1) ? board(columns.length, queens) : null;
}

/** Such as 1-3, 1/3, q(1, 3) or [1, 3]. */
function pairedQueens(pairs: Cell[][]): Shape | null {
  const queens = placed(pairs);
  return queens && (areDistinct(queens, 0) || areDistinct(queens, 1)) ? board(pairs.length, queens) : null;
}

/** Squares numbered from 1, row by row. */
function numberedSquares(squares: Cell[]): Shape | null {
  const size = squares.length;
  if (!squares.every((square) => isBetween(square, 1, size * size))) return null;
  const queens = squares.map((square): Square => [Math.floor((square - 1) / size), (square - 1) % size]);
  return areDistinct(queens, 0) && areDistinct(queens, 1) ? board(size, queens) : null;
}

/** A square of two symbols, of which one is once in each row. */
function markedQueens(rows: Cell[][]): Shape | null {
  const symbols = [...new Set(rows.flat())];
  const queen = symbols.find(
    (symbol) => symbol !== null && rows.every((row) => row.filter((cell) => cell === symbol).length === 1),
  );
  if (symbols.length !== 2 || queen === undefined || rows.length !== rows[0].length) return null;
  return board(
    rows.length,
    rows.map((cells, row) => [row, cells.indexOf(queen)]),
  );
}

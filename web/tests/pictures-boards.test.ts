import { expect, test } from "vitest";
import { findBoards } from "../src/pictures/boards/find.ts";
import { attacks, sudokuClashes } from "../src/pictures/boards/rules.ts";

const _ = { name: "_" };
const kinds = (value: unknown): string[] => findBoards({ X: value }).map((board) => board.kind);
const term = (name: string, ...args: unknown[]): unknown => ({ name, args });

function solved(box: number): number[][] {
  const indices = [...Array(box * box).keys()];
  return indices.map((row) =>
    indices.map((column) => ((row * box + Math.floor(row / box) + column) % (box * box)) + 1),
  );
}

test("a sudoku is found as rows or flat, in three sizes", () => {
  for (const box of [2, 3, 4]) {
    const rows = solved(box).map((row) => row.map(String));
    for (const value of [solved(box), solved(box).flat()]) {
      expect(findBoards({ Rows: value })).toEqual([
        { kind: "sudoku", name: "Rows", label: "Show Rows as a sudoku", rows },
      ]);
    }
  }
});

test("a variable is an open cell, and so is 0 unless the digits start there", () => {
  const [first, ...others] = solved(2);
  for (const blank of [_, 0]) {
    expect(findBoards({ X: [[blank, ...first.slice(1)], ...others] })).toMatchObject([
      { kind: "sudoku", rows: { 0: [null, "2", "3", "4"] } },
    ]);
  }
  const hexadoku = solved(4).map((row) => row.map((cell) => (cell > 10 ? (cell - 1).toString(16) : cell - 1)));
  expect(findBoards({ X: hexadoku })).toMatchObject([{ kind: "sudoku", rows: { 0: { 0: "0", 15: "f" } } }]);
});

test("a wrong sudoku is still one, and its clashes are found", () => {
  const rows = solved(3);
  rows[0][0] = 2;
  expect(kinds(rows)).toEqual(["sudoku"]);
  expect(
    sudokuClashes(
      rows.map((row) => row.map(String)),
      3,
    ).sort(),
  ).toEqual([
    [0, 0],
    [0, 1],
    [3, 0],
  ]);
});

test("other tables are plain grids", () => {
  expect(
    kinds([
      [1, 2, 3, 4],
      [2, 3, 4, 1],
      [3, 4, 1, 2],
      [4, 1, 2, 3],
    ]),
  ).toEqual(["grid"]);
  expect(
    findBoards({
      X: [
        ["x", { text: "o" }, _],
        [10n ** 20n, { value: 2 }, 0.5],
        [1, 2, 3],
      ],
    }),
  ).toMatchObject([
    {
      kind: "grid",
      rows: [
        ["x", "o", null],
        ["100000000000000000000", "2.0", "0.5"],
        ["1", "2", "3"],
      ],
    },
  ]);
  expect(kinds([2, 7, 6, 9, 5, 1, 4, 3, 8])).toContain("grid");
});

test("queens are found in each of the usual notations", () => {
  const columns = [2, 4, 1, 3];
  const notations = [
    columns,
    columns.map((column) => column - 1),
    columns.map((column, row) => 4 * row + column),
    columns.map((column, row) => [row + 1, column]),
    columns.map((column, row) => term("/", row + 1, column)),
    columns.map((column) => [1, 2, 3, 4].map((other) => (other === column ? "q" : "."))),
  ];
  for (const value of notations)
    expect(findBoards({ X: value })[0]).toMatchObject({
      kind: "queens",
      size: 4,
      queens: [
        [0, 1],
        [1, 3],
        [2, 0],
        [3, 2],
      ],
    });
  expect(findBoards({ X: [2, _, 1, _] })).toMatchObject([
    {
      kind: "queens",
      size: 4,
      queens: [
        [0, 1],
        [2, 0],
      ],
    },
  ]);
});

test("queens attack along rows, columns and both diagonals", () => {
  expect(
    attacks([
      [0, 1],
      [1, 3],
      [2, 0],
      [3, 2],
    ]),
  ).toEqual([]);
  for (const other of [
    [2, 0],
    [0, 2],
    [0, 0],
    [3, 1],
  ] as const)
    expect(attacks([[2, 2], [...other]])).toHaveLength(1);
});

test("what is no board is left alone", () => {
  const values = [
    7,
    "atom",
    [],
    [[]],
    [1, 2, 3, 4],
    [4, 3, 2, 1],
    [2, 3, 1],
    [9, 5, 6, 7, 1, 0, 8, 2],
    [_, _, _, _],
    ["a", "c", "b", "d"],
    [
      [1, 2, 3],
      [4, 5],
      [6, 7, 8],
    ],
  ];
  for (const value of [
    ...values,
    [term("-", "a", 1), term("-", "b", 2), term("-", "c", 3), term("-", "d", 4)],
    Array(1e6).fill(1),
  ])
    expect(kinds(value)).toEqual([]);
});

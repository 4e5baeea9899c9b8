// The rules by which a board is recognised, and by which its clashes are found. Rows and columns count from 0.

export type Square = [row: number, column: number];

export function inRows<T>(items: T[], length: number): T[][] {
  return Array.from({ length: items.length / length }, (_, row) => items.slice(row * length, (row + 1) * length));
}

/** The side of a box, if a sudoku can have this many rows and columns. */
export function boxSide(rows: unknown[][]): number | null {
  const side = Math.sqrt(rows.length);
  return Number.isInteger(side) && side > 1 && rows.every((row) => row.length === rows.length) ? side : null;
}

/** The cells whose symbol is repeated in their row, column or box. */
export function sudokuClashes(rows: (string | null)[][], box: number): Square[] {
  const seen = new Map<string, Square[]>();
  rows.forEach((cells, row) => {
    cells.forEach((symbol, column) => {
      if (symbol === null) return;
      const square: Square = [row, column];
      for (const unit of [
        `row ${row}`,
        `column ${column}`,
        `box ${Math.floor(row / box)} ${Math.floor(column / box)}`,
      ]) {
        const key = `${unit}: ${symbol}`;
        seen.set(key, [...(seen.get(key) ?? []), square]);
      }
    });
  });
  return [...new Set([...seen.values()].filter((squares) => squares.length > 1).flat())];
}

/** Each pair of queens that share a row, a column or a diagonal. */
export function attacks(queens: Square[]): [Square, Square][] {
  return queens.flatMap((queen, index) =>
    queens.slice(index + 1).flatMap((other): [Square, Square][] => {
      const [down, across] = [Math.abs(queen[0] - other[0]), Math.abs(queen[1] - other[1])];
      return down === 0 || across === 0 || down === across ? [[queen, other]] : [];
    }),
  );
}

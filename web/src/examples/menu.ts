// The menu of examples. Each names its first file: one in the repository's programs/, or one beside this file.

export interface Example {
  file: string;
  title: string;
  /** The first is put at the prompt. */
  queries: string[];
  exercise?: string;
}

export const FIRST_EXAMPLE = "crypt1.pl";

export const MENU: Record<string, Example[]> = {
  "First steps": [
    {
      file: "party.pl",
      title: "Facts, rules and a cut",
      queries: ["knows(ann, Who).", "invited(Who).", "first_guest(Who).", "why invited(bob)."],
    },
    { file: "guess.pl", title: "A game that reads input", queries: ["play."] },
    {
      file: "family.pl",
      title: "An exercise",
      queries: ["grandparent(ann, Who).", "ancestor(ann, Who)."],
      exercise: "family.qa",
    },
    {
      file: "board.pl",
      title: "Queens by constraints",
      queries: ["queens(8, Queens).", "queens(4, Queens).", "queens(30, Queens)."],
    },
    { file: "golomb.pl", title: "The shortest ruler", queries: ["ruler(8, Marks).", "ruler(10, Marks)."] },
  ],
  Cryptarithms: [
    {
      file: "crypt1.pl",
      title: "Cryptarithms",
      queries: [
        "puzzle1([S,E,N,D]+[M,O,R,E]=[M,O,N,E,Y]).",
        "puzzle1([A,M]+[P,M]=[D,A,Y]).",
        "puzzle1([T,W,O]+[T,W,O]=[F,O,U,R]).",
      ],
    },
    {
      file: "crypt2.pl",
      title: "All solutions, to a file",
      queries: ['crypto2([A,M]+[P,M]=[D,A,Y], "solutions.txt").'],
    },
    { file: "sendmore.pl", title: "SEND + MORE, by columns", queries: ["sendmore_m1(Letters).", "sendmore(Letters)."] },
  ],
  Sudoku: [
    { file: "sudoku1.pl", title: "Sudoku", queries: ["problem(1, Rows), sudoku(Rows).", "sudoku1(2)."] },
    {
      file: "hexadoku.pl",
      title: "Hexadoku",
      queries: ["problem(1, Rows), hexadoku(Rows).", 'sudoku2(2, "solutions.txt").'],
    },
    {
      file: "sudoku_sat.pl",
      title: "Sudoku by SAT",
      queries: ["Rows = [[1,_,_,_], [_,_,2,_], [_,3,_,_], [_,_,_,4]], sudoku_sat(Rows)."],
    },
  ],
  Queens: [
    { file: "nqueens.pl", title: "Queens by backtracking", queries: ["nqueens(8, Squares).", "nqueens(4, Squares)."] },
    {
      file: "nqueensDIMACS.pl",
      title: "Queens by SAT",
      queries: ["nqueens_sat(20, Squares).", "nqueensFile(8, 'queens8.cnf')."],
    },
    { file: "queens.pro", title: "Queens in Turbo Prolog", queries: ["queens(6, Rows).", "queens(8, [5|Rest])."] },
  ],
  Poker: [
    {
      file: "poker1.pl",
      title: "Deal a hand",
      queries: ["poker1.", "hand_rank([[7,club],[2,heart],[2,club],[7,spade],[7,diamond]], Rank)."],
    },
    { file: "poker2.pl", title: "Count every hand", queries: ["poker2."] },
    {
      file: "poker3.pl",
      title: "Odds by experiment",
      queries: ["poker3([100, 1000, 10000]).", "simulate(1000, Counts)."],
    },
  ],
  "Planning and search": [
    {
      file: "missionaries.pl",
      title: "Missionaries and cannibals",
      queries: ["missionaries.", "crossing(5, 3, Moves)."],
    },
    {
      file: "dominoes.pl",
      title: "A ring of dominoes",
      queries: ["solution(4, Ring).", "driver(listAsString, solution, 2, Ring).", "trials(6, Walks)."],
    },
    { file: "timetable.pl", title: "A school timetable", queries: ["show_timetable."] },
  ],
};

import java.util.Set;

/** Plays the board without a window: BoardTest queens.pl */
final class BoardTest {
    private static int passed;

    private static void check(boolean holds, String claim) {
        if (!holds) {
            throw new AssertionError(claim);
        }
        passed++;
    }

    private static boolean attacks(Board.Square one, Board.Square other) {
        int rows = Math.abs(one.row() - other.row());
        int columns = Math.abs(one.column() - other.column());
        return !one.equals(other) && (rows == 0 || columns == 0 || rows == columns);
    }

    private static boolean isSolved(Board.Position position) {
        Set<Board.Square> queens = position.queens();
        return queens.size() == 8
                && queens.containsAll(position.fixed())
                && queens.stream().noneMatch(one -> queens.stream().anyMatch(other -> attacks(one, other)));
    }

    public static void main(String[] arguments) {
        try (Board board = new Board(arguments[0], 8)) {
            check(isSolved(board.solve()), "an empty board is filled");
            Board.Square centre = new Board.Square(4, 4);
            board.toggle(centre);
            check(isSolved(board.solve()) && board.solve().queens().contains(centre), "a fixed queen stays");
            for (Board.Square rival : Set.of(new Board.Square(6, 6), new Board.Square(4, 1))) {
                board.toggle(rival);
                check(board.solve().queens().isEmpty(), "queens that attack allow no solution");
                board.toggle(rival);
                check(isSolved(board.solve()), "a second click frees the queen");
            }
        }
        try (Board board = new Board(arguments[0], 3)) {
            check(board.solve().queens().isEmpty(), "three queens have no solution");
        }
        System.out.println(passed + " passed, 0 failed");
    }
}

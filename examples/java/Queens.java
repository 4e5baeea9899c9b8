import java.awt.BorderLayout;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.Font;
import java.awt.GridLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JFrame;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.SwingUtilities;

/** A board on which a click fixes or frees a queen, and Prolog places the rest. */
final class Queens {
    private static final Color LIGHT = new Color(0xF0D9B5);
    private static final Color DARK = new Color(0xC9A47C);
    private static final Color FIXED = new Color(0xB3261E);

    private final Board board;
    private final Map<Board.Square, JButton> buttons = new HashMap<>();
    private final JLabel status = new JLabel(" ");
    /** The only thread that uses the board, so that a long search does not freeze the window. */
    private final Executor solver = Executors.newSingleThreadExecutor();

    private Queens(Board board, int size) {
        this.board = board;
        JPanel squares = new JPanel(new GridLayout(size, size));
        for (int row = 1; row <= size; row++) {
            for (int column = 1; column <= size; column++) {
                squares.add(button(new Board.Square(row, column), 448 / size));
            }
        }
        status.setBorder(BorderFactory.createEmptyBorder(8, 8, 8, 8));
        JFrame window = new JFrame("Queens");
        window.add(squares, BorderLayout.CENTER);
        window.add(status, BorderLayout.SOUTH);
        window.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
        window.pack();
        window.setVisible(true);
        solveAfter(() -> {});
    }

    private JButton button(Board.Square square, int pixels) {
        JButton button = new JButton();
        button.setPreferredSize(new Dimension(pixels, pixels));
        button.setFont(new Font(Font.SANS_SERIF, Font.PLAIN, pixels * 3 / 4));
        button.setBackground((square.row() + square.column()) % 2 == 0 ? LIGHT : DARK);
        button.setBorder(BorderFactory.createEmptyBorder());
        button.setFocusPainted(false);
        button.addActionListener(event -> solveAfter(() -> board.toggle(square)));
        buttons.put(square, button);
        return button;
    }

    private void solveAfter(Runnable change) {
        status.setText("Searching...");
        CompletableFuture.supplyAsync(() -> {
            change.run();
            return board.solve();
        }, solver).whenCompleteAsync(this::show, SwingUtilities::invokeLater);
    }

    private void show(Board.Position position, Throwable error) {
        if (error != null) {
            status.setText(error.getMessage());
            return;
        }
        buttons.forEach((square, button) -> {
            boolean isFixed = position.fixed().contains(square);
            button.setText(isFixed || position.queens().contains(square) ? "\u265B" : "");
            button.setForeground(isFixed ? FIXED : Color.BLACK);
        });
        status.setText(position.queens().isEmpty()
                ? "There is no solution. Click a red queen to free it."
                : "Click a square to fix a queen, or a red queen to free it.");
    }

    public static void main(String[] arguments) {
        if (arguments.length == 0) {
            System.err.println("usage: Queens queens.pl [size]");
            System.exit(2);
        }
        int size = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 8;
        Board board = new Board(arguments[0], size);
        SwingUtilities.invokeLater(() -> new Queens(board, size));
    }
}

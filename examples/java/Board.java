import com.sun.jna.Pointer;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;

/** The queens that the player has fixed, and those that Prolog adds. It knows no window. */
final class Board implements AutoCloseable {
    /** Rows and columns count from 1. */
    record Square(int row, int column) {}

    /** All queens of a solution, which is empty if the fixed ones allow none. */
    record Position(Set<Square> fixed, Set<Square> queens) {}

    private static final Hornbill C = Hornbill.C;

    private final int size;
    private final Pointer engine;
    private final Set<Square> fixed = new LinkedHashSet<>();
    /** The values made for the present query, to be freed after it. */
    private final List<Pointer> values = new ArrayList<>();

    Board(String program, int size) {
        this.size = size;
        engine = handle(result -> C.hb_engine_new(null, result));
        check(C.hb_engine_consult(engine, program));
    }

    /** Fixes a queen on the square, or frees the one that is fixed there. */
    void toggle(Square square) {
        if (!fixed.remove(square)) {
            fixed.add(square);
        }
    }

    Position solve() {
        Pointer query = handle(result -> C.hb_query_new(engine, "queens(Size, Fixed, Columns)", result));
        try {
            check(C.hb_query_bind(query, "Size", integer(size)));
            check(C.hb_query_bind(query, "Fixed", fixedPairs()));
            boolean isSolved = check(C.hb_query_next(query)) == Hornbill.OK;
            return new Position(Set.copyOf(fixed), isSolved ? queensOf(query) : Set.of());
        } finally {
            C.hb_query_free(query);
            values.forEach(C::hb_value_free);
            values.clear();
        }
    }

    @Override
    public void close() {
        C.hb_engine_free(engine);
    }

    private Pointer fixedPairs() {
        Pointer[] pairs = fixed.stream().map(this::pair).toArray(Pointer[]::new);
        Pointer[] items = pairs.length == 0 ? null : pairs;
        return value(result -> C.hb_list(items, new Hornbill.Size(pairs.length), result));
    }

    private Pointer pair(Square square) {
        Pointer[] sides = {integer(square.row()), integer(square.column())};
        return value(result -> C.hb_compound("-", sides, new Hornbill.Size(2), result));
    }

    private Set<Square> queensOf(Pointer query) {
        Pointer columns = value(result -> C.hb_query_get(query, "Columns", result));
        Set<Square> queens = new LinkedHashSet<>();
        for (int row = 1; row <= size; row++) {
            Hornbill.Size index = new Hornbill.Size(row - 1);
            LongByReference column = new LongByReference();
            check(C.hb_value_integer(value(result -> C.hb_value_item(columns, index, result)), column));
            queens.add(new Square(row, (int) column.getValue()));
        }
        return queens;
    }

    private Pointer integer(long number) {
        return value(result -> C.hb_integer(number, result));
    }

    private Pointer value(ToIntFunction<PointerByReference> call) {
        Pointer value = handle(call);
        values.add(value);
        return value;
    }

    private Pointer handle(ToIntFunction<PointerByReference> call) {
        PointerByReference result = new PointerByReference();
        check(call.applyAsInt(result));
        return result.getValue();
    }

    private int check(int status) {
        if (status != Hornbill.OK && status != Hornbill.DONE) {
            throw new IllegalStateException("error " + status + ": " + C.hb_engine_error_message(engine));
        }
        return status;
    }
}

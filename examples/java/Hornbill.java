import com.sun.jna.IntegerType;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import java.util.Map;

/** The part of hornbill.h that the board needs, through JNA. */
public interface Hornbill extends Library {
    Hornbill C = Native.load("hornbill", Hornbill.class, Map.of(OPTION_STRING_ENCODING, "UTF-8"));

    int OK = 0;
    int DONE = 1;

    /** C's size_t. */
    @SuppressWarnings("serial")
    final class Size extends IntegerType {
        public Size() {
            this(0);
        }

        public Size(long value) {
            super(Native.SIZE_T_SIZE, value, true);
        }
    }

    int hb_engine_new(Pointer options, PointerByReference engine);
    int hb_engine_consult(Pointer engine, String path);
    String hb_engine_error_message(Pointer engine);
    void hb_engine_free(Pointer engine);

    int hb_query_new(Pointer engine, String goal, PointerByReference query);
    int hb_query_bind(Pointer query, String variable, Pointer value);
    int hb_query_next(Pointer query);
    int hb_query_get(Pointer query, String variable, PointerByReference value);
    void hb_query_free(Pointer query);

    int hb_integer(long integer, PointerByReference value);
    int hb_list(Pointer[] items, Size count, PointerByReference value);
    int hb_compound(String name, Pointer[] arguments, Size count, PointerByReference value);
    int hb_value_item(Pointer value, Size index, PointerByReference item);
    int hb_value_integer(Pointer value, LongByReference integer);
    void hb_value_free(Pointer value);
}

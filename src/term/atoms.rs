//! The atoms that the engine's hot paths name. Others are interned when needed.

use super::Atom;

/// `[]`, a reserved symbol that is not the atom of the same spelling.
pub const NIL: Atom = Atom(Atom::NOT_TEXT);

macro_rules! known_atoms {
    ($($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name,)* }
        $(pub const $name: Atom = Atom(Position::$name as u32 + 1);)*
        pub(super) const KNOWN: &[&str] = &[$($text,)*];
    };
}

known_atoms! {
    TRUE = "true",
    FALSE = "false",
    FAIL = "fail",
    PAIR = "[|]",
    CURLY = "{}",
    EMPTY = "",
    COMMA = ",",
    SEMICOLON = ";",
    BAR = "|",
    ARROW = "->",
    SOFT_ARROW = "*->",
    NOT_PROVABLE = "\\+",
    CUT = "!",
    NECK = ":-",
    QUERY = "?-",
    MATCH_NECK = "=>",
    GRAMMAR_NECK = "-->",
    COLON = ":",
    DOT = ".",
    VAR_NAME = "$VAR",
    ATT = "att",
    CALL = "call",
    ERROR = "error",
    CONTEXT = "context",
    USER = "user",
    SYSTEM = "system",
    END_OF_FILE = "end_of_file",
    EQUALS = "=",
    NOT_EQUALS = "\\=",
    IDENTICAL = "==",
    NOT_IDENTICAL = "\\==",
    IS = "is",
    LESS = "<",
    GREATER = ">",
    AT_MOST = "=<",
    AT_LEAST = ">=",
    SAME_VALUE = "=:=",
    OTHER_VALUE = "=\\=",
    BEFORE = "@<",
    AFTER = "@>",
    NOT_AFTER = "@=<",
    NOT_BEFORE = "@>=",
    PLUS = "+",
    MINUS = "-",
    STAR = "*",
    SLASH = "/",
    DOUBLE_SLASH = "//",
    MOD = "mod",
    REM = "rem",
    DIV = "div",
    MIN = "min",
    MAX = "max",
    ABS = "abs",
    CARET = "^",
    POWER = "**",
    SHIFT_LEFT = "<<",
    SHIFT_RIGHT = ">>",
    BIT_AND = "/\\",
    BIT_OR = "\\/",
    XOR = "xor",
    BACKSLASH = "\\",
    QUESTION = "?",
    INF = "inf",
    INFINITE = "infinite",
}

//! Turbo Prolog's standard predicates, and what a call of each becomes.

#[derive(Clone, Copy)]
pub enum Standard {
    /// A Prolog built-in with the same arguments.
    Prolog(&'static str),
    /// A predicate of `library(turbo)`, with the domains of its arguments.
    Runtime(&'static str, &'static [&'static str]),
    /// A predicate of `library(turbo)` that takes this many arguments, then the rest as a list.
    Variadic(&'static str, usize),
    Not,
    Findall,
    Trap,
    /// A Prolog built-in whose argument is a fact. The name of a database may follow.
    OnFact(&'static str),
    /// A predicate of `library(turbo)` that takes a file and the predicates of a database.
    OnDatabase(&'static str),
}

/// A domain that needs no conversion.
const ANY: &str = "";
const INT: &str = "integer";

/// These keep their names in `library(turbo)`.
const RUNTIME: &[(&str, &[&str])] = &[
    ("readln", &[ANY]),
    ("readint", &[INT]),
    ("readreal", &["real"]),
    ("readchar", &["char"]),
    ("readterm", &[ANY, ANY]),
    ("openread", &[ANY, ANY]),
    ("openwrite", &[ANY, ANY]),
    ("openappend", &[ANY, ANY]),
    ("closefile", &[ANY]),
    ("readdevice", &[ANY]),
    ("writedevice", &[ANY]),
    ("flush", &[ANY]),
    ("eof", &[ANY]),
    ("file_str", &[ANY, ANY]),
    ("concat", &[ANY, ANY, ANY]),
    ("frontchar", &[ANY, "char", ANY]),
    ("frontstr", &[INT, ANY, ANY, ANY]),
    ("fronttoken", &[ANY, ANY, ANY]),
    ("isname", &[ANY]),
    ("str_len", &[ANY, INT]),
    ("str_int", &[ANY, INT]),
    ("str_real", &[ANY, "real"]),
    ("str_char", &[ANY, "char"]),
    ("char_int", &["char", INT]),
    ("upper_lower", &[ANY, ANY]),
    ("random", &[INT, INT]),
    ("date", &[INT, INT, INT]),
    ("time", &[INT, INT, INT, INT]),
    ("bitand", &[INT, INT, INT]),
    ("bitor", &[INT, INT, INT]),
    ("bitxor", &[INT, INT, INT]),
    ("bitleft", &[INT, INT, INT]),
    ("bitright", &[INT, INT, INT]),
    ("bitnot", &[INT, INT]),
];

/// Windows, the cursor, sound and the tracer.
const WITHOUT_EFFECT: &[&str] = &[
    "makewindow",
    "clearwindow",
    "removewindow",
    "shiftwindow",
    "gotowindow",
    "existwindow",
    "framewindow",
    "resizewindow",
    "window_attr",
    "window_str",
    "attribute",
    "colorsetup",
    "cursor",
    "cursorform",
    "scroll",
    "scr_attr",
    "scr_char",
    "field_attr",
    "field_str",
    "textmode",
    "beep",
    "sound",
    "trace",
];

/// `name` is in lower case.
pub fn predicate(name: &str, arity: usize) -> Option<Standard> {
    use Standard::*;
    Some(match (name, arity) {
        ("!", 0) => Prolog("!"),
        ("true", 0) => Prolog("true"),
        ("fail", 0) => Prolog("fail"),
        ("nl", 0) => Prolog("nl"),
        ("free", 1) => Prolog("var"),
        ("bound", 1) => Prolog("nonvar"),
        ("exit", 0 | 1) => Runtime("exit", &[INT]),
        ("random", 1) => Prolog("random"),
        ("existfile", 1) => Prolog("exists_file"),
        ("deletefile", 1) => Prolog("delete_file"),
        ("renamefile", 2) => Prolog("rename_file"),
        ("inkey", 1) => Runtime("readchar", &["char"]),
        ("write", _) => Variadic("write_values", 0),
        ("writef", 1..) => Variadic("write_formatted", 1),
        ("format", 2..) => Variadic("formatted", 2),
        ("not", 1..) => Not,
        ("findall", 3) => Findall,
        ("trap", 3) => Trap,
        ("assert" | "assertz", 1 | 2) => OnFact("assertz"),
        ("asserta", 1 | 2) => OnFact("asserta"),
        ("retract", 1 | 2) => OnFact("retract"),
        ("retractall", 1 | 2) => OnFact("retractall"),
        ("save", 1 | 2) => OnDatabase("save_facts"),
        ("consult", 1 | 2) => OnDatabase("load_facts"),
        _ if WITHOUT_EFFECT.contains(&name) => Variadic("screen", 0),
        _ => {
            let found = RUNTIME.iter().find(|row| row.0 == name && row.1.len() == arity)?;
            Runtime(found.0, found.1)
        }
    })
}

/// The Prolog name of an arithmetic function of one argument. `name` is in lower case.
pub fn function(name: &str) -> Option<&'static str> {
    const SAME: &[&str] = &["abs", "sqrt", "exp", "sin", "cos", "tan", "round"];
    match name {
        "ln" => Some("log"),
        "log" => Some("log10"),
        "arctan" => Some("atan"),
        "trunc" => Some("truncate"),
        _ => SAME.iter().copied().find(|&same| same == name),
    }
}

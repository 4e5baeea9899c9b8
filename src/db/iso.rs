//! The control constructs and the built-ins of the ISO core, which a program may not redefine.

use crate::term::{Functor, Heap};

/// Their names, by arity.
#[rustfmt::skip]
const CORE: &[&[&str]] = &[
    &["!", "at_end_of_stream", "fail", "false", "flush_output", "halt", "nl", "repeat", "true"],
    &["\\+", "abolish", "acyclic_term", "asserta", "assertz", "at_end_of_stream", "atom", "atomic",
      "call", "callable", "close", "compound", "current_input", "current_output",
      "current_predicate", "discontiguous", "dynamic", "float", "flush_output", "get_byte",
      "get_char", "get_code", "ground", "halt", "initialization", "integer", "multifile", "nl",
      "nonvar", "number", "once", "peek_byte", "peek_char", "peek_code", "put_byte", "put_char",
      "put_code", "read", "retract", "retractall", "set_input", "set_output", "throw", "var",
      "write", "write_canonical", "writeq"],
    &[",", "->", "*->", ";", "|", ":", "<", "=", "=..", "=:=", "=<", "==", "=\\=", ">", ">=", "@<",
      "@=<", "@>", "@>=", "\\=", "\\==", "atom_chars", "atom_codes", "atom_length", "call",
      "char_code", "char_conversion", "clause", "close", "copy_term", "current_char_conversion",
      "current_prolog_flag", "get_byte", "get_char", "get_code", "is", "keysort", "length",
      "number_chars", "number_codes", "peek_byte", "peek_char", "peek_code", "phrase",
      "predicate_property", "put_byte", "put_char", "put_code", "read", "read_term",
      "set_prolog_flag", "set_stream_position", "sort", "stream_property", "subsumes_term",
      "term_variables", "unify_with_occurs_check", "write", "write_canonical", "write_term",
      "writeq"],
    &["arg", "atom_concat", "bagof", "call", "catch", "compare", "current_op", "findall", "functor",
      "numbervars", "op", "open", "phrase", "read_term", "setof", "write_term"],
    &["call", "open"],
    &["call", "sub_atom"],
    &["call"],
    &["call"],
    &["call"],
];

pub fn is_core(heap: &Heap, functor: Functor) -> bool {
    let name = heap.text(functor.name());
    CORE.get(functor.arity()).is_some_and(|names| names.contains(&name))
}

//! Which texts count as Turbo Prolog, what they become, and what is said about bad ones.

use super::{Item, starts_with_section, translate};
use crate::syntax::{Operators, WriteOptions, write};
use crate::term::Heap;

/// Each item but the first directive, on a line, with the place of an error or warning.
fn translated(text: &str) -> Vec<String> {
    let mut heap = Heap::default();
    let operators = Operators::new(&mut heap.atoms);
    let (_, items) = translate(text, "user", |name, arity| (name, arity) == ("length", 2));
    let line = |at: usize| text[..at].matches('\n').count() + 1;
    let show = |item: &Item| match item {
        Item::Error(fault) => format!("error {}: {}", line(fault.span.start), fault.cause),
        Item::Warning(fault) => format!("warning {}: {}", line(fault.span.start), fault.cause),
        Item::Term(output) => {
            let clause = output.build(&mut heap, text);
            let mut options = WriteOptions::writeq();
            let all = heap.variables(clause.term).into_iter();
            options.names = all.map(|variable| (variable, "_".to_string())).collect();
            options.names.extend(clause.variables.iter().map(|v| (v.term, v.name.to_string())));
            let mut shown = String::new();
            write(&heap, &operators, clause.term, &options, &mut shown).unwrap();
            shown
        }
    };
    items.iter().map(show).filter(|line| !line.contains("use_module")).collect()
}

#[test]
fn a_section_word_starts_a_program_only_where_a_section_could() {
    for text in ["domains\na=b", "/* c */ GOAL write(1).", "trace\ncode=2000\nClauses a.", "goal"] {
        assert!(starts_with_section(text), "{text}");
    }
    for text in ["goal(state(1)).", "goal :- a.", "facts.", "goal --> a.", "trace(x).\ngoal a.", ""]
    {
        assert!(!starts_with_section(text), "{text}");
    }
}

#[test]
fn a_section_word_inside_a_clause_is_data() {
    let text = "predicates p(symbol, symbol) clauses p(Goal, facts) if p(domains, Goal).";
    assert_eq!(translated(text), ["p(Goal,facts):-p(domains,Goal)"]);
}

#[test]
fn declared_numbers_get_plain_arithmetic() {
    let text = "clauses p([H|_], Y) :- H <= top, Y = H div 2 - -1 or Y <> 'a' + H.
                predicates p(list, n)  domains n = integer  list = n*  constants top = 9";
    assert_eq!(translated(text), ["p([H|_],Y):-H=<9,Y is H//2- -1;Y=\\=97+H"]);
}

#[test]
fn literals_are_converted_to_their_domain() {
    let text = r#"predicates p(integer, real, char, string) clauses p('\65', 2.0, 66, "a\tb")."#;
    assert_eq!(translated(text), ["p(65,2,'B','a\\tb')"]);
}

#[test]
fn overloaded_arguments_have_no_type() {
    let text = "predicates p(integer) p(symbol) clauses p(X) :- X > 1.";
    assert_eq!(translated(text), ["p(X):-turbo:less(1,X)"]);
}

#[test]
fn own_predicates_hide_standard_and_system_ones() {
    let text = "predicates length(l, integer) concat(l, l, l)
                clauses length(L, 0) :- CONCAT(L, l, L), Length(L, 0), NL.";
    assert_eq!(translated(text), ["turbo_length(L,0):-concat(L,l,L),turbo_length(L,0),nl"]);
}

#[test]
fn warns_of_what_is_not_declared() {
    let lines = translated("predicates p(integer)\nclauses p(1) :-\np(1, 2),\nq.");
    assert_eq!(lines[0], "warning 3: p/2 is declared as p/1");
    assert_eq!(lines[1], "warning 4: q/0 is not declared under PREDICATES or DATABASE");
}

#[test]
fn goes_on_after_an_error() {
    let text = "predicates p(integer\np(symbol)\nclauses p(a)\np(b).\np(\"c).\np(d).\n/* open";
    let expected = [
        "error 1: expected `,` or `)`",
        "error 3: expected `:-` or a full stop",
        "error 5: this quote is never closed",
        "error 7: this comment is never closed",
        "p(b)",
        "p(d)",
    ];
    assert_eq!(translated(text), expected);
}

#[test]
fn an_include_gets_one_error() {
    let text = "include \"tdoms.pro\"\npredicates p clauses p.";
    assert!(starts_with_section(text));
    let error = "error 1: `include` is not supported: put the text of that file here";
    assert_eq!(translated(text), [error, "p"]);
}

#[test]
fn long_lists_load_and_deep_nesting_is_refused() {
    let long = format!("predicates p(l) clauses p([{}0]).", "1,".repeat(20_000));
    assert_eq!(translated(&long)[0].len(), 40_006);
    let nested = format!("goal X = {}1{}.", "f(".repeat(90), ")".repeat(90));
    assert!(translated(&nested)[0].starts_with(":-turbo:run_goal"));
    for deep in ["(".repeat(20_000), "1+".repeat(20_000), "-".repeat(20_000)] {
        assert_eq!(
            translated(&format!("goal X = {deep}")),
            ["error 1: this is nested more than 100 deep"]
        );
    }
}

#[test]
fn every_prefix_of_a_program_translates_without_a_panic() {
    let text = "trace\nconstants c = $1F global domains d = f(d*); g database - db q(d) global \
                predicates determ p(d X) - (i), (o) clauses p(X) if not(q(X)), X = 'é'. goal p(_).";
    assert!(translated(text).iter().all(|line| !line.starts_with(['e', 'w'])));
    for (end, _) in text.char_indices() {
        starts_with_section(&text[..end]);
        translated(&text[..end]);
    }
}

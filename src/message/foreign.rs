//! Predicates that programs expect from elsewhere, and what stands for them here.

use crate::load::library;

/// Names, where they come from, and what library(clpfd) has in their place.
const CONSTRAINTS: &[(&str, &str, &str)] = &[
    ("fd_domain fd_domain_bool", "GNU Prolog", "`X in Low..High` or `Xs ins Low..High`"),
    ("fd_labeling", "GNU Prolog", "label/1 or labeling/2"),
    ("fd_labelingff", "GNU Prolog", "`labeling([ff], Xs)`"),
    ("fd_all_different", "GNU Prolog", "all_different/1"),
    ("fd_element fd_element_var", "GNU Prolog", "element/3"),
    ("fd_relation fd_relationc", "GNU Prolog", "tuples_in/2"),
    (
        "fd_minimize fd_maximize",
        "GNU Prolog",
        "the options `min(Cost)` and `max(Cost)` of labeling/2",
    ),
    (
        "fd_exactly fd_atmost fd_atleast fd_cardinality",
        "GNU Prolog",
        "global_cardinality/2, or sum/3 of reified constraints",
    ),
    ("fd_min", "GNU Prolog or SICStus", "fd_inf/2"),
    ("fd_max", "GNU Prolog or SICStus", "fd_sup/2"),
    ("domain", "SICStus", "`Xs ins Low..High`"),
    ("alldifferent", "ECLiPSe or B-Prolog", "all_different/1"),
    ("alldistinct", "B-Prolog", "all_distinct/1"),
    ("labeling_ff labelingff", "B-Prolog", "`labeling([ff], Xs)`"),
    (":: #::", "ECLiPSe or B-Prolog", "`X in Low..High` or `Xs ins Low..High`"),
];

/// Indicators of other Prologs' predicates and of well-known functions, and what to use instead.
const OTHERS: &[(&str, &str)] = &[
    ("g_assign/2 g_assignb/2 bb_put/2 setval/2 global_set/2", "nb_setval/2 or b_setval/2"),
    ("g_read/2 bb_get/2 getval/2 global_get/2", "nb_getval/2"),
    ("lib/1", "`use_module(library(Name))`"),
    ("reconsult/1 load/1", "consult/1"),
    ("for/3", "`between(Low, High, X)`"),
    ("nth/3", "nth1/3"),
    ("suffix/2", "`append(_, Suffix, List)`"),
    ("remove_duplicates/2 remove_dups/2", "list_to_set/2 or sort/2"),
    ("number_atom/2", "atom_number/2"),
    ("write_to_atom/2", "`format(atom(Atom), \"~w\", [Term])`"),
    ("cpu_time/1 real_time/1 user_time/1 cputime/1", "statistics/2"),
    ("randomize/0 set_seed/1 srandom/1", "`set_random(seed(Seed))`"),
    ("argument_list/1", "the flag argv"),
    ("shuffle/2", "random_permutation/2"),
    ("println/1", "writeln/1"),
    ("printf/1 printf/2", "format/2, with `~w` for each value and `~n` for a new line"),
    ("readint/1 readchar/1 readreal/1", "read/1, get_char/1 or read_line_to_string/2"),
    ("load_html/3 load_html_file/2 load_sgml/3 load_sgml_file/2", "load_xml/3, if it is XML"),
    ("if_/3", "`( Condition -> Then ; Else )`; library(reif) is a pack, which is not bundled"),
];

/// How the names start in parts of SWI-Prolog that may be left out, and the library of each.
const LEFT_OUT: &[(&str, &str)] = &[
    ("crypto_", "crypto"),
    ("http_", "http"),
    ("jpl_", "jpl"),
    ("load_xml load_structure", "sgml"),
    ("odbc_", "odbc"),
    ("pce_ send_list", "pce"),
    ("pengine_", "pengines"),
    ("rdf_", "semweb"),
    ("redis", "redis"),
    ("safe_goal", "sandbox"),
    ("ssl_", "ssl"),
    ("tcp_ udp_", "socket"),
    ("xpath", "xpath"),
    ("xref_", "prolog_xref"),
];

fn listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// What to say of a predicate that belongs to another Prolog's constraint solver.
pub fn constraint(name: &str, arity: usize) -> Option<String> {
    // Programs have their own `domain/1` and `domain/2`.
    let fits = arity > 0 && (name != "domain" || arity == 3);
    match CONSTRAINTS.iter().find(|it| fits && listed(it.0, name)) {
        Some((_, home, ours)) => Some(format!("it belongs to {home}; library(clpfd) has {ours}")),
        None => (name.starts_with("fd_") && library::exporters(name, arity).next().is_none()).then(
            || "it may belong to GNU Prolog; `help(clpfd).` lists what library(clpfd) has".into(),
        ),
    }
}

/// What to say of another predicate that is known elsewhere.
pub fn other(name: &str, arity: usize) -> Option<String> {
    if let Some((_, ours)) = OTHERS.iter().find(|it| listed(it.0, &format!("{name}/{arity}"))) {
        return Some(format!("it is not built in here: use {ours}"));
    }
    let starts =
        |(starts, _): &&(&str, &str)| starts.split(' ').any(|start| name.starts_with(start));
    let home = match (name, arity) {
        ("new", 2) | ("send", 2..) => "pce",
        _ => LEFT_OUT.iter().find(starts)?.1,
    };
    library::is_not_provided(home).then(|| {
        format!("it seems to belong to SWI-Prolog's library({home}), which hornbill leaves out")
    })
}

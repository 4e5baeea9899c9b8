//! The solver against brute force, and DIMACS text both good and bad.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::dimacs::{self, Fault};
use super::{Cnf, Literal, MAX_VARIABLE, Solver, Verdict};

fn cnf_of(clauses: &[&[Literal]]) -> Cnf {
    let mut cnf = Cnf::default();
    clauses.iter().for_each(|clause| cnf.add_clause(clause));
    cnf
}

fn holds(cnf: &Cnf, is_true: impl Fn(Literal) -> bool) -> bool {
    cnf.clauses().all(|clause| clause.iter().any(|&l| is_true(l.abs()) == (l > 0)))
}

fn random_cnf(random: &mut Xoshiro256PlusPlus, variables: Literal) -> Cnf {
    let mut cnf = Cnf::default();
    for _ in 0..random.random_range(0..=4 * variables) {
        let clause: Vec<Literal> = (0..random.random_range(1..=4))
            .map(|_| random.random_range(1..=variables) * if random.random() { 1 } else { -1 })
            .collect();
        cnf.add_clause(&clause);
    }
    cnf
}

/// One more pigeon than holes: unsatisfiable, and exponentially hard.
fn pigeons(holes: Literal) -> Cnf {
    let mut cnf = Cnf::default();
    for pigeon in 0..=holes {
        cnf.add_clause(&(1..=holes).map(|hole| pigeon * holes + hole).collect::<Vec<_>>());
        for (other, hole) in (0..pigeon).flat_map(|other| (1..=holes).map(move |h| (other, h))) {
            cnf.add_clause(&[-(pigeon * holes + hole), -(other * holes + hole)]);
        }
    }
    cnf
}

#[test]
fn finds_as_many_models_as_brute_force() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut unsatisfiable = 0;
    for _ in 0..400 {
        let variables = random.random_range(1..=8);
        let cnf = random_cnf(&mut random, variables);
        assert_eq!(dimacs::read(&dimacs::write(&cnf)).unwrap().cnf, cnf);
        let models = (0..1 << variables).filter(|bits| holds(&cnf, |v| bits >> (v - 1) & 1 == 1));
        let mut solver = Solver::default();
        solver.add(&cnf);
        (1..=variables).for_each(|variable| solver.mention(variable));
        let mut found = 0;
        while solver.solve(&[], || false) == Verdict::Satisfiable {
            assert!(holds(&cnf, |variable| solver.value(variable) > 0));
            found += 1;
            let other: Vec<Literal> = (1..=variables).map(|v| -solver.value(v)).collect();
            solver.add(&cnf_of(&[&other]));
        }
        assert_eq!(found, models.count(), "{cnf:?}");
        unsatisfiable += usize::from(found == 0);
    }
    assert!((50..350).contains(&unsatisfiable));
}

#[test]
fn assumptions_last_for_one_solve() {
    let mut solver = Solver::default();
    solver.add(&cnf_of(&[&[1, MAX_VARIABLE]]));
    assert_eq!(solver.solve(&[-1, -MAX_VARIABLE], || false), Verdict::Unsatisfiable);
    assert_eq!(solver.solve(&[-1], || false), Verdict::Satisfiable);
    assert_eq!(solver.value(MAX_VARIABLE), MAX_VARIABLE);
    assert_eq!(solver.variables(), [1, MAX_VARIABLE]);
}

#[test]
fn a_stopped_solver_can_go_on() {
    let mut solver = Solver::default();
    solver.add(&pigeons(7));
    assert_eq!(solver.solve(&[], || true), Verdict::Stopped);
    assert_eq!(solver.solve(&[], || false), Verdict::Unsatisfiable);
}

#[test]
fn auxiliary_variables_are_written_after_the_others() {
    let mut cnf = Cnf::default();
    let auxiliary = cnf.auxiliary().unwrap();
    cnf.add_clause(&[-auxiliary, 1]);
    cnf.add_clause(&[auxiliary, -3]);
    cnf.add_clause(&[]);
    assert_eq!(dimacs::write(&cnf), "p cnf 4 3\n-4 1 0\n4 -3 0\n0\n");
}

#[test]
fn reads_files_as_they_are_published() {
    for text in [
        "c a\np cnf 3 2\n1 -2 0\n2 3 0\n",
        "p  cnf\t3 2 c note\r\n 1\r\nc between\r\n-2 0 +2\u{a0}3 0 c after",
        "1 -2 0\r2 3 0\r",
        "p cnf 3 2\n1 -2 0\n2 3 0\n%\n0\n\n",
    ] {
        let problem = dimacs::read(text).unwrap();
        assert_eq!(problem.cnf, cnf_of(&[&[1, -2], &[2, 3]]), "{text:?}");
        assert_eq!(problem.warnings, []);
    }
}

#[test]
fn a_wrong_header_is_only_a_warning() {
    let warnings = dimacs::read("c\np cnf 1 3\n1 2 0\n").unwrap().warnings;
    assert_eq!(warnings.iter().map(|fault| fault.line).collect::<Vec<_>>(), [2, 2]);
}

#[test]
fn names_the_line_at_fault() {
    for (text, line, cause) in [
        ("p cnf 2 1\n\n1 x 0\n", 3, "expected an integer, found `x`"),
        ("p cnf 2 1\r\n1 - 2 0\r\n", 2, "expected an integer, found `-`"),
        ("p cnf 2\n", 1, "expected `p cnf VARIABLES CLAUSES`"),
        ("p wcnf 2 1\n", 1, "expected `p cnf VARIABLES CLAUSES`"),
        ("1 0\np cnf 1 1\n", 2, "the header must come once, first"),
        ("p cnf 2 2\n1 0\n2\n\n", 3, "the last clause does not end with 0"),
        ("-2147483648 0", 1, "variable -2147483648 is past the limit of 50000000"),
    ] {
        assert_eq!(dimacs::read(text).unwrap_err(), Fault { line, cause: cause.into() });
    }
}

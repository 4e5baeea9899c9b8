//! Reads the text of a goal, and keeps the latest ones, as a host asks the same few over and over.
//!
//! Invariant: a kept goal is used only while operators and flags would read it the same.

use rustc_hash::FxHashMap;

use super::marshal::{Names, Variables};
use crate::load;
use crate::machine::{Machine, State};
use crate::syntax::{self, ReadOptions, SyntaxError};
use crate::term::{AtomMarks, Attributes, Stored, Term};

const MOST_KEPT: usize = 64;
const LONGEST_KEPT: usize = 1000;

#[derive(Default)]
struct KeptGoals {
    /// The flags and the edition of the operators that they were read with.
    read_with: (ReadOptions, u64),
    /// Each is stored as the goal followed by its variables.
    by_text: FxHashMap<Box<str>, (Stored, Names)>,
}

impl State for KeptGoals {
    fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.by_text.values().for_each(|(stored, _)| stored.mark_atoms(marks));
    }
}

/// Reads a text that holds one goal, whose full stop may be left out.
pub fn read_goal(m: &mut Machine, text: &str) -> Result<(Term, Variables), Box<SyntaxError>> {
    let options =
        ReadOptions { end_optional: true, ..load::read_options(m, load::source_module(m)) };
    let refusal = |formal: &'static str, at: usize, cause: &str| {
        let (span, cause, next) = (at..at, cause.to_owned(), text.len());
        let (hint, repairs, related, library) = Default::default();
        Box::new(SyntaxError {
            is_too_large: false,
            formal: formal.into(),
            span,
            cause,
            hint,
            repairs,
            related,
            library,
            next,
        })
    };
    let clause = syntax::read(&mut m.exec.heap, &m.program.ops, text, 0, &options)?
        .ok_or_else(|| refusal("end_of_file", 0, "the goal is empty"))?;
    let rest = syntax::skip_layout(text, clause.next.min(text.len()));
    if rest < text.len() {
        return Err(refusal("end_of_clause_expected", rest, "more text follows the full stop"));
    }
    let variables = clause.variables.iter().map(|var| (var.name.to_owned(), var.term));
    let mut goal = clause.term;
    if clause.has_notation() {
        let quotations = clause.quotation_list(&mut m.heap);
        goal = m.heap.make("$call_notation", &[quotations, goal]);
    }
    Ok((goal, variables.collect()))
}

/// As [`read_goal`], without reading a text that is kept.
pub fn recall_or_read(m: &mut Machine, text: &str) -> Result<(Term, Variables), Box<SyntaxError>> {
    let read_with = (load::read_options(m, load::source_module(m)), m.program.ops.edition());
    let kept = m.program.states.get::<KeptGoals>();
    if kept.read_with != read_with || kept.by_text.len() > MOST_KEPT {
        kept.read_with = read_with;
        kept.by_text.clear();
    }
    if let Some((stored, names)) = kept.by_text.get(text) {
        let start = m.exec.heap.copy_in(stored.cells());
        let roots = m.exec.heap.cells().0[start..=start + names.len()].iter();
        let mut roots = roots.map(|&root| m.exec.heap.deref(root));
        let goal = roots.next().unwrap_or(Term::TRUE);
        return Ok((goal, Variables { names: names.clone(), terms: roots.collect() }));
    }
    let (goal, variables) = read_goal(m, text)?;
    if text.len() <= LONGEST_KEPT {
        let stored = m.heap.store_all(&[&[goal], &variables.terms[..]].concat(), Attributes::Keep);
        m.state::<KeptGoals>().by_text.insert(text.into(), (stored, variables.names.clone()));
    }
    Ok((goal, variables))
}

//! The names of the variables in the query that the user typed, for `prolog_load_context/2`.

use crate::machine::{CoroutineId, Machine, QueryId, State};
use crate::term::{Term, atoms};

/// The typed query that is open, with the coroutine that it runs in and the names of its variables.
/// The second argument of its goal lists the variables, so no term need be kept here.
#[derive(Default)]
pub struct TypedQuery(pub Option<(QueryId, CoroutineId, Vec<String>)>);

impl State for TypedQuery {}

/// The list of `Name = Value`.
pub fn query_bindings(m: &mut Machine) -> Option<Term> {
    let (query, coroutine, names) = m.program.states.peek::<TypedQuery>()?.0.as_ref()?;
    if *coroutine != m.running_coroutine() {
        return None;
    }
    let values = m.heap.elements(m.heap.arg(m.query_goal(*query), 1)).ok()?;
    let heap = &mut m.exec.heap;
    let binding = |(name, value): (&String, Term)| {
        let name = heap.atom(name);
        heap.structure(atoms::EQUALS, &[name, value])
    };
    let bindings: Vec<Term> = names.iter().zip(values).map(binding).collect();
    Some(heap.list(&bindings))
}

//! Works out the `meta_predicate` declarations that a program has left out.
//!
//! In `twice(G, X, Z) :- call(G, X, Y), call(G, Y, Z)`, the first argument is a goal that lacks two
//! arguments. Once that is declared, `twice(double, 1, N)` is seen to call `double/2`, and renaming
//! that predicate reaches it. The declarations change nothing else, as the engine has done its work.

use rustc_hash::FxHashMap;

use crate::db::{ClauseKind, PredId};
use crate::load::goals::{CalledAs, Subterm, each_goal};
use crate::load::{Sources, meta_modes};
use crate::machine::Machine;
use crate::term::{Term, atoms};

/// A predicate, and the position of one of its arguments.
type Argument = (PredId, usize);

/// What the clauses do with the variables that are arguments of their heads.
#[derive(Default)]
struct Uses {
    /// The arguments that are called, each with its specifier.
    called: Vec<(Argument, Term)>,
    /// For an argument of a predicate with no declaration, those that are passed to it.
    passed: FxHashMap<Argument, Vec<Argument>>,
}

fn is_goal_specifier(mode: Term) -> bool {
    matches!(mode.as_atom(), None | Some(atoms::CARET | atoms::DOUBLE_SLASH))
}

impl Uses {
    fn add(&mut self, m: &mut Machine, id: PredId, head: Term, body: Subterm) {
        let parameters: Vec<Term> = m.heap.args(head).iter().map(|&it| m.heap.deref(it)).collect();
        let parameter =
            |term: Term| Some((id, parameters.iter().position(|&it| it.is_var() && it == term)?));
        self.called.extend(parameter(m.heap.deref(body.term)).map(|it| (it, Term::count(0))));
        each_goal(m, body, CalledAs::Closure(0), |m, functor, goal| {
            let modes = meta_modes(m, goal.module, functor);
            let callee = m.program.db.resolve(goal.module, functor);
            for (position, &argument) in m.heap.args(goal.term).iter().enumerate() {
                let Some(own) = parameter(m.heap.deref(argument)) else { continue };
                match (modes.as_ref().and_then(|it| it.get(position)), callee) {
                    (Some(&mode), _) if is_goal_specifier(mode) => self.called.push((own, mode)),
                    (None, Some(callee)) => {
                        self.passed.entry((callee, position)).or_default().push(own);
                    }
                    _ => {}
                }
            }
        });
    }
}

/// Declares each of the program's predicates that calls an argument, or passes it on to be called.
pub fn declare(m: &mut Machine) {
    let files = m.state::<Sources>().iter().filter(|(_, source)| !source.is_library);
    let mut predicates: Vec<PredId> = files.flat_map(|(_, it)| it.predicates.clone()).collect();
    predicates.retain(|&id| m.program.db[id].meta.is_none());
    let (mut uses, top) = (Uses::default(), m.heap.top());
    for id in predicates {
        for clause in m.program.db[id].clauses().iter().filter(|it| it.kind != ClauseKind::Fact) {
            let (head, term) = m.load_clause(clause);
            uses.add(m, id, head, Subterm { module: clause.module, term, place: None });
            m.heap.truncate(top);
        }
    }
    let plain: Term = m.heap.atoms.intern_static("?").into();
    while let Some((argument @ (id, position), mode)) = uses.called.pop() {
        m.program.db.update(id, |predicate| {
            let arity = predicate.functor.arity();
            predicate.meta.get_or_insert_with(|| vec![plain; arity].into())[position] = mode;
        });
        let passers = uses.passed.remove(&argument).unwrap_or_default();
        uses.called.extend(passers.into_iter().map(|it| (it, mode)));
    }
}

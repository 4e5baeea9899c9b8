//! Walks over the goals that a clause's body may call, through control constructs, meta-arguments,
//! lambdas and grammar bodies.

use super::{autoload, grammar, meta_modes};
use crate::machine::Machine;
use crate::syntax::SpanNode;
use crate::term::{Atom, Functor, Heap, Term, atoms};

/// A part of a clause, with its module and, if the clause was read with spans, its place.
#[derive(Clone, Copy)]
pub struct Subterm<'s> {
    pub module: Atom,
    pub term: Term,
    pub place: Option<SpanNode<'s>>,
}

impl<'s> Subterm<'s> {
    /// The argument at `position`, counted from 0, which the term must have.
    pub fn arg(self, heap: &Heap, position: usize) -> Subterm<'s> {
        let term = heap.deref(heap.arg(self.term, position));
        Subterm { term, place: self.place.and_then(|place| place.arg(position)), ..self }
    }

    /// The term inside any `Module:`, in that module.
    pub fn unqualified(mut self, heap: &Heap) -> Subterm<'s> {
        let (module, plain) = heap.strip_module(self.module, self.term);
        self.term = heap.deref(self.term);
        while self.term != plain {
            self = self.arg(heap, 1);
        }
        Subterm { module, ..self }
    }
}

/// How a term is called.
#[derive(Clone, Copy)]
pub enum CalledAs {
    /// As by `call/N`, with this many more arguments.
    Closure(usize),
    GrammarBody,
}

/// Calls `visit` for each goal that `body` may run, with the functor that it will have by then.
pub fn each_goal<'s>(
    m: &mut Machine,
    body: Subterm<'s>,
    called_as: CalledAs,
    mut visit: impl FnMut(&mut Machine, Functor, Subterm<'s>),
) {
    let mut pending = vec![(body, called_as)];
    while let Some((goal, called_as)) = pending.pop() {
        let goal = goal.unqualified(&m.heap);
        let written = m.heap.functor(goal.term).filter(|_| goal.term.is_callable());
        let Some(written) = written.filter(|&it| it != Functor::COLON) else { continue };
        let extra = match called_as {
            CalledAs::Closure(extra) => extra,
            CalledAs::GrammarBody if grammar::is_nonterminal(&m.heap, goal.term) => 2,
            CalledAs::GrammarBody if written == Functor::PAIR => continue,
            CalledAs::GrammarBody => {
                let inner =
                    if written == Functor::CURLY { CalledAs::Closure(0) } else { called_as };
                pending.extend((0..written.arity()).rev().map(|n| (goal.arg(&m.heap, n), inner)));
                continue;
            }
        };
        if written.arity() == 2 && m.heap.text(written.name()) == ">>" {
            // Arguments that the parameters do not take are passed on to the body.
            let parameters = m.heap.arg(goal.term, 0);
            let list = m.heap.matches(parameters, Functor::SLASH).map_or(parameters, |[_, l]| l);
            let left = extra.saturating_sub(m.heap.skip_list(list).0);
            pending.push((goal.arg(&m.heap, 1), CalledAs::Closure(left)));
            continue;
        }
        let functor = Functor::new(written.name(), written.arity() + extra);
        visit(m, functor, goal);
        // The meta-arguments of a library that cannot load without running Prolog stay unknown.
        if m.program.db.resolve(goal.module, functor).is_none() {
            autoload::load_natively(m, functor);
        }
        let modes = meta_modes(m, goal.module, functor).unwrap_or_default();
        for (position, mode) in modes.into_iter().enumerate().take(written.arity()).rev() {
            let mut argument = goal.arg(&m.heap, position);
            let called_as = match mode.as_atom() {
                None => CalledAs::Closure(mode.small_value() as usize),
                Some(atoms::CARET) => {
                    while m.heap.functor(argument.term) == Some(Functor::CARET) {
                        argument = argument.arg(&m.heap, 1);
                    }
                    CalledAs::Closure(0)
                }
                Some(atoms::DOUBLE_SLASH) => CalledAs::GrammarBody,
                Some(_) => continue,
            };
            pending.push((argument, called_as));
        }
    }
}

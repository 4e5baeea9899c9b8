//! A lambda that is passed to a library becomes a predicate of its own, so it is not copied and
//! interpreted at each call. Its variables that have no value yet are simply that predicate's.

use super::Lambda;
use super::emit::Emitter;
use super::ir::Reg;
use crate::code::{In, Instruction as I};
use crate::term::{Atom, Functor, Tag, Term, atoms};

const ARROW: Functor = Functor::new(atoms::SHIFT_RIGHT, 2);
const MAX_VARIABLES: usize = 64;

impl Emitter<'_> {
    pub fn is_lambda(&self, term: Term) -> bool {
        self.cells.functor(term) == Some(ARROW)
    }

    /// The `Free` of a lambda, and its parameter list.
    fn lambda_head(&self, lambda: Term) -> (Term, Term) {
        let head = self.cells.at(lambda.index() + 1);
        match self.cells.functor(head) {
            Some(Functor::SLASH) => {
                (self.cells.at(head.index() + 1), self.cells.at(head.index() + 2))
            }
            _ => (Term::NIL, head),
        }
    }

    /// Gives the lambda's free variables their values. It comes before any `closure` of the goal.
    pub fn share(&mut self, lambda: Term) -> Vec<Term> {
        let mut shared = Vec::new();
        self.collect_variables(self.lambda_head(lambda).0, &mut shared);
        shared.iter().for_each(|&var| _ = self.register(var));
        shared
    }

    /// A closure that does what the lambda does when called with this many arguments.
    pub fn closure(&mut self, module: Atom, lambda: Term, arguments: usize) -> Option<Reg> {
        let (mut parameters, (_, mut rest)) = (Vec::new(), self.lambda_head(lambda));
        while rest.is(Tag::Pair) {
            parameters.push(self.cells.at(rest.index()));
            rest = self.cells.at(rest.index() + 1);
        }
        let (shared, body) = (self.share(lambda), self.cells.at(lambda.index() + 2));
        let mut copied = Vec::new();
        self.collect_variables(lambda, &mut copied);
        copied.retain(|&var| !self.is_fresh(var) && !shared.contains(&var));
        let held: Vec<Term> = shared.iter().chain(&copied).copied().collect();
        let is_plain =
            rest == Term::NIL && parameters.len() <= arguments && held.len() <= MAX_VARIABLES;
        if !is_plain
            || self.resolver.bundled(module, Functor::new(ARROW.name(), 2 + arguments)).is_none()
        {
            return None;
        }
        let name =
            self.resolver.lambda(Lambda { module, shared, copied, parameters, body, arguments })?;
        if held.is_empty() {
            return Some(self.register(name.into()));
        }
        self.emit(I::PushConst { value: Functor::new(name, held.len()).header() });
        for &var in &held {
            let from = In(self.register(var));
            self.emit(I::PushValue { from });
        }
        Some(self.produce(|to| I::PutPointer {
            to,
            offset: Tag::Struct as i32 - 8 * (1 + held.len() as i32),
        }))
    }
}

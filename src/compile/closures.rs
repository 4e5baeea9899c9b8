//! The arguments of a call, where some are closures or goals for a library to call.
//!
//! A lambda, or a goal with control constructs, becomes a predicate of its own, so it is not copied
//! and interpreted at each call. A library's loop over a known closure becomes a loop that calls it
//! directly.

use super::emit::Emitter;
use super::ir::{Reg, Value};
use super::parse::{Parser, is_goal};
use super::{Lambda, Procedure};
use crate::code::{Address, In, Instruction as I, Intrinsic, Treatment};
use crate::term::{Atom, Functor, Tag, Term, atoms};

const ARROW: Functor = Functor::new(atoms::SHIFT_RIGHT, 2);
const MAX_HELD: usize = 64;

/// `name(held…)`, where `held` are terms of the clause.
struct Closure {
    name: Atom,
    held: Vec<Term>,
}

impl Closure {
    fn functor(&self) -> Functor {
        Functor::new(self.name, self.held.len())
    }
}

impl Emitter<'_> {
    /// Gives what to call, and its arguments.
    pub fn arguments(
        &mut self,
        callee: &Procedure,
        module: Atom,
        args: &[Term],
    ) -> (Address, Vec<Value>) {
        let cells = self.cells;
        let added = |at| callee.closures.iter().find(|closure| closure.0 == at).map(|it| it.1);
        let is_lambda = |at| added(at).is_some() && cells.functor(args[at]) == Some(ARROW);
        let mut order: Vec<usize> = (0..args.len()).collect();
        // Compounds come first, so that a new variable inside one needs no cell of its own. A lambda
        // comes last, when it is known which of its variables the goal can bind.
        order.sort_by_key(|&at| (is_lambda(at), !args[at].is_compound()));
        order.iter().filter(|&&at| is_lambda(at)).for_each(|&at| _ = self.share(args[at]));

        let mut values = vec![Value::Const(Term::NIL); args.len()];
        let looping = callee.looping.filter(|_| self.optimisations.copied_loops);
        let mut direct = None;
        for at in order {
            let closure = match added(at) {
                Some(added) if is_lambda(at) => self.lifted_lambda(module, args[at], added),
                Some(added) if looping.is_some() => self.plain_closure(args[at], added),
                _ => None,
            };
            if let (Some(closure), Some(looping)) = (&closure, looping)
                && let Some(entry) =
                    self.resolver.copied_loop(looping, at, module, closure.functor())
            {
                let held: Vec<Value> = closure.held.iter().map(|&term| self.value(term)).collect();
                direct = Some((entry, at, held));
                continue;
            }
            let made = match closure {
                Some(closure) => Some(self.build_closure(&closure)),
                None if added(at) == Some(0) => self.lifted_goal(module, args[at]),
                None => None,
            };
            // In `Module:Term`, Term may have a module of its own, which then takes over.
            let qualified = cells.functor(args[at]) == Some(Functor::COLON)
                && cells.args(args[at]).nth(1).is_some_and(|inner| {
                    !inner.is_var() && cells.functor(inner) != Some(Functor::COLON)
                });
            values[at] = if callee.module_arguments.contains(&at) && !qualified {
                let from = In(made.unwrap_or_else(|| self.register(args[at])));
                Value::Reg(self.produce(|to| I::Qualify { to, from, module }))
            } else {
                made.map_or_else(|| self.value(args[at]), Value::Reg)
            };
        }
        let Some((entry, at, held)) = direct else { return (callee.entry, values) };
        values.remove(at);
        values.extend(held);
        (entry, values)
    }

    fn plain_closure(&self, term: Term, added: usize) -> Option<Closure> {
        let functor = self.cells.functor(term).filter(|_| term.is_callable())?;
        let called = Functor::new(functor.name(), functor.arity().min(MAX_HELD) + added);
        let is_plain = functor.arity() < MAX_HELD && functor.name() != atoms::COLON;
        (is_plain && !called.is_control())
            .then(|| Closure { name: functor.name(), held: self.cells.args(term).collect() })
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

    /// Gives the lambda's free variables their values.
    fn share(&mut self, lambda: Term) -> Vec<Term> {
        let mut shared = Vec::new();
        self.collect_variables(self.lambda_head(lambda).0, &mut shared);
        shared.iter().for_each(|&var| _ = self.register(var));
        shared
    }

    /// What does as the lambda does when called with this many arguments. The lambda's variables that
    /// have no value yet are simply the new predicate's.
    fn lifted_lambda(&mut self, module: Atom, lambda: Term, arguments: usize) -> Option<Closure> {
        let (mut parameters, (_, mut rest)) = (Vec::new(), self.lambda_head(lambda));
        while rest.is(Tag::Pair) {
            parameters.push(self.cells.at(rest.index()));
            rest = self.cells.at(rest.index() + 1);
        }
        let (shared, body) = (self.share(lambda), self.cells.at(lambda.index() + 2));
        let mut copied = Vec::new();
        self.collect_variables(lambda, &mut copied);
        copied.retain(|&var| !self.is_fresh(var) && !shared.contains(&var));
        if rest != Term::NIL || parameters.len() > arguments {
            return None;
        }
        let arrow = self.resolver.target(module, Functor::new(ARROW.name(), 2 + arguments));
        // The body runs many times, as if after another goal, and each copy shares its ground terms.
        if arrow.treatment != Treatment::Intrinsic(Intrinsic::Lambda)
            || !self.may_compile(module, &[Term::TRUE, body])
        {
            return None;
        }
        self.lift(Lambda { module, shared, copied, parameters, body, arguments })
    }

    /// A goal that does as this one does and has the same variables, under the same `Var^`.
    fn lifted_goal(&mut self, module: Atom, body: Term) -> Option<Reg> {
        let functor = self.cells.functor(body)?;
        if functor == Functor::CARET {
            let goal = self.lifted_goal(module, self.cells.at(body.index() + 2))?;
            let quantified = self.register(self.cells.at(body.index() + 1));
            return Some(self.build_compound(functor, &[quantified, goal]));
        }
        use Intrinsic::{Findall, Forall};
        let pays = functor.is_control()
            || functor.arity() <= MAX_HELD
                && matches!(
                    self.resolver.target(module, functor).treatment,
                    Treatment::Intrinsic(Forall | Findall)
                );
        if !(pays && is_goal(self.cells, body) && self.may_compile(module, &[body])) {
            return None;
        }
        let (mut shared, copied, parameters) = Default::default();
        self.collect_variables(body, &mut shared);
        let closure =
            self.lift(Lambda { module, shared, copied, parameters, body, arguments: 0 })?;
        Some(self.build_closure(&closure))
    }

    fn may_compile(&mut self, module: Atom, goals: &[Term]) -> bool {
        let compiles_goals = self.optimisations.compiled_goals;
        Parser { cells: self.cells, resolver: self.resolver, compiles_goals }
            .may_compile(module, goals)
    }

    fn lift(&mut self, lambda: Lambda) -> Option<Closure> {
        let held = [&lambda.shared[..], &lambda.copied].concat();
        let name = (held.len() <= MAX_HELD).then(|| self.resolver.lambda(lambda))??;
        Some(Closure { name, held })
    }

    fn build_closure(&mut self, closure: &Closure) -> Reg {
        if closure.held.is_empty() {
            return self.register(closure.name.into());
        }
        let held: Vec<Reg> = closure.held.iter().map(|&term| self.register(term)).collect();
        self.build_compound(closure.functor(), &held)
    }

    fn build_compound(&mut self, functor: Functor, args: &[Reg]) -> Reg {
        self.emit(I::PushConst { value: functor.header() });
        args.iter().for_each(|&from| self.emit(I::PushValue { from: In(from) }));
        let offset = Tag::Struct as i32 - 8 * (1 + args.len() as i32);
        self.produce(|to| I::PutPointer { to, offset })
    }
}

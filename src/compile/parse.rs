//! Reads a clause body into goals: resolves names, and turns calls of intrinsics, such as `is/2`
//! and `forall/2`, into goals that the compiler has its own code for.

use super::goal::{Goal, Shortcut, Simple, Test};
use super::{Callee, Premise, Resolver, Target};
use crate::arith::Evaluator;
use crate::code::{Intrinsic, Treatment};
use crate::term::{Atom, Cells, Functor, Tag, Term, atoms};

/// Whether a term is a goal as it stands, with no variable that could turn out to be a cut.
pub fn is_goal(cells: Cells, mut term: Term) -> bool {
    loop {
        match cells.functor(term) {
            // The module is not known until the goal runs, so the goal is called as a term.
            Some(Functor::COLON) if !cells.at(term.index() + 1).is_text_atom() => {
                let inner = cells.at(term.index() + 2);
                let is_plain = |it: Functor| !it.is_control() && it != Functor::COLON;
                return inner != atoms::CUT.into() && cells.functor(inner).is_some_and(is_plain);
            }
            Some(Functor::COLON) => {}
            Some(functor) if functor.is_control() => {
                if functor != Functor::NOT && !is_goal(cells, cells.at(term.index() + 1)) {
                    return false;
                }
            }
            _ => return term.is_callable() && term != atoms::DOLLAR.into(),
        }
        term = cells.at(cells.places(term).end - 1);
    }
}

pub struct Parser<'a, 'r> {
    pub cells: Cells<'a>,
    pub resolver: &'r mut dyn Resolver,
    /// Whether the goal arguments of intrinsics are compiled.
    pub compiles_goals: bool,
}

impl Parser<'_, '_> {
    /// The goal in a cell of the clause.
    pub fn goal(&mut self, module: Atom, place: usize) -> Goal {
        let term = self.cells.at(place);
        let (Some(functor), true) = (self.cells.functor(term), term != Term::NIL) else {
            return self.system("call", module, vec![term], place);
        };
        let first = self.cells.places(term).start;
        match functor {
            Functor::COMMA => self.conjunction(module, place),
            Functor::OR | Functor::BAR => {
                let left = self.cells.at(first);
                let otherwise = self.goal(module, first + 1);
                match self.cells.functor(left) {
                    Some(Functor::IF | Functor::SOFT_IF) => {
                        self.conditional(module, left, otherwise)
                    }
                    _ => Goal::Either(Box::new([self.goal(module, first), otherwise])),
                }
            }
            Functor::IF | Functor::SOFT_IF => self.conditional(module, term, Goal::Fail),
            Functor::NOT => self.called(module, first).negation(),
            Functor::COLON => match self.cells.at(first).as_atom().filter(|name| name.is_text()) {
                Some(module) if self.cells.at(first + 1).is_callable() => {
                    self.goal(module, first + 1)
                }
                _ => self.system("call", module, vec![term], place),
            },
            _ if term == Term::TRUE => Goal::TRUE,
            _ if term == atoms::CUT.into() => Goal::Cut,
            _ => self.predicate(module, functor, place),
        }
    }

    fn conjunction(&mut self, module: Atom, mut place: usize) -> Goal {
        let mut goals = Vec::new();
        loop {
            let term = self.cells.at(place);
            let more = self.cells.functor(term) == Some(Functor::COMMA);
            match self.goal(module, if more { term.index() + 1 } else { place }) {
                Goal::All(inner) => goals.extend(inner),
                goal => goals.push(goal),
            }
            if !more {
                // `true` after a call keeps the frame, and so the place in a backtrace.
                goals.extend((term == Term::TRUE).then_some(Goal::TRUE));
                return Goal::All(goals);
            }
            place = term.index() + 2;
        }
    }

    fn conditional(&mut self, module: Atom, term: Term, otherwise: Goal) -> Goal {
        let first = term.index() + 1;
        let parts = Box::new([self.goal(module, first), self.goal(module, first + 1), otherwise]);
        if self.cells.functor(term) == Some(Functor::IF) {
            Goal::If(parts)
        } else {
            Goal::SoftIf(parts)
        }
    }

    /// The argument of a meta-predicate.
    fn called(&mut self, module: Atom, place: usize) -> Goal {
        let term = self.cells.at(place);
        if is_goal(self.cells, term) {
            self.goal(module, place)
        } else {
            self.system("call", module, vec![term], place)
        }
    }

    fn system(&mut self, name: &'static str, module: Atom, args: Vec<Term>, place: usize) -> Goal {
        Self::call(self.resolver.system(name, args.len()), None, module, args, place)
    }

    fn call(
        callee: Callee,
        name: Option<u32>,
        module: Atom,
        args: Vec<Term>,
        place: usize,
    ) -> Goal {
        let simple = match callee {
            Callee::Inline(builtin) => Simple::Builtin { builtin, name, module, args },
            Callee::Entry(callee) => Simple::Call { callee, name, module, args },
        };
        Goal::Simple(simple, place as u32)
    }

    fn predicate(&mut self, module: Atom, functor: Functor, place: usize) -> Goal {
        let term = self.cells.at(place);
        if functor.arity() > crate::code::REGISTERS / 4 {
            return self.system("call", module, vec![term], place);
        }
        let Target { treatment, name, callee } = self.resolver.target(module, functor);
        let cells = self.cells;
        let args = || cells.args(term).collect();
        let intrinsic = if let Treatment::Intrinsic(it) = treatment { Some(it) } else { None };
        let special = match intrinsic.and_then(|it| self.intrinsic(it, module, place)) {
            Some(goal) => goal,
            None => {
                // A call whose arguments are passed as written can be repaired in place.
                let is_plain = !matches!(&callee, Callee::Entry(it) if it.module_arguments.len() + it.closures.len() > 0);
                let call = Self::call(callee, name, module, args(), place);
                if let Some(shortcut) = intrinsic.and_then(|it| self.shortcut(it, name, term)) {
                    return Goal::Simple(Simple::Shortcut(shortcut, Box::new(call)), place as u32);
                }
                if is_plain {
                    return call;
                }
                call
            }
        };
        let Some((name, plain)) = name.and_then(|name| Some((name, self.resolver.by_name(name)?)))
        else {
            return special;
        };
        let plain = Self::call(Callee::Entry(plain), None, module, args(), place);
        Goal::Assuming(name, Box::new([special, plain]))
    }

    /// The goal that does what the intrinsic in this cell does, without calling it.
    fn intrinsic(&mut self, intrinsic: Intrinsic, module: Atom, place: usize) -> Option<Goal> {
        let (cells, term) = (self.cells, self.cells.at(place));
        let first = cells.places(term).start;
        let arg = |n: usize| cells.at(first + n);
        let simple = |simple| Goal::Simple(simple, place as u32);
        // A condition may be evaluated a second time, which would draw another random number.
        let evaluating =
            |goal| if Self::varies(cells, term) { Goal::Opaque(Box::new(goal)) } else { goal };
        let committed = |goal, otherwise| Goal::If(Box::new([goal, Goal::TRUE, otherwise]));
        Some(match intrinsic {
            Intrinsic::Fail => Goal::Fail,
            Intrinsic::Unify => simple(Simple::Unify(arg(0), arg(1))),
            Intrinsic::NotUnify => simple(Simple::Unify(arg(0), arg(1))).negation(),
            Intrinsic::Type(test) => simple(Simple::Test(Test::Type(test, arg(0)))),
            Intrinsic::Order(relation) => {
                simple(Simple::Test(Test::Order(relation, arg(0), arg(1))))
            }
            Intrinsic::Compare(relation) => {
                evaluating(simple(Simple::Test(Test::Compare(relation, arg(0), arg(1)))))
            }
            Intrinsic::Is => evaluating(simple(Simple::Is(arg(0), arg(1)))),
            Intrinsic::Call
                if cells.places(term).len() == 1
                    && is_goal(cells, arg(0))
                    && self.may_compile(module, &[arg(0)]) =>
            {
                Goal::Opaque(Box::new(self.goal(module, first)))
            }
            Intrinsic::Not if self.may_compile(module, &[arg(0)]) => {
                self.called(module, first).negation()
            }
            Intrinsic::Once if self.may_compile(module, &[arg(0)]) => {
                committed(self.called(module, first), Goal::Fail)
            }
            Intrinsic::Ignore if self.may_compile(module, &[arg(0)]) => {
                committed(self.called(module, first), Goal::TRUE)
            }
            Intrinsic::Forall if self.may_compile(module, &[arg(0), arg(1)]) => {
                let each = Goal::Opaque(Box::new(self.called(module, first)));
                Goal::All(vec![each, self.called(module, first + 1).negation()]).negation()
            }
            Intrinsic::Findall if self.may_compile(module, &[arg(1)]) => {
                self.findall(module, &cells.args(term).collect::<Vec<_>>(), place)
            }
            Intrinsic::CheckedRest
                if is_goal(cells, arg(1)) && self.may_compile(module, &[arg(1)]) =>
            {
                let goals = Goal::Opaque(Box::new(self.goal(module, first + 1)));
                let call = self.system("$det_rest", module, vec![arg(0), arg(1)], place);
                Goal::CheckedRest(arg(0), Box::new([goals, call]))
            }
            Intrinsic::Checked
                if is_goal(cells, arg(0))
                    && cells.functor(arg(0)) != Some(Functor::COLON)
                    && self.may_compile(module, &[arg(0)]) =>
            {
                let calls = ["$det_left_choice", "$det_failed", "$"];
                let [left, failed, plain] =
                    calls.map(|name| self.system(name, module, vec![arg(0)], place));
                Goal::Checked(Box::new([self.goal(module, first), left, failed, plain]))
            }
            _ => return None,
        })
    }

    fn shortcut(&self, intrinsic: Intrinsic, name: Option<u32>, goal: Term) -> Option<Shortcut> {
        let arg = |n: usize| self.cells.at(goal.index() + 1 + n);
        Some(match intrinsic {
            Intrinsic::Arg => Shortcut::Arg(arg(0), arg(1), arg(2)),
            Intrinsic::Functor => Shortcut::Functor(arg(0), arg(1), arg(2)),
            Intrinsic::CompareTerms => Shortcut::Compare(arg(0), arg(1), arg(2)),
            Intrinsic::Constraint(relation) if self.is_total(arg(0)) && self.is_total(arg(1)) => {
                Shortcut::Constraint(relation, arg(0), arg(1), name)
            }
            _ => return None,
        })
    }

    /// Whether evaluating the same terms twice can give two results.
    fn varies(cells: Cells, term: Term) -> bool {
        !term.is(Tag::Pair)
            && (cells.functor(term).is_some_and(Evaluator::varies)
                || cells.args(term).any(|arg| Self::varies(cells, arg)))
    }

    /// Whether goal arguments, which run one after the other, can be compiled.
    ///
    /// A term written inside a goal argument is built once, with the goal. Compiled code builds it
    /// each time that it is reached, and `nb_setarg/3` can tell the difference.
    pub fn may_compile(&mut self, module: Atom, goals: &[Term]) -> bool {
        if !self.compiles_goals || self.resolver.assume(Premise::NoMutation) {
            return self.compiles_goals;
        }
        let (cells, mut is_first) = (self.cells, true);
        let mut pending: Vec<Term> = goals.iter().rev().copied().collect();
        while let Some(goal) = pending.pop() {
            let Some(functor) = cells.functor(goal) else { continue };
            if functor.is_control() {
                pending.extend(cells.args(goal).rev());
            } else if !std::mem::take(&mut is_first) && cells.args(goal).any(Term::is_compound) {
                use Intrinsic::{Compare, Is};
                let is_evaluated = functor.arity() == 2
                    && matches!(
                        self.resolver.target(module, functor).treatment,
                        Treatment::Intrinsic(Is | Compare(_))
                    );
                if !is_evaluated {
                    return false;
                }
            }
        }
        true
    }

    fn findall(&mut self, module: Atom, args: &[Term], place: usize) -> Goal {
        let generator =
            Goal::Opaque(Box::new(self.called(module, self.cells.at(place).index() + 2)));
        let open = self.system("$bag_open", module, Vec::new(), place);
        let add = self.system("$bag_add", module, vec![args[0]], place);
        let close = self.system(
            "$bag_close",
            module,
            vec![args[2], *args.get(3).unwrap_or(&Term::NIL)],
            place,
        );
        Goal::All(vec![
            open,
            Goal::Either(Box::new([Goal::All(vec![generator, add, Goal::Fail]), close])),
        ])
    }

    /// Whether `is/2` gives a constraint's expression its value for all integers.
    fn is_total(&self, term: Term) -> bool {
        let Some(functor) = self.cells.functor(term) else {
            return term.is_var() || term.is(Tag::Int);
        };
        let positive_right =
            || self.cells.at(term.index() + 2).as_small().is_some_and(|value| value > 0);
        let total = match (functor.name(), functor.arity()) {
            (atoms::PLUS | atoms::MINUS | atoms::STAR | atoms::MIN | atoms::MAX, 2) => true,
            (atoms::MINUS | atoms::ABS, 1) => true,
            (atoms::DOUBLE_SLASH | atoms::MOD | atoms::REM | atoms::DIV | atoms::CARET, 2) => {
                positive_right()
            }
            _ => false,
        };
        total && self.cells.args(term).all(|arg| self.is_total(arg))
    }
}

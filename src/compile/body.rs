//! Code for a clause's goals and control constructs.

use super::Procedure;
use super::condition::{Decidable, decidable};
use super::emit::Emitter;
use super::goal::{Goal, Shortcut, Simple};
use super::ir::{FAIL, Op, Reg};
use crate::code::{In, Instruction as I, Label, Out, Relation, SiteRef, TypeTest};
use crate::term::{Atom, Term, atoms};

/// Where a goal stands.
#[derive(Clone, Copy)]
pub struct Scope {
    /// The register that marks what a cut removes.
    pub cut: Reg,
    /// Nothing follows it in the clause, so its code returns.
    pub last: bool,
}

impl Scope {
    fn inner(self) -> Scope {
        Scope { last: false, ..self }
    }
}

impl Emitter<'_> {
    pub fn sequence(&mut self, goals: &[Goal], scope: Scope) {
        let Some((final_goal, earlier)) = goals.split_last() else { return self.finish(scope) };
        earlier.iter().for_each(|goal| self.goal(goal, scope.inner()));
        self.goal(final_goal, scope);
    }

    fn finish(&mut self, scope: Scope) {
        if scope.last {
            self.ir.ops.push(Op::Proceed);
        }
    }

    fn mark(&mut self) -> Reg {
        self.run_woken_goals();
        self.produce(|to| I::Mark { to })
    }

    fn cut(&mut self, mark: Reg) {
        self.run_woken_goals();
        self.emit(I::Cut { mark: In(mark), site: SiteRef::default() });
    }

    fn try_else(&mut self) -> Label {
        self.run_woken_goals();
        let alternative = self.label();
        self.emit(I::TryElse { alternative, site: SiteRef::default() });
        alternative
    }

    fn goal(&mut self, goal: &Goal, scope: Scope) {
        match goal {
            Goal::All(goals) => self.sequence(goals, scope),
            Goal::Fail => {
                self.run_woken_goals();
                self.jump(FAIL);
            }
            Goal::Cut => {
                self.cut(scope.cut);
                self.finish(scope);
            }
            Goal::Opaque(inner) => {
                let cut = self.mark();
                self.goal(inner, Scope { cut, ..scope });
            }
            Goal::Either(parts) => {
                let alternative = self.try_else();
                self.branches(
                    goal,
                    scope,
                    |this| this.goal(&parts[0], scope),
                    alternative,
                    true,
                    &parts[1],
                );
            }
            Goal::SoftIf(parts) => {
                let alternative = self.try_else();
                let first = |this: &mut Self| {
                    let cut = this.mark();
                    this.goal(&parts[0], Scope { cut, last: false });
                    this.run_woken_goals();
                    this.emit(I::SoftCut { mark: In(cut) });
                    this.goal(&parts[1], scope);
                };
                self.branches(goal, scope, first, alternative, true, &parts[2]);
            }
            // The built-in lets a loop through the last goal run in constant space.
            Goal::Checked(parts) if scope.last => self.goal(&parts[3], scope),
            Goal::Checked(parts) => {
                let alternative = self.try_else();
                let first = |this: &mut Self| {
                    let cut = this.mark();
                    this.goal(&parts[0], Scope { cut, ..scope });
                    this.run_woken_goals();
                    let unsure = this.label();
                    let exit = |this: &mut Self| this.emit(I::ExitDet { mark: In(cut), unsure });
                    this.branches(&parts[1], scope, exit, unsure, false, &parts[1]);
                };
                self.branches(goal, scope, first, alternative, true, &parts[2]);
            }
            Goal::CheckedRest(_, parts) if !scope.last => self.goal(&parts[1], scope),
            Goal::CheckedRest(owner, parts) => {
                self.run_woken_goals();
                let (owner, unsure) = (In(self.register(*owner)), self.label());
                let renewed = |this: &mut Self| {
                    this.emit(I::RenewDet { owner, unsure, site: SiteRef::default() });
                    this.goal(&parts[0], scope);
                };
                self.branches(goal, scope, renewed, unsure, false, &parts[1]);
            }
            Goal::If(parts) => {
                self.run_woken_goals();
                let otherwise = self.label();
                let first = |this: &mut Self| {
                    this.condition(&parts[0], otherwise);
                    this.goal(&parts[1], scope);
                };
                self.branches(goal, scope, first, otherwise, false, &parts[2]);
            }
            Goal::Assuming(name, parts) => {
                let variables = if scope.last { Vec::new() } else { self.variables_of(goal) };
                let (mut join, otherwise) = (self.open_join(variables), self.label());
                self.assume(*name, otherwise);
                self.goal(&parts[0], scope);
                self.reach(&mut join);
                self.out_of_line(otherwise, |this| {
                    this.goal(&parts[1], scope);
                    this.reach(&mut join);
                });
                self.close_join(join);
            }
            Goal::Simple(simple, place) => {
                self.ir.ops.push(Op::Goal(*place));
                self.simple(simple, scope);
            }
        }
    }

    /// Two branches of `whole`, the second at `label`.
    fn branches(
        &mut self,
        whole: &Goal,
        scope: Scope,
        first: impl FnOnce(&mut Self),
        label: Label,
        restore: bool,
        second: &Goal,
    ) {
        let mut join =
            self.open_join(if scope.last { Vec::new() } else { self.variables_of(whole) });
        first(self);
        self.reach(&mut join);
        self.place(label);
        if restore {
            self.emit(I::Restore0 {});
        }
        self.goal(second, scope);
        self.reach(&mut join);
        self.close_join(join);
    }

    /// Goes on, committed, if the condition succeeds.
    fn condition(&mut self, condition: &Goal, otherwise: Label) {
        match decidable(condition) {
            Decidable::Always => self.decide(condition, Label::NONE, otherwise),
            Decidable::Never => self.search(condition, otherwise),
            Decidable::Usually => {
                let (mut join, unsure) =
                    (self.open_join(self.variables_of(condition)), self.label());
                self.decide(condition, unsure, otherwise);
                self.reach(&mut join);
                self.out_of_line(unsure, |this| {
                    this.search(condition, otherwise);
                    this.reach(&mut join);
                });
                self.close_join(join);
            }
        }
    }

    /// A condition under a choice point.
    fn search(&mut self, condition: &Goal, otherwise: Label) {
        let before = self.mark();
        let alternative = self.try_else();
        let cut = self.mark();
        self.goal(condition, Scope { cut, last: false });
        self.cut(before);
        let succeeded = self.label();
        self.jump(succeeded);
        self.out_of_line(alternative, |this| {
            this.emit(I::Restore0 {});
            this.jump(otherwise);
        });
        self.place(succeeded);
    }

    fn simple(&mut self, simple: &Simple, scope: Scope) {
        if !matches!(simple, Simple::Unify(..) | Simple::Call { .. }) {
            self.run_woken_goals();
        }
        match simple {
            Simple::Call { callee, name, module, args } => {
                return self.call(callee, *name, *module, args, scope.last);
            }
            Simple::Shortcut(shortcut, general) => self.shortcut(*shortcut, general, scope.inner()),
            Simple::Unify(left, right) => {
                self.run_woken_goals();
                self.unify_terms(*left, *right);
            }
            Simple::Test(test) => self.test(*test, Label::NONE, FAIL),
            Simple::Is(result, expression) => {
                let value = self.evaluate(*expression);
                self.unify(value, *result, 0);
            }
            Simple::Builtin { builtin, name, module, args } => {
                for (position, &arg) in args.iter().enumerate() {
                    let from = In(self.register(arg));
                    self.emit(I::SetArgument { from, position: position as u16 });
                }
                self.ir.ops.extend(name.map(Op::Name));
                self.emit(I::RunBuiltin {
                    module: *module,
                    builtin: *builtin,
                    fail: FAIL,
                    site: SiteRef::default(),
                });
            }
        }
        self.finish(scope);
    }

    fn shortcut(&mut self, shortcut: Shortcut, general: &Goal, scope: Scope) {
        let (mut join, unsure) = (self.open_join(self.variables_of(general)), self.label());
        if let Shortcut::Constraint(.., Some(name)) = shortcut {
            self.assume(name, unsure);
        }
        match shortcut {
            Shortcut::Arg(position, term, arg) => {
                let found = self.argument_at(position, term, unsure);
                self.unify(found, arg, 0);
            }
            Shortcut::Functor(term, ..) if self.is_fresh(term) => self.jump(unsure),
            Shortcut::Functor(term, name, arity) => {
                let (from, found) = (In(self.register(term)), self.temporary());
                let count =
                    self.produce(|arity| I::FunctorOf { from, name: Out(found), arity, unsure });
                self.unify(found, name, 0);
                self.unify(count, arity, 0);
            }
            Shortcut::Compare(order, left, right) => {
                let is_order = |term| {
                    [atoms::LESS, atoms::EQUALS, atoms::GREATER].map(Term::atom).contains(&term)
                };
                if !(self.is_fresh(order) || is_order(order)) {
                    self.expect_types(TypeTest::Var, &[order], unsure);
                    if !order.is_var() {
                        self.jump(unsure);
                    }
                }
                let (left, right) = (In(self.register(left)), In(self.register(right)));
                let found = self.produce(|to| I::Order { to, left, right });
                self.unify(found, order, 0);
            }
            Shortcut::Constraint(relation, left, right, _) => match self.oriented(left, right) {
                (var, expression) if relation == Relation::EQUAL && var.is_var() => {
                    let value = self.integer_value(expression, unsure);
                    if !self.is_fresh(var) {
                        self.expect_types(TypeTest::VarOrSmallInteger, &[var], unsure);
                    }
                    self.unify(value, var, 0);
                }
                _ => {
                    self.expect_types(TypeTest::SmallInteger, &[left, right], unsure);
                    self.compare(relation, left, right, Label::NONE, FAIL);
                }
            },
        }
        self.reach(&mut join);
        self.out_of_line(unsure, |this| {
            this.goal(general, scope);
            this.reach(&mut join);
        });
        self.close_join(join);
    }

    fn call(
        &mut self,
        callee: &Procedure,
        name: Option<u32>,
        module: Atom,
        args: &[Term],
        last: bool,
    ) {
        if !last {
            self.ir.ops.push(Op::Spill);
        }
        let (entry, args) = self.arguments(callee, module, args);
        // A copied loop takes other arguments, so its call cannot be sent to the name's new meaning.
        self.ir.ops.extend(name.filter(|_| entry == callee.entry).map(Op::Name));
        let context = callee.needs_context.then_some(I::SetContext { module });
        let before = [context, (callee.leaves_user && last).then_some(I::NoteCall {})];
        self.ir.ops.push(Op::Call { entry, args, before, last });
        self.path.may_wake = false;
    }
}

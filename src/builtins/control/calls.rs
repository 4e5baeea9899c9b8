//! Control: calling goals, exceptions, cleanups, limits and continuations.

use std::time::Duration;

use dashu_int::IBig;

use crate::builtins::{Argument, Callable};
use crate::code::{Intrinsic, Treatment};
use crate::db::checked_body;
use crate::error::{Error, Result};
use crate::load::autoload;
use crate::machine::{Builtin, Control, Machine, OccursCheck};
use crate::term::{Atom, Functor, Number, Tag, Term, atoms};

fn call_construct(m: &mut Machine, name: Atom, args: &[Term]) -> Result<Control> {
    let goal = m.heap.structure(name, args);
    Ok(m.call(goal))
}

fn call_closure<const N: usize>(m: &mut Machine) -> Result<Control> {
    let args = m.args;
    m.call_with(args[0], &args[1..N])
}

macro_rules! calls {
    ($($extra:literal)*) => {
        &[$(Builtin {
            name: "call",
            arity: $extra + 1,
            doc: " call(:Goal, ?Argument...) is nondet.\n Calls Goal with the arguments added. A cut inside it stays inside.",
            meta: stringify!($extra),
            treatment: Treatment::Intrinsic(Intrinsic::Call),
            inline: false,
            run: call_closure::<{ $extra + 1 }>,
        }),*]
    };
}

pub const CALLS: &[Builtin] = calls!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);

/// Succeeds with `m.args[2]` bound to each integer from `m.args[0]` to `m.args[1]`, which may be an atom.
fn count_up(m: &mut Machine) -> Result<Control> {
    let [low, high, value, ..] = m.args;
    if low != high && !m.heap.identical(low, high) {
        let next = match low.as_small() {
            Some(low) => m.heap.integer(low + 1),
            None => {
                let next = <IBig as Argument>::take(m, low)? + IBig::ONE;
                m.heap.number(&next.into())
            }
        };
        m.retry(&[next, high, value], count_up);
    }
    m.unify(value, low).map(Control::from)
}

fn repeat_again(m: &mut Machine) -> Result<Control> {
    m.retry(&[], repeat_again);
    Ok(Control::Succeed)
}

builtins! {
    /// true is det.
    /// Succeeds.
    fn succeed(_m: &mut Machine) -> Result<bool> {
        Ok(true)
    }

    /// otherwise is det.
    /// Succeeds.
    fn otherwise(_m: &mut Machine) -> Result<bool> {
        Ok(true)
    }

    /// fail is failure.
    /// Fails.
    #[treatment = Intrinsic(Fail)]
    fn fail(_m: &mut Machine) -> Result<bool> {
        Ok(false)
    }

    /// false is failure.
    /// Fails.
    #[treatment = Intrinsic(Fail)]
    fn untrue(_m: &mut Machine) -> Result<bool> {
        Ok(false)
    }

    /// ! is det.
    /// The cut: commits to the clause it stands in, and to the choices made since entering it.
    fn cut(_m: &mut Machine) -> Result<bool> {
        Ok(true)
    }

    /// ','(:First, :Second) is nondet.
    /// Both goals hold.
    #[meta = "0 0"]
    fn both(m: &mut Machine, first: Term, second: Term) -> Result<Control> {
        call_construct(m, atoms::COMMA, &[first, second])
    }

    /// ;(:Either, :Or) is nondet.
    /// One goal or the other holds. With `->` on its left it is if-then-else.
    #[meta = "0 0"]
    fn either(m: &mut Machine, first: Term, second: Term) -> Result<Control> {
        call_construct(m, atoms::SEMICOLON, &[first, second])
    }

    /// '|'(:Either, :Or) is nondet.
    /// The same as ;/2.
    #[meta = "0 0"]
    fn bar(m: &mut Machine, first: Term, second: Term) -> Result<Control> {
        call_construct(m, atoms::SEMICOLON, &[first, second])
    }

    /// ->(:If, :Then) is nondet.
    /// Calls Then with the first answer of If.
    #[meta = "0 0"]
    fn if_then(m: &mut Machine, condition: Term, then: Term) -> Result<Control> {
        call_construct(m, atoms::ARROW, &[condition, then])
    }

    /// *->(:If, :Then) is nondet.
    /// Calls Then with each answer of If. An else branch runs only if there is none.
    #[meta = "0 0"]
    fn soft_if_then(m: &mut Machine, condition: Term, then: Term) -> Result<Control> {
        call_construct(m, atoms::SOFT_ARROW, &[condition, then])
    }

    /// :(+Module, :Goal) is nondet.
    /// Calls Goal in Module.
    fn in_module(m: &mut Machine, module: Term, goal: Term) -> Result<Control> {
        call_construct(m, atoms::COLON, &[module, goal])
    }

    /// @(:Goal, +Module) is nondet.
    /// Calls Goal as if Module had called it, so that its meta-arguments belong to Module.
    #[meta = "0 +"]
    fn in_context(m: &mut Machine, goal: Callable, context: Atom) -> Result<Control> {
        let Some(functor) = m.heap.functor(goal.term) else { return Ok(Control::Fail) };
        if functor.is_control() {
            let body = checked_body(&mut m.heap, goal.term, Functor::CALL)?;
            let body = m.in_context(body, context);
            return Ok(m.call_in(goal.module, body));
        }
        let again = |m: &mut Machine| in_context(m, Argument::take(m, m.args[0])?, Argument::take(m, m.heap.deref(m.args[1]))?);
        if let Some(control) = autoload::prepare(m, (goal.module, functor), 2, again)? {
            return Ok(control);
        }
        // An autoloaded predicate is imported only by a plain call, which would lose the context.
        let home = match m.program.db.resolve(goal.module, functor) {
            Some(_) => goal.module,
            None => autoload::definition(m, goal.module, functor).map_or(goal.module, |id| m.program.db[id].module),
        };
        m.call_for(home, goal.term, context)
    }

    /// \+(:Goal) is semidet.
    /// Goal has no answer. It binds nothing.
    #[meta = "0"]
    #[treatment = Intrinsic(Not)]
    fn not_provable(m: &mut Machine, goal: Term) -> Result<Control> {
        call_construct(m, atoms::NOT_PROVABLE, &[goal])
    }

    /// not(:Goal) is semidet.
    /// The same as \+/1.
    #[meta = "0"]
    #[treatment = Intrinsic(Not)]
    fn not(m: &mut Machine, goal: Term) -> Result<Control> {
        not_provable(m, goal)
    }

    /// once(:Goal) is semidet.
    /// The first answer of Goal.
    #[meta = "0"]
    #[treatment = Intrinsic(Once)]
    fn once(m: &mut Machine, goal: Term) -> Result<Control> {
        m.exec.then(&[m.exec.mark()], |m| {
            m.exec.cut(m.exec.args[0]);
            Ok(Control::Succeed)
        });
        Ok(m.call(goal))
    }

    /// ignore(:Goal) is det.
    /// The first answer of Goal, if it has one.
    #[meta = "0"]
    #[treatment = Intrinsic(Ignore)]
    fn ignore(m: &mut Machine, goal: Term) -> Result<Control> {
        let attempt = m.heap.structure(atoms::ARROW, &[goal, Term::TRUE]);
        either(m, attempt, Term::TRUE)
    }

    /// forall(:Condition, :Action) is semidet.
    /// Action holds for every answer of Condition. It binds nothing.
    #[meta = "0 0"]
    #[treatment = Intrinsic(Forall)]
    fn forall(m: &mut Machine, condition: Term, action: Term) -> Result<Control> {
        let steps = [m.heap.structure(atoms::CALL, &[condition]), m.heap.structure(atoms::NOT_PROVABLE, &[action])];
        let exception = m.heap.structure(atoms::COMMA, &steps);
        not_provable(m, exception)
    }

    /// apply(:Goal, +Arguments) is nondet.
    /// Calls Goal with the list of Arguments added.
    #[meta = ": +"]
    fn apply(m: &mut Machine, goal: Term, arguments: Vec<Term>) -> Result<Control> {
        m.call_with(goal, &arguments)
    }

    /// repeat is multi.
    /// Succeeds again each time it is backtracked into.
    fn repeat(m: &mut Machine) -> Result<Control> {
        repeat_again(m)
    }

    /// between(+Low, +High, ?Value) is nondet.
    /// Value is an integer from Low to High, which may be `inf`.
    fn between(m: &mut Machine, low: Term, high: Term, value: Term) -> Result<Control> {
        if let (Some(low), Some(high), Some(value)) = (low.as_small(), high.as_small(), value.as_small()) {
            return Ok((low..=high).contains(&value).into());
        }
        let endless = high == atoms::INF.into() || high == atoms::INFINITE.into();
        for (term, excused) in [(low, false), (high, endless), (value, value.is_var())] {
            if !excused && !m.heap.is_integer(term) {
                return Err(Error::expected("integer", term));
            }
        }
        // Every number comes before every atom.
        let ordered = |a, b| m.heap.compare(a, b).is_le();
        if !value.is_var() || !ordered(low, high) {
            return Ok((!value.is_var() && ordered(low, value) && ordered(value, high)).into());
        }
        // No run lives to count from below 2^59 to the largest small integer.
        let last = if endless { low.as_small().filter(|&low| low < 1 << 59).map(|_| Term::MAX_SMALL) } else { high.as_small() };
        if let (Some(first), Some(last), Tag::Ref) = (low.as_small(), last, value.tag())
            && first < last
        {
            return Ok(m.count_up(first, last, value));
        }
        m.args[..3].copy_from_slice(&[low, high, value]);
        count_up(m)
    }

    /// =(?Left, ?Right) is semidet.
    /// Unifies the two terms.
    #[treatment = Intrinsic(Unify)]
    fn unify(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        m.unify(left, right)
    }

    /// \=(@Left, @Right) is semidet.
    /// The two terms do not unify.
    #[treatment = Intrinsic(NotUnify)]
    fn not_unifiable(m: &mut Machine, left: Term, right: Term) -> Result<Control> {
        if let Some(unifies) = m.heap.unifies_as_is(left, right) {
            return Ok((!unifies).into());
        }
        let attempt = m.heap.structure(atoms::EQUALS, &[left, right]);
        not_provable(m, attempt)
    }

    /// unify_with_occurs_check(?Left, ?Right) is semidet.
    /// Unifies the two terms, unless that would make a cyclic term.
    fn unify_with_occurs_check(m: &mut Machine, left: Term, right: Term) -> Result<bool> {
        m.unify_checking(left, right, OccursCheck::Fail)
    }

    /// catch(:Goal, ?Catcher, :Recovery) is nondet.
    /// Calls Goal. If it throws a ball that unifies with Catcher, undoes its work and calls Recovery.
    #[meta = "0 ? 0"]
    #[treatment = CallsGoals]
    fn catch(m: &mut Machine, goal: Term, catcher: Term, recovery: Term) -> Result<Control> {
        m.push_catch(catcher, recovery);
        Ok(m.call(goal))
    }

    /// catch_with_backtrace(:Goal, ?Catcher, :Recovery) is nondet.
    /// The same as catch/3: a backtrace is always kept for the message.
    #[meta = "0 ? 0"]
    #[treatment = CallsGoals]
    fn catch_with_backtrace(m: &mut Machine, goal: Term, catcher: Term, recovery: Term) -> Result<Control> {
        catch(m, goal, catcher, recovery)
    }

    /// throw(+Ball) is erroneous.
    /// Leaves for the innermost catch/3 whose catcher unifies with a copy of Ball.
    fn throw(_m: &mut Machine, ball: Term) -> Result<bool> {
        Err(if ball.is_var() { Error::instantiation() } else { Error::ball(ball) })
    }

    /// '$call_cleanup'(:Goal, ?Catcher, :Cleanup) is nondet.
    fn call_cleanup(m: &mut Machine, goal: Term, catcher: Term, cleanup: Callable) -> Result<Control> {
        let cleanup = m.heap.structure(atoms::COLON, &[cleanup.module.into(), cleanup.term]);
        m.push_cleanup(catcher, cleanup);
        Ok(m.call(goal))
    }

    /// '$call_cleanup'(:Setup, :Goal, ?Catcher, :Cleanup) is nondet.
    /// No signal comes between the start of Setup and the moment when Cleanup is in place.
    fn set_up(m: &mut Machine, setup: Term, goal: Term, catcher: Term, cleanup: Term) -> Result<Control> {
        m.exec.then_shielded(&[m.exec.mark(), goal, catcher, cleanup, m.exec.context.into()], |m| {
            let [outside, goal, catcher, cleanup, module, ..] = m.args;
            m.cut(outside);
            m.context = Atom::take(m, module)?;
            call_cleanup(m, goal, catcher, Callable::take(m, cleanup)?)
        });
        Ok(m.call(setup))
    }

    /// abort is erroneous.
    /// Ends the query, or in another thread than `main` that thread. Cleanups run, and no catch/3
    /// stops it.
    fn abort(m: &mut Machine) -> Result<bool> {
        Err(crate::builtins::threads::quit(m))
    }

    /// '$halt'(+Status) is erroneous.
    fn halt(m: &mut Machine, status: i64) -> Result<bool> {
        may_halt(m, status)?;
        Err(Error::halt(status as i32))
    }

    /// '$may_halt'(+Status) is det.
    fn may_halt(m: &mut Machine, status: i64) -> Result<bool> {
        if m.env.host.may_halt() { Ok(true) } else { Err(Error::permission("halt", "process", status)) }
    }

    /// garbage_collect is det.
    /// Reclaims unreachable terms now.
    fn garbage_collect(m: &mut Machine) -> Result<bool> {
        m.request_heap_collection();
        Ok(true)
    }

    /// garbage_collect_atoms is det.
    /// Reclaims unreachable terms, atoms and code now.
    fn garbage_collect_atoms(m: &mut Machine) -> Result<bool> {
        m.request_collection();
        Ok(true)
    }

    /// garbage_collect_clauses is det.
    /// The same as garbage_collect_atoms/0.
    fn garbage_collect_clauses(m: &mut Machine) -> Result<bool> {
        garbage_collect_atoms(m)
    }

    /// trim_stacks is det.
    /// The same as garbage_collect/0.
    fn trim_stacks(m: &mut Machine) -> Result<bool> {
        garbage_collect(m)
    }

    /// prolog_current_choice(-Choice) is det.
    /// A number for the latest choice point, to tell later whether a goal left any.
    fn choice(m: &mut Machine, choice: Term) -> Result<bool> {
        m.exec.unify(choice, Term::count(m.exec.latest_choice()))
    }

    /// prolog_cut_to(+Choice) is det.
    /// Removes the choice points made since prolog_current_choice/1 gave Choice.
    fn cut_to(m: &mut Machine, choice: crate::builtins::NonNeg) -> Result<Control> {
        if m.cut_to_chosen(choice.get()) {
            return Ok(Control::Succeed);
        }
        Err(Error::existence("choice", m.args[0]))
    }

    /// '$set_alarm'(+Seconds, -Alarm) is det.
    fn set_alarm(m: &mut Machine, seconds: Term, alarm: Term) -> Result<bool> {
        let seconds = m.env.arith.eval(&m.exec.heap, seconds)?;
        let name = m.heap.atoms.intern("float");
        let Number::Float(seconds) = m.env.arith.unary(&m.exec.heap, name, seconds)? else { return Ok(false) };
        if seconds <= 0.0 {
            return Err(Error::ball("time_limit_exceeded"));
        }
        let id = m.set_alarm(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        m.unify(alarm, Term::count(id as usize))
    }

    /// '$remove_alarm'(+Alarm) is det.
    fn remove_alarm(m: &mut Machine, alarm: i64) -> Result<bool> {
        m.remove_alarm(alarm as u64);
        Ok(true)
    }

    /// '$limit_inferences'(+More, -Old, -Own) is det.
    /// Tightens the inference limit. Own is `true` if the new limit is the tighter.
    fn limit_inferences(m: &mut Machine, more: crate::builtins::NonNeg, old: Term, own: Term) -> Result<bool> {
        let wanted = m.inferences().saturating_add(more.get() as u64);
        let outer = m.set_inference_limit(wanted);
        m.set_inference_limit(wanted.min(outer));
        let outer_term = Term::small(outer.min(Term::MAX_SMALL as u64) as i64);
        Ok(m.unify(old, outer_term)? && m.unify(own, Term::boolean(wanted <= outer))?)
    }

    /// '$restore_inference_limit'(+Old) is det.
    fn restore_inference_limit(m: &mut Machine, old: crate::builtins::NonNeg) -> Result<bool> {
        m.set_inference_limit(old.get() as u64);
        Ok(true)
    }

    /// reset(:Goal, ?Ball, -Continuation) is nondet.
    /// Calls Goal. Continuation is 0 if it exits, or the rest of it if it calls shift(Ball).
    #[meta = "0 ? -"]
    fn reset(m: &mut Machine, goal: Term, ball: Term, continuation: Term) -> Result<Control> {
        m.push_reset(ball, continuation);
        Ok(m.call(goal))
    }

    /// shift(+Ball) is det.
    /// Returns from the innermost reset/3 whose ball unifies with Ball.
    fn shift(m: &mut Machine, ball: Term) -> Result<Control> {
        m.shift(ball).ok_or_else(|| Error::existence("reset", ball).with_message("No matching reset/3 call"))
    }

    /// shift_for_copy(+Ball) is det.
    /// The same as shift/1: any continuation can be copied.
    fn shift_for_copy(m: &mut Machine, ball: Term) -> Result<Control> {
        shift(m, ball)
    }

    /// call_continuation(+Frames) is nondet.
    /// Goes on with what shift/1 captured.
    fn call_continuation(m: &mut Machine, frames: Vec<Term>) -> Result<Control> {
        m.push_continuation(&frames)?;
        Ok(Control::Succeed)
    }
}

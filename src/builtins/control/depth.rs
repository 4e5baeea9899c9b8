//! The steps of `call_with_depth_limit/3`. Rare kinds of call are left to the stepper in Prolog.
//!
//! Each goal runs at a place `depth(Depth, Limit, deepest(Reached))`.

use std::rc::Rc;

use crate::code::Treatment;
use crate::db::{Clause, ClauseKind, checked_body, map_goals};
use crate::error::{Error, Result};
use crate::load::grammar;
use crate::machine::{Control, MAX_PREDICATE_ARITY, Machine};
use crate::term::{Atom, Functor, Heap, Tag, Term, atoms};

/// A checked body in which each goal is a step.
fn stepped(heap: &mut Heap, module: Atom, body: Term, place: Term) -> Term {
    let [step, rebuild] = ["$step_at_depth", "$rebuild"].map(|name| heap.atoms.intern_static(name));
    map_goals(heap, body, |heap, goal| {
        let plain = heap.strip_module(module, goal).1;
        let is_own = heap.functor(goal) == Some(Functor::new(rebuild, 2));
        if plain == atoms::CUT.into() || plain == Term::TRUE || is_own {
            return goal;
        }
        let goal = heap.structure(atoms::COLON, &[module.into(), goal]);
        heap.structure(step, &[goal, place])
    })
}

fn enter_clause(m: &mut Machine, clause: &Rc<Clause>) -> Result<Control> {
    let [head, barrier, place, ..] = m.args;
    let Some(body) = m.unify_head(clause, head)? else { return Ok(Control::Fail) };
    if clause.kind != ClauseKind::Fact {
        let body = m.runnable_body(clause, body);
        let body = stepped(&mut m.heap, clause.module, body, place);
        m.then_body(clause.module, body, barrier);
    }
    Ok(Control::Succeed)
}

/// Notes that the place was reached. Gives the one below it, unless it lies past the limit.
fn below(heap: &mut Heap, place: Term) -> Result<Option<Term>> {
    let invalid = || Error::type_error("depth", place);
    let (functor, &[depth, limit, deepest]) = heap.compound(place).ok_or_else(invalid)? else {
        return Err(invalid());
    };
    let (depth, deepest) = (heap.deref(depth).as_small().ok_or_else(invalid)?, heap.deref(deepest));
    let &[reached] = heap.args(deepest) else { return Err(invalid()) };
    if reached.as_small().ok_or_else(invalid)? < depth {
        heap.set_cell(deepest.index() + 1, Term::small(depth));
    }
    let deeper = Term::try_small(depth + 1).ok_or_else(invalid)?;
    let is_within = heap.compare(Term::small(depth), limit).is_le();
    Ok(is_within.then(|| heap.structure(functor.name(), &[deeper, limit, deepest])))
}

/// The goal that a call of `call/N` or `phrase/2,3` comes to. None for another built-in, and for a
/// call that is left for the built-in to refuse.
fn unfolded(heap: &mut Heap, builtin: &str, module: Atom, goal: Term) -> Option<Term> {
    let args: Vec<Term> = heap.args(goal).iter().map(|&arg| heap.deref(arg)).collect();
    let (module, closure) = heap.strip_module(module, *args.first()?);
    let name = heap.functor(closure).filter(|&it| closure.is_callable() && it != Functor::COLON);
    let is_list = |term: &Term| term.is_var() || term.is(Tag::Pair) || *term == Term::NIL;
    let goal = match (builtin, name?.name()) {
        ("call", name) if args.len() > 1 => {
            let all = [heap.args(closure), &args[1..]].concat();
            (all.len() <= MAX_PREDICATE_ARITY).then(|| heap.structure(name, &all))?
        }
        ("phrase", _) if args[1..].iter().all(is_list) => {
            let rest = args.get(2).copied().unwrap_or(Term::NIL);
            grammar::translate_body(heap, closure, args[1], rest).ok()?
        }
        _ => return None,
    };
    Some(heap.structure(atoms::COLON, &[module.into(), goal]))
}

builtins! {
    /// '$call_at_depth'(:Goal, +Place) is nondet.
    fn call_at_depth(m: &mut Machine, goal: Term, place: Term) -> Result<Control> {
        let (module, plain) = m.heap.strip_module(m.context, goal);
        // A goal that call/1 would refuse is left for it to refuse.
        Ok(match checked_body(&mut m.heap, plain, Functor::CALL) {
            Ok(body) if !plain.is_var() => {
                let body = stepped(&mut m.heap, module, body, place);
                m.call_in(module, body)
            }
            _ => m.call(goal),
        })
    }

    /// '$step_at_depth'(:Goal, +Place) is nondet.
    /// Goal is no control construct.
    fn step_at_depth(m: &mut Machine, goal: Term, place: Term) -> Result<Control> {
        let (module, plain) = m.heap.strip_module(m.context, goal);
        let functor = m.heap.functor(plain);
        let is_level = functor.is_none_or(|it| it != Functor::NOT && it.name() != atoms::CALL);
        let Some(place) = (if is_level { below(&mut m.heap, place)? } else { Some(place) }) else {
            return Ok(Control::Fail);
        };
        let Some(id) = functor.and_then(|functor| m.program.db.resolve(module, functor)) else {
            return Ok(m.call(goal));
        };
        if let Some(builtin) = m.program.builtin(id).filter(|it| !it.meta.is_empty())
            && let Some(inner) = unfolded(&mut m.heap, builtin.name, module, plain)
        {
            return call_at_depth(m, inner, place);
        }
        let predicate = &m.program.db[id];
        if m.program.is_steppable(&m.heap, id) {
            let is_plain = !(predicate.flags.single_sided || predicate.flags.det);
            if is_plain && predicate.module_arguments().next().is_none() {
                return m.each_clause(id, &[plain, m.mark(), place], enter_clause);
            }
        } else if m.program.builtin(id).is_none_or(|it| it.meta.is_empty() || it.treatment == Treatment::Ordinary) {
            return Ok(m.call(goal));
        }
        let general = m.heap.make("$step_into", &[goal, place]);
        Ok(m.call_in(atoms::SYSTEM, general))
    }
}

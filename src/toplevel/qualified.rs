//! Catches a forbidden call whose module is chosen at run time, as in `M = lists, M:append(…)`.
//!
//! Such a goal passes the traps by, as it is looked up in the library itself. So wherever a clause
//! calls something that its text does not spell out, a check is put in front, which looks at what is
//! about to be called.

use super::forbidden::{Forbidden, is_bundled, offend};
use crate::error::Result;
use crate::load::{autoload, library, meta_modes};
use crate::machine::{Builtin, Control, Machine, State};
use crate::term::{Atom, Functor, Term, atoms};

/// A goal that is built at run time may be cyclic, so a check looks at no more of its parts.
const MAX_CHECKED: usize = 1000;

#[derive(Default)]
struct Watched(Vec<(Functor, Forbidden)>);

impl State for Watched {}

static CHECK: Builtin = Builtin {
    name: "$check_call",
    arity: 3,
    doc: "'$check_call'(+Module, +Closure, +Extra) is det.",
    meta: "",
    treatment: crate::code::Treatment::Ordinary,
    inline: false,
    run: check,
};

pub(super) fn watch(m: &mut Machine, functors: &[Functor], forbidden: &[Forbidden]) {
    m.define(atoms::SYSTEM, &CHECK);
    m.state::<Watched>().0 = functors.iter().copied().zip(forbidden.iter().cloned()).collect();
}

/// The arguments of a goal that it calls, each with how many more arguments it gets.
fn called_arguments(
    m: &mut Machine,
    module: Atom,
    goal: Term,
    extra: usize,
) -> Vec<(usize, usize)> {
    let Some(written) = m.heap.functor(goal).filter(|_| goal.is_compound()) else {
        return Vec::new();
    };
    if written.is_control() || written == Functor::CARET {
        return (usize::from(written == Functor::CARET)..written.arity())
            .map(|it| (it, 0))
            .collect();
    }
    if let Some([parameters, _]) = m.heap.named(goal, ">>") {
        let list = m.heap.matches(parameters, Functor::SLASH).map_or(parameters, |[_, list]| list);
        return vec![(1, extra.saturating_sub(m.heap.skip_list(list).0))];
    }
    let functor = Functor::new(written.name(), written.arity() + extra);
    // A predicate of the program's own has its checks inside.
    if m.program.db.resolve(module, functor).is_some_and(|id| !is_bundled(m, id)) {
        return Vec::new();
    }
    if m.program.db.resolve(module, functor).is_none() {
        autoload::load_natively(m, functor);
    }
    let modes =
        meta_modes(m, module, functor).unwrap_or_default().into_iter().take(written.arity());
    let added = |mode: Term| match mode.as_atom() {
        None => Some(mode.small_value() as usize),
        Some(atoms::CARET) => Some(0),
        Some(atoms::DOUBLE_SLASH) => Some(2),
        Some(_) => None,
    };
    modes.enumerate().filter_map(|(position, mode)| Some((position, added(mode)?))).collect()
}

fn check(m: &mut Machine) -> Result<Control> {
    let [module, closure, extra] = [0, 1, 2].map(|position| m.heap.deref(m.args[position]));
    let extra = extra.as_small().and_then(|it| u8::try_from(it).ok()).unwrap_or_default();
    let mut pending = vec![(module.as_atom().unwrap_or(atoms::USER), closure, usize::from(extra))];
    for _ in 0..MAX_CHECKED {
        let Some((module, goal, extra)) = pending.pop() else { break };
        let (module, goal) = m.heap.strip_module(module, goal);
        // A goal that was built at run time has no checks inside, and may yet choose any module.
        let open = m.heap.matches(goal, Functor::COLON).map(|[_, goal]| m.heap.deref(goal));
        let goal = open.unwrap_or(goal);
        let Some(written) = m.heap.functor(goal).filter(|_| goal.is_callable()) else { continue };
        let functor = Functor::new(written.name(), written.arity() + extra);
        let is_library = open.is_some()
            || module == atoms::SYSTEM
            || m.program.db.is_library(module)
            || library::find(m.heap.text(module)).is_some();
        if is_library
            && m.program.db.resolve(module, functor).is_none_or(|id| is_bundled(m, id))
            && let Some((_, forbidden)) = m.state::<Watched>().0.iter().find(|it| it.0 == functor)
        {
            let description = forbidden.description();
            return Err(offend(m, description));
        }
        for (position, extra) in called_arguments(m, module, goal, extra) {
            pending.push((module, m.heap.arg(goal, position), extra));
        }
    }
    Ok(Control::Succeed)
}

/// Puts checks into the goal in the cell `body`, in place. False if it needs none.
pub(super) fn add_checks(m: &mut Machine, module: Atom, body: usize) -> bool {
    // Each closure comes with its missing arguments, and the cell of the whole goal around it.
    let mut pending = vec![(module, body, 0, body)];
    let mut checks = Vec::new();
    while let Some((module, place, extra, whole)) = pending.pop() {
        let written = m.heap.deref(m.heap[place]);
        let (inner, goal) = m.heap.strip_module(module, written);
        if goal.is_var() || m.heap.functor(goal) == Some(Functor::COLON) {
            checks.push((
                whole,
                m.heap.make(CHECK.name, &[module.into(), written, Term::count(extra)]),
            ));
            continue;
        }
        let called = called_arguments(m, inner, goal, extra);
        let Some(name) = m.heap.functor(goal).filter(|_| !called.is_empty()).map(|it| it.name())
        else {
            continue;
        };
        // The cells that change are those of a copy, as a variable may live in the original's.
        let arguments = m.heap.args(goal).to_vec();
        let copy = m.heap.structure(name, &arguments);
        let qualified = m.heap.structure(atoms::COLON, &[inner.into(), copy]);
        m.heap.set_cell(place, if goal == written { copy } else { qualified });
        // A `^` must stay at the top of the goal of `bagof/3` and its relatives.
        let heeds_carets = matches!(m.heap.text(name), "^" | "bagof" | "setof" | "aggregate");
        for (position, extra) in called {
            let place = m.heap.cells().places(copy).start + position;
            let (_, argument) = m.heap.strip_module(inner, arguments[position]);
            let may_be_caret = argument.is_var()
                || matches!(m.heap.functor(argument), Some(Functor::CARET | Functor::COLON));
            let is_whole = extra == 0 && !(heeds_carets && may_be_caret);
            pending.push((inner, place, extra, if is_whole { place } else { whole }));
        }
    }
    let is_changed = !checks.is_empty();
    for (place, check) in checks {
        let goals = [check, m.heap[place]];
        let checked = m.heap.structure(atoms::COMMA, &goals);
        m.heap.set_cell(place, checked);
    }
    is_changed
}

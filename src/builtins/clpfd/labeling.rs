//! Labeling: runs the solver's search from one answer to the next.
//!
//! The search stays in the solver until it reaches a solution. It also stops when it fixes a
//! variable that has other attributes: their hooks then run in Prolog, and a new search takes
//! over the rest of that branch.
//!
//! Invariant: resuming a search makes no mark on the machine's trail. The mark made when the
//! search started covers all it does, and no choice point but its own lies between.

use super::domains::{domain_of, domain_term, restrict};
use super::flags::flags;
use super::options::{Options, read_options};
use super::{
    Posted, as_int, bind_fixed, constrained, failure, integer, integers, owner, pause,
    sole_attribute, solve, variable,
};
use crate::error::{Error, Part, Result};
use crate::fd::{Int, IntSet, Plan, Reached, Selection, Solver, Var};
use crate::machine::{Control, Machine};
use crate::term::{Heap, Tag, Term, atoms};

/// The search between two pauses takes about as long as this many calls.
const CALLS_PER_PAUSE: usize = 1 << 14;

/// The solver variables of the variables in a list, all of which must have finite domains.
fn finite_variables(m: &mut Machine, list: Term) -> Posted<Vec<Var>> {
    let mut vars = Vec::new();
    for (position, term) in (1i64..).zip(m.heap.elements(list)?) {
        if !term.is_var() {
            integer(&m.heap, term)?;
            continue;
        }
        let found = constrained(m, term)?;
        let domains = m.fd.domains();
        match found.filter(|&x| domains.low(x).is_finite() && domains.high(x).is_finite()) {
            Some(x) => vars.push(x),
            None => {
                let domain = domain_of(m, term)?;
                let parts = vec![position.into(), domain_term(&mut m.heap, &domain).into()];
                let reason = Part::Compound("no_finite_domain", parts);
                return Err(Error::instantiation().with_message(reason).into());
            }
        }
    }
    Ok(vars)
}

/// The host's clock in milliseconds.
fn now(m: &Machine) -> i64 {
    m.env.host.monotonic().as_millis().try_into().unwrap_or(i64::MAX)
}

/// Reads `plan(Objective, Values, Hard, Deadline)`, which `'$fd_search'/3` describes.
fn read_plan(m: &mut Machine, plan: Term, vars: Term) -> Posted<Plan> {
    let Some([objective, values, hard, _]) = m.heap.named(plan, "plan") else {
        return Ok(Plan::default());
    };
    let cost =
        m.heap.named(objective, "below").map(|[cost, _, _]| variable(m, cost)).transpose()?;
    let pairs = m.heap.elements(vars)?.into_iter().zip(m.heap.elements(values)?);
    let open = pairs.filter(|(var, _)| var.is_var()).map(|(_, value)| integer(&m.heap, value));
    let incumbent = Some(open.collect::<Result<Vec<_>>>()?).filter(|it| !it.is_empty());
    let settled = m.heap.named(objective, "settled").and_then(|[number]| number.as_small());
    Ok(Plan {
        cost,
        settled: settled.map(|number| Var(number as u32)),
        incumbent,
        is_hard: hard == atoms::TRUE.into(),
    })
}

/// Whether binding a dereferenced term runs Prolog code.
fn has_hooks(heap: &Heap, var: Term) -> bool {
    var.is(Tag::Attributed) && sole_attribute(heap, var).is_none()
}

/// The best values that optimisations have found since they were last shown, if anyone shows them.
#[derive(Default)]
pub struct Improvements(pub Option<Vec<i64>>);

impl crate::machine::State for Improvements {}

/// Pauses, with the progress of an optimisation on show. `sign` is -1 if it maximises.
fn pause_search(m: &mut Machine, id: usize, sign: i64) -> Result<()> {
    let shown = |[best, bound]: [Int; 2]| Some([(best * sign).small()?, (bound * sign).small()?]);
    m.fd.statistics.standing = m.fd.standing(id).and_then(shown);
    let outcome = pause(m);
    m.fd.statistics.standing = None;
    outcome
}

/// Goes to the next leaf. `m.args` holds the options, the variables, the plan and the search.
fn next_leaf(m: &mut Machine) -> Result<Control> {
    let [options, vars, plan, search, ..] = m.args;
    let id = search.small_value() as usize;
    let [objective, _, _, deadline] = m.heap.named(plan, "plan").unwrap_or([Term::NIL; 4]);
    let [_, best, sign] = m.heap.named(objective, "below").unwrap_or([Term::NIL; 3]);
    let best = as_int(&m.heap, best);
    let room = m.stack_limit().saturating_sub(m.heap.top() * size_of::<Term>());
    let reached = loop {
        let heap = &m.exec.heap;
        let is_awaited =
            |solver: &Solver, x| owner(heap, solver, x).is_some_and(|var| has_hooks(heap, var));
        let awaited = m.exec.has_hooks.then_some(&is_awaited as _);
        match m.exec.fd.resume(id, best.as_ref(), awaited, room) {
            Reached::Pause => pause_search(m, id, sign.as_small().unwrap_or(1))?,
            Reached::End => return failure(m).map(Control::from),
            Reached::Violation => {
                let fault = "the solver reached values that break a constraint: please report this";
                return Err(Error::formal("system_error", vec![fault.into()]));
            }
            leaf => break leaf,
        }
        if deadline.as_small().is_some_and(|deadline| now(m) >= deadline) {
            // No goal may come between, not even `throw/1`: the solver is in mid-propagation, and
            // reclaiming it there could fail, which would pass for the end of the search.
            return Err(Error::ball(Part::Compound("$fd_time_out", vec![deadline.into()])));
        }
        m.heap.meter.burn(CALLS_PER_PAUSE);
        if m.is_slice_over() && m.exec.fd.settle(id) {
            // Leave as if from a leaf that fails. The machine pauses on the way to that failure.
            m.retry(&[options, vars, plan, search], next_leaf);
            m.then(&[], |_| Ok(Control::Fail));
            return Ok(Control::Succeed);
        }
    };
    let (known, has_choices) = m.fd.search_state(id);
    if has_choices {
        m.retry(&[options, vars, plan, search], next_leaf);
    }
    let consistent = bind_fixed(m, known)?;
    if consistent && reached == Reached::Awaited {
        let rest = m.heap.make("$fd_search_on", &[options, vars, plan]);
        return Ok(m.call(rest));
    }
    Ok(consistent.into())
}

/// Starts a search on `first`, which is `vars` or as much of it as can be labelled before a hook runs.
fn start(m: &mut Machine, [options, vars, plan]: [Term; 3], first: Term) -> Result<Control> {
    let strategy = read_options(&mut m.heap, options)?.strategy;
    let (mut open, mut read) = (Vec::new(), Plan::default());
    let prepared = solve(m, |m| {
        (open, read) = (finite_variables(m, first)?, read_plan(m, plan, first)?);
        Ok(())
    })?;
    if !prepared || (open.is_empty() && read.cost.is_none()) {
        return Ok(prepared.into());
    }
    m.fd.learning = flags(m).learning;
    let id = m.solver().start_search(open, strategy, read);
    m.args[..4].copy_from_slice(&[options, vars, plan, Term::count(id)]);
    next_leaf(m)
}

builtins! {
    /// '$fd_improved'(+Cost, +Sign) is det.
    /// An optimisation has a new best value, which is Sign times Cost.
    fn improved(m: &mut Machine, cost: Term, sign: i64) -> Result<bool> {
        if let Some(values) = &mut m.state::<Improvements>().0 {
            values.extend(cost.as_small().map(|cost| cost * sign));
        }
        Ok(true)
    }

    /// '$fd_options'(+Options, +Vars, -Costs, -Limit) is det.
    /// Checks the arguments of labeling/2. Costs are the expressions to minimise. Limit is `none`, or
    /// until(Deadline, Status) for the option time_out/2.
    fn check_options(m: &mut Machine, options: Term, vars: Term, costs: Term, limit: Term)
        -> Result<bool>
    {
        let Options { costs: found, time_out, .. } = read_options(&mut m.heap, options)?;
        if !found.is_empty() && !solve(m, |m| finite_variables(m, vars).map(drop))? {
            return Ok(false);
        }
        let until = match time_out {
            Some((milliseconds, status)) => {
                let deadline = now(m).saturating_add(milliseconds);
                let deadline = m.heap.integer(deadline);
                m.heap.make("until", &[deadline, status])
            }
            None => m.heap.atom("none"),
        };
        let found = m.heap.list(&found);
        Ok(m.unify(costs, found)? && m.unify(limit, until)?)
    }

    /// '$fd_search'(+Options, +Vars, +Plan) is nondet.
    /// Labels Vars. Plan is `none`, or plan(Objective, Values, Hard, Deadline). If Objective is
    /// below(Cost, Best, Sign), then whenever the search goes on, it keeps Cost below what Best has
    /// been set to. The user's objective is Sign * Cost. If it is settled(Attribute), the variable
    /// with that attribute is a cost that has just been fixed at its least.
    /// Values are those of a solution, or []. Hard is `true` if finding that needed the learner.
    /// At Deadline, if that is an integer, it throws '$fd_time_out'(Deadline).
    fn search(m: &mut Machine, options: Term, vars: Term, plan: Term) -> Result<Control> {
        start(m, [options, vars, plan], vars)
    }

    /// '$fd_search_on'(+Options, +Vars, +Plan) is nondet.
    /// As '$fd_search'/3, after hooks have run. So that many wake-ups do not each cost the whole list,
    /// it drops what is labelled, and from left to right looks no further than the next hook.
    fn search_on(m: &mut Machine, options: Term, vars: Term, plan: Term) -> Result<Control> {
        if m.heap.named(plan, "plan").is_some_and(|[_, values, _, _]| values != Term::NIL) {
            return search(m, options, vars, plan);
        }
        let mut vars = vars;
        while let Some((_, rest)) = m.heap.as_pair(vars).filter(|&(var, _)| m.heap.is_integer(var)) {
            vars = rest;
            m.heap.meter.spend(1)?;
        }
        let mut first = vars;
        if read_options(&mut m.heap, options)?.strategy.selection == Selection::Leftmost {
            let (mut taken, mut rest) = (Vec::new(), vars);
            while let Some((var, following)) = m.heap.as_pair(rest) {
                taken.push(var);
                rest = if has_hooks(&m.heap, m.heap.deref(var)) { Term::NIL } else { following };
            }
            first = m.heap.list(&taken);
        }
        start(m, [options, vars, plan], first)
    }

    /// '$fd_assign'(+Vars, +Values) is semidet.
    /// Gives Vars these integers all at once. Unifying the lists would propagate after each.
    fn assign(m: &mut Machine, vars: Vec<Term>, values: Term) -> Result<bool> {
        let values = integers(&m.heap, values)?;
        solve(m, |m| {
            vars.iter().zip(values).try_for_each(|(&var, value)| restrict(m, var, &IntSet::single(value)))
        })
    }

    /// '$fd_statistics'(-Nodes, -Failures, -Propagations, -Shortcuts) is det.
    /// The last is how often the learner has moved a search on.
    fn statistics(m: &mut Machine, nodes: Term, failures: Term, propagations: Term, shortcuts: Term)
        -> Result<bool>
    {
        let counts = m.fd.statistics;
        Ok(m.unify(nodes, Term::small(counts.nodes as i64))?
            && m.unify(failures, Term::small((counts.failures + counts.conflicts) as i64))?
            && m.unify(propagations, Term::small(counts.propagations as i64))?
            && m.unify(shortcuts, Term::small(counts.shortcuts as i64))?)
    }
}

//! Labeling: reads the options, and runs the solver's search from one answer to the next.
//!
//! The search stays in the solver until it reaches a solution. It also stops when it fixes a
//! variable that has other attributes: their hooks then run in Prolog, and a new search takes
//! over the rest of that branch.
//!
//! Invariant: resuming a search makes no mark on the machine's trail. The mark made when the
//! search started covers all it does, and no choice point but its own lies between.

use super::domains::{domain_of, domain_term};
use super::{
    Posted, as_int, bind_fixed, constrained, failure, integer, owner, pause, sole_attribute, solve,
    variable,
};
use crate::error::{Error, Part, Result};
use crate::fd::{Branching, Order, Selection, Step, Strategy, Var};
use crate::machine::{Control, Machine};
use crate::term::{Heap, Tag, Term, atoms};

/// The strategy that options describe, and the expressions they ask to minimise.
fn read_options(heap: &mut Heap, options: Term) -> Result<(Strategy, Vec<Term>)> {
    let (mut strategy, mut costs) = (Strategy::default(), Vec::new());
    // The option given so far for the selection, the order and the branching.
    let mut given: [Option<Term>; 3] = [None; 3];
    for option in heap.elements(options)? {
        let unknown = || match option.is_var() {
            true => Error::instantiation(),
            false => Error::domain("labeling_option", option),
        };
        let functor = heap.functor(option).ok_or_else(unknown)?;
        let name = heap.text(functor.name());
        if let ("random_value" | "random_variable", 1) = (name, functor.arity()) {
            let seed = integer(heap, heap.arg(option, 0))?.modulo(&crate::fd::Int::Small(i64::MAX));
            strategy.seed = strategy.seed.wrapping_add(seed.small().unwrap_or(0) as u64);
        }
        let Strategy { selection, order, branching, .. } = &mut strategy;
        let group;
        match (name, functor.arity()) {
            ("leftmost", 0) => (group, *selection) = (0, Selection::Leftmost),
            ("ff", 0) => (group, *selection) = (0, Selection::SmallestDomain),
            ("ffc", 0) => (group, *selection) = (0, Selection::MostConstrained),
            ("min", 0) => (group, *selection) = (0, Selection::LeastMin),
            ("max", 0) => (group, *selection) = (0, Selection::GreatestMax),
            ("dom_wdeg", 0) => (group, *selection) = (0, Selection::WeightedDegree),
            ("random_variable", 1) => (group, *selection) = (0, Selection::Random),
            ("up", 0) => (group, *order) = (1, Order::Up),
            ("down", 0) => (group, *order) = (1, Order::Down),
            ("random_value", 1) => (group, *order) = (1, Order::Random),
            ("step", 0) => (group, *branching) = (2, Branching::Step),
            ("enum", 0) => (group, *branching) = (2, Branching::Enumerate),
            ("bisect", 0) => (group, *branching) = (2, Branching::Bisect),
            ("min" | "max", 1) => {
                let (cost, is_max) = (heap.arg(option, 0), name == "max");
                costs.push(if is_max { heap.structure(atoms::MINUS, &[cost]) } else { cost });
                continue;
            }
            _ => return Err(unknown()),
        }
        match given[group].replace(option) {
            None => {}
            Some(earlier) if earlier == option => {
                return Err(Error::domain("nonrepeating_labeling_options", options));
            }
            Some(_) => return Err(Error::domain("consistent_labeling_options", options)),
        }
    }
    Ok((strategy, costs))
}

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

/// Goes to the next leaf. `m.args` holds the options, the variables, the objective and the search.
fn next_leaf(m: &mut Machine) -> Result<Control> {
    let [options, vars, objective, search, ..] = m.args;
    let id = search.small_value() as usize;
    let best = m.heap.named(objective, "below").and_then(|[_, best]| as_int(&m.heap, best));
    let step = loop {
        let heap = &m.exec.heap;
        let has_hooks = |solver: &crate::fd::Solver, x| {
            owner(heap, solver, x)
                .is_some_and(|var| var.is(Tag::Attributed) && sole_attribute(heap, var).is_none())
        };
        match m.exec.fd.resume(
            id,
            best.as_ref(),
            if m.exec.has_hooks { Some(&has_hooks) } else { None },
        ) {
            Step::Paused => pause(m)?,
            Step::Exhausted => return failure(m).map(Control::from),
            step => break step,
        }
    };
    let (known, has_choices) = m.fd.search_state(id);
    if has_choices {
        m.retry(&[options, vars, objective, search], next_leaf);
    }
    let consistent = bind_fixed(m, known)?;
    if consistent && step == Step::Awaited {
        let rest = m.heap.make("$fd_search", &[options, vars, objective]);
        return Ok(m.call(rest));
    }
    Ok(consistent.into())
}

builtins! {
    /// '$fd_costs'(+Options, +Vars, -Costs) is det.
    /// Checks the arguments of labeling/2. Costs are the expressions to minimise.
    fn costs(m: &mut Machine, options: Term, vars: Term, costs: Term) -> Result<bool> {
        let (_, found) = read_options(&mut m.heap, options)?;
        if !found.is_empty() && !solve(m, |m| finite_variables(m, vars).map(drop))? {
            return Ok(false);
        }
        let found = m.heap.list(&found);
        m.unify(costs, found)
    }

    /// '$fd_search'(+Options, +Vars, +Objective) is nondet.
    /// Labels Vars. If Objective is below(Cost, Best), then whenever the search goes on, it keeps
    /// Cost below what Best has been set to.
    fn search(m: &mut Machine, options: Term, vars: Term, objective: Term) -> Result<Control> {
        let (strategy, _) = read_options(&mut m.heap, options)?;
        let (mut open, mut cost) = (Vec::new(), None);
        let prepared = solve(m, |m| {
            open = finite_variables(m, vars)?;
            if let Some([var, _]) = m.heap.named(objective, "below") {
                cost = Some(variable(m, var)?);
            }
            Ok(())
        })?;
        if !prepared || (open.is_empty() && cost.is_none()) {
            return Ok(prepared.into());
        }
        let id = m.solver().start_search(open, strategy, cost);
        m.args[..4].copy_from_slice(&[options, vars, objective, Term::count(id)]);
        next_leaf(m)
    }

    /// '$fd_statistics'(-Nodes, -Failures, -Propagations) is det.
    fn statistics(m: &mut Machine, nodes: Term, failures: Term, propagations: Term) -> Result<bool> {
        let counts = m.fd.statistics;
        Ok(m.unify(nodes, Term::count(counts.nodes as usize))?
            && m.unify(failures, Term::count(counts.failures as usize))?
            && m.unify(propagations, Term::count(counts.propagations as usize))?)
    }
}

//! Domains as terms, the built-ins that set and read them, and the check when a constrained
//! variable is bound.

use super::{Posted, Stop, as_int, constrained, int_term, integer, named_by, own, solve, unify};
use crate::error::{Error, Result};
use crate::fd::{Int, IntSet};
use crate::machine::Machine;
use crate::term::{Heap, Term, atoms};

/// The set that a term such as `1..3 \/ 5..sup` stands for.
pub(super) fn read_domain(heap: &Heap, domain: Term) -> Result<IntSet> {
    let invalid = || match heap.is_ground(domain) {
        true => Error::domain("clpfd_domain", domain),
        false => Error::instantiation(),
    };
    let bound = |term: Term, name: &str, open: Int| {
        as_int(heap, term)
            .or((heap.as_name(term) == Some(name)).then_some(open))
            .ok_or_else(invalid)
    };
    // `None` closes the innermost complement, whose intervals start at the last of `starts`.
    let (mut pending, mut starts) = (vec![Some(domain)], Vec::new());
    let mut intervals = Vec::new();
    while let Some(task) = pending.pop() {
        heap.afford((pending.len() + intervals.len()) * 32)?;
        if pending.len() + intervals.len() == 1 << 10 && !heap.is_acyclic(domain) {
            return Err(invalid());
        }
        let Some(term) = task.map(|term| heap.deref(term)) else {
            let inner: IntSet = intervals.drain(starts.pop().unwrap_or(0)..).collect();
            intervals.extend_from_slice(inner.complement().intervals());
            continue;
        };
        if let Some(value) = as_int(heap, term) {
            intervals.push((value.clone(), value));
            continue;
        }
        let (functor, args) = heap.compound(term).ok_or_else(invalid)?;
        match (heap.text(functor.name()), args) {
            ("..", &[low, high]) => {
                let (low, high) = (heap.deref(low), heap.deref(high));
                intervals.push((bound(low, "inf", Int::Inf)?, bound(high, "sup", Int::Sup)?));
            }
            ("\\/" | ",", &[left, right]) => pending.extend([Some(right), Some(left)]),
            ("{}", &[values]) if heap.is_acyclic(values) => pending.push(Some(values)),
            ("\\", &[inner]) => {
                starts.push(intervals.len());
                pending.extend([None, Some(inner)]);
            }
            _ => return Err(invalid()),
        }
    }
    Ok(intervals.into_iter().collect())
}

/// The term for a set. An interval of one value is just that value, unless it is the whole set.
pub(super) fn domain_term(heap: &mut Heap, set: &IntSet) -> Term {
    let mut union = None;
    for (low, high) in set.intervals() {
        let mut part = int_term(heap, low);
        if low != high || set.intervals().len() == 1 {
            let high = int_term(heap, high);
            part = heap.make("..", &[part, high]);
        }
        union = Some(union.map_or(part, |left| heap.structure(atoms::BIT_OR, &[left, part])));
    }
    union.unwrap_or_else(|| heap.make("..", &[Term::small(1), Term::small(0)]))
}

pub(super) fn restrict(m: &mut Machine, term: Term, domain: &IntSet) -> Posted {
    let term = m.heap.deref(term);
    if !term.is_var() {
        return if domain.contains(&integer(&m.heap, term)?) { Ok(()) } else { Err(Stop::Fail) };
    }
    match (constrained(m, term)?, domain.value()) {
        (Some(x), _) => m.solver().restrict(x, domain)?,
        (None, _) if domain.is_empty() => return Err(Stop::Fail),
        (None, Some(value)) => {
            let value = int_term(&mut m.heap, value);
            unify(m, term, value)?;
        }
        (None, None) => {
            let x = m.solver().new_var(domain);
            own(m, term, x);
        }
    }
    Ok(())
}

/// The domain of a variable or an integer, without constraining it.
pub(super) fn domain_of(m: &mut Machine, term: Term) -> Posted<IntSet> {
    if !term.is_var() {
        return Ok(IntSet::single(integer(&m.heap, term)?));
    }
    Ok(constrained(m, term)?.map_or_else(IntSet::all, |x| m.fd.domains().domain(x)))
}

/// Unifies `result` with the property of a set that `what` names.
fn report(m: &mut Machine, what: Term, set: &IntSet, result: Term) -> Posted {
    let value = match m.heap.as_name(what) {
        Some("inf") => int_term(&mut m.heap, &set.low()),
        Some("sup") => int_term(&mut m.heap, &set.high()),
        Some("size") => int_term(&mut m.heap, &set.size()),
        _ => domain_term(&mut m.heap, set),
    };
    unify(m, result, value)
}

builtins! {
    /// '$fd_in'(?Var, +Domain) is semidet.
    fn fd_in(m: &mut Machine, var: Term, domain: Term) -> Result<bool> {
        let domain = read_domain(&m.heap, domain)?;
        solve(m, |m| restrict(m, var, &domain))
    }

    /// '$fd_ins'(+Vars, +Domain) is semidet.
    fn fd_ins(m: &mut Machine, vars: Vec<Term>, domain: Term) -> Result<bool> {
        let domain = read_domain(&m.heap, domain)?;
        solve(m, |m| vars.iter().try_for_each(|&var| restrict(m, var, &domain)))
    }

    /// '$fd_reflect'(+What, ?Var, -Value) is det.
    /// What is `dom`, `inf`, `sup` or `size`.
    fn fd_reflect(m: &mut Machine, what: Term, var: Term, value: Term) -> Result<bool> {
        solve(m, |m| domain_of(m, var).and_then(|set| report(m, what, &set, value)))
    }

    /// '$fd_domain'(+What, +Domain, -Value) is det.
    /// As '$fd_reflect'/3, for a domain.
    fn fd_domain(m: &mut Machine, what: Term, domain: Term, value: Term) -> Result<bool> {
        let set = read_domain(&m.heap, domain)?;
        solve(m, |m| report(m, what, &set, value))
    }

    /// '$fd_degree'(?Var, -Degree) is det.
    fn fd_degree(m: &mut Machine, var: Term, degree: Term) -> Result<bool> {
        solve(m, |m| {
            let count = constrained(m, var)?.map_or(0, |x| m.fd.degree(x, |_| 1));
            unify(m, degree, Term::count(count as usize))
        })
    }

    /// '$fd_bound'(+Attribute, ?Other) is semidet.
    /// The variable that had Attribute has been unified with Other.
    fn fd_bound(m: &mut Machine, attribute: Term, other: Term) -> Result<bool> {
        let value = if other.is_var() { None } else { Some(integer(&m.heap, other)?) };
        solve(m, |m| {
            let Some(x) = named_by(m, attribute, other)? else { return Ok(()) };
            if let Some(value) = value {
                return Ok(m.solver().restrict(x, &IntSet::single(value))?);
            }
            let y = constrained(m, other)?;
            // Reviving a copy leaves work queued, and merging needs a fixpoint.
            super::propagate(m)?;
            match y {
                Some(y) => m.solver().merge(x, y)?,
                None => m.put_attribute(other, atoms::CLPFD, Term::count(x.index())),
            }
            Ok(())
        })
    }
}

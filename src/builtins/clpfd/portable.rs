//! Lets constrained variables be copied, and stored off the heap, with their constraints.
//!
//! The number in an attribute means nothing in a copy. So, while a term is copied, each attribute
//! is `copied(Index, network(First, Snapshot, Owners))` instead: a blob with the domains and
//! constraints of the connected variables, and the variables themselves. A copy costs the solver
//! nothing until it is touched. Then its network is posted, and `First` is bound to the number of
//! its first variable, from which every `Index` counts.

use std::num::NonZeroU64;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Posted, owner, unify};
use crate::fd::{Constraint, IntSet, Var};
use crate::machine::Machine;
use crate::term::{Functor, Heap, Tag, Term, atoms};

struct Snapshot {
    domains: Vec<IntSet>,
    /// Their variables are positions in `domains`.
    constraints: Vec<Constraint>,
}

/// The `att/3` links of a variable's attributes, each with its module and value.
fn attribute_links(heap: &Heap, var: Term) -> impl Iterator<Item = (Term, Term, Term)> {
    let mut next = heap.attributes(var);
    std::iter::from_fn(move || {
        let link = next?;
        let [module, value, rest] = heap.matches(link, Functor::ATT)?;
        next = Some(rest);
        Some((link, module, value))
    })
}

/// The heap cell that holds the `clpfd` attribute of a variable.
fn attribute_cell(heap: &Heap, var: Term) -> Option<usize> {
    let (link, ..) = attribute_links(heap, var).find(|link| link.1 == atoms::CLPFD.into())?;
    Some(link.index() + 2)
}

/// The solver variable of a variable, unless it has none or is an untouched copy.
pub(super) fn live_variable(m: &Machine, var: Term) -> Option<Var> {
    let attribute = m.heap.attribute(var, atoms::CLPFD)?;
    let x = attribute.as_small().map(|number| Var(number as u32));
    x.or_else(|| revived(&m.heap, attribute)).filter(|&x| owner(&m.heap, &m.fd, x) == Some(var))
}

fn revived(heap: &Heap, attribute: Term) -> Option<Var> {
    let [index, network] = heap.named(attribute, "copied")?;
    let [first, _, _] = heap.named(network, "network")?;
    Some(Var(first.as_small()?.wrapping_add(index.as_small()?) as u32))
}

/// Rewrites the attributes that a copy of `term` would take. Gives each cell and its old content.
pub fn make_portable(m: &mut Machine, term: Term) -> Vec<(usize, Term)> {
    let (mut overwritten, mut seen) = (Vec::new(), FxHashSet::default());
    let (mut unexplored, mut seen_networks) = (vec![term], FxHashSet::default());
    while !unexplored.is_empty() {
        let terms = m.heap.list(&std::mem::take(&mut unexplored));
        for var in m.heap.variables(terms) {
            if !var.is(Tag::Attributed) || !seen.insert(var) {
                continue;
            }
            let members = match live_variable(m, var) {
                Some(x) => snapshot(m, x, &mut overwritten),
                None => vec![var],
            };
            seen.extend(&members);
            let links = members.into_iter().flat_map(|member| attribute_links(&m.heap, member));
            for (_, module, value) in links {
                if module != atoms::CLPFD.into() {
                    unexplored.push(value);
                } else if let Some([_, network]) = m.heap.named(value, "copied")
                    && seen_networks.insert(network)
                {
                    unexplored.push(network);
                }
            }
        }
    }
    overwritten
}

/// Rewrites the attributes of the network around `root`, and gives its Prolog variables.
fn snapshot(m: &mut Machine, root: Var, overwritten: &mut Vec<(usize, Term)>) -> Vec<Term> {
    let mut network = m.fd.network(&[root]);
    if network.vars.is_empty() {
        network.vars.push(m.fd.resolve(root));
    }
    let owners: Vec<Option<Term>> =
        network.vars.iter().map(|&x| owner(&m.heap, &m.fd, x)).collect();
    let mut places: FxHashMap<Var, Var> =
        network.vars.iter().copied().zip((0..).map(Var)).collect();
    let mut vars = network.vars;
    for x in network.constraints.iter_mut().flat_map(|constraint| &mut constraint.vars) {
        *x = *places.entry(*x).or_insert_with(|| {
            vars.push(*x);
            Var(vars.len() as u32 - 1)
        });
    }
    // An owner that is bound, with its hook still to run, counts as its value.
    let domain = |(at, &x): (usize, &Var)| {
        let value = owners.get(at).and_then(|owner| super::as_int(&m.heap, (*owner)?));
        value.map_or_else(|| m.fd.domains().domain(x), IntSet::single)
    };
    let domains = vars.iter().enumerate().map(domain).collect();
    let snapshot = Snapshot { domains, constraints: network.constraints };
    let blob = m.heap.atoms.new_blob("clpfd", Rc::new(snapshot));
    let owners: Vec<Term> = owners
        .into_iter()
        .map(|owner| owner.filter(|var| var.is(Tag::Attributed)).unwrap_or(Term::NIL))
        .collect();
    let parts = [m.heap.var(), blob.into(), m.heap.list(&owners)];
    let shared = m.heap.make("network", &parts);
    for (index, &var) in owners.iter().enumerate() {
        if let Some(cell) = attribute_cell(&m.heap, var) {
            let portable = m.heap.make("copied", &[Term::count(index), shared]);
            overwritten.push((cell, m.heap.set_cell(cell, portable)));
        }
    }
    owners
}

/// The solver variable of a copied attribute. The first use of a copy posts its network.
#[cold]
pub(super) fn revive(m: &mut Machine, attribute: Term) -> Posted<Option<Var>> {
    if let Some([_, network]) = m.heap.named(attribute, "copied")
        && let Some([first, blob, owners]) = m.heap.named(network, "network")
        && first.is_var()
        && let Some(snapshot) = blob.as_atom().and_then(|atom| m.heap.atoms.blob::<Snapshot>(atom))
    {
        let offset = m.solver().vars().len() as u32;
        unify(m, first, Term::count(offset as usize))?;
        snapshot.domains.iter().for_each(|domain| _ = m.fd.new_var(domain));
        for (x, var) in (offset..).map(Var).zip(m.heap.elements(owners)?) {
            m.fd.set_owner(x, NonZeroU64::new(var.bits()).filter(|_| var != Term::NIL));
            // A plain number is quicker to follow from now on.
            if m.heap.attribute(var, atoms::CLPFD).and_then(|it| revived(&m.heap, it)) == Some(x) {
                m.put_attribute(var, atoms::CLPFD, Term::count(x.index()));
            }
        }
        for mut constraint in snapshot.constraints.iter().cloned() {
            constraint.vars.iter_mut().for_each(|x| x.0 += offset);
            m.fd.post(constraint)?;
        }
    }
    Ok(revived(&m.heap, attribute))
}

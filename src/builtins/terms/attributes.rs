//! Attributed variables. When one is bound, the machine calls each module's `attr_unify_hook/2`.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::term::{Atom, Functor, Tag, Term, atoms};

fn unbound(term: Term) -> Result<Term> {
    if term.is_var() { Ok(term) } else { Err(Error::uninstantiation(term)) }
}

/// The module and value of each link in a chain, and what it ends in.
fn links(m: &Machine, mut chain: Term) -> (Vec<[Term; 2]>, Term) {
    let mut links = Vec::new();
    while let Some([module, value, rest]) = m.heap.matches(chain, Functor::ATT)
        && links.len() < m.heap.top()
    {
        links.push([module, value]);
        chain = rest;
    }
    (links, chain)
}

fn set_links(m: &mut Machine, var: Term, links: Vec<[Term; 2]>) {
    let link =
        |rest, [module, value]: [Term; 2]| m.heap.structure(atoms::ATT, &[module, value, rest]);
    let chain = links.into_iter().rev().fold(Term::NIL, link);
    m.set_attributes(var, chain);
}

builtins! {
    /// attvar(@Term) is semidet.
    /// Term is a variable with attributes.
    fn attvar(_m: &mut Machine, term: Term) -> Result<bool> {
        Ok(term.is(Tag::Attributed))
    }

    /// put_attr(-Var, +Module, +Value) is det.
    /// Sets Var's attribute for Module, until backtracking.
    fn put_attr(m: &mut Machine, var: Term, module: Atom, value: Term) -> Result<bool> {
        m.has_hooks = true;
        m.put_attribute(unbound(var)?, module, value);
        Ok(true)
    }

    /// get_attr(@Var, +Module, -Value) is semidet.
    /// Value is Var's attribute for Module.
    fn get_attr(m: &mut Machine, var: Term, module: Atom, value: Term) -> Result<bool> {
        m.heap.attribute(var, module).map_or(Ok(false), |found| m.unify(value, found))
    }

    /// del_attr(@Var, +Module) is det.
    /// Removes Var's attribute for Module, if it has one.
    fn del_attr(m: &mut Machine, var: Term, module: Atom) -> Result<bool> {
        if let Some(chain) = m.heap.attributes(var) {
            let (mut links, _) = links(m, chain);
            links.retain(|link| link[0] != module.into());
            set_links(m, var, links);
        }
        Ok(true)
    }

    /// get_attrs(@Var, -Attributes) is semidet.
    /// Attributes is the chain att(Module, Value, Rest) of all Var's attributes.
    fn get_attrs(m: &mut Machine, var: Term, attributes: Term) -> Result<bool> {
        m.heap.attributes(var).map_or(Ok(false), |chain| m.unify(attributes, chain))
    }

    /// put_attrs(-Var, +Attributes) is det.
    /// Replaces all Var's attributes by a chain of att(Module, Value, Rest).
    fn put_attrs(m: &mut Machine, var: Term, attributes: Term) -> Result<bool> {
        let (links, Term::NIL) = links(m, attributes) else {
            return Err(Error::expected("attributes", attributes));
        };
        m.has_hooks = true;
        set_links(m, unbound(var)?, links);
        Ok(true)
    }

    /// del_attrs(@Var) is det.
    /// Removes all Var's attributes.
    fn del_attrs(m: &mut Machine, var: Term) -> Result<bool> {
        if var.is_var() {
            m.set_attributes(var, Term::NIL);
        }
        Ok(true)
    }

    /// '$list_attributed' is det.
    /// While the global variable '$attributed' holds a list that is not empty, each variable that
    /// gets its first attribute is added to it.
    fn list_attributed(m: &mut Machine) -> Result<bool> {
        let name = m.heap.atoms.intern_static("$attributed");
        m.list_attributed_in(name);
        Ok(true)
    }

    /// term_attvars(@Term, -Vars) is det.
    /// Vars are the attributed variables in Term and, in turn, in their attributes and constraints.
    fn term_attvars(m: &mut Machine, term: Term, vars: Term) -> Result<bool> {
        let mut found = IndexSet::<Term, FxBuildHasher>::default();
        m.with_constraints(term, |heap| {
            let (mut unexplored, mut visited) = (term, 0);
            while unexplored != Term::NIL {
                let _ = heap.visit_vars(unexplored, |var| {
                    if var.is(Tag::Attributed) {
                        found.insert(var);
                    }
                    ControlFlow::Continue(())
                });
                // Attributes often share a large term, which one walk over them all notices.
                let fresh = found[visited..].iter().filter_map(|&var| heap.attributes(var));
                unexplored = heap.list(&fresh.collect::<Vec<_>>());
                visited = found.len();
            }
        });
        let list = m.heap.list_onto(found, Term::NIL);
        m.unify(vars, list)
    }
}

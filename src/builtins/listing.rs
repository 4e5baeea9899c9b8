//! What `library(listing)` needs from the engine: clauses as they were written, and variable names.

use rustc_hash::FxHashSet;

use crate::syntax::{numbered_name, occurrences};
use crate::term::{Functor, Term, atoms};

builtins! {
    /// '$name_variables'(?Term, +Bindings) is det.
    /// Binds each variable of Term to '$VAR'(Name): its name in Bindings, else `_` if it occurs once,
    /// else the next letter that is free.
    fn name_variables(m: &mut Machine, term: Term, bindings: Vec<Term>) -> Result<bool> {
        let mut taken = FxHashSet::default();
        for binding in bindings {
            if let Some([name, var]) = m.heap.matches(binding, Functor::EQUALS) && var.is_var() {
                let label = m.heap.structure(atoms::VAR_NAME, &[name]);
                m.bind(var, label);
                taken.insert(name);
            }
        }
        let mut letters = (0..).map(numbered_name);
        for (var, count) in occurrences(&m.heap, term) {
            let mut free = letters.by_ref().map(|letter| m.heap.atom(&letter));
            let name = if count > 1 { free.find(|name| !taken.contains(name)) } else { None };
            let name = name.unwrap_or_else(|| m.heap.atom("_"));
            let label = m.heap.structure(atoms::VAR_NAME, &[name]);
            m.bind(var, label);
        }
        Ok(true)
    }
}

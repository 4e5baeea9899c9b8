//! What `library(listing)` needs from the engine: clauses as they were written, and variable names.

use rustc_hash::{FxHashMap, FxHashSet};

use super::clauses::{referenced, rule_term};
use crate::builtins::Callable;
use crate::db::Clause;
use crate::load::{self, Sources, grammar};
use crate::machine::{Control, Machine};
use crate::syntax::{self, numbered_name};
use crate::term::{Functor, Term, atoms};

/// `Name = Variable` for the variables of `rule`, a copy of `clause`, that its source names. They
/// are found by laying the two side by side, as far as expansion has left them alike.
pub fn source_names(m: &mut Machine, clause: &Clause, rule: Term) -> Vec<Term> {
    let Some(origin) = clause.origin.filter(|_| !m.heap.is_ground(rule)) else { return Vec::new() };
    let text = m.state::<Sources>().get(origin.source).text.clone();
    let options = load::read_options(m, clause.module);
    let Ok(Some(source)) =
        syntax::read(&mut m.exec.heap, &m.program.ops, &text, origin.offset as usize, &options)
    else {
        return Vec::new();
    };
    let mut names: FxHashMap<Term, &str> =
        source.variables.iter().map(|var| (var.term, var.name)).collect();
    let translated = m.heap.matches(source.term, grammar::RULE).and_then(|[head, body]| {
        grammar::translate_rule(&mut m.heap, head, body, grammar::Opening::InHead).ok()
    });
    let written = translated.unwrap_or(source.term);
    let (mut pending, mut bindings) = (vec![(written, rule)], Vec::new());
    while let Some((written, stored)) = pending.pop() {
        let (written, stored) = (m.heap.deref(written), m.heap.deref(stored));
        if written.is_var() {
            let stored = m.heap.matches(stored, Functor::CALL).map_or(stored, |[goal]| goal);
            if let Some(name) = names.remove(&written) {
                let name = m.heap.atom(name);
                bindings.push(m.heap.structure(atoms::EQUALS, &[name, stored]));
            }
        } else if m.heap.functor(written) == m.heap.functor(stored) {
            let pairs = m.heap.args(written).iter().zip(m.heap.args(stored));
            pending.extend(pairs.map(|(&written, &stored)| (written, stored)).rev());
        }
    }
    bindings
}

builtins! {
    /// '$listed_clause'(:Head, -Clause, -Bindings) is nondet.
    /// Clause is a clause that matches Head, and Bindings name its variables as its source does.
    fn listed_clause(m: &mut Machine, head: Callable, rule: Term, names: Term) -> Result<Control> {
        let found = m.heap.functor(head.term).and_then(|functor| m.program.db.resolve(head.module, functor));
        let Some(predicate) = found else { return Ok(Control::Fail) };
        m.each_clause(predicate, &[head.term, rule, names], |m, clause| {
            if m.tentatively(|m| m.unify_head(clause, m.args[0]))?.is_none() {
                return Ok(Control::Fail);
            }
            let rule = rule_term(m, clause);
            let names = source_names(m, clause, rule);
            let names = m.heap.list(&names);
            Ok((m.exec.unify(m.exec.args[1], rule)? && m.exec.unify(m.exec.args[2], names)?).into())
        })
    }

    /// '$clause_text'(+Reference, -Text) is semidet.
    /// Text is the source of the clause, up to its full stop.
    fn clause_text(m: &mut Machine, reference: Term, text: Term) -> Result<bool> {
        let Some(clause) = referenced(m, reference)? else { return Ok(false) };
        let Some(origin) = clause.origin else { return Ok(false) };
        let (source, start) = (m.state::<Sources>().get(origin.source).text.clone(), origin.offset as usize);
        let options = load::read_options(m, clause.module);
        let rest = source.get(start..).unwrap_or_default();
        let Some(end) = syntax::ClauseScanner::starting_at(0, &options).scan(rest) else { return Ok(false) };
        let found = m.heap.string(&rest[..end]);
        m.unify(text, found)
    }

    /// '$name_variables'(?Term, +Bindings) is det.
    /// Binds each variable of Term to '$VAR'(Name): its name in Bindings, else `_` if it occurs once,
    /// else the number of the next letter that is free.
    fn name_variables(m: &mut Machine, term: Term, bindings: Vec<Term>) -> Result<bool> {
        let mut taken = FxHashSet::default();
        for binding in bindings {
            if let Some([name, var]) = m.heap.matches(binding, Functor::EQUALS) && var.is_var() {
                let label = m.heap.structure(atoms::VAR_NAME, &[name]);
                m.bind(var, label);
                taken.insert(name);
            }
        }
        let mut numbers = 0..;
        let variables = m.heap.occurrences(term);
        m.heap.afford(variables.len() * 2 * size_of::<Term>())?;
        for (var, alone) in variables {
            let is_free = |&number: &_| !taken.contains(&m.heap.atom(&numbered_name(number)));
            let number = if alone { None } else { numbers.find(is_free) };
            let name = number.map_or_else(|| m.heap.atom("_"), |number| Term::count(number as usize));
            let label = m.heap.structure(atoms::VAR_NAME, &[name]);
            m.bind(var, label);
        }
        Ok(true)
    }
}

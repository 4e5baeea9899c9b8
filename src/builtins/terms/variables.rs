//! The variables of a term: listing them, numbering them, and copies with fresh ones.

use std::ops::ControlFlow;

use super::sharing;
use crate::builtins::Argument;
use crate::builtins::options::{options, unknown_option};
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::term::{Atom, Attributes, Functor, Heap, ListEnd, Seen, Tag, Term, atoms};

/// Refuses if there is no room for a list of this many variables.
fn afford_list(heap: &Heap, length: usize) -> Result<()> {
    heap.afford(length * 2 * size_of::<Term>())
}

#[derive(Clone, Copy, PartialEq)]
enum OnAttributed {
    Bind,
    Skip,
    Error,
}

struct Numbering {
    name: Atom,
    mark_singletons: bool,
    attributed: OnAttributed,
}

impl Numbering {
    const PLAIN: Numbering = Numbering {
        name: atoms::VAR_NAME,
        mark_singletons: false,
        attributed: OnAttributed::Error,
    };

    /// Binds the variables and gives the next free number.
    fn apply(&self, m: &mut Machine, term: Term, mut number: i64) -> Result<Term> {
        let mut variables: Vec<(Term, bool)> = if self.mark_singletons {
            let variables = m.heap.occurrences(term);
            afford_list(&m.heap, variables.len())?;
            variables.collect()
        } else {
            let variables = m.heap.variables(term);
            afford_list(&m.heap, variables.len())?;
            variables.into_iter().map(|var| (var, false)).collect()
        };
        match self.attributed {
            OnAttributed::Skip => variables.retain(|(var, _)| var.is(Tag::Ref)),
            OnAttributed::Error if variables.iter().any(|(var, _)| var.is(Tag::Attributed)) => {
                return Err(Error::type_error("free_of_attvar", term));
            }
            _ => {}
        }
        let small =
            |number| Term::try_small(number).ok_or_else(|| Error::representation("tagged_integer"));
        for (var, alone) in variables {
            let label = if alone { m.heap.character('_') } else { small(number)? };
            number += i64::from(!alone);
            let numbered = m.heap.structure(self.name, &[label]);
            m.bind(var, numbered);
        }
        small(number)
    }
}

impl Argument for Numbering {
    fn take(m: &Machine, list: Term) -> Result<Numbering> {
        let mut numbering = Numbering::PLAIN;
        for (name, value) in options(m, list)? {
            match m.heap.text(name) {
                "functor_name" => numbering.name = Atom::take(m, value)?,
                "singletons" => numbering.mark_singletons = bool::take(m, value)?,
                "attvar" => {
                    numbering.attributed = match m.heap.text(Atom::take(m, value)?) {
                        "bind" => OnAttributed::Bind,
                        "skip" => OnAttributed::Skip,
                        "error" => OnAttributed::Error,
                        _ => return Err(Error::domain("numbervar_option", list)),
                    }
                }
                _ => unknown_option(m, "numbervar_option", list, name)?,
            }
        }
        Ok(numbering)
    }
}

/// Copies `[vars, term]` onto `copies`, renaming only the variables of `vars`.
fn copy_some(
    m: &mut Machine,
    [vars, term]: [Term; 2],
    copies: [Term; 2],
    attributes: Attributes,
) -> Result<bool> {
    let (renamed, mut is_renamed) = (m.heap.variables(vars), Seen::default());
    renamed.iter().for_each(|&var| _ = is_renamed.insert(&m.heap, var));
    // Attributes that are copied may mention the other variables, which must stay what they are.
    let mut kept = m.heap.variables(term);
    kept.retain(|&var| !is_renamed.contains(var));
    afford_list(&m.heap, 2 * (renamed.len() + kept.len()))?;
    m.heap.afford_table(renamed.len())?;
    let original = m.heap.list_onto(renamed.iter().chain(&kept).copied(), Term::NIL);
    let copy = m.with_constraints(original, |heap| heap.copy(original, attributes));
    let parts = m.heap.elements(copy)?;
    for (&fresh, var) in parts[renamed.len()..].iter().zip(kept) {
        if fresh.is(Tag::Attributed) { m.bind_quietly(fresh, var) } else { m.bind(fresh, var) }
    }
    let both = m.heap.structure(atoms::MINUS, &[vars, term]);
    let both = sharing::substitute(&mut m.heap, both, renamed.into_iter().zip(parts).collect())?;
    let [vars, term] = [0, 1].map(|position| m.heap.arg(both, position));
    Ok(m.unify(copies[0], vars)? && m.unify(copies[1], term)?)
}

builtins! {
    /// term_variables(@Term, -Variables) is det.
    /// Variables lists each variable of Term once, from left to right.
    fn term_variables(m: &mut Machine, term: Term, variables: Term) -> Result<bool> {
        term_variables_onto(m, term, variables, Term::NIL)
    }

    /// term_variables(@Term, -Variables, ?Tail) is det.
    /// As term_variables/2, with Tail in place of the closing [].
    fn term_variables_onto(
        m: &mut Machine,
        term: Term,
        variables: Term,
        tail: Term,
    ) -> Result<bool> {
        let found = m.heap.variables(term);
        afford_list(&m.heap, found.len())?;
        let found = m.heap.list_onto(found, tail);
        m.unify(variables, found)
    }

    /// term_singletons(@Term, -Variables) is det.
    /// Variables lists the variables that occur exactly once in Term.
    fn term_singletons(m: &mut Machine, term: Term, variables: Term) -> Result<bool> {
        let all = m.heap.occurrences(term);
        afford_list(&m.heap, all.len())?;
        let singletons = all.filter_map(|(var, alone)| alone.then_some(var));
        let found = m.heap.list_onto(singletons, Term::NIL);
        m.unify(variables, found)
    }

    /// nonground(@Term, -Variable) is semidet.
    /// Variable is the first variable in Term. Fails if there is none.
    fn nonground(m: &mut Machine, term: Term, variable: Term) -> Result<bool> {
        let mut first = None;
        let _ = m.heap.visit_vars(term, |var| {
            first = Some(var);
            ControlFlow::Break(())
        });
        first.map_or(Ok(false), |first| m.unify(variable, first))
    }

    /// is_most_general_term(@Term) is semidet.
    /// Term is an atom, or a compound term or list whose arguments or elements are distinct variables.
    fn is_most_general_term(m: &mut Machine, term: Term) -> Result<bool> {
        let mut seen = Seen::default();
        let mut is_new = |part: Term| part.is(Tag::Ref) && seen.insert(&m.heap, part);
        if term.is(Tag::Pair) || term == Term::NIL {
            let mut all_new = true;
            return Ok(
                m.heap.scan_list(term, |part| all_new &= is_new(part)) == ListEnd::Nil && all_new
            );
        }
        m.heap.meter.charge(4 * m.heap.args(term).len());
        Ok(term.is_callable() && m.heap.args(term).iter().all(|&part| is_new(m.heap.deref(part))))
    }

    /// numbervars(+Term, +Start, -End) is det.
    /// Binds the variables of Term to '$VAR'(Start), '$VAR'(Start+1) and so on, which print as
    /// A, B, and so on. End is the first number not used.
    fn numbervars_from(m: &mut Machine, term: Term, start: i64, end: Term) -> Result<bool> {
        numbervars_with(m, term, start, end, Numbering::PLAIN)
    }

    /// numbervars(+Term, +Start, -End, +Options) is det.
    /// As numbervars/3. The options are functor_name(Name), singletons(true), which binds a variable
    /// that occurs once to '$VAR'('_'), and attvar(bind), attvar(skip) or attvar(error).
    fn numbervars_with(
        m: &mut Machine,
        term: Term,
        start: i64,
        end: Term,
        options: Numbering,
    ) -> Result<bool> {
        let next = options.apply(m, term, start)?;
        m.unify(end, next)
    }

    /// var_number(@Term, -Number) is semidet.
    /// Term is a variable that numbervars/3 gave this number.
    fn var_number(m: &mut Machine, term: Term, number: Term) -> Result<bool> {
        m.heap.matches(term, Functor::VAR).map_or(Ok(false), |[found]| m.unify(number, found))
    }

    /// copy_term(@Term, -Copy) is det.
    /// Copy is Term with fresh variables, which carry copies of the same constraints.
    fn copy_term(m: &mut Machine, term: Term, copy: Term) -> Result<bool> {
        let fresh = m.with_constraints(term, |heap| heap.copy(term, Attributes::Keep));
        m.unify(copy, fresh)
    }

    /// copy_term_nat(@Term, -Copy) is det.
    /// Copy is Term with fresh variables that carry no attributes or constraints.
    fn copy_term_nat(m: &mut Machine, term: Term, copy: Term) -> Result<bool> {
        let fresh = m.heap.copy(term, Attributes::Drop);
        m.unify(copy, fresh)
    }

    /// copy_term(@Vars, @Term, -VarsCopy, -Copy) is det.
    /// Copies Vars and Term, renaming only the variables in Vars. Parts without them are shared.
    fn copy_renaming(
        m: &mut Machine,
        vars: Term,
        term: Term,
        vars_copy: Term,
        copy: Term,
    ) -> Result<bool> {
        copy_some(m, [vars, term], [vars_copy, copy], Attributes::Keep)
    }

    /// copy_term_nat(@Vars, @Term, -VarsCopy, -Copy) is det.
    /// As copy_term/4, and the fresh variables carry no attributes.
    fn copy_renaming_nat(
        m: &mut Machine,
        vars: Term,
        term: Term,
        vars_copy: Term,
        copy: Term,
    ) -> Result<bool> {
        copy_some(m, [vars, term], [vars_copy, copy], Attributes::Drop)
    }

    /// duplicate_term(@Term, -Copy) is det.
    /// As copy_term/2, and no part is shared, so that setarg/3 on one leaves the other alone.
    fn duplicate_term(m: &mut Machine, term: Term, copy: Term) -> Result<bool> {
        let fresh = m.with_constraints(term, |heap| heap.duplicate(term, Attributes::Keep));
        m.unify(copy, fresh)
    }
}

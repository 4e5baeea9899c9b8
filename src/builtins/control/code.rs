//! Compiled code: what libraries tell the compiler, and ways to look at what it makes.

use crate::builtins::database::declarations::specifier;
use crate::code::{Intrinsic, Relation, Treatment};
use crate::error::{Error, Result};
use crate::load::autoload;
use crate::load::procedures::{declared_items, head_functor, parse_indicator};
use crate::machine::{Control, Machine};
use crate::term::{Atom, Attributes, Functor, Heap, Term, atoms};

fn treatment_named(heap: &Heap, term: Term) -> Result<Treatment> {
    let relation = heap.named(term, "constraint").and_then(|[symbol]| {
        Relation::ALL.into_iter().find(|it| heap.as_name(symbol) == Some(it.symbol()))
    });
    Ok(match (heap.as_name(term), relation) {
        (Some("loop"), _) => Treatment::Loop,
        (Some("calls_goals"), _) => Treatment::CallsGoals,
        (Some("mutates"), _) => Treatment::Mutates,
        (Some("definition"), _) => Treatment::Definition,
        (_, Some(relation)) => Treatment::Intrinsic(Intrinsic::Constraint(relation)),
        _ => return Err(Error::domain("treatment", term)),
    })
}

fn is_indicator(heap: &Heap, term: Term) -> bool {
    heap.functor(term).is_some_and(|it| {
        it.arity() == 2 && [atoms::SLASH, atoms::DOUBLE_SLASH].contains(&it.name())
    })
}

builtins! {
    /// '$declare'(+Treatment, +Predicates) is det.
    /// A library's way to give the Treatment of its predicates: loop, calls_goals, definition, mutates or
    /// constraint(Relation). Each is Name/Arity, or a head as for meta_predicate/1.
    #[treatment = Declaration]
    fn declare(m: &mut Machine, treatment: Term, predicates: Term) -> Result<bool> {
        let treatment = treatment_named(&m.heap, treatment)?;
        for (module, item) in declared_items(&m.heap, m.context, predicates)? {
            if !m.program.db.is_library(module) {
                return Err(Error::permission("declare", "procedure", item));
            }
            let is_head = !is_indicator(&m.heap, item);
            let functor = if is_head { head_functor(&m.heap, item)? } else { parse_indicator(&m.heap, module, item)?.1 };
            if matches!(treatment, Treatment::Intrinsic(_)) && functor.arity() != 2 {
                return Err(Error::domain("binary_predicate", item));
            }
            let id = m.program.db.declare(module, functor);
            if is_head {
                let modes = (0..functor.arity()).map(|n| specifier(m, m.heap.arg(item, n))).collect::<Result<_>>()?;
                m.program.db.update(id, |predicate| predicate.meta = Some(modes));
            }
            m.program.db.set_treatment(&m.exec.heap, id, treatment);
            if treatment == Treatment::Mutates {
                // Clauses that name it may have been loaded before its library.
                m.program.db.refute(crate::code::Premise::NoMutation);
            }
        }
        Ok(true)
    }

    /// '$match'(?Left, ?Right, +Fresh) is semidet.
    /// Unifies, but binds only the variables in Fresh, which have just been made.
    fn match_guard(m: &mut Machine, left: Term, right: Term, fresh: Vec<Term>) -> Result<bool> {
        Ok(m.match_binding_only(left, right, &fresh))
    }

    /// '$rebuild'(@Template, ?Term) is semidet.
    /// Term unifies with a copy of Template that shares nothing with it.
    fn rebuild(m: &mut Machine, template: Term, term: Term) -> Result<bool> {
        let copy = m.heap.duplicate(template, Attributes::Drop);
        m.unify(copy, term)
    }

    /// vm_list(:Predicate) is det.
    /// Lists the instructions that a predicate is compiled to. Predicate is Name/Arity, Name, or a
    /// goal. Code is fitted to the arguments of the first call, and a goal stands for that call.
    #[meta = ":"]
    fn vm_list(m: &mut Machine, predicate: Term) -> Result<Control> {
        let (mut module, plain) = m.heap.strip_module(m.context, predicate);
        let (mut functors, mut hints) = (Vec::new(), Vec::new());
        if is_indicator(&m.heap, plain) {
            let functor;
            (module, functor) = parse_indicator(&m.heap, module, plain)?;
            functors.push(functor);
        } else if plain.is_text_atom() {
            let db = &m.program.db;
            let own = db.module(module).into_iter().flat_map(|it| it.predicates()).map(|id| db[id].functor);
            functors.extend(own.filter(|&it| plain == it.name().into() && db.resolve(module, it).is_some()));
        }
        if functors.is_empty() {
            functors.push(head_functor(&m.heap, plain)?);
            hints.extend_from_slice(m.heap.args(plain));
        }
        if let Some(control) = autoload::prepare(m, (module, functors[0]), 1, |m| vm_list(m, m.args[0]))? {
            return Ok(control);
        }
        for functor in functors {
            let listing = listing(m, module, functor, &hints)?;
            m.print(&listing)?;
        }
        Ok(Control::Succeed)
    }
}

fn listing(m: &mut Machine, module: Atom, functor: Functor, hints: &[Term]) -> Result<String> {
    match autoload::definition(m, module, functor) {
        Some(id) if m.program.builtin(id).is_none() => Ok(m.disassemble(id, hints)),
        Some(_) => Err(Error::permission("access", "private_procedure", functor)),
        None => Err(Error::existence("procedure", functor)),
    }
}

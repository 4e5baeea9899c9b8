//! Declaring and inspecting operators.

use super::{Answers, Argument, Maybe};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::syntax::{MAX_PRIORITY, Op, OpKind};
use crate::term::{Atom, Tag, Term, atoms};

#[derive(PartialEq)]
struct Priority(u16);

impl Argument for Priority {
    fn take(m: &Machine, term: Term) -> Result<Priority> {
        match u16::try_from(i64::take(m, term)?) {
            Ok(priority @ ..=MAX_PRIORITY) => Ok(Priority(priority)),
            _ => Err(Error::domain("operator_priority", term)),
        }
    }
}

impl Argument for OpKind {
    fn take(m: &Machine, term: Term) -> Result<OpKind> {
        let name = m.heap.text(Atom::take(m, term)?);
        OpKind::from_name(name).ok_or_else(|| Error::domain("operator_specifier", term))
    }
}

/// Carries out `op(Priority, Kind, Names)` in a module, and gives the operators.
pub fn declare_operators(
    m: &mut Machine,
    module: Atom,
    [priority, kind, names]: [Term; 3],
) -> Result<Vec<Op>> {
    let Priority(priority) = Priority::take(m, m.heap.deref(priority))?;
    let kind = OpKind::take(m, m.heap.deref(kind))?;
    let (owner, plain) = m.heap.strip_module(module, names);
    let names = if plain.is(Tag::Atom) && plain != Term::NIL {
        vec![plain]
    } else {
        m.heap.elements(plain)?
    };
    let names: Vec<Atom> =
        names.into_iter().map(|name| Atom::take(m, name)).collect::<Result<_>>()?;
    for &name in &names {
        if name == atoms::COMMA {
            return Err(Error::permission("modify", "operator", name));
        } else if name == atoms::BAR && !(kind.is_infix() && matches!(priority, 0 | 1001..)) {
            return Err(Error::permission("create", "operator", name));
        } else if owner == atoms::SYSTEM && !m.db.is_library(module) {
            let name = crate::error::Part::from(name).in_module(owner);
            let error = Error::permission("redefine", "operator", name);
            return Err(error.with_message("system operators are protected"));
        }
    }
    let operators: Vec<Op> = names.into_iter().map(|name| Op { name, kind, priority }).collect();
    for &op in &operators {
        m.ops.define(&mut m.heap.atoms, owner, op);
    }
    Ok(operators)
}

builtins! {
    /// op(+Priority, +Type, :Names) is det.
    /// Makes a name, or each in a list, an operator of the calling module. Type is one of xfx, xfy,
    /// yfx, fy, fx, xf and yf. Priority runs from 1, which binds tightest, to 1200; 0 removes it.
    fn op(m: &mut Machine, priority: Term, kind: Term, names: Term) -> Result<bool> {
        declare_operators(m, m.context, [priority, kind, names]).map(|_| true)
    }

    /// current_op(?Priority, ?Type, :Name) is nondet.
    /// Name is an operator visible in the calling module.
    fn current_op(m: &mut Machine, priority: Maybe<Priority>, kind: Maybe<OpKind>, name: Term)
        -> Result<Control>
    {
        if priority.value == Some(Priority(0)) {
            return Err(Error::domain("operator_priority", priority.term));
        }
        let (module, name) = m.heap.strip_module(m.context, name);
        let candidates = match Maybe::<Atom>::take(m, name)?.value {
            Some(name) => m.ops.roles(module, name).iter().collect(),
            None => m.ops.visible(module),
        };
        let wanted = |op: &Op| priority.allows(Priority(op.priority)) && kind.allows(op.kind);
        let answer = |op: Op| (i64::from(op.priority), m.heap.atom(op.kind.name()), op.name);
        let answers: Answers<_> = candidates.into_iter().filter(wanted).map(answer).collect();
        m.args[2] = name;
        super::Returned::finish(answers, m, 3)
    }
}

//! Declaring and inspecting operators.

use crate::builtins::{Answers, Argument, Maybe};
use crate::error::{Error, Result};
use crate::load::operators::{declare_operators, operator_kind, operator_priority};
use crate::machine::{Control, Machine};
use crate::syntax::{Op, OpKind};
use crate::term::{Atom, Term};

#[derive(PartialEq)]
struct Priority(u16);

impl Argument for Priority {
    fn take(m: &Machine, term: Term) -> Result<Priority> {
        operator_priority(&m.heap, term).map(Priority)
    }
}

impl Argument for OpKind {
    fn take(m: &Machine, term: Term) -> Result<OpKind> {
        operator_kind(&m.heap, term)
    }
}

builtins! {
    /// op(+Priority, +Type, :Names) is det.
    /// Makes a name, or each in a list, an operator of the calling module. Type is one of xfx, xfy,
    /// yfx, fy, fx, xf and yf. Priority runs from 1, which binds tightest, to 1200; 0 removes it.
    #[meta = "+ + :"]
    #[treatment = Declaration]
    fn op(m: &mut Machine, priority: Term, kind: Term, names: Term) -> Result<bool> {
        declare_operators(m, m.context, [priority, kind, names]).map(|_| true)
    }

    /// current_op(?Priority, ?Type, :Name) is nondet.
    /// Name is an operator visible in the calling module.
    #[meta = "+ + :"]
    fn current_op(m: &mut Machine, priority: Maybe<Priority>, kind: Maybe<OpKind>, name: Term)
        -> Result<Control>
    {
        if priority.value == Some(Priority(0)) {
            return Err(Error::domain("operator_priority", priority.term));
        }
        let (module, name) = m.heap.strip_module(m.context, name);
        let candidates = match Maybe::<Atom>::take(m, name)?.value {
            Some(name) => m.program.ops.roles(module, name).iter().collect(),
            None => m.program.ops.visible(module),
        };
        let wanted = |op: &Op| priority.allows(Priority(op.priority)) && kind.allows(op.kind);
        let answer = |op: Op| (i64::from(op.priority), m.heap.atom(op.kind.name()), op.name);
        let answers: Answers<_> = candidates.into_iter().filter(wanted).map(answer).collect();
        m.args[2] = name;
        crate::builtins::Returned::finish(answers, m, 3)
    }
}

//! Calling a lambda, `Free/Parameters>>Body`. It is copied before each call, apart from `Free`.

use smallvec::SmallVec;

use crate::code::{Intrinsic, Treatment};
use crate::error::{Error, Result};
use crate::machine::{Builtin, Control, Machine};
use crate::term::{Attributes, Functor, ListEnd, Term, atoms};

fn call_lambda<const N: usize>(m: &mut Machine) -> Result<Control> {
    let args = m.args;
    let (module, head) = m.heap.strip_module(m.context, args[0]);
    let [free, parameters] = m.heap.matches(head, Functor::SLASH).unwrap_or([Term::NIL, head]);
    let lambda = m.heap.structure(atoms::MINUS, &[free, parameters, args[1]]);
    let copy = m.heap.copy(lambda, Attributes::Drop);
    let [free_copy, parameters, body] = [0, 1, 2].map(|n| m.heap.arg(copy, n));
    let mut names = SmallVec::<[Term; 8]>::new();
    match m.heap.scan_list(parameters, |name| names.push(name)) {
        ListEnd::Nil if names.len() <= N - 2 => {}
        ListEnd::Nil => {
            let parts = [args[0], m.qualified(args[1])];
            let written = m.heap.structure(atoms::SHIFT_RIGHT, &parts);
            return Err(Error::domain("lambda_parameters", written));
        }
        end => end.require_nil(parameters)?,
    }
    for (&name, &arg) in [free_copy].iter().chain(&names).zip([free].iter().chain(&args[2..N])) {
        if !m.unify(name, arg)? {
            return Ok(Control::Fail);
        }
    }
    m.context = module;
    m.call_with(body, &args[2 + names.len()..N])
}

macro_rules! lambdas {
    ($($arity:literal)*) => {
        &[$(Builtin {
            name: ">>",
            arity: $arity,
            doc: " >>(+Parameters, :Body, ?Argument...) is nondet.\n Calls a copy of the lambda Parameters>>Body. In Free/Parameters, the variables of Free are not copied.",
            meta: "",
            treatment: Treatment::Intrinsic(Intrinsic::Lambda),
            inline: false,
            run: call_lambda::<$arity>,
        }),*]
    };
}

pub const ARROWS: &[Builtin] = lambdas!(2 3 4 5 6 7 8 9 10 11);

builtins! {
    /// '$copy_unshared'(@Shared, @Term, -Copy) is det.
    /// The copy that a compiled lambda makes of the variables it takes from its clause.
    fn copy_unshared(m: &mut Machine, shared: Term, term: Term, copy: Term) -> Result<bool> {
        if m.heap.is_ground(term) {
            return m.unify(copy, term);
        }
        let [original, wanted] = [term, copy].map(|term| m.heap.pair(shared, term));
        let made = m.heap.copy(original, Attributes::Drop);
        m.unify(made, wanted)
    }
}

//! The `builtins!` macro: one declaration gives a built-in's registration, type errors and help.

use crate::error::Result;
use crate::machine::{Control, Machine};

/// Declares the built-ins of a file, as its `BUILTINS`.
///
/// The first doc line starts with the name, quoted if it holds a `(` or a space. Each parameter after
/// the machine is an [`Argument`](super::Argument). The result is `Result<T>` for a [`Returned`] `T`.
///
/// Two attributes may follow the doc lines, in this order:
/// - `#[meta = "? 0 -"]` gives the meta-arguments, as `meta_predicate/1` would.
/// - `#[treatment = CallsGoals]` gives a [`Treatment`](crate::code::Treatment).
macro_rules! builtins {
    ($(
        #[doc = $modes:literal]
        $(#[doc = $doc:literal])*
        $(#[meta = $meta:literal])?
        $(#[treatment = $treatment:expr])?
        $visibility:vis fn $name:ident($m:ident: &mut Machine $(, $arg:ident: $kind:ty)* $(,)?)
            -> Result<$returned:ty> $body:block
    )*) => {
        $(
            #[allow(clippy::too_many_arguments)]
            #[inline]
            $visibility fn $name($m: &mut $crate::machine::Machine $(, $arg: $kind)*)
                -> $crate::error::Result<$returned> $body
        )*

        pub const BUILTINS: &[$crate::machine::Builtin] = &[$(
            $crate::machine::Builtin {
                name: $crate::builtins::name_in($modes),
                arity: <[&str]>::len(&[$(stringify!($arg)),*]),
                doc: concat!($modes $(, "\n", $doc)*),
                meta: concat!($($meta)?),
                treatment: {
                    #[allow(unused_imports)]
                    use $crate::code::{Intrinsic::*, Relation, Treatment::*, TypeTest};
                    [$($treatment,)? Ordinary][0]
                },
                inline: <$returned as $crate::builtins::Returned>::INLINE,
                run: |machine| {
                    let [$($arg,)* ..] = machine.args;
                    $(let $arg = <$kind as $crate::builtins::Argument>::take(machine, machine.heap.deref($arg))?;)*
                    let returned = self::$name(machine $(, $arg)*)?;
                    let arity = <[&str]>::len(&[$(stringify!($arg)),*]);
                    $crate::builtins::Returned::finish(returned, machine, arity)
                },
            },
        )*];
    };
}

/// The name that a doc line such as ` atom_length(+Atom, -Length) is det.` starts with.
pub const fn name_in(modes: &'static str) -> &'static str {
    let modes = modes.trim_ascii_start();
    let quoted = modes.as_bytes()[0] == b'\'';
    let (_, modes) = modes.split_at(quoted as usize);
    let mut end = 1;
    while match modes.as_bytes()[end] {
        b'\'' => false,
        b'(' | b' ' => quoted,
        _ => true,
    } {
        end += 1;
    }
    modes.split_at(end).0
}

/// What a built-in can return.
pub trait Returned {
    const INLINE: bool;
    fn finish(self, m: &mut Machine, arity: usize) -> Result<Control>;
}

impl Returned for bool {
    const INLINE: bool = true;

    #[inline(always)]
    fn finish(self, _: &mut Machine, _: usize) -> Result<Control> {
        Ok(self.into())
    }
}

impl Returned for Control {
    const INLINE: bool = false;

    #[inline(always)]
    fn finish(self, _: &mut Machine, _: usize) -> Result<Control> {
        Ok(self)
    }
}

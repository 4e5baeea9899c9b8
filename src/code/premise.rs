//! What compiled code may take for granted, beyond what its names mean.

/// Something true of most programs, which lets the compiler make better code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[expect(clippy::enum_variant_names, reason = "each says that something does not happen")]
pub enum Premise {
    /// The flag `occurs_check` is off, so binding a plain variable cannot fail.
    NoOccursCheck,
    /// No variable has an attribute, so binding one runs no goal.
    NoAttributes,
    /// The program does not use `nb_setarg/3`, so backtracking finds every term as it was.
    NoMutation,
}

//! Tests of what kind of term something is. The compiler inlines the plain ones; these serve `call/N`.

use crate::machine::Control;
use crate::term::{ListEnd, Number, Term};

builtins! {
    /// var(@Term) is semidet.
    /// Term is an unbound variable.
    #[treatment = Intrinsic(Type(TypeTest::Var))]
    fn var(_m: &mut Machine, term: Term) -> Result<bool> {
        Ok(term.is_var())
    }

    /// nonvar(@Term) is semidet.
    /// Term is not an unbound variable.
    #[treatment = Intrinsic(Type(TypeTest::Nonvar))]
    fn nonvar(_m: &mut Machine, term: Term) -> Result<bool> {
        Ok(!term.is_var())
    }

    /// atom(@Term) is semidet.
    /// Term is an atom. The empty list is not one.
    #[treatment = Intrinsic(Type(TypeTest::Atom))]
    fn atom(_m: &mut Machine, term: Term) -> Result<bool> {
        Ok(term.is_text_atom())
    }

    /// number(@Term) is semidet.
    /// Term is an integer, a rational or a float.
    #[treatment = Intrinsic(Type(TypeTest::Number))]
    fn number(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(m.heap.is_number(term))
    }

    /// integer(@Term) is semidet.
    /// Term is an integer, of any size.
    #[treatment = Intrinsic(Type(TypeTest::Integer))]
    fn integer(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(m.heap.is_integer(term))
    }

    /// float(@Term) is semidet.
    /// Term is a floating-point number.
    #[treatment = Intrinsic(Type(TypeTest::Float))]
    fn float(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(m.heap.as_float(term).is_some())
    }

    /// rational(@Term) is semidet.
    /// Term is an integer or a rational number such as 1r3.
    fn rational(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(m.heap.is_number(term) && m.heap.as_float(term).is_none())
    }

    /// rational(@Term, -Numerator, -Denominator) is semidet.
    /// Term is the rational number Numerator/Denominator, in lowest terms.
    fn rational_parts(m: &mut Machine, term: Term, above: Term, below: Term) -> Result<bool> {
        let (numerator, denominator) = match m.heap.as_number(term) {
            None | Some(Number::Float(_)) => return Ok(false),
            Some(Number::Int(_) | Number::Big(_)) => (term, Term::small(1)),
            Some(Number::Rational(ratio)) => {
                let (numerator, denominator) = ratio.into_parts();
                let denominator = dashu_int::IBig::from(denominator);
                (m.heap.number(&numerator.into()), m.heap.number(&denominator.into()))
            }
        };
        Ok(m.unify(above, numerator)? && m.unify(below, denominator)?)
    }

    /// string(@Term) is semidet.
    /// Term is a string.
    #[treatment = Intrinsic(Type(TypeTest::String))]
    fn string(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(m.heap.is_string(term))
    }

    /// blob(@Term, ?Type) is semidet.
    /// Term is an atom (Type is text), [] (reserved_symbol) or a handle such as a stream.
    fn blob(m: &mut Machine, term: Term, kind: Term) -> Result<bool> {
        let Some(atom) = term.as_atom() else { return Ok(false) };
        let plain = if atom.is_text() { "text" } else { "reserved_symbol" };
        let name = m.exec.heap.atom(m.exec.heap.atoms.blob_kind(atom).unwrap_or(plain));
        m.unify(kind, name)
    }

    /// current_atom(?Atom) is nondet.
    /// Atom exists in this engine now.
    fn current_atom(m: &mut Machine, atom: Term) -> Result<Control> {
        if !atom.is_var() {
            return Ok(atom.is_text_atom().into());
        }
        let atoms: Vec<Term> = m.heap.atoms.iter().map(Term::atom).collect();
        m.answers(atom, &atoms)
    }

    /// atomic(@Term) is semidet.
    /// Term is neither a variable nor a compound term.
    #[treatment = Intrinsic(Type(TypeTest::Atomic))]
    fn atomic(_m: &mut Machine, term: Term) -> Result<bool> {
        Ok(term.is_atomic())
    }

    /// compound(@Term) is semidet.
    /// Term has a name and arguments. A list that is not empty is compound.
    #[treatment = Intrinsic(Type(TypeTest::Compound))]
    fn compound(_m: &mut Machine, term: Term) -> Result<bool> {
        Ok(term.is_compound())
    }

    /// callable(@Term) is semidet.
    /// Term is an atom or a compound term, but not a dict.
    fn callable(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(crate::dict::is_callable(&m.heap, term))
    }

    /// is_list(@Term) is semidet.
    /// Term is a list that ends in [].
    fn is_list(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(m.heap.skip_list(term).1 == ListEnd::Nil)
    }

    /// ground(@Term) is semidet.
    /// Term holds no unbound variable.
    fn ground(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(term.is_atomic() || m.heap.is_ground(term))
    }

    /// cyclic_term(@Term) is semidet.
    /// Some part of Term contains itself.
    fn cyclic_term(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(!m.heap.is_acyclic(term))
    }

    /// acyclic_term(@Term) is semidet.
    /// Term is finite.
    fn acyclic_term(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(m.heap.is_acyclic(term))
    }
}

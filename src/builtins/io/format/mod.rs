//! `format/1,2,3`.
//!
//! The text is built in memory and written in one piece. When a directive needs Prolog, as `~@`
//! does, the formatter's state goes into a continuation, the goal runs with its output captured,
//! and `resume` goes on from there.

mod columns;
mod directives;
mod numbers;

use std::collections::BTreeMap;

use columns::{Columns, Fill};
use directives::Formatter;

use super::capture::{self, Sink};
use super::characters::Character;
use super::strict_text;
use crate::builtins::{Answers, Argument, Callable};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine, State};
use crate::stream::Role;
use crate::term::{Atom, Functor, ListEnd, Term, atoms};

/// The module and predicate behind each letter that `format_predicate/2` has defined.
#[derive(Default)]
struct UserDirectives(BTreeMap<char, (Atom, Functor)>);

impl State for UserDirectives {}

/// `target` is a stream or a sink.
fn proceed(m: &mut Machine, target: Term, mut formatter: Formatter) -> Result<Control> {
    let outcome = formatter.run(m, target);
    if !target.is_compound() && !matches!(outcome, Ok(None)) {
        capture::send(m, target, &formatter.output.take_settled())?;
    }
    match outcome? {
        None => capture::send(m, target, &formatter.output.text).map(Control::from),
        Some(goal) => Ok(suspend(m, target, formatter, goal)),
    }
}

fn suspend(m: &mut Machine, target: Term, formatter: Formatter, goal: Term) -> Control {
    let Formatter { rest, arguments, mut output } = formatter;
    let (column, printed) = (Term::count(output.column() as usize), m.heap.var());
    let fills = output.fills.iter().flat_map(|it| [Term::count(it.at), Term::code(it.character)]);
    let fills = m.heap.list_onto(fills, Term::NIL);
    let (rest, text) = (m.heap.string(rest), m.heap.string(&output.text));
    let last_stop = Term::count(output.last_stop as usize);
    m.then(&[target, rest, arguments, text, column, fills, last_stop, printed], resume);
    let goal = m.qualified(goal);
    let capture = m.heap.make("$format_call", &[goal, column, printed]);
    m.call_in(atoms::SYSTEM, capture)
}

fn resume(m: &mut Machine) -> Result<Control> {
    let [target, rest, arguments, text, column, fills, last_stop, printed, ..] = m.args;
    let mut output = Columns::new(strict_text(m, text)?, column.small_value() as u64);
    output.last_stop = last_stop.small_value() as u64;
    for fill in m.heap.elements(fills)?.chunks_exact(2) {
        let (at, character) = (fill[0].small_value() as usize, Character::take(m, fill[1])?.0);
        output.fills.push(Fill { at, character });
    }
    output.text += &strict_text(m, printed)?;
    proceed(m, m.heap.deref(target), Formatter { rest: &strict_text(m, rest)?, arguments, output })
}

builtins! {
    /// format(+Format) is det.
    /// As format/2, without arguments.
    fn format_alone(m: &mut Machine, format: Term) -> Result<Control> {
        format_here(m, format, Term::NIL)
    }

    /// format(+Format, :Arguments) is det.
    /// Writes Format, in which ~w writes the next argument, ~q quotes it, ~p prints it, ~a, ~s and
    /// ~c write text, ~d, ~D and ~Nr integers, ~Nf, ~Ne and ~Ng floats, and ~@ calls it. ~n ends the
    /// line. ~N| sets a column at N and ~N+ one N further on, padded wherever ~t stands.
    /// ~:d and ~:f follow the locale.
    #[meta = "+ :"]
    fn format_here(m: &mut Machine, format: Term, arguments: Term) -> Result<Control> {
        format_to(m, m.env.streams.term(m.env.streams.role(Role::Output)), format, arguments)
    }

    /// format(+Output, +Format, :Arguments) is det.
    /// As format/2, to a stream or into atom(A), string(S), codes(Cs) or chars(Cs).
    #[meta = "+ + :"]
    fn format_to(m: &mut Machine, target: Term, format: Term, arguments: Term) -> Result<Control> {
        let column = match target.is_compound() {
            true => Sink::take(m, target).map(|_| 0)?,
            false => m.env.streams.position(m.text_output(target)?).column,
        };
        let format = strict_text(m, format)?;
        let (module, bare) = m.heap.strip_module(m.context, arguments);
        let arguments = match m.heap.skip_list(bare).1 {
            ListEnd::Nil => {
                m.context = module;
                bare
            }
            _ => m.heap.list(&[arguments]),
        };
        let output = Columns::new(String::with_capacity(format.len() + 64), column);
        proceed(m, target, Formatter { rest: &format, arguments, output })
    }

    /// format_predicate(+Char, :Head) is det.
    /// Has format/2 call Head's predicate for ~Char, with the number (or `default`) and arguments.
    #[meta = "+ 0"]
    fn format_predicate(m: &mut Machine, letter: Character, head: Callable) -> Result<bool> {
        let functor = m.heap.functor(head.term).filter(|functor| functor.arity() > 0);
        let functor = functor.ok_or_else(|| Error::type_error("compound", head.term))?;
        m.heap.atoms.pin(head.module);
        m.heap.atoms.pin(functor.name());
        m.state::<UserDirectives>().0.insert(letter.0, (head.module, functor));
        Ok(true)
    }

    /// current_format_predicate(?Code, ?Head) is nondet.
    /// format_predicate/2 has tied the character with this code to Head.
    fn current_format_predicate(m: &mut Machine, _code: Term, _head: Term)
        -> Result<Answers<(Term, Term)>>
    {
        let defined = m.state::<UserDirectives>().0.clone();
        let rows = defined.into_iter().map(|(letter, (module, functor))| {
            let head = m.heap.skeleton(functor);
            let qualified = m.heap.structure(atoms::COLON, &[module.into(), head]);
            (Term::code(letter), if module == m.context { head } else { qualified })
        });
        Ok(rows.collect())
    }
}

//! Output that becomes a term: the sinks of `format/3` and the steps of `with_output_to/2`.

use super::Open;
use crate::builtins::{Argument, NonNeg};
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::stream::Role;
use crate::term::Term;

/// `atom(A)`, `string(S)`, `codes(Cs)`, `codes(Cs, Tail)`, `chars(Cs)` or `chars(Cs, Tail)`.
#[derive(Clone, Copy)]
pub struct Sink {
    kind: Kind,
    result: Term,
    tail: Term,
}

#[derive(Clone, Copy)]
enum Kind {
    Atom,
    String,
    Codes,
    Chars,
}

impl Argument for Sink {
    fn take(m: &Machine, term: Term) -> Result<Sink> {
        let parts =
            m.heap.compound(term).map(|(functor, args)| (m.heap.text(functor.name()), args));
        let (kind, result, tail) = match parts {
            Some(("atom", &[result])) => (Kind::Atom, result, Term::NIL),
            Some(("string", &[result])) => (Kind::String, result, Term::NIL),
            Some(("codes", &[result])) => (Kind::Codes, result, Term::NIL),
            Some(("codes", &[result, tail])) => (Kind::Codes, result, tail),
            Some(("chars", &[result])) => (Kind::Chars, result, Term::NIL),
            Some(("chars", &[result, tail])) => (Kind::Chars, result, tail),
            _ => return Err(Error::expected("output", term)),
        };
        Ok(Sink { kind, result, tail })
    }
}

impl Sink {
    pub fn codes(result: Term, tail: Term) -> Sink {
        Sink { kind: Kind::Codes, result, tail }
    }

    pub fn chars(result: Term, tail: Term) -> Sink {
        Sink { kind: Kind::Chars, result, tail }
    }

    /// Unifies the sink's result with `text`.
    pub fn deliver(self, m: &mut Machine, text: &str) -> Result<bool> {
        let is_list = matches!(self.kind, Kind::Codes | Kind::Chars);
        m.heap.afford(if is_list { 16 * text.len() } else { text.len() })?;
        let made = match self.kind {
            Kind::Atom => m.heap.atom(text),
            Kind::String => m.heap.string(text),
            Kind::Codes => m.heap.codes(text, self.tail),
            Kind::Chars => m.heap.chars(text, self.tail),
        };
        m.unify(self.result, made)
    }
}

/// Sends `text` to `target`, which is a sink or a stream.
pub fn send(m: &mut Machine, target: Term, text: &str) -> Result<bool> {
    if target.is_compound() {
        return Sink::take(m, target)?.deliver(m, text);
    }
    m.env.streams.write(m.text_output(target)?, text).map(|()| true)
}

builtins! {
    /// '$begin_capture'(+Sink, +Column, -Memory, -Previous) is det.
    /// Makes the current output a new memory stream that starts at Column.
    fn begin_capture(m: &mut Machine, _sink: Sink, column: NonNeg, memory: Term, previous: Term)
        -> Result<bool>
    {
        m.env.streams.check_room()?;
        let outer = m.env.streams.term(m.env.streams.role(Role::Output));
        let id = m.env.streams.open_memory(&mut m.exec.heap.atoms);
        m.env.streams.set_column(id, column.get().min(u32::MAX as usize) as u64);
        m.env.streams.set_role(Role::Output, id);
        Ok(m.exec.unify(memory, m.env.streams.term(id))? && m.exec.unify(previous, outer)?)
    }

    /// '$captured'(+Memory, +Sink) is semidet.
    /// Gives Sink what was written to Memory.
    fn captured(m: &mut Machine, memory: Open, sink: Sink) -> Result<bool> {
        let text = m.env.streams.take_memory(memory.0);
        if text.len() > 1 << 12 {
            // The budget must stop counting the stream's text before it counts the result.
            m.refresh_budget();
        }
        sink.deliver(m, &text)
    }

    /// '$end_capture'(+Memory, +Previous) is det.
    /// Closes Memory and goes back to Previous. The goal may have closed either.
    fn end_capture(m: &mut Machine, memory: Term, previous: Term) -> Result<bool> {
        if let Ok(id) = m.stream(memory) {
            m.env.streams.close(&mut m.exec.heap.atoms, id)?;
        }
        if let Ok(id) = m.text_output(previous) {
            m.env.streams.set_role(Role::Output, id);
        }
        Ok(true)
    }
}

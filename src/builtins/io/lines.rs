//! Reading lines and other runs of text, straight from a stream's buffer.

use super::capture::Sink;
use super::{Input, Output, strict_text};
use crate::builtins::{Maybe, NonNeg};
use crate::error::Result;
use crate::machine::Machine;
use crate::stream::{ReadStreams, StreamId};
use crate::term::{Term, atoms};

/// Buffers up to `count` characters, and returns their length in bytes.
fn buffer_chars(m: &mut Machine, id: StreamId, count: usize) -> Result<usize> {
    if count == 0 {
        return Ok(0);
    }
    let mut left = count;
    let last = m.find_char(id, |_| {
        left -= 1;
        left == 0
    })?;
    Ok(last.map_or(m.env.streams.text(id).len(), |(at, character)| at + character.len_utf8()))
}

fn copy(m: &mut Machine, Input(from): Input, Output(to): Output, mut left: usize) -> Result<bool> {
    while left > 0 && m.peek_char(from)?.is_some() {
        let text = m.env.streams.text(from);
        let length = text.char_indices().nth(left).map_or(text.len(), |(at, _)| at);
        let chunk = m.env.streams.take(from, length);
        left -= chunk.chars().count();
        m.env.streams.write(to, &chunk)?;
        m.poll()?;
    }
    Ok(true)
}

fn deliver_pending(m: &mut Machine, Input(id): Input, sink: Sink, tail: Term) -> Result<bool> {
    if m.peek_char(id)?.is_none() {
        return Ok(m.unify(tail, Term::NIL)? && sink.deliver(m, "")?);
    }
    let text = m.env.streams.take(id, m.env.streams.text(id).len());
    sink.deliver(m, &text)
}

builtins! {
    /// read_line_to_string(+Stream, -Line) is semidet.
    /// Reads a line without its ending, or end_of_file.
    fn read_line_to_string(m: &mut Machine, stream: Input, line: Term) -> Result<bool> {
        match m.read_line(stream.0)? {
            Some(text) => m.unify_new_string(line, text.trim_matches('\r')),
            None => m.unify(line, atoms::END_OF_FILE.into()),
        }
    }

    /// read_line_to_codes(+Stream, -Codes) is semidet.
    /// Reads a line without its ending as a list of codes, or end_of_file.
    fn read_line_to_codes(m: &mut Machine, stream: Input, codes: Term) -> Result<bool> {
        match m.read_line(stream.0)? {
            Some(text) => Sink::codes(codes, Term::NIL).deliver(m, &text),
            None => m.unify(codes, atoms::END_OF_FILE.into()),
        }
    }

    /// read_line_to_codes(+Stream, -Codes, ?Tail) is semidet.
    /// Reads a line with its newline into a difference list. At the end of the input Tail is [].
    fn read_line_onto(m: &mut Machine, stream: Input, codes: Term, tail: Term) -> Result<bool> {
        let newline = m.find_char(stream.0, |character| character == '\n')?;
        let length = newline.map_or(m.env.streams.text(stream.0).len(), |(at, _)| at + 1);
        let text = m.env.streams.take(stream.0, length);
        if newline.is_none() {
            m.env.streams.pass_end(stream.0)?;
        }
        Ok((newline.is_some() || m.unify(tail, Term::NIL)?)
            && Sink::codes(codes, tail).deliver(m, &text)?)
    }

    /// read_string(+Stream, ?Length, -String) is semidet.
    /// Reads at most Length characters. With Length unbound, reads all and counts them.
    fn read_string(m: &mut Machine, stream: Input, length: Maybe<NonNeg>, string: Term)
        -> Result<bool>
    {
        let bytes = buffer_chars(m, stream.0, length.value.map_or(usize::MAX, NonNeg::get))?;
        let text = m.env.streams.take(stream.0, bytes);
        if length.value.is_none() {
            m.env.streams.pass_end(stream.0)?;
        }
        Ok(m.unify_new_string(string, &text)?
            && (length.value.is_some() || m.unify(length.term, Term::count(text.chars().count()))?))
    }

    /// read_string(+Stream, +Separators, +Pad, -Separator, -String) is semidet.
    /// Reads up to one of Separators, whose code is Separator (-1 at the end), and strips Pad.
    fn read_field(
        m: &mut Machine, stream: Input, separators: Term, pad: Term, separator: Term, string: Term,
    ) -> Result<bool> {
        let (id, separators, pad) = (stream.0, strict_text(m, separators)?, strict_text(m, pad)?);
        let mut has_begun = false;
        let end = m.find_char(id, |character| {
            has_begun = has_begun || !pad.contains(character);
            has_begun && separators.contains(character)
        })?;
        let text = m.env.streams.take(id, end.map_or(m.env.streams.text(id).len(), |(at, _)| at));
        let ending = m.read_char(id)?.map_or(Term::small(-1), Term::code);
        let field = text.trim_matches(|character| pad.contains(character));
        Ok(m.unify(separator, ending)? && m.unify_new_string(string, field)?)
    }

    /// peek_string(+Stream, +Length, -String) is semidet.
    /// String is the next Length characters, or all that are left. They stay unread.
    fn peek_string(m: &mut Machine, stream: Input, length: NonNeg, string: Term) -> Result<bool> {
        let bytes = buffer_chars(m, stream.0, length.get())?;
        let text = m.env.streams.text(stream.0)[..bytes].to_owned();
        m.unify_new_string(string, &text)
    }

    /// fill_buffer(+Stream) is det.
    /// Waits until Stream has input in its buffer, or has ended.
    fn fill_buffer(m: &mut Machine, stream: Input) -> Result<bool> {
        m.at_end(stream.0).map(|_| true)
    }

    /// read_pending_codes(+Stream, -Codes, ?Tail) is semidet.
    /// Reads what is buffered into a difference list of codes. At the end both are [].
    fn read_pending_codes(m: &mut Machine, stream: Input, codes: Term, tail: Term) -> Result<bool> {
        deliver_pending(m, stream, Sink::codes(codes, tail), tail)
    }

    /// read_pending_chars(+Stream, -Chars, ?Tail) is semidet.
    /// As read_pending_codes/3, for characters.
    fn read_pending_chars(m: &mut Machine, stream: Input, chars: Term, tail: Term) -> Result<bool> {
        deliver_pending(m, stream, Sink::chars(chars, tail), tail)
    }

    /// copy_stream_data(+From, +To) is det.
    /// Copies the rest of From to To.
    fn copy_stream_data(m: &mut Machine, from: Input, to: Output) -> Result<bool> {
        copy(m, from, to, usize::MAX)
    }

    /// copy_stream_data(+From, +To, +Length) is det.
    /// Copies at most Length characters.
    fn copy_some(m: &mut Machine, from: Input, to: Output, length: NonNeg) -> Result<bool> {
        copy(m, from, to, length.get())
    }
}

//! Asking about a stream, changing its settings, and moving in it.

use std::io::SeekFrom;
use std::time::Duration;

use super::{Open, Output, choice, locales, option, strict_text};
use crate::builtins::{Answers, Argument, Maybe, NonNeg};
use crate::error::{Error, Part, Result};
use crate::host::OpenMode;
use crate::machine::Machine;
use crate::stream::{Buffering, Encoding, EofAction, Position, ReadStreams, StreamId, Unencodable};
use crate::term::{Atom, Term};

pub(super) const TYPES: &[(&str, bool)] = &[("text", false), ("binary", true)];
pub(super) const NEWLINES: &[(&str, bool)] = &[("posix", false), ("dos", true), ("detect", true)];
pub(super) const BUFFERINGS: &[(&str, Buffering)] =
    &[("full", Buffering::Full), ("line", Buffering::Line), ("false", Buffering::None)];
pub(super) const EOF_ACTIONS: &[(&str, EofAction)] =
    &[("eof_code", EofAction::Code), ("error", EofAction::Error), ("reset", EofAction::Reset)];

const UNENCODABLES: &[(&str, Unencodable)] = &[
    ("error", Unencodable::Error),
    ("prolog", Unencodable::Prolog),
    ("unicode", Unencodable::Unicode),
    ("xml", Unencodable::Xml),
];
const MAX_BUFFER_SIZE: usize = 1 << 24;
const WRITE_ERRORS: &[(&str, bool)] = &[("error", false), ("ignore", true)];

pub(super) fn encoding_named(m: &Machine, term: Term) -> Result<Encoding> {
    let name = m.heap.text(Atom::take(m, term)?);
    Encoding::named(name).ok_or_else(|| Error::domain("encoding", term))
}

fn name_of<T: PartialEq>(table: &[(&'static str, T)], meaning: T) -> Part {
    table.iter().find(|(_, it)| *it == meaning).map_or(Part::Var, |&(name, _)| name.into())
}

fn position_part(at: Position) -> Part {
    let fields = [at.chars, at.line, at.column, at.bytes];
    Part::Compound("$stream_position", fields.map(|count| (count as i64).into()).into())
}

fn position_of(m: &Machine, term: Term) -> Result<Position> {
    let invalid = || match term.is_var() {
        true => Error::instantiation(),
        false => Error::domain("stream_position", term),
    };
    let count = |field| u64::try_from(m.heap.deref(field).as_small()?).ok();
    match m.heap.named::<4>(term, "$stream_position").map(|fields| fields.map(count)) {
        Some([Some(chars), Some(line), Some(column), Some(bytes)]) => {
            Ok(Position { chars, line, column, bytes })
        }
        _ => Err(invalid()),
    }
}

fn mode_name(mode: OpenMode) -> &'static str {
    match mode {
        OpenMode::Read => "read",
        OpenMode::Write | OpenMode::CreateNew => "write",
        OpenMode::Append => "append",
        OpenMode::Update => "update",
    }
}

/// The stream's properties, or those of one name.
fn properties(m: &mut Machine, id: StreamId, wanted: Option<Atom>) -> Result<Vec<Part>> {
    let is_wanted = |m: &Machine, name: &str| wanted.is_none_or(|it| m.heap.text(it) == name);
    // Only a file is looked into: anything else could keep us waiting.
    let stream = m.env.streams.get(id)?;
    let is_at_end = is_wanted(m, "end_of_stream")
        && stream.is_input()
        && stream.can_seek()
        && m.at_end(id).unwrap_or(false);
    let locale = is_wanted(m, "locale").then(|| locales::name_for(m, Some(id)));
    let stream = m.env.streams.get(id)?;
    let seconds = stream.timeout.map(|timeout| m.exec.heap.float(timeout.as_secs_f64()));
    let flag = |value| Part::from(Term::boolean(value));
    let mut all = Vec::new();
    macro_rules! add {
        ($name:literal, $values:expr) => {
            if is_wanted(m, $name) {
                all.extend(
                    $values.into_iter().map(|it| Part::Compound($name, vec![Part::from(it)])),
                );
            }
        };
    }
    add!("file_name", stream.file_name.clone());
    add!("mode", [mode_name(stream.mode)]);
    let direction = if stream.is_input() { "input" } else { "output" };
    all.extend(is_wanted(m, direction).then(|| direction.into()));
    add!("alias", m.env.streams.aliases(id).map(str::to_owned));
    add!("position", [position_part(m.env.streams.position(id))]);
    let end = match (stream.is_past_end(), is_at_end) {
        (true, _) => "past",
        (false, true) => "at",
        (false, false) => "not",
    };
    add!("end_of_stream", stream.is_input().then_some(end));
    add!("eof_action", [name_of(EOF_ACTIONS, stream.eof_action)]);
    add!("reposition", [flag(stream.can_seek())]);
    add!("type", [name_of(TYPES, stream.is_binary)]);
    add!("file_no", id.descriptor().map(Term::count));
    add!("buffer", [name_of(BUFFERINGS, stream.buffering)]);
    add!("buffer_size", [Term::count(stream.buffer_size)]);
    add!("close_on_abort", [flag(stream.closes_on_abort)]);
    add!("encoding", [stream.encoding().name()]);
    add!("locale", locale);
    add!("bom", stream.has_byte_order_mark.then(|| flag(true)));
    add!("newline", [name_of(NEWLINES, stream.uses_crlf)]);
    add!("timeout", [seconds.map_or("infinite".into(), Part::from)]);
    if !stream.is_input() {
        add!("representation_errors", [name_of(UNENCODABLES, stream.unencodable)]);
        add!("write_errors", [name_of(WRITE_ERRORS, stream.ignores_write_errors)]);
    }
    add!("tty", stream.is_terminal.then(|| flag(true)));
    Ok(all)
}

/// Whether `property` could unify with `wanted`, so that the last answer leaves no choice point.
fn may_match(m: &Machine, wanted: Term, property: Term) -> bool {
    let has_value = |value| match m.heap.args(wanted).first().map(|&it| m.heap.deref(it)) {
        Some(asked) if asked.as_atom().is_some() => asked == value,
        _ => true,
    };
    wanted.is_var()
        || m.heap.functor(wanted) == m.heap.functor(property)
            && m.heap.args(property).iter().all(|&value| has_value(value))
}

fn unify_count(m: &mut Machine, term: Term, count: u64) -> Result<bool> {
    let count = m.heap.integer(count as i64);
    m.unify(term, count)
}

/// Carries out one setting of `set_stream/2`.
fn change(m: &mut Machine, id: StreamId, setting: Term) -> Result<bool> {
    let unknown = || Error::domain("stream_attribute", setting);
    let (name, value) =
        option(m, setting).map_err(|error| if setting.is_var() { error } else { unknown() })?;
    match name.as_str() {
        "alias" => m.env.streams.set_alias(m.exec.heap.text(Atom::take(m, value)?), id),
        "buffer" => m.env.streams.get_mut(id)?.buffering = choice(m, value, "buffer", BUFFERINGS)?,
        "encoding" if m.heap.as_name(value) == Some("bom") => {
            let stream = m.env.streams.get_mut(id)?;
            return Ok(stream.read_byte_order_mark().is_ok() && stream.has_byte_order_mark);
        }
        "encoding" => {
            let encoding = encoding_named(m, value)?;
            m.env.streams.set_encoding(id, encoding);
            // A carriage return among bytes, such as those of a picture, would damage them.
            let stream = m.env.streams.get_mut(id)?;
            stream.uses_crlf &= stream.is_input() || encoding != Encoding::Octet;
        }
        "eof_action" => {
            m.env.streams.get_mut(id)?.eof_action = choice(m, value, "eof_action", EOF_ACTIONS)?;
        }
        "file_name" => m.env.streams.get_mut(id)?.file_name = Some(strict_text(m, value)?),
        "line_position" => {
            let column = NonNeg::take(m, value)?.get().min(u32::MAX as usize);
            m.env.streams.set_column(id, column as u64);
        }
        "newline" => {
            let uses_crlf = choice(m, value, "newline", NEWLINES)?;
            let stream = m.env.streams.get_mut(id)?;
            stream.uses_crlf = uses_crlf;
            stream.set_encoding(stream.encoding());
        }
        "tty" => m.env.streams.get_mut(id)?.is_terminal = bool::take(m, value)?,
        "type" => {
            let is_binary = choice(m, value, "type", TYPES)?;
            m.env.streams.get_mut(id)?.set_binary(is_binary);
        }
        "buffer_size" => {
            let size = NonNeg::take(m, value)?.get().clamp(1, MAX_BUFFER_SIZE);
            m.env.streams.get_mut(id)?.buffer_size = size;
        }
        "representation_errors" => {
            let action = choice(m, value, "representation_errors", UNENCODABLES)?;
            m.env.streams.get_mut(id)?.unencodable = action;
        }
        "write_errors" => {
            let ignores = choice(m, value, "write_errors", WRITE_ERRORS)?;
            m.env.streams.get_mut(id)?.ignores_write_errors = ignores;
        }
        "record_position" if bool::take(m, value)? => {
            m.env.streams.get_mut(id)?.position.line = 1;
            m.env.streams.set_column(id, 0);
        }
        "locale" => m.env.streams.get_mut(id)?.locale = Some(locales::keep(m, value)?),
        "close_on_abort" => m.env.streams.get_mut(id)?.closes_on_abort = bool::take(m, value)?,
        "timeout" if matches!(m.heap.as_name(value), Some("infinite" | "inf")) => {
            m.env.streams.get_mut(id)?.timeout = None
        }
        "timeout" => {
            let seconds = m.heap.as_float(value).or_else(|| Some(m.heap.as_i64(value)? as f64));
            let seconds = seconds.ok_or_else(|| Error::expected("float", value))?;
            m.env.streams.get_mut(id)?.timeout = Duration::try_from_secs_f64(seconds.max(0.0)).ok();
        }
        "close_on_exec" if !bool::take(m, value)? && id.descriptor().is_none() => {
            let error = Error::permission("close_on_exec", "stream", setting);
            return Err(error.with_message("a command inherits only the standard streams"));
        }
        "record_position" | "close_on_exec" => _ = bool::take(m, value)?,
        _ => return Err(unknown()),
    }
    Ok(true)
}

builtins! {
    /// stream_property(?Stream, ?Property) is nondet.
    /// Property is one of file_name, mode, input, output, alias, position, end_of_stream,
    /// eof_action, reposition, type, file_no, buffer, buffer_size, encoding, bom, newline,
    /// representation_errors, write_errors, close_on_abort, locale and tty.
    fn stream_property(m: &mut Machine, stream: Maybe<Open>, wanted: Term)
        -> Result<Answers<(Term, Term)>>
    {
        let ids = stream.value.map_or_else(|| m.env.streams.ids().collect(), |it| vec![it.0]);
        let mut found = Vec::new();
        for id in ids {
            m.heap.meter.spend(128)?;
            let name = if stream.value.is_some() { stream.term } else { m.env.streams.term(id) };
            for property in properties(m, id, m.heap.functor(wanted).map(|it| it.name()))? {
                let property = property.build(&mut m.heap);
                found.extend(may_match(m, wanted, property).then_some((name, property)));
            }
        }
        Ok(found.into_iter().collect())
    }

    /// current_stream(?Object, ?Mode, ?Stream) is nondet.
    /// Stream is open on Object, which is a file name, a descriptor or [], to read or to write.
    fn current_stream(m: &mut Machine, _object: Term, _mode: Term, _stream: Term)
        -> Result<Answers<(Term, Term, Term)>>
    {
        let mut found = Vec::new();
        for id in m.env.streams.ids() {
            let stream = m.env.streams.get(id)?;
            let file = stream.file_name.as_ref().map(|name| m.exec.heap.atom(name));
            let object = file.or(id.descriptor().map(Term::count)).unwrap_or(Term::NIL);
            let mode = m.exec.heap.atom(if stream.is_input() { "read" } else { "write" });
            found.push((object, mode, stream.term()));
        }
        Ok(found.into_iter().collect())
    }

    /// set_stream(+Stream, +Setting) is det.
    /// Changes alias, buffer, buffer_size, encoding, eof_action, file_name, line_position, newline,
    /// record_position, representation_errors, timeout, write_errors, close_on_abort, locale, tty or type.
    fn set_stream(m: &mut Machine, stream: Term, setting: Term) -> Result<bool> {
        if m.stream_pair(stream).is_some() && m.heap.named::<1>(setting, "alias").is_some() {
            return Err(Error::type_error("stream", stream));
        }
        m.stream_sides(stream)?.into_iter().try_fold(true, |all, id| Ok(change(m, id, setting)? && all))
    }

    /// seek(+Stream, +Offset, +From, -Reached) is det.
    /// Moves Offset bytes from bof, current or eof.
    fn seek(m: &mut Machine, stream: Open, offset: i64, from: Term, reached: Term) -> Result<bool> {
        let from_start = u64::try_from(offset).ok().map(SeekFrom::Start);
        let methods = [
            ("bof", from_start),
            ("current", Some(SeekFrom::Current(offset))),
            ("eof", Some(SeekFrom::End(offset))),
        ];
        let to = choice(m, from, "seek_method", &methods)?
            .ok_or_else(|| Error::domain("position", offset).with_message("offset out of range"))?;
        let offset = m.env.streams.get_mut(stream.0)?.seek(to)?;
        unify_count(m, reached, offset)
    }

    /// set_stream_position(+Stream, +Position) is det.
    /// Goes back to a position that stream_property/2 gave.
    fn set_stream_position(m: &mut Machine, stream: Open, position: Term) -> Result<bool> {
        let position = position_of(m, position)?;
        let stream = m.env.streams.get_mut(stream.0)?;
        stream.seek(SeekFrom::Start(position.bytes))?;
        stream.position = position;
        Ok(true)
    }

    /// stream_position_data(?Field, +Position, -Value) is nondet.
    /// Field is char_count, line_count, line_position or byte_count.
    fn stream_position_data(m: &mut Machine, field: Maybe<Atom>, position: Term, _value: Term)
        -> Result<Answers<(Atom, Term, i64)>>
    {
        let at = position_of(m, position)?;
        let fields = [
            ("char_count", at.chars),
            ("line_count", at.line),
            ("line_position", at.column),
            ("byte_count", at.bytes),
        ];
        let rows = fields.map(|(name, count)| (m.heap.atoms.intern(name), position, count as i64));
        Ok(rows.into_iter().filter(|row| field.allows(row.0)).collect())
    }

    /// set_end_of_stream(+Stream) is det.
    /// Cuts the file off where Stream stands.
    fn set_end_of_stream(m: &mut Machine, stream: Output) -> Result<bool> {
        m.env.streams.get_mut(stream.0)?.truncate().map(|()| true)
    }

    /// character_count(+Stream, -Count) is det.
    /// Count characters have been read or written.
    fn character_count(m: &mut Machine, stream: Open, count: Term) -> Result<bool> {
        unify_count(m, count, m.env.streams.position(stream.0).chars)
    }

    /// byte_count(+Stream, -Count) is det.
    /// Count bytes have been read or written.
    fn byte_count(m: &mut Machine, stream: Open, count: Term) -> Result<bool> {
        unify_count(m, count, m.env.streams.position(stream.0).bytes)
    }

    /// line_count(+Stream, -Line) is det.
    /// Stream stands in this line, counting from 1.
    fn line_count(m: &mut Machine, stream: Open, line: Term) -> Result<bool> {
        unify_count(m, line, m.env.streams.position(stream.0).line)
    }

    /// line_position(+Stream, -Column) is det.
    /// Stream stands in this column, counting from 0.
    fn line_position(m: &mut Machine, stream: Open, column: Term) -> Result<bool> {
        unify_count(m, column, m.env.streams.position(stream.0).column)
    }
}

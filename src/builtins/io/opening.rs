//! Opening and closing streams, and choosing the current ones.

use std::io;
use std::time::Duration;

use super::properties::{BUFFERINGS, EOF_ACTIONS, NEWLINES, TYPES, encoding_named};
use super::{FileName, Input, Output, choice, locales, strict_text, system_error};
use crate::builtins::Argument;
use crate::builtins::flags;
use crate::builtins::options::{self, unknown_option, written_option};
use crate::error::{Error, Part, Result};
use crate::host::{OpenMode, path_name};
use crate::machine::{Control, Machine};
use crate::stream::{Buffering, Encoding, EofAction, Pair, ReadStreams, Role, StreamId};
use crate::term::{Atom, Term};

const MODES: &[(&str, OpenMode)] = &[
    ("read", OpenMode::Read),
    ("write", OpenMode::Write),
    ("append", OpenMode::Append),
    ("update", OpenMode::Update),
];

/// Whether each kind of lock is exclusive.
const LOCKS: &[(&str, Option<bool>)] = &[
    ("none", None),
    ("read", Some(false)),
    ("shared", Some(false)),
    ("write", Some(true)),
    ("exclusive", Some(true)),
];

/// The POSIX permission bits that each element of the option `create` stands for.
const PERMISSIONS: &[(&str, u32)] =
    &[("read", 0o444), ("write", 0o222), ("execute", 0o111), ("default", 0o666), ("all", 0o777)];

#[derive(Default)]
pub(super) struct Options {
    aliases: Vec<Atom>,
    is_binary: bool,
    encoding: Option<Encoding>,
    byte_order_mark: Option<bool>,
    uses_crlf: Option<bool>,
    buffering: Option<Buffering>,
    eof_action: Option<EofAction>,
    permissions: Option<u32>,
    /// Whether the lock is exclusive, if one is wanted.
    lock: Option<bool>,
    never_waits: bool,
    survives_abort: bool,
    locale: Option<Atom>,
}

impl Options {
    /// All are checked before the file is touched. Unknown ones are passed over, except in ISO mode.
    fn parse(m: &mut Machine, list: Term) -> Result<Options> {
        let mut options = Options::default();
        for (name, value) in options::options(m, list)? {
            let written = |m: &Machine| written_option(m, list, name).unwrap_or(list);
            match m.heap.text(name) {
                "alias" => {
                    let alias = Atom::take(m, value)?;
                    let is_given =
                        |id| m.env.streams.aliases(id).any(|it| it == m.heap.text(alias));
                    if m.env.streams.lookup(&m.heap.atoms, alias).is_some_and(is_given) {
                        return Err(Error::permission("open", "source_sink", written(m)));
                    }
                    options.aliases.push(alias);
                }
                "type" if value.is_var() => return Err(Error::instantiation()),
                "type" => {
                    let invalid = |_| Error::domain("stream_option", written(m));
                    options.is_binary = choice(m, value, "type", TYPES).map_err(invalid)?;
                }
                "encoding" => options.encoding = Some(encoding_named(m, value)?),
                "bom" => options.byte_order_mark = Some(bool::take(m, value)?),
                "newline" => options.uses_crlf = Some(choice(m, value, "newline", NEWLINES)?),
                "buffer" => options.buffering = Some(choice(m, value, "buffer", BUFFERINGS)?),
                "eof_action" => {
                    options.eof_action = Some(choice(m, value, "eof_action", EOF_ACTIONS)?);
                }
                "create" => {
                    let bits = |name| choice(m, name, "file_access", PERMISSIONS).unwrap_or(0);
                    let all = m.heap.elements(value)?.into_iter().fold(0, |all, it| all | bits(it));
                    options.permissions = Some(all);
                }
                "lock" => options.lock = choice(m, value, "lock", LOCKS)?,
                "wait" => options.never_waits = !bool::take(m, value)?,
                "locale" => options.locale = Some(locales::keep(m, value)?),
                "close_on_abort" => options.survives_abort = !bool::take(m, value)?,
                // A file can be repositioned whenever its device allows that.
                "reposition" => _ = bool::take(m, value)?,
                _ => unknown_option(m, "stream_option", list, name)?,
            }
        }
        Ok(options)
    }

    /// Waits for the lock in short sleeps, so that interrupts and time limits are still seen.
    fn take_lock(&self, m: &mut Machine, id: StreamId, source: Term) -> Result<()> {
        let Some(is_exclusive) = self.lock else { return Ok(()) };
        while !m.env.streams.get_mut(id)?.try_lock(is_exclusive)? {
            if self.never_waits {
                return Err(Error::permission("lock", "source_sink", source));
            }
            m.env.host.sleep(Duration::from_millis(10));
            m.poll()?;
        }
        Ok(())
    }

    fn apply(self, m: &mut Machine, id: StreamId) -> Result<()> {
        for alias in self.aliases {
            m.env.streams.set_alias(m.exec.heap.text(alias), id);
        }
        let usual = if self.is_binary { Encoding::Octet } else { m.env.streams.default_encoding };
        let stream = m.env.streams.get_mut(id)?;
        (stream.closes_on_abort, stream.locale) = (!self.survives_abort, self.locale);
        stream.set_binary(self.is_binary);
        stream.set_encoding(self.encoding.unwrap_or(usual));
        let is_text = stream.encoding() != Encoding::Octet;
        let reads_text = is_text && stream.is_input();
        stream.uses_crlf =
            self.uses_crlf.unwrap_or(reads_text || is_text && m.env.host.writes_crlf());
        stream.buffering = self.buffering.unwrap_or(stream.buffering);
        stream.eof_action = self.eof_action.unwrap_or(stream.eof_action);
        let expects_mark = reads_text && stream.can_seek() && stream.encoding().is_unicode();
        match (self.byte_order_mark.unwrap_or(expects_mark), stream.is_input()) {
            (false, _) => {}
            (true, false) => stream.write_byte_order_mark(),
            // If the file cannot be read, the first read says so.
            (true, true) => drop(stream.read_byte_order_mark()),
        }
        Ok(())
    }
}

/// Opens a file, or `pipe(Command)`. None if that fails and the flag `fileerrors` is off.
pub(super) fn open_source(
    m: &mut Machine,
    source: Term,
    mode: OpenMode,
    options: Options,
) -> Result<Option<StreamId>> {
    m.env.streams.check_room()?;
    let opened = if let Some([command]) = m.heap.named(source, "pipe") {
        let command = strict_text(m, command)?;
        m.env.streams.flush_all()?;
        m.env.streams.open_command(&mut m.exec.heap.atoms, &*m.env.host, &command, mode)
    } else {
        let name = FileName::take(m, source)?;
        let (atoms, host) = (&mut m.exec.heap.atoms, &*m.env.host);
        m.env.streams.open_file(atoms, host, &name.text, mode, options.permissions)
    };
    if opened.is_err() && flags::value(m, "fileerrors") == Some(Term::boolean(false)) {
        return Ok(None);
    }
    let id = opened.map_err(|error| system_error("open", "source_sink", source, &error))?;
    if let Err(error) = options.take_lock(m, id, source) {
        m.env.streams.close(&mut m.exec.heap.atoms, id)?;
        return Err(error);
    }
    options.apply(m, id).map(|()| Some(id))
}

/// Closes the stream, and then warns if it held bytes that its encoding does not allow.
pub(super) fn close_stream(m: &mut Machine, id: StreamId) -> Result<Control> {
    let bad_line = m.env.streams.take_bad_line(id);
    let file = m.env.streams.file_name(id).map(str::to_owned);
    let waited = m.wait_for_command(id);
    waited.and(m.env.streams.close(&mut m.exec.heap.atoms, id))?;
    let Some((file, line)) = file.zip(bad_line) else { return Ok(Control::Succeed) };
    let warning = Part::Compound("bad_encoding", vec![file.into(), (line as i64).into()]);
    let goal = Part::Compound("print_message", vec!["warning".into(), warning]).build(&mut m.heap);
    Ok(m.call(goal))
}

/// Closes the output of a pair first, as whatever gives the input may wait for its end.
fn close_sides(m: &mut Machine, sides: Vec<StreamId>) -> Result<Control> {
    let mut outcome = Ok(Control::Succeed);
    for id in sides.into_iter().rev() {
        outcome = outcome.and(close_stream(m, id));
    }
    outcome
}

fn unify_role(m: &mut Machine, term: Term, role: Role) -> Result<bool> {
    let id = m.env.streams.role(role);
    if term.is_var() {
        m.exec.unify(term, m.env.streams.term(id))
    } else {
        Ok(m.stream(term)? == id)
    }
}

builtins! {
    /// open(+File, +Mode, -Stream) is det.
    /// As open/4, without options.
    fn open(m: &mut Machine, source: Term, mode: Term, stream: Term) -> Result<bool> {
        open_with(m, source, mode, stream, Term::NIL)
    }

    /// open(+File, +Mode, -Stream, +Options) is det.
    /// Opens File, or pipe(Command), to read, write, append or update. The options are alias, type,
    /// encoding, bom, newline, buffer, eof_action, create, lock, wait and locale.
    fn open_with(m: &mut Machine, source: Term, mode: Term, stream: Term, options: Term)
        -> Result<bool>
    {
        let mode = choice(m, mode, "io_mode", MODES)?;
        let options = Options::parse(m, options)?;
        if !stream.is_var() {
            return Err(Error::uninstantiation(stream).with_message("stream-argument"));
        }
        let alias = options.aliases.first().map(|&alias| alias.into());
        let Some(id) = open_source(m, source, mode, options)? else { return Ok(false) };
        m.exec.unify(stream, alias.unwrap_or(m.env.streams.term(id)))
    }

    /// open_string(+Text, -Stream) is det.
    /// Stream reads Text.
    fn open_string(m: &mut Machine, text: Term, stream: Term) -> Result<bool> {
        let text = strict_text(m, text)?;
        m.env.streams.check_room()?;
        m.heap.afford(text.len())?;
        let id = m.env.streams.open_text(&mut m.exec.heap.atoms, text);
        m.exec.unify(stream, m.env.streams.term(id))
    }

    /// open_null_stream(-Stream) is det.
    /// Stream counts what is written to it, and keeps nothing.
    fn open_null_stream(m: &mut Machine, stream: Term) -> Result<bool> {
        m.env.streams.check_room()?;
        let id = m.env.streams.open_writer(&mut m.exec.heap.atoms, Box::new(io::sink()));
        m.exec.unify(stream, m.env.streams.term(id))
    }

    /// tmp_file_stream(-File, -Stream, +Options) is det.
    /// Creates a scratch file and opens it for writing. The options are encoding and extension.
    /// tmp_file_stream(+Encoding, -File, -Stream) works too.
    fn tmp_file_stream(m: &mut Machine, first: Term, second: Term, third: Term) -> Result<bool> {
        let (mut encoding, mut extension) = (None, String::new());
        let (file, stream) = if first.is_var() { (first, second) } else { (second, third) };
        if first.is_var() {
            for (name, value) in options::options(m, third)? {
                match m.heap.text(name) {
                    "encoding" => encoding = Some(value),
                    "extension" => extension = strict_text(m, value)?,
                    _ => unknown_option(m, "tmp_file_stream_option", third, name)?,
                }
            }
        } else {
            encoding = Some(first);
        }
        let is_binary = encoding.is_some_and(|name| m.heap.as_name(name) == Some("binary"));
        let encoding = encoding.filter(|_| !is_binary).map(|it| encoding_named(m, it)).transpose()?;
        let path = m.env.host.temporary_path("stream", &extension);
        let path = path.map_err(|error| system_error("create", "file", file, &error))?;
        let name = m.heap.atom(&path_name(path));
        let options = Options { is_binary, encoding, ..Options::default() };
        let Some(id) = open_source(m, name, OpenMode::CreateNew, options)? else { return Ok(false) };
        Ok(m.exec.unify(file, name)? && m.exec.unify(stream, m.env.streams.term(id))?)
    }

    /// close(+Stream) is det.
    /// Flushes and closes Stream. If it was current, the user's stream takes its place.
    fn close(m: &mut Machine, stream: Term) -> Result<Control> {
        close_sides(m, m.stream_sides(stream)?)
    }

    /// close(+Stream, +Options) is det.
    /// With force(true), errors in flushing are ignored.
    fn close_with(m: &mut Machine, stream: Term, list: Term) -> Result<Control> {
        let (sides, mut is_forced) = (m.stream_sides(stream)?, false);
        for (name, value) in options::options(m, list)? {
            match m.heap.text(name) {
                "force" => is_forced = bool::take(m, value)?,
                _ => unknown_option(m, "close_option", list, name)?,
            }
        }
        match close_sides(m, sides) {
            Err(_) if is_forced => Ok(Control::Succeed),
            closed => closed,
        }
    }

    /// stream_pair(?Pair, ?Input, ?Output) is semidet.
    /// Pair is one handle for reading Input and writing Output, and closing it closes both. For a
    /// side that is closed, or that a plain stream lacks, the argument stays unbound.
    fn stream_pair(m: &mut Machine, pair: Term, input: Term, output: Term) -> Result<bool> {
        if pair.is_var() {
            let sides = Pair { input: Some(m.text_input(input)?), output: Some(m.text_output(output)?) };
            let blob = sides.into_blob(&mut m.heap.atoms);
            return m.unify(pair, blob.into());
        }
        for id in m.stream_sides(pair)? {
            let wanted = m.heap.deref(if m.env.streams.get(id)?.is_input() { input } else { output });
            let name = match id.descriptor() {
                _ if m.stream_pair(pair).is_none() => pair,
                Some(standard) if m.env.streams.role(Role::ALIASES[standard].1) == id => {
                    m.heap.atom(Role::ALIASES[standard].0)
                }
                _ => m.env.streams.term(id),
            };
            if !if wanted.is_var() { m.unify(wanted, name)? } else { m.stream(wanted)? == id } {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// is_stream(@Term) is semidet.
    /// Term is an open stream or the alias of one.
    fn is_stream(m: &mut Machine, term: Term) -> Result<bool> {
        Ok(m.stream(term).is_ok())
    }

    /// current_input(?Stream) is semidet.
    /// Stream is the current input.
    fn current_input(m: &mut Machine, stream: Term) -> Result<bool> {
        unify_role(m, stream, Role::Input)
    }

    /// current_output(?Stream) is semidet.
    /// Stream is the current output.
    fn current_output(m: &mut Machine, stream: Term) -> Result<bool> {
        unify_role(m, stream, Role::Output)
    }

    /// set_input(+Stream) is det.
    /// Makes Stream the current input.
    fn set_input(m: &mut Machine, stream: Input) -> Result<bool> {
        m.env.streams.set_role(Role::Input, stream.0);
        Ok(true)
    }

    /// set_output(+Stream) is det.
    /// Makes Stream the current output.
    fn set_output(m: &mut Machine, stream: Output) -> Result<bool> {
        m.env.streams.set_role(Role::Output, stream.0);
        Ok(true)
    }

    /// set_prolog_IO(+In, +Out, +Error) is det.
    /// Makes these user_input, user_output and user_error, and the first two current.
    fn set_user_streams(m: &mut Machine, input: Input, output: Output, error: Output)
        -> Result<bool>
    {
        m.env.streams.set_role(Role::UserInput, input.0);
        m.env.streams.set_role(Role::UserOutput, output.0);
        m.env.streams.set_role(Role::UserError, error.0);
        Ok(set_input(m, input)? && set_output(m, output)?)
    }
}

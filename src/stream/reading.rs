//! Reading text and bytes from a stream in the table.
//!
//! A parser looks at [`Streams::text`], calls [`ReadStreams::fill`] while that is not enough, and then
//! consumes what it used. Everything else here is built on those three.

use std::io::ErrorKind;
use std::time::Duration;

use super::single::Device;
use super::{Encoding, EofAction, Role, StreamId, Streams, column_after};
use crate::error::{Error, Part, Result};

/// Whether a read that finds no input may give up, so that other threads can run before it is tried
/// again. The times say since when it has been waiting.
#[derive(Clone, Copy, Default)]
pub enum Pause {
    #[default]
    Never,
    Allowed(Option<Duration>),
    /// It has given up, with an error that means nothing.
    Taken(Duration),
}

impl Streams {
    /// The text that is decoded and not yet consumed. It may be empty before the end.
    #[inline]
    pub fn text(&self, id: StreamId) -> &str {
        self.get(id).map_or("", |stream| stream.input.text())
    }

    /// Whether the device has no more to give than is buffered.
    pub fn is_exhausted(&self, id: StreamId) -> bool {
        self.get(id).map_or(true, |stream| stream.input.exhausted)
    }

    fn prompt_user(&mut self, id: StreamId) -> Result<()> {
        let output = self.role(Role::UserOutput);
        let first = self.first_prompt.take();
        if self.get(id)?.is_terminal && self.position(output).column == 0 {
            self.write(output, &first.unwrap_or_else(|| self.prompt.clone()))?;
        }
        self.flush(output)
    }

    /// Passes over the first `length` bytes of [`Streams::text`].
    #[inline]
    pub fn consume(&mut self, id: StreamId, length: usize) {
        if id == StreamId::STANDARD_INPUT && self.get(id).is_ok_and(|stream| !stream.is_terminal) {
            self.console_column = column_after(self.console_column, &self.text(id)[..length]);
        }
        if let Ok(stream) = self.get_mut(id) {
            stream.input.consume(length, stream.encoding, &mut stream.position);
        }
    }

    /// Consumes and returns the first `length` bytes of [`Streams::text`].
    pub fn take(&mut self, id: StreamId, length: usize) -> String {
        let text = self.text(id)[..length].to_owned();
        self.consume(id, length);
        text
    }

    /// Records that the end has been handed to the program, and applies the `eof_action`.
    pub fn pass_end(&mut self, id: StreamId) -> Result<()> {
        self.check_not_past_end(id)?;
        let stream = self.get_mut(id)?;
        if stream.eof_action == EofAction::Reset {
            stream.input.exhausted = false;
            stream.input.forget_text();
        } else {
            stream.input.past_end = true;
        }
        Ok(())
    }

    fn check_not_past_end(&self, id: StreamId) -> Result<()> {
        let stream = self.get(id)?;
        if stream.input.past_end && stream.eof_action == EofAction::Error {
            return Err(Error::permission("input", "past_end_of_stream", stream.atom));
        }
        Ok(())
    }

    /// The first line, since the last call, in which bytes that could not be decoded were consumed.
    pub fn take_bad_line(&mut self, id: StreamId) -> Option<u64> {
        self.get_mut(id).ok()?.input.bad_line.take()
    }

    pub fn set_encoding(&mut self, id: StreamId, encoding: Encoding) {
        if let Ok(stream) = self.get_mut(id) {
            stream.set_encoding(encoding);
        }
    }
}

/// The ways of reading that may have to wait. They are for the owner of the streams to call, because
/// only it can say whether a wait should go on.
pub trait ReadStreams {
    fn streams(&mut self) -> &mut Streams;

    /// A clock that never goes back, for timeouts. One that stands still sets none off.
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    /// Runs between the slices of a wait. An error ends the wait, and no input is lost.
    fn while_waiting(&mut self) -> Result<()>;

    /// Appends to [`Streams::text`], waiting if need be. Returns `false` at the end of the input.
    fn fill(&mut self, id: StreamId) -> Result<bool> {
        loop {
            let stream = self.streams().get_mut(id)?;
            if stream.input.decode(stream.encoding, stream.uses_crlf) {
                return Ok(true);
            }
            if stream.input.exhausted {
                return Ok(false);
            }
            self.read_device(id)?;
        }
    }

    /// Waits for more bytes, or for the end of the input.
    fn read_device(&mut self, id: StreamId) -> Result<()> {
        let streams = self.streams();
        if streams.get(id)?.input.bytes().len() > streams.memory_limit {
            return Err(Error::out_of_memory());
        }
        let earlier =
            if let Pause::Allowed(since) = &mut streams.pause { since.take() } else { None };
        let is_users = id == streams.role(Role::UserInput) || id == StreamId::STANDARD_INPUT;
        if is_users && earlier.is_none() {
            streams.prompt_user(id)?;
        }
        let timeout = streams.get(id)?.timeout;
        let since = earlier.unwrap_or_else(|| self.now());
        let deadline = timeout.map(|timeout| since.saturating_add(timeout));
        // A device that does not block at all could only be asked again and again.
        let may_pause = matches!(self.streams().pause, Pause::Allowed(_));
        let is_wait = |error: &std::io::Error| {
            error.kind() == ErrorKind::Interrupted
                || error.kind() == ErrorKind::WouldBlock && may_pause
        };
        loop {
            let stream = self.streams().get_mut(id)?;
            match stream.read_device() {
                Ok(()) => break,
                Err(error) if is_wait(&error) => {
                    let culprit = stream.term();
                    if deadline.is_some_and(|deadline| self.now() >= deadline) {
                        return Err(Error::formal(
                            "timeout_error",
                            vec!["read".into(), culprit.into()],
                        ));
                    }
                    self.while_waiting()?;
                    if let Pause::Allowed(_) = self.streams().pause {
                        self.streams().pause = Pause::Taken(since);
                        return Err(Error::resource("input"));
                    }
                }
                Err(error) => return Err(stream.fault("read", &error)),
            }
        }
        if self.streams().get(id)?.is_terminal {
            // The terminal has echoed the line, whether or not the program reads all of it.
            self.streams().console_column = 0;
        }
        Ok(())
    }

    fn at_end(&mut self, id: StreamId) -> Result<bool> {
        while self.streams().get(id)?.input.bytes().is_empty() {
            if self.streams().get(id)?.input.exhausted {
                return Ok(true);
            }
            self.read_device(id)?;
        }
        Ok(false)
    }

    #[inline]
    fn peek_char(&mut self, id: StreamId) -> Result<Option<char>> {
        if self.streams().text(id).is_empty() && !self.fill(id)? {
            self.streams().check_not_past_end(id)?;
        }
        Ok(self.streams().text(id).chars().next())
    }

    #[inline]
    fn read_char(&mut self, id: StreamId) -> Result<Option<char>> {
        let stream = self.streams().get_mut(id)?;
        if id != StreamId::STANDARD_INPUT
            && let Some(plain) = stream.input.take_plain(stream.encoding, &mut stream.position)
        {
            return Ok(Some(plain));
        }
        let found = self.peek_char(id)?;
        match found {
            Some(character) => self.streams().consume(id, character.len_utf8()),
            None => self.streams().pass_end(id)?,
        }
        Ok(found)
    }

    /// Buffers text up to the first character that `is_wanted`, and returns it with its offset in
    /// [`Streams::text`]. `None` leaves all the remaining input buffered.
    fn find_char(
        &mut self,
        id: StreamId,
        mut is_wanted: impl FnMut(char) -> bool,
    ) -> Result<Option<(usize, char)>> {
        let mut searched = 0;
        loop {
            let text = self.streams().text(id);
            if let Some((at, found)) = text[searched..].char_indices().find(|it| is_wanted(it.1)) {
                return Ok(Some((searched + at, found)));
            }
            searched = text.len();
            if !self.fill(id)? {
                return Ok(None);
            }
        }
    }

    /// The next line without its ending, or `None` at the end of the input.
    fn read_line(&mut self, id: StreamId) -> Result<Option<String>> {
        let newline = self.find_char(id, |character| character == '\n')?;
        let streams = self.streams();
        let mut line = streams.take(id, newline.map_or(streams.text(id).len(), |(at, _)| at + 1));
        if line.is_empty() {
            return self.streams().pass_end(id).map(|()| None);
        }
        if let Some(bare) = line.strip_suffix('\n') {
            line.truncate(bare.strip_suffix('\r').unwrap_or(bare).len());
        }
        Ok(Some(line))
    }

    fn peek_byte(&mut self, id: StreamId) -> Result<Option<u8>> {
        if self.at_end(id)? {
            self.streams().check_not_past_end(id)?;
        }
        Ok(self.streams().get(id)?.input.bytes().first().copied())
    }

    fn read_byte(&mut self, id: StreamId) -> Result<Option<u8>> {
        let Some(byte) = self.peek_byte(id)? else {
            return self.streams().pass_end(id).map(|()| None);
        };
        let stream = self.streams().get_mut(id)?;
        stream.input.skip_bytes(1);
        stream.count_byte(byte);
        Ok(Some(byte))
    }

    /// Waits for the end of the command behind a stream that is about to be closed, if it has one.
    fn wait_for_command(&mut self, id: StreamId) -> Result<()> {
        loop {
            let stream = self.streams().get_mut(id)?;
            if !matches!(stream.device, Device::Command(_)) {
                return Ok(());
            }
            stream.flush()?;
            let Device::Command(process) = &mut stream.device else { return Ok(()) };
            if !matches!(process.wait(), Ok(None)) {
                let Some((program, ending)) = process.failure() else { return Ok(()) };
                let (name, code) = ending.parts();
                let status = Part::Compound(name, vec![code.into()]);
                let program = program.to_string_lossy().into_owned();
                return Err(Error::formal("process_error", vec![program.into(), status]));
            }
            self.while_waiting()?;
        }
    }
}

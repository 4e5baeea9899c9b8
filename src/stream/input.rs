//! The buffers of an input stream: bytes as they came, and a window of text decoded from them.
//!
//! The bytes stay until their text is consumed. So the window can be thrown away at any point, to
//! read bytes or to change the encoding, and a bad byte is only reported once it has been passed.
//!
//! Invariant: `text[text_start..]` is the decoding of the bytes from `raw_start` on.

use std::collections::VecDeque;
use std::io::{self, Read};

use encoding_rs::{Decoder, DecoderResult};

use super::single::guarded;
use super::{Encoding, Position};

const FIRST_READ: usize = 512;
const USUAL_READ: usize = 32 << 10;

/// A character of the window that stands for other bytes than its own encoding.
struct Irregular {
    at: usize,
    character: char,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Input {
    raw: Vec<u8>,
    raw_start: usize,
    raw_decoded: usize,
    text: String,
    text_start: usize,
    irregular: VecDeque<Irregular>,
    decoder: Option<Decoder>,
    /// A carriage return ended the last chunk, and a line feed may follow.
    held_return: bool,
    read_size: usize,
    /// The device has reported its end.
    pub exhausted: bool,
    /// The decoder has been told of the end.
    finished: bool,
    /// The end has been handed to the program.
    pub past_end: bool,
    pub bad_line: Option<u64>,
}

impl Input {
    #[inline]
    pub fn text(&self) -> &str {
        &self.text[self.text_start..]
    }

    pub fn bytes(&self) -> &[u8] {
        &self.raw[self.raw_start..]
    }

    /// Reads once from the device, asking for at least as much as is buffered already.
    pub fn read_from(&mut self, device: &mut dyn Read) -> io::Result<()> {
        self.raw.drain(..self.raw_start);
        self.raw_decoded -= self.raw_start;
        self.raw_start = 0;
        self.read_size = (self.read_size * 4).clamp(FIRST_READ, USUAL_READ);
        let kept = self.raw.len();
        self.raw.resize(kept + self.read_size.max(kept), 0);
        let result = guarded(|| device.read(&mut self.raw[kept..]));
        self.raw.truncate(kept + *result.as_ref().unwrap_or(&0));
        self.exhausted = result? == 0;
        Ok(())
    }

    /// Decodes the bytes that are waiting, and says whether the window grew.
    pub fn decode(&mut self, encoding: Encoding, joins_crlf: bool) -> bool {
        if self.finished || (self.raw_decoded == self.raw.len() && !self.exhausted) {
            return false;
        }
        self.text.drain(..self.text_start);
        self.irregular.iter_mut().for_each(|odd| odd.at -= self.text_start);
        self.text_start = 0;
        let before = self.text.len();
        if self.decoder.is_none() {
            self.decoder = encoding.decoder();
        }
        let mut piece = String::new();
        loop {
            let waiting = &self.raw[self.raw_decoded..];
            piece.clear();
            let (result, used) = match &mut self.decoder {
                Some(decoder) => {
                    piece.reserve(waiting.len().min(USUAL_READ) + 16);
                    decoder.decode_to_string_without_replacement(
                        waiting,
                        &mut piece,
                        self.exhausted,
                    )
                }
                None => {
                    piece.push_str(&encoding_rs::mem::decode_latin1(waiting));
                    (DecoderResult::InputEmpty, waiting.len())
                }
            };
            self.raw_decoded += used;
            self.append(&piece, encoding, joins_crlf);
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(bytes, _) => {
                    self.release_return();
                    self.push_irregular(char::REPLACEMENT_CHARACTER, bytes.into());
                }
            }
        }
        if self.exhausted {
            self.finished = true;
            self.release_return();
        }
        self.text.len() > before
    }

    fn append(&mut self, mut piece: &str, encoding: Encoding, joins_crlf: bool) {
        while !piece.is_empty() {
            if self.held_return && piece.starts_with('\n') {
                self.held_return = false;
                self.push_irregular('\n', encoding.byte_length("\r\n"));
                piece = &piece[1..];
            }
            self.release_return();
            let Some((line, rest)) = joins_crlf.then(|| piece.split_once('\r')).flatten() else {
                return self.text.push_str(piece);
            };
            self.text.push_str(line);
            self.held_return = true;
            piece = rest;
        }
    }

    fn release_return(&mut self) {
        if std::mem::take(&mut self.held_return) {
            self.text.push('\r');
        }
    }

    fn push_irregular(&mut self, character: char, bytes: usize) {
        self.irregular.push_back(Irregular { at: self.text.len(), character, bytes });
        self.text.push(character);
    }

    /// Passes over the first `length` bytes of the window.
    #[inline]
    pub fn consume(&mut self, length: usize, encoding: Encoding, position: &mut Position) {
        let end = self.text_start + length;
        let passed = &self.text[self.text_start..end];
        let mut bytes = encoding.byte_length(passed);
        while let Some(odd) = self.irregular.front().filter(|odd| odd.at < end) {
            bytes =
                bytes + odd.bytes - encoding.byte_length(odd.character.encode_utf8(&mut [0; 4]));
            if odd.character != '\n' && self.bad_line.is_none() {
                let lines = self.text[self.text_start..odd.at].matches('\n').count();
                self.bad_line = Some(position.line + lines as u64);
            }
            self.irregular.pop_front();
        }
        position.advance(passed);
        position.bytes += bytes as u64;
        self.raw_start += bytes;
        self.text_start = end;
    }

    /// Consumes the next character if it is printable and came as one byte.
    #[inline]
    pub fn take_plain(&mut self, encoding: Encoding, position: &mut Position) -> Option<char> {
        let byte = *self.text.as_bytes().get(self.text_start)?;
        if !(b' '..=b'~').contains(&byte) || encoding != Encoding::Utf8 {
            return None;
        }
        self.text_start += 1;
        self.raw_start += 1;
        position.chars += 1;
        position.column += 1;
        position.bytes += 1;
        Some(byte.into())
    }

    #[inline]
    pub fn skip_bytes(&mut self, count: usize) {
        self.raw_start += count;
        self.forget_text();
    }

    /// Empties the window, so that the next text is decoded afresh.
    #[inline]
    pub fn forget_text(&mut self) {
        self.text.clear();
        self.text_start = 0;
        self.irregular.clear();
        self.decoder = None;
        self.held_return = false;
        self.finished = false;
        self.raw_decoded = self.raw_start;
    }
}

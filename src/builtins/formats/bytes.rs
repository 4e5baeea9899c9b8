//! Text as the bytes that hashes and encodings work on.

use std::borrow::Cow;

use crate::builtins::Argument;
use crate::builtins::options::choice;
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::term::Term;

#[derive(Clone, Copy)]
pub enum Coding {
    Utf8,
    /// A byte for each character.
    Octet,
}

impl Argument for Coding {
    fn take(m: &Machine, term: Term) -> Result<Coding> {
        let names =
            [("utf8", Coding::Utf8), ("octet", Coding::Octet), ("iso_latin_1", Coding::Octet)];
        choice(m, term, "encoding", &names)
    }
}

impl Coding {
    pub fn encode(self, text: &str) -> Result<Cow<'_, [u8]>> {
        let byte = |c| u8::try_from(c).map_err(|_| Error::representation("encoding"));
        match self {
            Coding::Utf8 => Ok(text.as_bytes().into()),
            Coding::Octet => text.chars().map(byte).collect::<Result<Vec<u8>>>().map(Cow::from),
        }
    }

    /// A byte that is not part of a UTF-8 sequence stands for the character with that code.
    pub fn decode(self, bytes: &[u8]) -> String {
        let characters = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect::<String>();
        match self {
            Coding::Octet => characters(bytes),
            Coding::Utf8 => bytes
                .utf8_chunks()
                .map(|chunk| chunk.valid().to_owned() + &characters(chunk.invalid()))
                .collect(),
        }
    }
}

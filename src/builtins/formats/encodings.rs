//! Base 64 and percent-encoding.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{DecodeError, Engine, alphabet};
use percent_encoding::{percent_decode_str, percent_encode_byte};

use super::bytes::Coding;
use crate::builtins::options::choice;
use crate::error::{Error, Part, Result};
use crate::machine::{Machine, Text};
use crate::term::Term;

fn engine(m: &Machine, charset: Term, is_padded: bool) -> Result<GeneralPurpose> {
    let alphabets = [("classic", &alphabet::STANDARD), ("url", &alphabet::URL_SAFE)];
    let padding = match is_padded {
        true => DecodePaddingMode::RequireCanonical,
        false => DecodePaddingMode::RequireNone,
    };
    let config = GeneralPurposeConfig::new()
        .with_encode_padding(is_padded)
        .with_decode_padding_mode(padding)
        .with_decode_allow_trailing_bits(true);
    Ok(GeneralPurpose::new(choice(m, charset, "charset", &alphabets)?, config))
}

builtins! {
    /// '$base64_encode'(+Plain, +Encoding, +Charset, +IsPadded, -String) is det.
    /// String is the bytes of Plain in base 64.
    fn base64_encode(m: &mut Machine, plain: Text, coding: Coding, charset: Term, is_padded: bool, string: Term) -> Result<bool> {
        let encoded = engine(m, charset, is_padded)?.encode(coding.encode(m.text(&plain))?);
        m.unify_new_string(string, &encoded)
    }

    /// '$base64_decode'(+Encoded, +Encoding, +Charset, +IsPadded, -String) is semidet.
    /// Fails if the length of Encoded is wrong, and raises a syntax error for a foreign character.
    fn base64_decode(m: &mut Machine, encoded: Text, coding: Coding, charset: Term, is_padded: bool, string: Term) -> Result<bool> {
        let text = m.text(&encoded);
        if is_padded && !text.len().is_multiple_of(4) {
            return Ok(false);
        }
        let stray = match engine(m, charset, is_padded)?.decode(text) {
            Ok(bytes) => return m.unify_new_string(string, &coding.decode(&bytes)),
            Err(DecodeError::InvalidByte(_, byte)) => byte,
            Err(DecodeError::InvalidPadding) => b'=',
            Err(_) => return Ok(false),
        };
        let culprit = Part::Compound("base64_char", vec![Part::Var, i64::from(stray).into()]);
        Err(Error::formal("syntax_error", vec![culprit]))
    }

    /// '$percent_encode'(+Text, +Kept, +Encoding, -Atom) is det.
    /// Escapes all but ASCII letters and digits, `-._~` and the characters of Kept. If Encoding is
    /// `none`, the characters beyond ASCII are kept too.
    fn percent_encode(m: &mut Machine, text: Text, kept: Text, coding: Term, atom: Term) -> Result<bool> {
        let codings = [("utf8", Some(Coding::Utf8)), ("iso_latin_1", Some(Coding::Octet)), ("none", None)];
        let (coding, kept) = (choice(m, coding, "encoding", &codings)?, m.text(&kept));
        let mut encoded = String::new();
        for c in m.text(&text).chars() {
            let is_kept = c.is_ascii_alphanumeric() || "-._~".contains(c) || kept.contains(c);
            if is_kept || coding.is_none() && !c.is_ascii() {
                encoded.push(c);
            } else {
                let mut buffer = [0; 4];
                let bytes = coding.unwrap_or(Coding::Utf8).encode(c.encode_utf8(&mut buffer))?;
                encoded.extend(bytes.iter().copied().map(percent_encode_byte));
            }
        }
        m.unify_new_atom(atom, &encoded)
    }

    /// '$percent_decode'(+Text, -Atom) is det.
    /// Reads the escapes as UTF-8, or else as ISO Latin 1. A stray `%` stays.
    fn percent_decode(m: &mut Machine, text: Text, atom: Term) -> Result<bool> {
        let bytes: Vec<u8> = percent_decode_str(m.text(&text)).collect();
        m.unify_new_atom(atom, &Coding::Utf8.decode(&bytes))
    }
}

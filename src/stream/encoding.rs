//! The encodings a stream can have, by their Prolog names.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Encoding {
    Utf8,
    Utf16Be,
    Utf16Le,
    Latin1,
    Ascii,
    /// Each byte is the character with that code.
    Octet,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Encoding> {
        Some(match name {
            "utf8" | "utf-8" | "UTF-8" | "text" | "default" | "wchar_t" => Encoding::Utf8,
            "utf16be" | "unicode_be" | "UTF-16BE" => Encoding::Utf16Be,
            "utf16le" | "unicode_le" | "UTF-16LE" => Encoding::Utf16Le,
            "iso_latin_1" | "iso-8859-1" | "ISO-8859-1" => Encoding::Latin1,
            "ascii" => Encoding::Ascii,
            "octet" => Encoding::Octet,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Encoding::Utf8 => "utf8",
            Encoding::Utf16Be => "utf16be",
            Encoding::Utf16Le => "utf16le",
            Encoding::Latin1 => "iso_latin_1",
            Encoding::Ascii => "ascii",
            Encoding::Octet => "octet",
        }
    }

    /// The last of the characters that it can encode.
    pub fn highest(self) -> char {
        match self {
            Encoding::Utf8 | Encoding::Utf16Be | Encoding::Utf16Le => char::MAX,
            Encoding::Latin1 | Encoding::Octet => '\u{ff}',
            Encoding::Ascii => '\x7f',
        }
    }

    pub fn is_unicode(self) -> bool {
        self.decoder().is_some()
    }

    /// The text of a complete run of bytes. Bad ones become U+FFFD.
    pub fn decode(self, bytes: &[u8]) -> String {
        self.decode_checked(bytes).0.into_owned()
    }

    /// As `decode`, and whether there were bad bytes.
    pub fn decode_checked(self, bytes: &[u8]) -> (std::borrow::Cow<'_, str>, bool) {
        match self.decoder() {
            Some(decoder) => decoder.encoding().decode_without_bom_handling(bytes),
            None => (encoding_rs::mem::decode_latin1(bytes), false),
        }
    }

    /// `None` where a byte is a character.
    pub(super) fn decoder(self) -> Option<encoding_rs::Decoder> {
        let encoding = match self {
            Encoding::Utf8 => encoding_rs::UTF_8,
            Encoding::Utf16Be => encoding_rs::UTF_16BE,
            Encoding::Utf16Le => encoding_rs::UTF_16LE,
            Encoding::Latin1 | Encoding::Ascii | Encoding::Octet => return None,
        };
        Some(encoding.new_decoder_without_bom_handling())
    }

    /// The encoding that a byte-order mark at the start of `bytes` names, and the mark's length.
    pub fn of_mark(bytes: &[u8]) -> Option<(Encoding, usize)> {
        let (encoding, length) = encoding_rs::Encoding::for_bom(bytes)?;
        Some((Encoding::named(encoding.name())?, length))
    }

    #[inline]
    pub(super) fn byte_length(self, text: &str) -> usize {
        match self {
            Encoding::Utf8 => text.len(),
            Encoding::Utf16Be | Encoding::Utf16Le => 2 * text.encode_utf16().count(),
            Encoding::Latin1 | Encoding::Ascii | Encoding::Octet => text.chars().count(),
        }
    }

    pub(super) fn can_encode(self, character: char) -> bool {
        self.encode(character.encode_utf8(&mut [0; 4]), &mut Vec::new())
    }

    /// Appends `text`, or stops at the first character that cannot be encoded and returns `false`.
    #[inline]
    pub fn encode(self, text: &str, bytes: &mut Vec<u8>) -> bool {
        match self {
            Encoding::Utf8 => bytes.extend_from_slice(text.as_bytes()),
            Encoding::Utf16Be => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            Encoding::Utf16Le => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            Encoding::Latin1 | Encoding::Ascii | Encoding::Octet => {
                for character in text.chars() {
                    match u8::try_from(character) {
                        Ok(byte) if byte.is_ascii() || self != Encoding::Ascii => bytes.push(byte),
                        _ => return false,
                    }
                }
            }
        }
        true
    }
}

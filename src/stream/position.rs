//! Where a stream stands: characters, lines, columns and bytes.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Position {
    pub chars: u64,
    /// Counts from 1.
    pub line: u64,
    /// Counts from 0.
    pub column: u64,
    pub bytes: u64,
}

impl Position {
    pub const START: Position = Position { chars: 0, line: 1, column: 0, bytes: 0 };

    /// Moves over `text`. The byte count depends on the encoding, and is left to the caller.
    #[inline]
    pub fn advance(&mut self, text: &str) {
        for byte in text.bytes() {
            // Only the first byte of a character counts.
            if byte & 0xC0 == 0x80 {
                continue;
            }
            self.chars += 1;
            match byte {
                b' '.. => self.column += 1,
                b'\n' => (self.line, self.column) = (self.line + 1, 0),
                b'\r' => self.column = 0,
                b'\t' => self.column = (self.column | 7) + 1,
                0x08 => self.column = self.column.saturating_sub(1),
                _ => self.column += 1,
            }
        }
    }
}

/// The column reached by writing `text` from `column`.
pub fn column_after(column: u64, text: &str) -> u64 {
    let mut position = Position { column, ..Position::START };
    position.advance(text);
    position.column
}

//! Compares what a query gave with what its fixture expects.
//!
//! Trailing blanks, the numbers of variables and a `false` after the last answer do not count.
//! Nor do brackets around `'.'`, which fixtures written before it became an operator lack.

/// Stands for any further answers.
pub const MORE: &str = "...";
/// How many answers beyond those expected are looked at, so that an endless query ends.
const SPARE_ANSWERS: usize = 50;

/// The lines that follow a query, in the form in which they are compared and blessed.
pub struct Lines(pub Vec<String>);

/// `_123` and `_G123` become `_`.
fn without_variable_numbers(line: &str) -> String {
    let is_name_char = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = line.split_inclusive(|c| !is_name_char(c)).flat_map(|piece| {
        let (word, rest) = piece.split_at(piece.trim_end_matches(|c| !is_name_char(c)).len());
        let digits = word.strip_prefix("_G").or_else(|| word.strip_prefix('_')).unwrap_or_default();
        let numbered = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        [if numbered { "_" } else { word }, rest]
    });
    pieces.collect()
}

/// `('.')` becomes `'.'`. A blank before it goes too, as only the bracket may need one.
pub fn without_dot_brackets(line: &str) -> String {
    line.replace("('.')", "'.'").replace(" '.'", "'.'")
}

/// An answer's last line without the ` ;` or `.` that ends it.
pub fn unterminated(line: &str) -> Option<&str> {
    line.strip_suffix(" ;").or_else(|| line.strip_suffix('.')).map(str::trim_end)
}

impl Lines {
    pub fn new(text: &str) -> Lines {
        let plain = |line: &str| {
            // A line of output must not pass for the next query, or for the end of a page's block.
            let indent = if line.starts_with("?-") || line.starts_with("```") { " " } else { "" };
            format!("{indent}{}", without_variable_numbers(line.trim_end()))
        };
        let mut lines: Vec<String> = text.trim_end().lines().map(plain).collect();
        if let [.., answer, last] = &mut lines[..]
            && last == "false."
            && let Some(bare) = answer.strip_suffix(" ;")
        {
            let gap = if bare.ends_with(|c| "+-*/\\^<>=~:.?@#&$".contains(c)) { " " } else { "" };
            *answer = format!("{bare}{gap}.");
            lines.pop();
        }
        Lines(lines)
    }

    /// The lines before a final `...`.
    fn before_more(&self) -> Option<&[String]> {
        self.0.split_last().filter(|(last, _)| *last == MORE).map(|(_, before)| before)
    }

    /// How many answers to ask for.
    pub fn answers_wanted(&self) -> usize {
        let listed = self.0.iter().filter(|line| line.ends_with(" ;")).count();
        if self.before_more().is_some() { listed.max(1) } else { listed + SPARE_ANSWERS }
    }

    pub fn allow(&self, actual: &Lines) -> bool {
        self.with_bare_dots().allow_as_written(&actual.with_bare_dots())
    }

    fn with_bare_dots(&self) -> Lines {
        Lines(self.0.iter().map(|line| without_dot_brackets(line)).collect())
    }

    fn allow_as_written(&self, actual: &Lines) -> bool {
        let Some([before @ .., last]) = self.before_more() else { return self.0 == actual.0 };
        let own = actual.0.get(before.len()).and_then(|line| unterminated(line));
        actual.0.starts_with(before) && own.is_some() && own == unterminated(last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(expected: &str, actual: &str) -> bool {
        Lines::new(expected).allow(&Lines::new(actual))
    }

    #[test]
    fn a_final_false_and_variable_numbers_are_ignored() {
        assert!(allows("X = 1.", "X = 1 ;\nfalse.\n"));
        assert!(allows("X = @@ ;\nfalse.", "X = @@ .\n"));
        assert!(allows("f(_G1,_22)  \r\ntrue.", "f(_7,_8)\ntrue.\n"));
        assert!(!allows("a_1\ntrue.", "a_2\ntrue.\n"));
        assert!(!allows("X = 1.", "X = 1 ;\nX = 2.\n"));
        assert!(!allows("true.", "false.\n"));
        assert!(!allows("", "true.\n"));
    }

    #[test]
    fn the_dot_may_be_with_or_without_brackets() {
        assert!(allows("X = '.' ;\nX = a/'.'.", "X = ('.') ;\nX = a/('.').\n"));
        assert!(allows("X = ('.').", "X = ('.').\n"));
        assert!(allows("X = '.' ;\n...", "X = ('.').\n"));
        assert!(!allows("X = '.'.", "X = f('.').\n"));
    }

    #[test]
    fn dots_stand_only_for_further_answers() {
        assert!(allows("X = 1 ;\n...", "X = 1 ;\n...\n"));
        assert!(allows("X = 1 ;\n...", "X = 1.\n"));
        assert!(!allows("X = 1 ;\n...", "X = 12 ;\n...\n"));
        assert!(!allows("X = 1 ;\nX = 2 ;\n...", "X = 1.\n"));
        assert!(!allows("...", "false.\n"));
    }
}

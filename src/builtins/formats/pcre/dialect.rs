//! Rewrites a pattern from PCRE's dialect into that of `fancy-regex`.
//!
//! The two look alike but differ: in PCRE `\w` and `\b` are ASCII, `$` also matches before a final
//! newline, and `[` or `&&` in a class is plain text. All groups come out numbered, and their names
//! are kept here, because PCRE lets a pattern refer to a named group by number.

use super::settings::{Newline, Syntax};

type Result<T> = std::result::Result<T, &'static str>;

/// What is known of the text to be searched. It lets `$` and `\b` be written without look-around
/// where that means the same, and a pattern without look-around runs in linear time.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Subject {
    pub has_final_newline: bool,
    pub is_unicode: bool,
    pub not_line_start: bool,
    pub not_line_end: bool,
}

const NEVER: &str = r"(?:[^\s\S])";
const WORD: &str = "[0-9A-Za-z_]";
const HORIZONTAL: &str = r"\t\x20\xA0\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}";
const VERTICAL: &str = r"\n-\r\x85\x{2028}\x{2029}";

/// The name of each group, from group 1.
pub type Names = Vec<Option<String>>;

/// A name may be used before its group, so this takes the names that an earlier call gave.
pub fn rewrite(
    pattern: &str,
    syntax: Syntax,
    subject: Subject,
    known: Option<&Names>,
) -> Result<(String, Names)> {
    let mut rewriter =
        Rewriter { rest: pattern, syntax, outer: Vec::new(), subject, known, names: Vec::new() };
    let mut body = String::new();
    while let Some(c) = rewriter.next() {
        body += &if syntax.literal { literal(c) } else { rewriter.item(c)? };
    }
    if !rewriter.outer.is_empty() {
        return Err("missing closing parenthesis");
    }
    let flags = [(syntax.caseless, "(?i)"), (syntax.lazy, "(?U)")];
    let flags: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
    let end = if syntax.end_anchored { r"\z" } else { "" };
    Ok((format!("{flags}(?:{body}){end}"), rewriter.names))
}

fn literal(c: char) -> String {
    if c.is_ascii_alphanumeric() { c.into() } else { format!(r"\x{{{:X}}}", u32::from(c)) }
}

enum Escape {
    Character(char),
    Class(String),
}

struct Rewriter<'a> {
    rest: &'a str,
    syntax: Syntax,
    /// For each open group, the settings outside it and the text that closes it.
    outer: Vec<(Syntax, &'static str)>,
    subject: Subject,
    known: Option<&'a Names>,
    names: Names,
}

impl<'a> Rewriter<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let first = characters.next();
        self.rest = characters.as_str();
        first
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> Result<&'a str> {
        let (inside, rest) = self.rest.split_once(end).ok_or("missing terminator")?;
        self.rest = rest;
        Ok(inside)
    }

    fn until_or_all(&mut self, end: &str) -> &'a str {
        self.until(end).unwrap_or_else(|_| std::mem::take(&mut self.rest))
    }

    fn digits(&mut self, radix: u32, most: usize) -> &'a str {
        let count = self.rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let (digits, rest) = self.rest.split_at(count);
        self.rest = rest;
        digits
    }

    fn item(&mut self, c: char) -> Result<String> {
        Ok(match c {
            ' ' | '\t'..='\r' if self.syntax.extended => String::new(),
            '#' if self.syntax.extended => {
                self.until_or_all("\n");
                String::new()
            }
            '\\' => self.escape()?,
            '[' => self.class()?,
            '(' => self.group()?,
            ')' => {
                let (syntax, end) = self.outer.pop().ok_or("unmatched closing parenthesis")?;
                self.syntax = syntax;
                end.into()
            }
            '{' if self.is_count() => format!("{{{}}}", self.until("}")?),
            '*' | '+' | '?' | '|' => c.into(),
            '.' if self.syntax.dotall => "(?s:.)".into(),
            '.' => self.not_newline(),
            '^' => self.line_start(),
            '$' => self.line_end(),
            _ => literal(c),
        })
    }

    fn is_count(&self) -> bool {
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        self.rest.split_once('}').is_some_and(|(inside, _)| {
            let (least, most) = inside.split_once(',').unwrap_or((inside, ""));
            !least.is_empty() && is_digits(least) && is_digits(most)
        })
    }

    fn newline(&self) -> String {
        match self.syntax.newline {
            Newline::Lf => r"\n".into(),
            Newline::Cr => r"\r".into(),
            Newline::Nul => r"\x00".into(),
            Newline::CrLf => r"\r\n".into(),
            Newline::AnyCrLf => r"\r\n|\r|\n".into(),
            Newline::Any => format!(r"\r\n|[{VERTICAL}]"),
        }
    }

    fn not_newline(&self) -> String {
        match self.syntax.newline {
            Newline::Lf => r"[^\n]".into(),
            _ => format!("(?:(?!{})(?s:.))", self.newline()),
        }
    }

    fn is_plain(&self) -> bool {
        self.syntax.newline == Newline::Lf && !self.subject.has_final_newline
    }

    fn line_start(&self) -> String {
        let first = if self.subject.not_line_start { NEVER } else { r"\A" };
        match self.syntax.multiline {
            false => first.into(),
            true if self.is_plain() && !self.subject.not_line_start => "(?m:^)".into(),
            true => format!(r"(?:{first}|(?<={})(?!\z))", self.newline()),
        }
    }

    fn line_end(&self) -> String {
        match (self.syntax.multiline, self.subject.not_line_end) {
            (true, false) if self.syntax.newline == Newline::Lf => "(?m:$)".into(),
            (true, false) => format!(r"(?={}|\z)", self.newline()),
            (true, true) => format!("(?={})", self.newline()),
            (false, true) => NEVER.into(),
            (false, false) if self.syntax.dollar_end_only => r"\z".into(),
            (false, false) => self.last_line_end(),
        }
    }

    fn last_line_end(&self) -> String {
        if self.is_plain() { r"\z".into() } else { format!(r"(?=(?:{})?\z)", self.newline()) }
    }

    /// The number of the group that a name, a number or a signed distance refers to.
    fn group_number(&self, reference: &str) -> Result<usize> {
        let opened = self.names.len();
        let number = match (reference.parse::<isize>(), self.known) {
            (Ok(back @ ..0), _) => (opened + 1).checked_add_signed(back).filter(|&it| it > 0),
            (Ok(ahead), _) if reference.starts_with('+') => opened.checked_add_signed(ahead),
            (Ok(number), _) => Some(number as usize),
            (Err(_), None) => Some(1),
            (Err(_), Some(names)) => {
                names.iter().position(|name| name.as_deref() == Some(reference)).map(|at| at + 1)
            }
        };
        let number = number.filter(|&it| self.known.is_none_or(|names| it <= names.len()));
        number.ok_or("reference to non-existent subpattern")
    }

    fn back_reference(&self, reference: &str) -> Result<String> {
        Ok(format!(r"\k<{}>", self.group_number(reference)?))
    }

    fn subroutine(&self, reference: &str) -> Result<String> {
        Ok(format!(r"\g<{}>", self.group_number(reference)?))
    }

    /// The name in `{name}`, `<name>` or `'name'`.
    fn bracketed(&mut self) -> Result<&'a str> {
        match self.next() {
            Some('{') => self.until("}"),
            Some('<') => self.until(">"),
            Some('\'') => self.until("'"),
            _ => Err("a bracketed name or number is expected"),
        }
    }

    fn escape(&mut self) -> Result<String> {
        let after_backslash = self.rest;
        let c = self.next().ok_or(r"\ at end of pattern")?;
        let has_ascii_words = self.subject.is_unicode && !self.syntax.unicode_classes;
        Ok(match c {
            'Q' => self.until_or_all(r"\E").chars().map(literal).collect(),
            'E' => String::new(),
            'b' if has_ascii_words => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
            'B' if has_ascii_words => format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
            'A' | 'z' | 'b' | 'B' | 'G' | 'K' => format!(r"\{c}"),
            'Z' => self.last_line_end(),
            'N' => self.not_newline(),
            'R' if self.syntax.ascii_line_breaks => r"(?>\r\n|\r|\n)".into(),
            'R' => format!(r"(?>\r\n|[{VERTICAL}])"),
            'g' if self.rest.starts_with(['<', '\'']) => {
                self.bracketed().and_then(|name| self.subroutine(name))?
            }
            'g' if !self.rest.starts_with('{') => {
                let sign = if self.skip("-") { "-" } else { "" };
                let reference = format!("{sign}{}", self.digits(10, 5));
                self.back_reference(&reference)?
            }
            'g' | 'k' => self.bracketed().and_then(|name| self.back_reference(name))?,
            _ => {
                self.rest = after_backslash;
                // A number above 9 is a character in octal, unless there are that many groups.
                let digits = self.digits(10, 5);
                let is_group = |number: usize| number <= self.names.len().max(9);
                if c != '0' && digits.parse().is_ok_and(is_group) {
                    return self.back_reference(digits);
                }
                self.rest = after_backslash;
                match self.character_escape()? {
                    Escape::Character(c) => literal(c),
                    Escape::Class(class) => class,
                }
            }
        })
    }

    /// An escape that may also stand in a class.
    fn character_escape(&mut self) -> Result<Escape> {
        let coded = |digits: &str, radix| {
            let code = u32::from_str_radix(digits, radix).ok().and_then(char::from_u32);
            code.map(Escape::Character).ok_or("invalid character code")
        };
        if self.rest.starts_with(|c: char| c.is_digit(8)) {
            return coded(self.digits(8, 3), 8);
        }
        let c = self.next().ok_or(r"\ at end of pattern")?;
        let class = |members: &str| {
            let negation = if c.is_ascii_uppercase() { "^" } else { "" };
            Ok(Escape::Class(format!("[{negation}{members}]")))
        };
        Ok(Escape::Character(match c {
            'd' | 'D' | 's' | 'S' if self.syntax.unicode_classes => {
                return Ok(Escape::Class(format!(r"\{c}")));
            }
            'w' | 'W' if self.syntax.unicode_classes => return class(r"\p{L}\p{N}_"),
            'd' | 'D' => return class("0-9"),
            'w' | 'W' => return class("0-9A-Za-z_"),
            's' | 'S' => return class(r"\t-\r\x20"),
            'h' | 'H' => return class(HORIZONTAL),
            'v' | 'V' => return class(VERTICAL),
            'p' | 'P' => {
                let name = match self.skip("{") {
                    true => self.until("}")?.replace("L&", "LC"),
                    false => self.next().into_iter().collect(),
                };
                let letter = if (c == 'P') != name.starts_with('^') { 'P' } else { 'p' };
                return Ok(Escape::Class(format!(
                    r"\{letter}{{{}}}",
                    name.trim_start_matches('^')
                )));
            }
            'x' if self.skip("{") => return coded(self.until("}")?, 16),
            'x' => return coded(&format!("0{}", self.digits(16, 2)), 16),
            'o' if self.skip("{") => return coded(self.until("}")?, 8),
            'c' => {
                let key =
                    self.next().filter(char::is_ascii).ok_or(r"\c needs an ASCII character")?;
                char::from(key.to_ascii_uppercase() as u8 ^ 0x40)
            }
            'a' => '\x07',
            'b' => '\x08',
            'e' => '\x1B',
            'f' => '\x0C',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            _ if c.is_ascii_alphabetic() => return Err(r"unrecognized character follows \"),
            _ => c,
        }))
    }

    fn class(&mut self) -> Result<String> {
        let mut class = String::from(if self.skip("^") { "[^" } else { "[" });
        let empty = class.len();
        let (mut may_start_range, mut is_in_range) = (false, false);
        loop {
            let member = match self.next().ok_or("missing terminating ] for character class")? {
                ']' if class.len() > empty => return Ok(class + "]"),
                '-' if may_start_range && !self.rest.starts_with(']') => {
                    class.push('-');
                    (may_start_range, is_in_range) = (false, true);
                    continue;
                }
                '[' if self.rest.starts_with(':') && self.rest.contains(":]") => {
                    Escape::Class(format!("[{}:]", self.until(":]")?))
                }
                '\\' if self.skip("Q") => {
                    Escape::Class(self.until_or_all(r"\E").chars().map(literal).collect())
                }
                '\\' => self.character_escape()?,
                c => Escape::Character(c),
            };
            may_start_range = matches!(member, Escape::Character(_)) && !is_in_range;
            is_in_range = false;
            class += &match member {
                Escape::Character(c) => literal(c),
                Escape::Class(members) => members,
            };
        }
    }

    fn open(&mut self, text: &str) -> Result<String> {
        self.outer.push((self.syntax, ")"));
        Ok(text.into())
    }

    fn group(&mut self) -> Result<String> {
        if self.skip("*FAIL)") || self.skip("*F)") {
            return Ok(NEVER.into());
        } else if self.rest.starts_with('*') {
            return Err("(*VERB) is not supported");
        } else if !self.skip("?") {
            if self.syntax.named_only {
                return self.open("(?:");
            }
            self.names.push(None);
            return self.open("(");
        }
        if let Some(kind) = ["=", "!", ">", "<=", "<!"].into_iter().find(|it| self.skip(it)) {
            self.open(&format!("(?{kind}"))
        } else if self.skip("#") {
            self.until(")").map(|_| String::new())
        } else if self.skip("P=") {
            self.until(")").and_then(|name| self.back_reference(name))
        } else if self.skip("R)") {
            self.subroutine("0")
        } else if self.skip("P>")
            || self.skip("&")
            || self.rest.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit())
        {
            self.until(")").and_then(|name| self.subroutine(name))
        } else if self.skip("P") || self.rest.starts_with(['<', '\'']) {
            let name = Some(self.bracketed()?.to_owned());
            if !self.syntax.duplicate_names && self.names.contains(&name) {
                return Err("two named subpatterns have the same name (PCRE2_DUPNAMES not set)");
            }
            self.names.push(name);
            self.open("(")
        } else if let Some(kind) =
            ["(?=", "(?!", "(?<=", "(?<!"].into_iter().find(|it| self.skip(it))
        {
            // A look-around that is a condition gets brackets of its own.
            self.outer.extend([(self.syntax, ")"), (self.syntax, "))")]);
            Ok(format!("(?({kind}"))
        } else if self.skip("(DEFINE)") {
            self.open("(?(DEFINE)")
        } else if self.skip("(") {
            let name = self.until(")")?.trim_matches(['<', '>', '\'']);
            self.open(&format!("(?({})", self.group_number(name)?))
        } else {
            self.flags()
        }
    }

    /// The rest of `(?i-x)` or `(?i-x:`. Only `i` and `U` are left for the engine to follow.
    fn flags(&mut self) -> Result<String> {
        let (before, mut is_on) = (self.syntax, true);
        loop {
            match self.next() {
                Some('-') => is_on = false,
                Some('i') => self.syntax.caseless = is_on,
                Some('U') => self.syntax.lazy = is_on,
                Some('m') => self.syntax.multiline = is_on,
                Some('s') => self.syntax.dotall = is_on,
                Some('x') => self.syntax.extended = is_on,
                Some('n') => self.syntax.named_only = is_on,
                Some('J') => self.syntax.duplicate_names = is_on,
                Some(end @ (':' | ')')) => {
                    if end == ':' {
                        self.outer.push((before, ")"));
                    }
                    let flags = match (self.syntax.caseless, self.syntax.lazy) {
                        (true, true) => "iU",
                        (true, false) => "i-U",
                        (false, true) => "U-i",
                        (false, false) => "-iU",
                    };
                    return Ok(format!("(?{flags}{end}"));
                }
                _ => return Err("unrecognized character after (? or (?-"),
            }
        }
    }
}

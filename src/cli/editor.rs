//! The line editor: queries of several lines, history, and completion of predicates and files.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hornbill::tooling::analysis::{TokenClass, is_name_char, tokens};
use hornbill::tooling::toplevel::{self, Session, Terminal};
use rustyline::completion::{Completer, Pair};
use rustyline::config::Configurer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::Validator;
use rustyline::{ColorMode, CompletionType, Config, Context, Helper};

use super::arguments::has_extension;
use super::highlight;
use super::lines::{Entered, LineReader};

const HISTORY_LENGTH: usize = 2000;
const LOADERS: [&str; 4] = ["consult(", "use_module(", "ensure_loaded(", "load_files("];

pub struct Editor {
    lines: LineReader<PromptHelper>,
    history: Option<PathBuf>,
}

#[derive(Default)]
struct PromptHelper {
    names: BTreeSet<String>,
    directory: PathBuf,
    /// The lines of this query that have been entered already.
    earlier: String,
    /// Once the line has been entered, it is drawn without the hint and the bracket at the cursor.
    entered: Entered,
}

/// `$HORNBILL_HISTORY`, which turns history off if empty, or else a file in the home folder.
fn history_file() -> Option<PathBuf> {
    match std::env::var_os("HORNBILL_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => {
            // `home_dir` would go on to ask the user database, which can crash a static glibc.
            let home = std::env::var_os(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
            Some(PathBuf::from(home.filter(|it| !it.is_empty())?).join(".hornbill_history"))
        }
    }
}

fn is_complete(mut text: &str) -> bool {
    while let Some(end) = toplevel::query_end(text) {
        text = &text[end..];
    }
    toplevel::is_blank(text)
}

impl Editor {
    pub fn new(terminal: Terminal) -> Result<Editor> {
        let config = Config::builder()
            .max_history_size(HISTORY_LENGTH)?
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true);
        let mut lines = LineReader::new(config.build(), terminal)?;
        let history = history_file();
        if let Some(path) = &history {
            // There is no file before the first session.
            let _ = lines.editor.load_history(path);
        }
        Ok(Editor { lines, history })
    }

    /// Whole queries, or nothing after Ctrl-C; `None` when the user leaves.
    pub fn read(&mut self, session: &mut Session) -> Result<Option<String>> {
        let colours = if session.is_coloured() { ColorMode::Enabled } else { ColorMode::Disabled };
        self.lines.editor.set_color_mode(colours);
        let (names, directory) = (session.predicate_names(), session.directory());
        let entered = self.lines.entered.clone();
        self.lines.editor.set_helper(Some(PromptHelper {
            names,
            directory,
            earlier: String::new(),
            entered,
        }));
        let mut text = String::new();
        loop {
            match self.lines.read(if text.is_empty() { "?- " } else { "|  " }) {
                Ok(lines) => self.take_query_lines(&(lines + "\n"), &mut text),
                Err(ReadlineError::Eof) if text.is_empty() => return Ok(None),
                Err(ReadlineError::Eof | ReadlineError::Interrupted) => {
                    return Ok(Some(String::new()));
                }
                Err(ReadlineError::Io(error))
                    if error.kind() == std::io::ErrorKind::InvalidData =>
                {
                    print_error!("error: the terminal sent text that is not UTF-8");
                    return Ok(Some(String::new()));
                }
                Err(error) => return Err(error.into()),
            }
            if is_complete(&text) {
                self.remember(text.trim())?;
                return Ok(Some(text));
            }
            if let Some(helper) = self.lines.editor.helper_mut() {
                helper.earlier.clone_from(&text);
            }
        }
    }

    /// Adds lines to `text` until it holds whole queries. Any more lines were pasted with those, and
    /// may be input for them, as after `[user].`
    fn take_query_lines(&mut self, mut lines: &str, text: &mut String) {
        while let Some(end) = lines.find('\n') {
            *text += &lines[..=end];
            lines = &lines[end + 1..];
            if is_complete(text) && !toplevel::is_blank(text) {
                break;
            }
        }
        self.lines.unread(if lines.trim().is_empty() { "" } else { lines });
    }

    fn remember(&mut self, query: &str) -> Result<()> {
        let lines: Vec<&str> = query.lines().filter(|line| !line.trim().is_empty()).collect();
        // Empty lines are dropped from the entry, unless they could be inside a comment or a quote.
        let is_plain = tokens(query).all(|(class, span)| match class {
            TokenClass::Quoted | TokenClass::Quotation => !query[span].contains('\n'),
            _ => class != TokenClass::Comment,
        });
        let entry = if is_plain { lines.join("\n").replace("\n.", ".") } else { query.to_owned() };
        if self.lines.editor.add_history_entry(entry)?
            && let Some(path) = &self.history
            && let Err(error) = self.lines.editor.append_history(path)
        {
            print_error!("warning: history is not saved: {}: {error}", path.display());
            self.history = None;
        }
        Ok(())
    }
}

impl PromptHelper {
    /// What can follow `typed` in a path; for a bare name, only programs, without `.pl`.
    fn files(&self, typed: &str, is_bare: bool) -> Vec<Pair> {
        let (folder, start) = typed.split_at(typed.rfind('/').map_or(0, |at| at + 1));
        let entries =
            std::fs::read_dir(self.directory.join(folder)).into_iter().flatten().flatten();
        let mut found = Vec::new();
        for entry in entries {
            let Ok(name) = entry.file_name().into_string() else { continue };
            let name = match name.strip_suffix(".pl") {
                _ if entry.path().is_dir() => name + "/",
                Some(stem) if is_bare => stem.to_owned(),
                _ if is_bare && !has_extension(Path::new(&name), &["pl"]) => continue,
                _ => name,
            };
            if name.starts_with(start) && (start.starts_with('.') || !name.starts_with('.')) {
                let escaped = name.replace('\\', "\\\\").replace('\'', "\\'").replace('"', "\\\"");
                found.push(Pair { replacement: format!("{folder}{escaped}"), display: name });
            }
        }
        found.sort_by(|a, b| a.display.cmp(&b.display));
        found
    }

    fn completions(&self, before: &str) -> (usize, Vec<Pair>) {
        if let Some(quote) = highlight::open_quote(before) {
            return (quote + 1, self.files(&before[quote + 1..], false));
        }
        let path_start = before.trim_end_matches(|c| is_name_char(c) || c == '/');
        if path_start.trim() == "[" || LOADERS.iter().any(|call| path_start.ends_with(call)) {
            return (path_start.len(), self.files(&before[path_start.len()..], true));
        }
        let start = before.trim_end_matches(is_name_char).len();
        let word = &before[start..];
        let names = self.names.iter().filter(|name| !word.is_empty() && name.starts_with(word));
        (
            start,
            names.map(|name| Pair { display: name.clone(), replacement: name.clone() }).collect(),
        )
    }
}

impl Helper for PromptHelper {}

impl Validator for PromptHelper {}

impl Completer for PromptHelper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        Ok(self.completions(&line[..at]))
    }
}

/// Says why the query goes on. Unlike other hints, it cannot be accepted as text.
struct Reminder(&'static str);

impl Hint for Reminder {
    fn display(&self) -> &str {
        self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for PromptHelper {
    type Hint = Reminder;

    fn hint(&self, line: &str, _: usize, _: &Context) -> Option<Reminder> {
        let text = match highlight::open_quote(&self.earlier) {
            Some(_) => "% a quote is still open; Ctrl-C starts again",
            None => "% a full stop ends the query; Ctrl-C starts again",
        };
        (line.is_empty() && !self.earlier.is_empty() && !self.entered.is_set())
            .then_some(Reminder(text))
    }
}

impl Highlighter for PromptHelper {
    fn highlight<'l>(&self, line: &'l str, cursor: usize) -> Cow<'l, str> {
        let cursor = (!self.entered.is_set()).then_some(cursor);
        highlight::paint(&self.earlier, line, cursor).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("\x1b[2m{hint}\x1b[0m").into()
    }

    fn highlight_char(&self, _: &str, _: usize, _: CmdKind) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completion_depends_on_the_place() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["family.pl", "famous.txt", "fan's.pl"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let names = ["fail", "format"].map(String::from).into();
        let helper =
            PromptHelper { names, directory: folder.path().into(), ..PromptHelper::default() };
        let complete = |before| {
            let (start, found) = helper.completions(before);
            (start, found.into_iter().map(|it| it.replacement).collect::<Vec<_>>().join(" "))
        };
        assert_eq!(complete("X = é, fa"), (8, "fail".into()));
        assert_eq!(complete("[fam"), (1, "family".into()));
        assert_eq!(complete("see('fa"), (5, "family.pl famous.txt fan\\'s.pl".into()));
    }
}

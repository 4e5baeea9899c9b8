//! What a spec expects of a query, taken apart into answers, output and messages, and whether a
//! reply meets that. A fixture has them all in one text, but a grader counts them differently.

use hornbill::tooling::analysis::{TokenClass, tokens};
use hornbill::tooling::toplevel::{Complaint, Ending, Reply};

use super::settings::Settings;
use hornbill::tooling::toplevel::compare::{Lines, MORE, unterminated, without_dot_brackets};

#[derive(PartialEq, Debug)]
enum End {
    NoMoreAnswers,
    /// Whatever follows the answers does not count.
    Open,
    /// An `error:` or an `exit:` line.
    Line(String),
}

#[derive(Debug)]
pub struct Expected {
    /// Each without its ` ;` or full stop.
    answers: Vec<String>,
    /// The lines of output, if it counts.
    output: Option<Vec<String>>,
    /// The first lines of the messages. They count only if there is one.
    messages: Vec<String>,
    end: End,
    any_order: bool,
}

fn is_message(line: &str) -> bool {
    line.starts_with("error: ") || line.starts_with("warning: ")
}

fn is_binding(line: &str) -> bool {
    line.split_once(" =").is_some_and(|(name, _)| {
        name.starts_with(|c: char| c.is_uppercase() || c == '_') && !name.contains([' ', '('])
    })
}

/// How many of the lines before an answer's last belong to it. An answer has its bindings first and
/// then its constraints, a line each, with commas between.
fn continued_lines(before: &[&str], last: &str) -> usize {
    if last == "true" {
        return 0;
    }
    let (mut next, mut count) = (last, 0);
    for line in before.iter().rev().take_while(|line| line.ends_with(',')) {
        if is_binding(next) && !is_binding(line) {
            break;
        }
        (next, count) = (line, count + 1);
    }
    count
}

/// The pieces of a text between the `separator`s that stand outside all brackets.
fn pieces<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0_isize);
    for (class, span) in tokens(text) {
        depth += nesting(class);
        if depth == 0 && text[span.clone()] == *separator {
            found.push(&text[start..span.start]);
            start = span.end;
        }
    }
    found.push(&text[start..]);
    found
}

fn nesting(class: TokenClass) -> isize {
    isize::from(class == TokenClass::Open) - isize::from(class == TokenClass::Close)
}

/// Ends each answer with ` ;` and a new line, where a teacher has typed `X = 1;` or `X = 1 ; X = 2.`
/// A line that does not start by binding one of the query's variables may be output, and stays.
fn with_answers_apart(text: &str, query: &str) -> String {
    let is_variable = |name: &str| {
        tokens(query).any(|(class, span)| class == TokenClass::Variable && query[span] == *name)
    };
    let part = |line: &str| {
        let binds = line.split_once('=').is_some_and(|(name, _)| is_variable(name.trim_end()));
        if binds && line.trim_end().ends_with([';', '.']) {
            let answers: Vec<&str> = pieces(line, ";").into_iter().map(str::trim).collect();
            answers.join(" ;\n").trim_end().to_owned()
        } else {
            line.to_owned()
        }
    };
    text.lines().map(part).collect::<Vec<_>>().join("\n")
}

/// Why no program could give this answer.
fn flaw(answer: &str) -> Option<&'static str> {
    let parts: Vec<_> = tokens(answer).map(|(class, span)| (class, &answer[span])).collect();
    if matches!(answer, "yes" | "no") {
        Some("write `true.` for yes, and `false.` for no")
    } else if parts.iter().map(|(class, _)| nesting(*class)).sum::<isize>() != 0 {
        Some("the brackets of an answer do not match")
    } else if parts.windows(2).any(|it| matches!(it, [(TokenClass::Bar, _), (_, "...")])) {
        Some("a list is cut short with `|...`: write all of it")
    } else {
        None
    }
}

/// The tokens of each of an answer's bindings and constraints, so that their layout, their order and
/// needless quotes do not count.
fn key(answer: &str) -> Vec<Vec<String>> {
    let text = without_dot_brackets(&Lines::new(answer).0.join("\n"));
    let is_plain = |name: &&str| {
        name.starts_with(char::is_lowercase)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let bare = |token: &str| {
        let inside = token.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
        inside.filter(is_plain).unwrap_or(token).to_owned()
    };
    let words = |piece: &str| tokens(piece).map(|(_, span)| bare(&piece[span])).collect();
    let mut key: Vec<Vec<String>> = pieces(&text, ",").into_iter().map(words).collect();
    key.sort();
    key
}

impl Expected {
    pub fn parse(query: &str, text: &str, settings: &Settings) -> Result<Expected, &'static str> {
        let lines = Lines::new(&with_answers_apart(text, query)).0;
        let mut lines: Vec<&str> = lines.iter().map(String::as_str).collect();
        let last = lines.pop().ok_or("the query has no answer; `hornbill test --bless` adds it")?;
        let mut end = match last {
            MORE => End::Open,
            _ if last.starts_with("error: ") || last.starts_with("exit: ") => {
                End::Line(last.into())
            }
            _ if last.ends_with('.') => End::NoMoreAnswers,
            _ => return Err("the last answer must end with a full stop, or be followed by `...`"),
        };
        let ends_with_answer = end == End::NoMoreAnswers && last != "false.";
        lines.extend(ends_with_answer.then_some(last));
        let (mut answers, mut printed) = (Vec::new(), Vec::new());
        for (at, line) in lines.iter().enumerate() {
            let is_last = ends_with_answer && at + 1 == lines.len();
            let Some(bare) = unterminated(line).filter(|_| is_last || line.ends_with(" ;")) else {
                printed.push(*line);
                continue;
            };
            let mut answer = printed.split_off(printed.len() - continued_lines(&printed, bare));
            answer.push(bare);
            answers.push(answer.join("\n"));
            if settings.first_answer {
                end = End::Open;
                break;
            }
        }
        if answers.is_empty() && end == End::Open {
            return Err("`...` must follow an answer");
        }
        if let Some(why) = answers.iter().find_map(|answer| flaw(answer)) {
            return Err(why);
        }
        let (messages, output): (Vec<_>, Vec<_>) =
            printed.into_iter().map(str::to_owned).partition(|line| is_message(line));
        let output = Some(Lines::new(&output.join("\n")).0);
        let output = output.filter(|lines| settings.checks_output || !lines.is_empty());
        Ok(Expected { answers, output, messages, end, any_order: settings.any_order })
    }

    /// How many answers to ask for: one too many is enough to know.
    pub fn answers_wanted(&self) -> usize {
        self.answers.len() + usize::from(self.end != End::Open)
    }

    pub fn is_met_by(&self, reply: &Reply) -> bool {
        let ends_rightly = match (&self.end, &reply.ending) {
            (End::Open, Ending::Enough) | (End::Open | End::NoMoreAnswers, Ending::Exhausted) => {
                true
            }
            (End::Line(line), ending) => last_line(ending).as_ref() == Some(line),
            _ => false,
        };
        let keys = |answers: &[String]| answers.iter().map(|it| key(it)).collect();
        let has_output =
            |lines: &Vec<String>| self.same(lines.clone(), Lines::new(&reply.output).0);
        ends_rightly
            && self.same(keys(&self.answers), keys(&reply.answers))
            && self.output.as_ref().is_none_or(has_output)
            && self.same(self.messages.clone(), self.counted_messages(reply))
    }

    fn same<T: Ord>(&self, mut these: Vec<T>, mut those: Vec<T>) -> bool {
        if self.any_order {
            these.sort();
            those.sort();
        }
        these == those
    }

    fn counted_messages(&self, reply: &Reply) -> Vec<String> {
        let counted = reply.complaints.iter().filter(|_| !self.messages.is_empty());
        counted.map(title).collect()
    }

    /// The parts that count, laid out as in a fixture, but with all output first.
    pub fn transcript(&self) -> Lines {
        let printed = [self.output.clone().unwrap_or_default(), self.messages.clone()].concat();
        lay_out(printed, &self.answers, &self.end)
    }

    /// The same parts of a reply.
    pub fn transcript_of(&self, reply: &Reply) -> Lines {
        let mut printed = Lines::new(self.output.as_ref().map_or("", |_| &reply.output)).0;
        printed.extend(self.counted_messages(reply));
        let end = match &reply.ending {
            Ending::Exhausted
                if self.end != End::Open || reply.answers.len() < self.answers.len() =>
            {
                End::NoMoreAnswers
            }
            ending => last_line(ending).map_or(End::Open, End::Line),
        };
        lay_out(printed, &reply.answers, &end)
    }
}

fn title(complaint: &Complaint) -> String {
    Lines::new(&complaint.title()).0.concat()
}

fn last_line(ending: &Ending) -> Option<String> {
    match ending {
        Ending::Raised(complaint) => Some(title(complaint)),
        Ending::Halted(status) => Some(format!("exit: {status}")),
        _ => None,
    }
}

fn lay_out(mut lines: Vec<String>, answers: &[String], end: &End) -> Lines {
    lines.extend(answers.iter().map(|answer| format!("{answer} ;")));
    lines.push(match end {
        End::NoMoreAnswers => "false.".to_owned(),
        End::Open => MORE.to_owned(),
        End::Line(line) => line.clone(),
    });
    Lines::new(&lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Expected {
        Expected::parse("p(X, Y).", text, &Settings::default()).unwrap()
    }

    #[test]
    fn output_is_told_from_answers() {
        let found = parse("1,2,\nX = 1,\ndif(Y, a) ;\nDone.\nwarning: odd\na,\ntrue.");
        assert_eq!(found.answers, ["X = 1,\ndif(Y, a)", "true"]);
        assert_eq!(found.output.unwrap(), ["1,2,", "Done.", "a,"]);
        assert_eq!(found.messages, ["warning: odd"]);
    }

    #[test]
    fn each_ending_is_known() {
        assert!(parse("false.").answers.is_empty());
        assert_eq!(parse("X = 1 ;\nfalse.").answers_wanted(), 2);
        assert_eq!(parse("X = 1 ;\n...").answers_wanted(), 1);
        assert_eq!(parse("X = 1 ;\nerror: no").end, End::Line("error: no".into()));
        for text in ["", "...", "X = 1", "X = 1 ;"] {
            assert!(Expected::parse("p(X).", text, &Settings::default()).is_err(), "{text}");
        }
    }

    #[test]
    fn layout_counts_only_inside_quotes() {
        assert_eq!(key("X = [1,2], Y=a"), key("X = [1, 2],\nY = a"));
        assert_ne!(key("X = 'a b'"), key("X = 'ab'"));
    }
}

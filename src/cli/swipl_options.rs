//! Splits a command line as `swipl` does, and respells its options as `clap` takes them.

use std::path::Path;

use clap::{Arg, Command};

use super::arguments::has_extension;

const PROGRAM_EXTENSIONS: &[&str] = &["pl", "plt", "pro", "prolog"];

/// The parts of a command line that runs a program.
#[derive(Default)]
pub struct Parts {
    /// The options, with their values.
    pub options: Vec<String>,
    pub files: Vec<String>,
    /// What is left for the program.
    pub argv: Vec<String>,
}

pub fn split(command: &Command, arguments: &[String]) -> Parts {
    let (mut parts, mut rest) = (Parts::default(), arguments.iter().cloned().peekable());
    while let Some(argument) = rest.next_if(|it| it != "--") {
        let options = if let Some(long) = argument.strip_prefix("--") {
            vec![long_option(command, long)]
        } else if let Some(letters) = argument.strip_prefix('-').filter(|it| !it.is_empty()) {
            letter_options(command, letters)
        } else {
            let is_program = |it: &String| has_extension(Path::new(it), PROGRAM_EXTENSIONS);
            parts.files.push(argument);
            parts.files.extend(std::iter::from_fn(|| rest.next_if(is_program)));
            // Options after a script are the script's own, but nobody means that by `a.pl -g goal`.
            if rest.peek().is_some_and(|next| next == "-g") { continue } else { break }
        };
        for (option, needs_value) in options {
            parts.options.push(option);
            parts.options.extend(rest.next_if(|_| needs_value));
        }
    }
    rest.next_if(|it| it == "--");
    Parts { argv: rest.collect(), ..parts }
}

fn needs_value(option: &Arg) -> bool {
    option.get_action().takes_values() && !option.is_require_equals_set()
}

/// Words may be joined by `_`, and `--no-name` or `--noname` stands for `--name=false`.
fn long_option(command: &Command, text: &str) -> (String, bool) {
    let find = |name: &str| command.get_arguments().find(|it| it.get_long() == Some(name));
    let (name, value) = text.split_at(text.find('=').unwrap_or(text.len()));
    let name = name.replace('_', "-");
    let negated = name.strip_prefix("no-").or(name.strip_prefix("no"));
    match negated.filter(|it| value.is_empty() && find(it).is_some_and(Arg::is_require_equals_set))
    {
        Some(positive) => (format!("--{positive}=false"), false),
        None => {
            (format!("--{name}{value}"), value.is_empty() && find(&name).is_some_and(needs_value))
        }
    }
}

/// In a group such as `-sqg File Goal`, each letter that needs a value takes the next argument.
/// Anything else, such as `-gmain`, is left for `clap` to take or refuse.
fn letter_options(command: &Command, letters: &str) -> Vec<(String, bool)> {
    let option = |letter| {
        let found = command.get_arguments().find(|it| it.get_short() == Some(letter))?;
        Some((format!("-{letter}"), needs_value(found)))
    };
    let group: Option<Vec<_>> = letters.chars().map(option).collect();
    group.unwrap_or_else(|| vec![(format!("-{letters}"), false)])
}

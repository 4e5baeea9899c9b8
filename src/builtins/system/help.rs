//! `help/1` and `apropos/1`, from the built-ins' doc lines and the PlDoc comments of the libraries
//! and of the user's own files. The texts are searched when asked for; nothing is indexed.

use crate::error::{Error, Result};
use crate::load::{self, Sources, library};
use crate::machine::{Machine, Text};
use crate::message::{short_path, signature, slip_distance};
use crate::syntax;
use crate::term::{Atom, Functor, Term, atoms};

const OVERVIEW: &str = "\
Type a query and end it with a full stop. After an answer, ; or space asks for
the next one, a for all the rest, and Enter stops.

  [file].          load file.pl           help(append/3).  explain a predicate
  [user].          type in clauses        help(clpfd).     list a library
  make.            reload what changed    apropos(sort).   search the manual
  listing(name).   show clauses           why Goal.        explain a result
  trace.           step through goals     search_tree(G).  draw the search
  propagation(G).  show what is pruned    halt.            leave, like Ctrl-D

Tab completes predicates and file names. Ctrl-C interrupts a query.
";
const WIDTH: usize = 80;

/// The home of the predicates that are in no library.
pub const BUILT_IN: &str = "built in";

/// One comment: the mode lines of one or more predicates, and what it says of them.
pub struct Entry {
    pub modes: Vec<String>,
    pub text: Vec<String>,
    /// `built in`, `library(Name)` or a file.
    pub home: String,
}

fn add_comments(source: &str, home: &str, entries: &mut Vec<Entry>) {
    let mut lines = source.lines().peekable();
    while lines.peek().is_some() {
        let mut comment = |marker: &str| {
            let next = || {
                Some(lines.next_if(|it| it.starts_with(marker))?[marker.len()..].trim().to_owned())
            };
            std::iter::from_fn(next).collect::<Vec<_>>()
        };
        let modes = comment("%!");
        if modes.is_empty() {
            lines.next();
        } else {
            let text = comment("%").into_iter().skip_while(String::is_empty).collect();
            entries.push(Entry { modes, text, home: home.to_owned() });
        }
    }
}

pub fn entries(m: &Machine) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (_, source) in m.program.states.peek::<Sources>().into_iter().flat_map(Sources::iter) {
        if !source.is_library {
            add_comments(&source.text, &short_path(m, m.heap.text(source.name)), &mut entries);
        }
    }
    for builtin in m.builtins() {
        let mut lines = builtin.doc.lines().map(|line| line.trim().to_owned());
        let modes = Vec::from_iter(lines.next());
        entries.push(Entry { modes, text: lines.collect(), home: BUILT_IN.into() });
    }
    add_comments(load::PRELUDE, BUILT_IN, &mut entries);
    for library in library::LIBRARIES.iter().filter(|library| !library.is_part()) {
        let home = if library.is_system() {
            BUILT_IN.into()
        } else {
            format!("library({})", library.name)
        };
        add_comments(library.text, &home, &mut entries);
    }
    entries.retain(|entry| entry.signatures().any(|(name, _)| !name.starts_with('$')));
    entries
}

impl Entry {
    pub fn signatures(&self) -> impl Iterator<Item = (&str, usize)> {
        self.modes.iter().map(|mode| signature(mode))
    }

    fn in_full(&self) -> String {
        let mut page = format!("{}   % {}\n", self.modes.join("\n"), self.home);
        for paragraph in self.text.split(String::is_empty).filter(|lines| !lines.is_empty()) {
            // A tag such as `@error` starts a line; the rest is filled.
            for item in paragraph.chunk_by(|_, next| !next.starts_with(['@', '*', '-'])) {
                page += &filled(&item.join(" "));
            }
        }
        page
    }

    /// A line for each predicate, with as much of the first sentence as fits.
    fn in_brief(&self) -> impl Iterator<Item = String> {
        let text = self.text.join(" ");
        self.signatures().map(move |(name, arity)| {
            let sentence = text.split_inclusive(". ").next().unwrap_or_default().trim_end();
            let line = format!("{:25} {sentence}", indicator(name, arity));
            match line.char_indices().nth(WIDTH - 4).filter(|_| line.chars().count() >= WIDTH) {
                Some((at, _)) => format!("{}...\n", &line[..at]),
                None => format!("{}\n", line.trim_end()),
            }
        })
    }
}

fn indicator(name: &str, arity: usize) -> String {
    if name.ends_with(syntax::is_symbol_char) {
        format!("({name})/{arity}")
    } else {
        format!("{name}/{arity}")
    }
}

fn filled(text: &str) -> String {
    let mut lines = vec![String::from("   ")];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH - 1 => *line += &format!(" {word}"),
            _ => lines.push(format!("    {word}")),
        }
    }
    lines.join("\n") + "\n"
}

fn listed<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let mut lines: Vec<String> = entries.flat_map(Entry::in_brief).collect();
    lines.sort();
    lines.dedup();
    lines.concat()
}

/// The name that is asked about, and perhaps its arity.
fn topic_of(m: &Machine, topic: Term) -> Result<(String, Option<usize>)> {
    let (heap, (_, topic)) = (&m.heap, m.heap.strip_module(atoms::USER, topic));
    let slashed = heap.named(topic, "/").map(|parts| (parts, 0));
    // `dcg/basics` is a library.
    let slashed = slashed.filter(|([_, arity], _)| heap.as_name(*arity).is_none());
    let (name, arity) = match slashed.or_else(|| Some((heap.named(topic, "//")?, 2))) {
        Some(([name, arity], hidden)) => {
            (name, arity.as_small().and_then(|n| usize::try_from(n).ok()).map(|n| n + hidden))
        }
        None => (heap.named(topic, "library").map_or(topic, |[name]| name), None),
    };
    if let Some(name) = load::path_text(heap, name).ok().or(heap.as_string(name).map(str::to_owned))
    {
        return Ok((name, arity));
    }
    let functor =
        heap.functor(name).ok_or_else(|| Error::expected("predicate_indicator", topic))?;
    Ok((heap.text(functor.name()).to_owned(), Some(functor.arity())))
}

fn page(m: &Machine, atom: Atom, arity: Option<usize>) -> String {
    let (name, entries) = (m.heap.text(atom), entries(m));
    let about = |arity: Option<usize>| {
        let fits = |(own, count): (&str, usize)| own == name && arity.is_none_or(|it| it == count);
        entries
            .iter()
            .filter(|entry| entry.signatures().any(fits))
            .map(Entry::in_full)
            .collect::<Vec<_>>()
    };
    let mut sections =
        Some(about(arity)).filter(|found| !found.is_empty()).unwrap_or_else(|| about(None));
    if let Some(library) = library::find(name).filter(|_| arity.is_none()) {
        let home = format!("library({})", library.name);
        sections.push(format!("{home}:\n{}", listed(entries.iter().filter(|it| it.home == home))));
    }
    let is_function =
        |&count: &usize| crate::arith::Evaluator::is_evaluable(Functor::new(atom, count));
    for count in (0..=3).filter(is_function).filter(|&count| arity.is_none_or(|it| it == count)) {
        let function = indicator(name, count);
        sections.push(format!("{function} is an arithmetic function, which is/2 evaluates.\n"));
    }
    if !sections.is_empty() {
        return sections.join("\n");
    }
    let is_it = |export: &&library::Export| export.name() == name && !export.library().is_part();
    if let Some(export) = library::EXPORTS.iter().find(is_it) {
        return format!("{name}/{} is in library({}).\n", export.arity, export.library().name);
    }
    let names = entries.iter().flat_map(Entry::signatures).map(|(known, _)| known);
    let mut word = String::new();
    syntax::quote_atom(name, &mut word);
    match names.filter_map(|known| Some((slip_distance(name, known)?, known))).min() {
        Some((_, known)) => format!("There is no help for {word}. Did you mean {known}?\n"),
        None => format!("There is no help for {word}. Try apropos({word}).\n"),
    }
}

/// Reading all the documentation takes longer than this many calls.
const SEARCH_CALLS: usize = 10_000;

builtins! {
    /// help is det.
    /// Shows how to use the prompt.
    fn overview(m: &mut Machine) -> Result<bool> {
        m.print(OVERVIEW).map(|()| true)
    }

    /// help(+Topic) is det.
    /// Explains a predicate, given as Name or Name/Arity, or lists the predicates of a library.
    fn help(m: &mut Machine, topic: Term) -> Result<bool> {
        let (name, arity) = topic_of(m, topic)?;
        // The reply may quote the name twice.
        m.heap.afford(4 * name.len())?;
        let name = m.heap.atoms.intern(&name);
        m.heap.meter.burn(SEARCH_CALLS);
        m.print(&page(m, name, arity)).map(|()| true)
    }

    /// apropos(+Text) is det.
    /// Lists the predicates whose name or description holds each word of Text.
    fn apropos(m: &mut Machine, text: Text) -> Result<bool> {
        m.heap.meter.burn(SEARCH_CALLS);
        let wanted = m.text(&text).to_lowercase();
        let words: std::collections::BTreeSet<&str> = wanted.split_whitespace().collect();
        let mentions = |entry: &&Entry| {
            let names = entry.signatures().map(|(name, _)| name);
            let said = names.chain(entry.text.iter().map(String::as_str)).collect::<Vec<_>>();
            let said = said.join(" ").to_lowercase();
            words.iter().all(|word| word.len() <= said.len() && said.contains(word))
        };
        let list = listed(entries(m).iter().filter(mentions));
        m.print(if list.is_empty() { "Nothing mentions that.\n" } else { &list }).map(|()| true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mode_line_gives_the_name_and_arity() {
        for (mode, expected) in [
            ("nl is det.", ("nl", 0)),
            ("blanks// is det.", ("blanks", 2)),
            ("digit(?Code)// is semidet.", ("digit", 3)),
            ("'C'(?List, ?Head, ?Tail)", ("C", 3)),
            ("#=<(?X, ?Y) is semidet.", ("#=<", 2)),
            ("pairs(+[A, B], -f(C, D)) is det.", ("pairs", 2)),
        ] {
            assert_eq!(signature(mode), expected);
        }
    }
}

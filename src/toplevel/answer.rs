//! Lays out one answer: a line for each value, with the variables that share it, then constraints.

use rustc_hash::{FxHashMap, FxHashSet};

use super::goal::show;
use crate::api::Error;
use crate::builtins::flags;
use crate::builtins::syntax::writing::{portray_hook, write_options};
use crate::error::Result;
use crate::machine::{Machine, Outcome};
use crate::message::{Level, Report, name_variables};
use crate::syntax::{self, WriteOptions};
use crate::term::{Term, atoms};

/// A value with more parts than this is enormous, and is written only to a depth.
const MAX_PARTS: usize = 5000;
const ABBREVIATED_DEPTH: usize = 24;
/// Any value's text, such as a huge number's, is cut after this many characters.
const MAX_CHARACTERS: usize = 20_000;

#[derive(Clone, Copy)]
pub struct Layout {
    /// The terminal's width. A wider list of lists is written a row a line.
    pub width: Option<usize>,
    pub extent: Extent,
}

/// How much of each value is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// To the `max_depth` of the flag `answer_write_options`, if it has one.
    AsFlagSays,
    /// The same, but an enormous value is cut short in any case.
    Abbreviated,
    Whole,
}

/// Without the final full stop, and empty if there is nothing to say but `true`.
pub struct AnswerText {
    pub text: String,
    pub abbreviated: bool,
}

struct Writer<'a> {
    m: &'a Machine,
    options: WriteOptions,
    /// The depth that the flag asks for; 0 sets no limit.
    max_depth: usize,
    layout: Layout,
    abbreviated: bool,
}

/// Lays out the `values` of the variables `names`, and the residual `goals`. The outer error is what
/// ended a call of the program's `portray/1`.
pub fn lay_out(
    m: &mut Machine,
    names: &[&str],
    values: &[Term],
    goals: &[Term],
    layout: Layout,
) -> std::result::Result<Result<AnswerText>, Outcome> {
    let terms = [values, goals].concat();
    let (mut options, list) = answer_options(m);
    let all = m.heap.list(&terms);
    let Some(hook) = portray_hook(m, atoms::USER, list).filter(|_| m.heap.is_acyclic(all)) else {
        return Ok(write_lines(m, names, &terms, &terms, options, layout));
    };
    let args = [all, hook, list, m.heap.var(), m.heap.var()];
    let goal = m.heap.make("$portray_each", &args);
    let query = m.open_query(atoms::SYSTEM, goal);
    let text = match m.next_answer(query) {
        Outcome::Answer { .. } => {
            // The collector may have moved the terms while the hook ran.
            let part = |n| m.heap.elements(m.heap.arg(m.query_goal(query), n)).unwrap_or_default();
            let [terms, portrayed, texts] = [0, 3, 4].map(part);
            options.names.extend(texts.into_iter().filter_map(|pair| {
                let [var, text] = m.heap.named(pair, "-")?;
                Some((var, m.heap.as_string(text)?.to_owned()))
            }));
            Ok(write_lines(m, names, &terms, &portrayed, options, layout))
        }
        outcome => Err(outcome),
    };
    m.close_query(query);
    text
}

/// As `lay_out` does by default, whatever the program has made of `portray/1` and of the flag
/// `answer_write_options`.
pub fn lay_out_plainly(
    m: &mut Machine,
    names: &[&str],
    values: &[Term],
    goals: &[Term],
) -> Result<AnswerText> {
    let terms = [values, goals].concat();
    let options = WriteOptions { spacing: true, ..WriteOptions::writeq() };
    let layout = Layout { width: None, extent: Extent::Whole };
    write_lines(m, names, &terms, &terms, options, layout)
}

/// What the flag `answer_write_options` asks for, and the flag's list. A bad value is reported and
/// passed over, so that the user can still see the answer of the query that mends it.
fn answer_options(m: &mut Machine) -> (WriteOptions, Term) {
    let list = flags::value(m, "answer_write_options").unwrap_or(Term::NIL);
    let escapes_as_writeq = m.heap.make("character_escapes_unicode", &[Term::boolean(false)]);
    let list = m.heap.pair(escapes_as_writeq, list);
    match write_options(m, list) {
        Ok(options) => (options, list),
        Err(error) => {
            let error = Error::raised(m, error);
            let title = format!("the flag answer_write_options is wrong: {}", error.message());
            show(m, &Report { level: Level::Warning, ..Report::error(title) });
            (WriteOptions { spacing: true, ..WriteOptions::writeq() }, Term::NIL)
        }
    }
}

/// Whether the flag `toplevel_print_anon` can hide a variable: `_Rest` and `__rest`, but not `_rest`.
fn is_marked_unused(name: &str) -> bool {
    name.strip_prefix('_').is_some_and(|rest| rest.starts_with(syntax::starts_variable))
}

/// A value, and the variables that have it.
struct Binding {
    value: Term,
    /// The value, with a variable in place of each part that `portray/1` has written.
    portrayed: Term,
    names: Vec<String>,
}

/// `terms` holds a value for each name, and then the residual goals. So does `portrayed`.
fn write_lines(
    m: &mut Machine,
    names: &[&str],
    terms: &[Term],
    portrayed: &[Term],
    mut options: WriteOptions,
    layout: Layout,
) -> Result<AnswerText> {
    let shows_all = flags::value(m, "toplevel_print_anon") != Some(Term::boolean(false));
    let (m, goals, known) = (&*m, &portrayed[names.len()..], &mut options.names);
    let mut bindings: Vec<Binding> = Vec::new();
    for ((&name, &value), &portrayed) in names.iter().zip(terms).zip(portrayed) {
        let name = name.to_owned();
        if !shows_all && is_marked_unused(&name) {
            known.extend(value.is_var().then_some((value, name)));
        } else if let Some(same) = bindings.iter_mut().find(|it| m.heap.identical(it.value, value))
        {
            same.names.push(name);
        } else {
            bindings.push(Binding { value, portrayed, names: vec![name] });
        }
    }
    for binding in bindings.iter().filter(|binding| binding.value.is_var()) {
        known.extend(binding.names.last().map(|name| (binding.value, name.clone())));
    }
    name_cycles(m, &mut bindings, goals, known);
    let shown: Vec<Term> = bindings.iter().map(|it| it.portrayed).chain(goals.to_vec()).collect();
    name_variables(&m.heap, &shown, known, &FxHashSet::from_iter(names.iter().copied()));

    let max_depth = if layout.extent == Extent::Whole { 0 } else { options.max_depth };
    let mut writer = Writer { m, options, max_depth, layout, abbreviated: false };
    let mut lines = Vec::new();
    for Binding { value, portrayed, names } in &bindings {
        let mut equations: Vec<_> = names.windows(2).map(|two| two.join(" = ")).collect();
        if let Some(name) = names.last().filter(|_| !value.is_var()) {
            let before = equations.iter().map(|it| it.chars().count() + 2).sum::<usize>();
            let text = writer.value(*portrayed, before + name.chars().count() + 3)?;
            equations.push(format!("{name} = {text}"));
        }
        lines.extend(Some(equations.join(", ")).filter(|line| !line.is_empty()));
    }
    for &goal in goals {
        lines.push(writer.term(goal, syntax::ARGUMENT_PRIORITY)?);
    }
    Ok(AnswerText { text: lines.join(",\n"), abbreviated: writer.abbreviated })
}

/// Names each compound at which a cycle closes: after its variable, or else `_S1`, `_S2`, … with a
/// line of its own.
fn name_cycles(
    m: &Machine,
    bindings: &mut Vec<Binding>,
    goals: &[Term],
    known: &mut FxHashMap<Term, String>,
) {
    let roots: Vec<Term> = bindings.iter().map(|it| it.value).chain(goals.to_vec()).collect();
    let named = bindings.len();
    for root in roots {
        for head in syntax::cycle_heads(&m.heap, root, |term| known.contains_key(&term)) {
            let owner = bindings[..named].iter().find(|binding| binding.value == head);
            let name =
                owner.and_then(|binding| binding.names.last().cloned()).unwrap_or_else(|| {
                    let name = format!("_S{}", bindings.len() - named + 1);
                    bindings.push(Binding {
                        value: head,
                        portrayed: head,
                        names: vec![name.clone()],
                    });
                    name
                });
            known.insert(head, name);
        }
    }
}

impl Writer<'_> {
    fn term(&mut self, term: Term, priority: u16) -> Result<String> {
        let enormous = self.is_cut_short(term);
        self.options.max_depth = if enormous { ABBREVIATED_DEPTH } else { self.max_depth };
        (self.options.priority, self.options.operand) =
            (priority, priority < syntax::ARGUMENT_PRIORITY);
        let mut text = String::new();
        syntax::write(&self.m.heap, &self.m.program.ops, term, &self.options, &mut text)?;
        let cut = text
            .char_indices()
            .nth(MAX_CHARACTERS)
            .filter(|_| self.layout.extent == Extent::Abbreviated);
        self.abbreviated |= enormous || cut.is_some();
        if cut.is_some() {
            text = text.chars().take(MAX_CHARACTERS / 20).chain("...".chars()).collect();
        }
        Ok(text)
    }

    /// Whether a term is enormous, and so gets a depth limit that the flag does not ask for.
    fn is_cut_short(&self, term: Term) -> bool {
        self.layout.extent == Extent::Abbreviated
            && self.max_depth == 0
            && self.m.heap.tree_size(term, MAX_PARTS).is_none()
            && self.m.heap.is_acyclic(term)
    }

    /// The right side of a binding, which starts `indent` columns in.
    fn value(&mut self, value: Term, indent: usize) -> Result<String> {
        let text = self.term(value, 699)?;
        let too_wide =
            self.layout.width.is_some_and(|width| indent + text.chars().count() >= width);
        let whole = self.max_depth == 0 && !self.is_cut_short(value);
        match self.rows(value).filter(|_| too_wide && whole) {
            Some(rows) => self.grid(rows, indent),
            None => Ok(text),
        }
    }

    fn rows(&self, value: Term) -> Option<Vec<Vec<Term>>> {
        let heap = &self.m.heap;
        let is_finite = self.layout.width.is_some() && heap.is_acyclic(value);
        let rows = heap.elements(value).ok().filter(|rows| rows.len() > 1 && is_finite)?;
        rows.into_iter().map(|row| heap.elements(row).ok()).collect()
    }

    /// A list of lists, a row a line, with its columns aligned.
    fn grid(&mut self, rows: Vec<Vec<Term>>, indent: usize) -> Result<String> {
        let mut cells = Vec::new();
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in rows {
            let texts = row.into_iter().map(|cell| self.term(cell, syntax::ARGUMENT_PRIORITY));
            let texts = texts.collect::<Result<Vec<_>>>()?;
            for (width, text) in widths.iter_mut().zip(&texts) {
                *width = text.chars().count().max(*width);
            }
            cells.push(texts);
        }
        let line = |row: &Vec<String>| {
            let pad =
                |(text, width): (&String, &usize)| " ".repeat(width - text.chars().count()) + text;
            format!("[{}]", row.iter().zip(&widths).map(pad).collect::<Vec<_>>().join(", "))
        };
        let lines: Vec<String> = cells.iter().map(line).collect();
        Ok(format!("[{}]", lines.join(&format!(",\n{} ", " ".repeat(indent)))))
    }
}

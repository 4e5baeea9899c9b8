//! Lays out one answer: a line for each value, with the variables that share it, then constraints.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtins::system::flags;
use crate::error::Result;
use crate::machine::Machine;
use crate::message::name_variables;
use crate::syntax::{self, WriteOptions};
use crate::term::Term;

/// A value with more parts than this is enormous, and is written only to a depth.
const MAX_PARTS: usize = 5000;
const ABBREVIATED_DEPTH: usize = 24;
/// Any value's text, such as a huge number's, is cut after this many characters.
const MAX_CHARACTERS: usize = 20_000;

#[derive(Clone, Copy)]
pub struct Layout {
    /// The terminal's width. A wider list of lists is written a row a line.
    pub width: Option<usize>,
    pub abbreviate: bool,
}

/// Without the final full stop, and empty if there is nothing to say but `true`.
pub struct AnswerText {
    pub text: String,
    pub abbreviated: bool,
}

struct Writer<'a> {
    m: &'a Machine,
    options: WriteOptions,
    layout: Layout,
    abbreviated: bool,
}

pub fn lay_out(
    m: &mut Machine,
    names: &[&str],
    values: &[Term],
    goals: &[Term],
    layout: Layout,
) -> Result<AnswerText> {
    let mut groups: Vec<(Term, Vec<String>)> = Vec::new();
    let shows_all = flags::value(m, "toplevel_print_anon") != Some(Term::boolean(false));
    let m = &*m;
    let is_shown = |(name, _): &(&&str, _)| shows_all || !name.starts_with('_');
    for (&name, &value) in names.iter().zip(values).filter(is_shown) {
        match groups.iter_mut().find(|(other, _)| m.heap.identical(*other, value)) {
            Some((_, sharing)) => sharing.push(name.to_owned()),
            None => groups.push((value, vec![name.to_owned()])),
        }
    }
    let mut known = FxHashMap::default();
    for (var, sharing) in groups.iter().filter(|(value, _)| value.is_var()) {
        known.extend(sharing.last().map(|name| (*var, name.clone())));
    }
    name_cycles(m, &mut groups, goals, &mut known);
    let shown: Vec<Term> = groups.iter().map(|(value, _)| *value).chain(goals.to_vec()).collect();
    name_variables(&m.heap, &shown, &mut known, &FxHashSet::from_iter(names.iter().copied()));

    let options = WriteOptions { spacing: true, names: known, ..WriteOptions::writeq() };
    let mut writer = Writer { m, options, layout, abbreviated: false };
    let mut lines = Vec::new();
    for (value, sharing) in &groups {
        let mut links: Vec<_> = sharing.windows(2).map(|two| two.join(" = ")).collect();
        if let Some(name) = sharing.last().filter(|_| !value.is_var()) {
            let indent = links.iter().map(|link| link.chars().count() + 2).sum::<usize>();
            links.push(format!(
                "{name} = {}",
                writer.value(*value, indent + name.chars().count() + 3)?
            ));
        }
        lines.extend(Some(links.join(", ")).filter(|line| !line.is_empty()));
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
    groups: &mut Vec<(Term, Vec<String>)>,
    goals: &[Term],
    known: &mut FxHashMap<Term, String>,
) {
    let roots: Vec<Term> = groups.iter().map(|(value, _)| *value).chain(goals.to_vec()).collect();
    let named = groups.len();
    for root in roots {
        for head in syntax::cycle_heads(&m.heap, root, |term| known.contains_key(&term)) {
            let owner = groups[..named].iter().find(|(value, _)| *value == head);
            let name =
                owner.and_then(|(_, sharing)| sharing.last().cloned()).unwrap_or_else(|| {
                    let name = format!("_S{}", groups.len() - named + 1);
                    groups.push((head, vec![name.clone()]));
                    name
                });
            known.insert(head, name);
        }
    }
}

impl Writer<'_> {
    fn term(&mut self, term: Term, priority: u16) -> Result<String> {
        let enormous = self.layout.abbreviate && self.is_enormous(term);
        self.options.max_depth = if enormous { ABBREVIATED_DEPTH } else { 0 };
        (self.options.priority, self.options.operand) =
            (priority, priority < syntax::ARGUMENT_PRIORITY);
        let mut text = String::new();
        syntax::write(&self.m.heap, &self.m.program.ops, term, &self.options, &mut text)?;
        let cut = text.char_indices().nth(MAX_CHARACTERS).filter(|_| self.layout.abbreviate);
        self.abbreviated |= enormous || cut.is_some();
        if cut.is_some() {
            text = text.chars().take(MAX_CHARACTERS / 20).chain("...".chars()).collect();
        }
        Ok(text)
    }

    fn is_enormous(&self, term: Term) -> bool {
        self.m.heap.tree_size(term, MAX_PARTS).is_none() && self.m.heap.is_acyclic(term)
    }

    /// The right side of a binding, which starts `indent` columns in.
    fn value(&mut self, value: Term, indent: usize) -> Result<String> {
        let text = self.term(value, 699)?;
        let too_wide =
            self.layout.width.is_some_and(|width| indent + text.chars().count() >= width);
        let whole = !(self.layout.abbreviate && self.is_enormous(value));
        match self.rows(value).filter(|_| too_wide && whole) {
            Some(rows) => self.table(rows, indent),
            None => Ok(text),
        }
    }

    fn rows(&self, value: Term) -> Option<Vec<Vec<Term>>> {
        let heap = &self.m.heap;
        let is_finite = self.layout.width.is_some() && heap.is_acyclic(value);
        let rows = heap.elements(value).ok().filter(|rows| rows.len() > 1 && is_finite)?;
        rows.into_iter().map(|row| heap.elements(row).ok()).collect()
    }

    fn table(&mut self, rows: Vec<Vec<Term>>, indent: usize) -> Result<String> {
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

//! Writes terms as text.
//!
//! What is left to write waits on a stack of tasks. Tokens are put side by side, with a space only
//! where they would otherwise read back as something else.
//!
//! Invariant: with `quoted`, the text reads back as the same term under the same operators.

use std::fmt::Write;

use smallvec::SmallVec;

use super::chars::{is_name_char, is_symbol_char, is_variable_name, needs_quotes};
use super::cycles::cycle_heads;
use super::numbers::format_number;
use super::operators::{ARGUMENT_PRIORITY, MAX_PRIORITY, Op, Operators};
use super::quoting::quote_up_to;
use super::write_options::{ShowAttributes, WriteOptions, numbered_name};
use crate::dict::is_dict_functor;
use crate::error::{Error, Result};
use crate::term::{Atom, Functor, Heap, Number, Term, View, atoms};

/// Appends a term to `out`. A cyclic one is written as `@(Skeleton, Substitutions)`. The only
/// errors are those of the limits on memory and time.
pub fn write(
    heap: &Heap,
    ops: &Operators,
    term: Term,
    options: &WriteOptions,
    out: &mut String,
) -> Result<()> {
    let term = heap.deref(term);
    let is_named = |compound| options.names.contains_key(&compound);
    let heads = if options.max_depth == 0 { cycle_heads(heap, term, is_named) } else { Vec::new() };
    if heads.is_empty() {
        let place = Place { priority: options.priority, operand: options.operand, depth: 1 };
        return Writer::new(heap, ops, options, out).run(term, place);
    }
    let mut options = options.clone();
    for (number, &head) in (1..).zip(&heads) {
        let name = if options.numbervars { format!("S_{number}") } else { format!("_S{number}") };
        options.names.insert(head, name);
    }
    let mut writer = Writer::new(heap, ops, &options, out);
    let argument = Place { priority: ARGUMENT_PRIORITY, operand: false, depth: 1 };
    writer.out.push_str("@(");
    match options.names.get(&term) {
        Some(name) => writer.out.push_str(name),
        None => writer.run(term, argument)?,
    }
    for (index, &head) in heads.iter().enumerate() {
        writer.comma();
        let opening = if index == 0 { "[" } else { "" };
        let _ = write!(writer.out, "{opening}{}=", options.names[&head]);
        writer.run(head, Place { priority: 699, ..argument })?;
    }
    writer.out.push_str("])");
    Ok(())
}

/// Where a term stands in the one around it.
#[derive(Clone, Copy)]
struct Place {
    priority: u16,
    operand: bool,
    depth: usize,
}

impl Place {
    fn inner(self, priority: u16) -> Place {
        Place { priority, operand: false, depth: self.depth + 1 }
    }

    fn operand(self, priority: u16) -> Place {
        Place { operand: true, ..self.inner(priority) }
    }
}

enum Task<'a> {
    Term(Term, Place),
    /// The arguments after the first, and the closing bracket.
    Arguments(&'a [Term], Place),
    /// What follows an element that was written at this place.
    ListRest(Term, Place),
    /// The values and keys that are left of a dict, and the text that comes before the first.
    Entries(&'a [Term], Place, &'static str),
    /// The colon after a key.
    Colon,
    Infix(Atom),
    Postfix(Atom),
    Close(char),
}

struct Writer<'a> {
    heap: &'a Heap,
    ops: &'a Operators,
    options: &'a WriteOptions,
    out: &'a mut String,
    /// Where this term's text starts in `out`.
    start: usize,
    /// The last prefix operator, and where it ends in `out`.
    prefix: Option<(Atom, usize)>,
    /// Where the colon after the last key of a dict ends in `out`.
    colon: Option<usize>,
    /// The attributed variables whose attributes have been written.
    shown: Vec<Term>,
    tasks: SmallVec<[Task<'a>; 16]>,
    /// Why a huge number was left out.
    refusal: Option<Error>,
}

impl<'a> Writer<'a> {
    fn new(
        heap: &'a Heap,
        ops: &'a Operators,
        options: &'a WriteOptions,
        out: &'a mut String,
    ) -> Writer<'a> {
        let (start, tasks) = (out.len(), SmallVec::new());
        Writer {
            heap,
            ops,
            options,
            out,
            start,
            prefix: None,
            colon: None,
            shown: Vec::new(),
            tasks,
            refusal: None,
        }
    }

    fn run(&mut self, term: Term, place: Place) -> Result<()> {
        self.term(term, place);
        while let Some(task) = self.tasks.pop() {
            self.heap.meter.spend(1)?;
            match task {
                Task::Term(term, place) => self.term(term, place),
                Task::Arguments([], _) => self.out.push(')'),
                Task::Arguments([next, rest @ ..], place) => {
                    self.comma();
                    self.tasks.push(Task::Arguments(rest, place));
                    self.term(*next, place);
                }
                Task::ListRest(rest, place) => self.list_rest(rest, place),
                Task::Entries(rest, place, before) => self.entries(rest, place, before),
                Task::Colon => self.colon(),
                Task::Infix(name) => self.infix(name),
                Task::Postfix(name) => drop(self.atom(name)),
                Task::Close(bracket) => self.out.push(bracket),
            }
            self.heap.afford(self.out.len() - self.start)?;
        }
        self.refusal.take().map_or(Ok(()), Err)
    }

    /// Whether the number's digits cannot be found within the limits.
    #[inline]
    fn refuses(&mut self, number: &Number) -> bool {
        if self.refusal.is_none() {
            self.refusal = self.heap.afford_spelling(number).err();
        }
        self.refusal.is_some()
    }

    /// Writes one token, after a space if it needs one; true if it did.
    #[inline]
    fn token(&mut self, write: impl FnOnce(&mut String)) -> bool {
        let at = self.out.len();
        let last = self.out[self.start..].chars().next_back().or(self.options.follows);
        write(self.out);
        let spaced = last.zip(self.out[at..].chars().next()).is_some_and(|(last, first)| {
            let prefix = self.prefix.filter(|&(_, end)| end == at).map(|(name, _)| name);
            match first {
                '(' if self.colon == Some(at) => true,
                '(' | '{' => prefix.is_some(),
                '0'..='9' if prefix == Some(atoms::MINUS) => true,
                '\'' if last.is_ascii_digit() => self.options.quoted,
                '\'' | '"' | '`' => last == first && self.options.quoted,
                _ if is_name_char(first) => is_name_char(last),
                _ => is_symbol_char(first) && is_symbol_char(last),
            }
        });
        if spaced {
            self.out.insert(at, ' ');
        }
        spaced
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.token(|out| out.push_str(text));
    }

    fn atom(&mut self, atom: Atom) -> bool {
        let (name, options) = (self.heap.text(atom), self.options);
        let is_plain = || options.var_prefix && is_variable_name(name) && !name.starts_with('_');
        let is_exotic = || {
            options.highest_unquoted < char::MAX && name.contains(|c| c > options.highest_unquoted)
        };
        if options.quoted && atom.is_text() && (needs_quotes(name) && !is_plain() || is_exotic()) {
            self.quoted(name, '\'')
        } else if options.quoted && atom == atoms::DICT {
            self.token(|out| out.push_str("C'dict'"))
        } else {
            self.token(|out| out.push_str(name))
        }
    }

    fn quoted(&mut self, text: &str, quote: char) -> bool {
        let WriteOptions { highest_unescaped, escapes, .. } = *self.options;
        self.token(|out| quote_up_to(highest_unescaped, text, quote, escapes, out))
    }

    fn comma(&mut self) {
        self.out.push_str(if self.options.spacing { ", " } else { "," });
    }

    fn infix(&mut self, name: Atom) {
        match name {
            atoms::COMMA => self.comma(),
            atoms::BAR => self.out.push_str(if self.options.spacing { "| " } else { "|" }),
            atoms::DOT => self.out.push('.'),
            _ if self.atom(name) => self.out.push(' '),
            _ => {}
        }
    }

    fn open(&mut self, opening: &str, closing: char) {
        self.text(opening);
        self.tasks.push(Task::Close(closing));
    }

    fn is_too_deep(&self, depth: usize) -> bool {
        self.options.max_depth > 0 && depth > self.options.max_depth
    }

    fn term(&mut self, term: Term, place: Place) {
        let (term, options) = (self.heap.deref(term), self.options);
        if self.is_too_deep(place.depth) {
            return self.text("...");
        }
        match self.heap.view(term) {
            View::Var(var) => self.variable(var, place),
            View::Atom(atom) => {
                if place.operand && self.ops.roles(options.module, atom).is_operator() {
                    self.open("(", ')');
                }
                // Unlike a term in braces, the atom `{}` may touch a prefix operator.
                self.prefix = self.prefix.filter(|_| atom != atoms::CURLY);
                self.atom(atom);
            }
            View::Number(number) if self.refuses(&number) => {}
            View::Number(Number::Rational(ratio)) if options.natural_rationals => {
                self.text(&format!("{}/{}", ratio.numerator(), ratio.denominator()));
            }
            View::Number(number) => drop(self.token(|out| format_number(&number, out))),
            View::String(text) if options.quoted => drop(self.quoted(text, options.string_quote)),
            View::String(text) => self.text(text),
            View::Compound(functor, args) => match options.names.get(&term) {
                Some(name) if place.depth > 1 => self.text(name),
                _ => self.compound(functor, args, place),
            },
        }
    }

    fn variable(&mut self, var: Term, place: Place) {
        match self.options.names.get(&var) {
            Some(name) => self.text(name),
            None => drop(self.token(|out| _ = write!(out, "_{}", var.index()))),
        }
        match (self.options.attributes, self.heap.attributes(var)) {
            (ShowAttributes::Ignore, _) | (_, None) => {}
            (ShowAttributes::Names, Some(mut chain)) if self.heap.is_acyclic(chain) => {
                let mut names = Vec::new();
                while let Some([name, _, rest]) = self.heap.named(chain, "att") {
                    names.push(format!("{} = ...", self.heap.as_name(name).unwrap_or_default()));
                    chain = rest;
                }
                let _ = write!(self.out, "{{{}}}", names.join(", "));
            }
            (ShowAttributes::Write, Some(_)) if self.shown.contains(&var) => {}
            (ShowAttributes::Write, Some(chain)) if self.heap.is_acyclic(chain) => {
                self.shown.push(var);
                self.open("{", '}');
                self.tasks.push(Task::Term(chain, place.inner(MAX_PRIORITY)));
            }
            _ => self.out.push_str("{...}"),
        }
    }

    fn compound(&mut self, functor: Functor, args: &'a [Term], place: Place) {
        let (options, argument) = (self.options, place.inner(ARGUMENT_PRIORITY));
        if let Some(op) = self.block_operator(functor, args) {
            return self.block(op, args, place);
        }
        match (functor, options.list_functor) {
            (Functor::PAIR, None) => {
                self.text("[");
                self.tasks.push(Task::ListRest(args[1], argument));
                return self.tasks.push(Task::Term(args[0], argument));
            }
            (Functor::PAIR, Some(name)) => self.text(name),
            (Functor::CURLY, _) if options.braces => {
                self.open("{", '}');
                return self.tasks.push(Task::Term(args[0], place.inner(MAX_PRIORITY)));
            }
            (Functor::VAR, _) if options.numbervars && self.numbered_variable(args[0]) => return,
            _ if is_dict_functor(functor) => return self.dict(args, argument),
            _ => match self.operator(functor).filter(|op| self.reads_back(*op, args)) {
                Some(op) => return self.operation(op, args, place),
                None => drop(self.atom(functor.name())),
            },
        }
        self.out.push('(');
        self.tasks.push(Task::Arguments(args.get(1..).unwrap_or_default(), argument));
        self.tasks.extend(args.first().map(|&first| Task::Term(first, argument)));
    }

    fn dict(&mut self, args: &'a [Term], place: Place) {
        self.tasks.push(Task::Entries(&args[1..], place, "{"));
        let Some(tag) = self.heap.deref(args[0]).as_atom().filter(|_| self.options.quoted) else {
            return self.tasks.push(Task::Term(args[0], place));
        };
        // The reader takes these for operators or for punctuation, unless they are in quotes.
        let name = self.heap.text(tag);
        let is_prefix = self.ops.roles(self.options.module, tag).prefix.is_some();
        if matches!(name, "!" | ";" | "{}")
            || is_prefix && (args.len() == 1 || name.starts_with(is_symbol_char))
        {
            self.quoted(name, '\'');
        } else {
            self.tasks.push(Task::Term(args[0], place));
        }
    }

    fn entries(&mut self, entries: &'a [Term], place: Place, before: &str) {
        self.out.push_str(before);
        let [value, key, rest @ ..] = entries else { return self.out.push('}') };
        let comma = match rest {
            [] => "",
            _ if self.options.spacing => ", ",
            _ => ",",
        };
        let (value, key) = (Task::Term(*value, place), Task::Term(*key, place));
        self.tasks.extend([Task::Entries(rest, place, comma), value, Task::Colon, key]);
    }

    fn colon(&mut self) {
        self.text(":");
        self.colon = Some(self.out.len());
    }

    /// False for a dot that would run into its operands, as those of `'.'(1, 2)` and `'.'(a, -1)`.
    fn reads_back(&self, op: Op, args: &[Term]) -> bool {
        let (atoms::DOT, &[left, right]) = (op.name, args) else { return true };
        let heap = self.heap;
        let left = heap.named(left, ".").map_or(left, |[_, last]| last);
        let is_symbolic = |term| match heap.functor(term) {
            Some(functor) => heap.text(functor.name()).starts_with(is_symbol_char),
            None => false,
        };
        let joins_number = heap.is_number(heap.deref(right))
            && (heap.is_number(heap.deref(left)) || heap.as_i64(right).is_none_or(|it| it < 0));
        !(joins_number || is_symbolic(right) || heap.as_name(left).is_some() && is_symbolic(left))
    }

    /// Writes the name that `'$VAR'(label)` stands for, if it stands for one.
    fn numbered_variable(&mut self, label: Term) -> bool {
        match (self.heap.as_i64(label), self.heap.as_name(label)) {
            (Some(number @ 0..), _) => self.text(&numbered_name(number.unsigned_abs())),
            (Some(number), _) => self.text(&format!("S_{}", number.unsigned_abs())),
            (_, Some(name)) if is_variable_name(name) => self.text(name),
            _ => return false,
        }
        true
    }

    fn operator(&self, functor: Functor) -> Option<Op> {
        let roles = || self.ops.roles(self.options.module, functor.name());
        match functor.arity() {
            _ if self.options.ignore_ops => None,
            1 => roles().prefix.or_else(|| roles().postfix),
            2 => roles().infix,
            _ => None,
        }
    }

    /// The postfix operator `[]` or `{}`, if the term is an operand with such a block after it.
    fn block_operator(&self, functor: Functor, args: &[Term]) -> Option<Op> {
        let block = match (functor.name(), args) {
            (atoms::NIL, [_, _]) if self.options.list_functor.is_none() => Functor::PAIR,
            (atoms::CURLY, [_, _]) if self.options.braces => Functor::CURLY,
            _ => return None,
        };
        let fits = !self.options.ignore_ops && self.heap.functor(args[0]) == Some(block);
        self.ops.roles(self.options.module, functor.name()).postfix.filter(|_| fits)
    }

    fn block(&mut self, op: Op, args: &[Term], place: Place) {
        if op.priority > place.priority {
            self.open("(", ')');
        }
        self.tasks.push(Task::Term(args[0], place.inner(MAX_PRIORITY)));
        // A brace that touched a name would make it the tag of a dict.
        if op.name == atoms::CURLY && !self.heap.deref(args[1]).is_compound() {
            self.tasks.push(Task::Close(' '));
        }
        self.tasks.push(Task::Term(args[1], place.operand(op.left())));
    }

    fn operation(&mut self, op: Op, args: &[Term], place: Place) {
        if op.priority > place.priority {
            self.open("(", ')');
        }
        let left = Task::Term(args[0], place.operand(op.left()));
        let right = Task::Term(args[args.len() - 1], place.operand(op.right()));
        if op.kind.is_infix() {
            self.tasks.extend([right, Task::Infix(op.name), left]);
        } else if op.kind.is_prefix() {
            self.atom(op.name);
            self.prefix = Some((op.name, self.out.len()));
            self.tasks.push(right);
        } else {
            self.tasks.extend([Task::Postfix(op.name), left]);
        }
    }

    fn list_rest(&mut self, rest: Term, last: Place) {
        let (rest, place) = (self.heap.deref(rest), last.inner(ARGUMENT_PRIORITY));
        if rest == Term::NIL {
            return self.out.push(']');
        }
        match self.heap.as_pair(rest) {
            Some((head, tail))
                if !self.is_too_deep(place.depth) && !self.options.names.contains_key(&rest) =>
            {
                self.comma();
                self.tasks.push(Task::ListRest(tail, place));
                self.term(head, place);
            }
            _ => {
                self.out.push('|');
                self.tasks.push(Task::Close(']'));
                self.term(rest, place);
            }
        }
    }
}

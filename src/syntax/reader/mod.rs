//! Reads one clause by operator precedence, straight onto the heap.
//!
//! Finished operands wait on one stack; operators and open brackets on another. The reader is
//! always either due an operand or just past one. An operator whose operand never comes turns out
//! to be an atom, or postfix. Nothing recurses, and a small clause allocates nothing off the heap.

mod blocks;
mod dicts;

use smallvec::SmallVec;

use super::clause::{Quotation, VariableTable};
use super::diagnose::diagnose;
use super::lexer::{Kind, Lexer, Token};
use super::operators::{ARGUMENT_PRIORITY, MAX_PRIORITY, Op, Operators, Roles};
use super::problem::{Failure, Problem};
use super::{Clause, Span, Spans, SyntaxError, skip_layout};
use crate::term::{Atom, Heap, MAX_ARITY, Term, atoms};

/// What text in double or back quotes is read as.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Quotes {
    String,
    Codes,
    Chars,
    Atom,
}

impl Quotes {
    pub fn from_name(name: &str) -> Option<Quotes> {
        [Quotes::String, Quotes::Codes, Quotes::Chars, Quotes::Atom]
            .into_iter()
            .find(|quotes| quotes.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["string", "codes", "chars", "atom"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct ReadOptions {
    /// Whose operators apply.
    pub module: Atom,
    pub double_quotes: Quotes,
    pub back_quotes: Quotes,
    /// Whether a backslash in quoted text starts an escape sequence.
    pub character_escapes: bool,
    /// Whether only names that start with `_` are variables.
    pub var_prefix: bool,
    /// Whether `1/3` is a rational number, as `1r3` is.
    pub natural_rationals: bool,
    /// Whether `Name(a)` is the compound `'Name'(a)`.
    pub variable_functors: bool,
    /// Whether `'.'(Head, Tail)` is a list pair.
    pub dotlists: bool,
    /// Whether to record the place of every subterm.
    pub spans: bool,
    /// Whether the end of the text may stand for the full stop.
    pub end_optional: bool,
    /// Whether a dot outside all brackets must follow what could be a dict. In a program, the dot
    /// of `a(1).b(2).` is a full stop that lacks its space.
    pub dots_need_dicts: bool,
    /// Whether an argument or a list element of a priority above 999 needs brackets, as in ISO.
    pub strict_arguments: bool,
}

impl Default for ReadOptions {
    fn default() -> ReadOptions {
        ReadOptions {
            module: atoms::USER,
            double_quotes: Quotes::String,
            back_quotes: Quotes::Codes,
            character_escapes: true,
            var_prefix: false,
            natural_rationals: false,
            variable_functors: false,
            dotlists: false,
            spans: false,
            end_optional: false,
            dots_need_dicts: false,
            strict_arguments: false,
        }
    }
}

/// Reads the clause that follows `offset`; none if only layout is left.
pub fn read<'t>(
    heap: &mut Heap,
    ops: &Operators,
    text: &'t str,
    offset: usize,
    options: &ReadOptions,
) -> Result<Option<Clause<'t>>, Box<SyntaxError>> {
    let (start, top) = (skip_layout(text, offset), heap.top());
    if start >= text.len() {
        return Ok(None);
    }
    let mut reader = Reader {
        heap,
        ops,
        options,
        lexer: Lexer::new(text, start, options),
        operands: SmallVec::new(),
        operators: SmallVec::new(),
        group: Group { kind: Within::Clause, start, bracket: start, operands: 0, operators: 0 },
        outer: SmallVec::new(),
        operand_due: true,
        priority: 0,
        variables: VariableTable::default(),
        spans: options.spans.then(Spans::default),
        has_dots: false,
        blocks: Vec::new(),
        quotations: Vec::new(),
    };
    match reader.clause() {
        Ok(next) => Ok(Some(Clause {
            term: reader.operands[0],
            span: start..next,
            next,
            variables: std::mem::take(&mut reader.variables.all),
            spans: reader.spans.take(),
            has_dots: reader.has_dots,
            quotations: std::mem::take(&mut reader.quotations),
        })),
        Err(failure) => {
            let error = diagnose(reader.heap, ops, text, start, options, failure);
            reader.heap.truncate(top);
            Err(Box::new(error))
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Clause,
    Parentheses,
    Arguments(Atom),
    List,
    ListTail,
    Braces,
    Dict,
    /// The syntax of a quasi-quotation, between `{|` and `||`.
    Quotation,
}

/// An open bracket, with the heights of both stacks when it opened.
#[derive(Clone, Copy)]
struct Group {
    kind: Within,
    start: usize,
    bracket: usize,
    operands: usize,
    operators: usize,
}

/// A prefix or infix operator that waits for its right operand.
#[derive(Clone, Copy)]
struct Waiting {
    op: Op,
    start: usize,
    end: usize,
}

struct Reader<'r, 't> {
    heap: &'r mut Heap,
    ops: &'r Operators,
    options: &'r ReadOptions,
    lexer: Lexer<'t>,
    operands: SmallVec<[Term; 32]>,
    operators: SmallVec<[Waiting; 16]>,
    group: Group,
    outer: SmallVec<[Group; 8]>,
    operand_due: bool,
    /// The priority of the last operand.
    priority: u16,
    variables: VariableTable<'t>,
    spans: Option<Spans>,
    has_dots: bool,
    /// The block operators whose brackets are open, each with the depth of brackets outside it.
    blocks: Vec<(Op, usize)>,
    quotations: Vec<Quotation<'t>>,
}

/// How much text is read between two looks at the memory budget.
const BYTES_PER_LOOK: usize = 4096;

type Parsed = Result<(), Failure>;

impl Reader<'_, '_> {
    /// Reads up to the full stop, and gives the offset after it.
    fn clause(&mut self) -> Result<usize, Failure> {
        let (top, mut next_look) = (self.heap.top(), self.lexer.at + BYTES_PER_LOOK);
        loop {
            let token = self.lexer.next(self.heap, self.operand_due)?;
            if token.start > next_look {
                next_look = token.start + BYTES_PER_LOOK;
                self.check_size(self.heap.top() - top, token)?;
            }
            match token.kind {
                Kind::Name(name) if self.operand_due => self.leading_name(name, token)?,
                Kind::Name(name) => self.operator(self.roles(name), token)?,
                Kind::Comma | Kind::Bar => self.separator(token)?,
                Kind::Close(bracket) => self.close(bracket, token)?,
                Kind::FullStop | Kind::EndOfText => return self.end(token).map(|()| token.end),
                Kind::Open(bracket) if !self.operand_due => self.open_block(bracket, token)?,
                _ if !self.operand_due => return Err(Problem::OperatorExpected.at(token.span())),
                Kind::Quoted(name) if self.lexer.touches(b'{') => {
                    self.push(name.into(), 0, token.span());
                    self.open_dict(token.start)?;
                }
                Kind::Quotation => self.open_quotation(token),
                Kind::Quoted(name) => self.atom_or_compound(name, token.start),
                Kind::Value(term) => self.push(term, 0, token.span()),
                Kind::Variable if self.options.variable_functors && self.lexer.touches(b'(') => {
                    let name = self.heap.atoms.intern(&self.lexer.text[token.span()]);
                    self.atom_or_compound(name, token.start);
                }
                Kind::Variable => {
                    let name = &self.lexer.text[token.span()];
                    let var = self.variables.occurrence(self.heap, name, token.span());
                    self.push(var, 0, token.span());
                    if self.lexer.touches(b'{') {
                        self.open_dict(token.start)?;
                    }
                }
                Kind::Open(b'[') if self.lexer.take(b']') => {
                    self.atom_or_compound(atoms::NIL, token.start);
                }
                Kind::Open(b'{') if self.lexer.take(b'}') => {
                    self.atom_or_compound(atoms::CURLY, token.start);
                }
                Kind::Open(b'[') => self.open(Within::List, token.start),
                Kind::Open(b'{') => self.open(Within::Braces, token.start),
                Kind::Open(_) => self.open(Within::Parentheses, token.start),
            }
        }
    }

    /// Refuses to go on if the cells made so far, and all that waits, pass the memory budget.
    #[cold]
    fn check_size(&self, cells: usize, token: Token) -> Parsed {
        // An operand is yet to be copied into its compound or list.
        let bytes = 2 * size_of_val(&self.operands[..])
            + size_of_val(&self.operators[..])
            + size_of_val(&self.outer[..])
            + 2 * size_of_val(&self.variables.all[..])
            + size_of_val(&self.quotations[..])
            + self.spans.as_ref().map_or(0, Spans::bytes);
        let fits = cells + bytes / 8 <= self.heap.max_cells;
        if fits { Ok(()) } else { Err(Problem::TooLarge.at(token.span())) }
    }

    #[inline]
    fn roles(&self, name: Atom) -> Roles {
        self.ops.roles(self.options.module, name)
    }

    /// Adds an operand, which was made of the `arity` operands just removed.
    #[inline]
    fn push(&mut self, term: Term, arity: usize, span: Span) {
        self.operands.push(term);
        (self.operand_due, self.priority) = (false, 0);
        if let Some(spans) = &mut self.spans {
            spans.combine(arity, span);
        }
    }

    /// Replaces the last `arity` operands by a compound.
    #[inline]
    fn build(&mut self, name: Atom, arity: usize, span: Span) {
        let first = self.operands.len() - arity;
        let term = self.heap.structure(name, &self.operands[first..]);
        self.operands.truncate(first);
        self.push(term, arity, span);
    }

    /// Enters the bracket that the lexer has just passed.
    #[inline]
    fn open(&mut self, kind: Within, start: usize) {
        let (operands, operators) = (self.operands.len(), self.operators.len());
        let group = Group { kind, start, bracket: self.lexer.at - 1, operands, operators };
        self.outer.push(std::mem::replace(&mut self.group, group));
    }

    #[inline]
    fn atom_or_compound(&mut self, name: Atom, start: usize) {
        if !self.lexer.touches(b'(') {
            return self.push(name.into(), 0, start..self.lexer.at);
        }
        let bracket = self.lexer.at;
        self.lexer.at += 1;
        if self.lexer.take(b')') {
            self.build(name, 0, start..bracket);
            self.spans.iter_mut().for_each(|spans| spans.enclose(start..self.lexer.at, false));
        } else {
            self.open(Within::Arguments(name), start);
        }
    }

    /// A name where an operand is due.
    #[inline]
    fn leading_name(&mut self, name: Atom, token: Token) -> Parsed {
        if !self.lexer.touches(b'(') {
            let roles = self.roles(name);
            if self.lexer.touches(b'{') && self.is_tag(token, roles.prefix.is_some()) {
                self.push(name.into(), 0, token.span());
                return self.open_dict(token.start);
            }
            if let Some(op) = roles.prefix {
                self.wait(op, token);
                return Ok(());
            }
            let follower = roles.infix.or(roles.postfix);
            if follower.is_some_and(|op| self.ends_operand(op)) && self.settle_operator()? {
                return self.operator(roles, token);
            }
        }
        self.atom_or_compound(name, token.start);
        Ok(())
    }

    /// Whether `op`, straight after another operator, makes an operand of that one, as `=` does in
    /// `- = x` and `table = x`. In `dynamic mod/2` it is the operand itself.
    fn ends_operand(&mut self, op: Op) -> bool {
        let Some(waiting) = self.waiting() else { return false };
        match self.lexer.clone().next(self.heap, true).map(|token| token.kind) {
            Ok(Kind::Close(_) | Kind::Comma | Kind::Bar | Kind::FullStop | Kind::EndOfText) => {
                !op.kind.is_infix() && op.left() > waiting.op.priority
            }
            Ok(Kind::Name(next)) if self.roles(next).infix.is_some() => {
                op.left() > waiting.op.priority
            }
            _ => true,
        }
    }

    /// The innermost operator inside the current brackets.
    #[inline]
    fn waiting(&self) -> Option<Waiting> {
        self.operators[self.group.operators..].last().copied()
    }

    #[inline]
    fn wait(&mut self, op: Op, token: Token) {
        self.operators.push(Waiting { op, start: token.start, end: token.end });
        self.operand_due = true;
    }

    /// Takes the waiting operator, whose operand is not coming, as an atom or as postfix.
    fn settle_operator(&mut self) -> Result<bool, Failure> {
        let Some(Waiting { op, start, end }) = self.waiting() else { return Ok(false) };
        if op.kind.is_prefix() {
            self.operators.pop();
            self.push(op.name.into(), 0, start..end);
        } else if let Some(postfix) = self.roles(op.name).postfix {
            self.operators.pop();
            self.reduce_left_of(postfix, start..end)?;
            self.apply_postfix(postfix, start..end);
        }
        Ok(!self.operand_due)
    }

    /// Makes sure that an operand stands before `token`.
    #[inline]
    fn require_operand(&mut self, token: Token) -> Parsed {
        if !self.operand_due || self.settle_operator()? {
            return Ok(());
        }
        let after = self.waiting().map(|waiting| waiting.start..waiting.end);
        Err(Problem::OperandExpected { after }.at(token.span()))
    }

    /// A name after an operand.
    #[inline]
    fn operator(&mut self, roles: Roles, token: Token) -> Parsed {
        let Some(op) = roles.infix.or(roles.postfix) else {
            return Err(Problem::OperatorExpected.at(token.span()));
        };
        self.reduce_left_of(op, token.span())?;
        if op.kind.is_infix() {
            self.wait(op, token);
            if op == Op::DOT {
                return self.dot(token);
            }
        } else {
            self.apply_postfix(op, token.span());
        }
        Ok(())
    }

    fn apply_postfix(&mut self, op: Op, span: Span) {
        self.build(op.name, 1, span);
        self.priority = op.priority;
    }

    /// Completes the left operand of `op`.
    #[inline]
    fn reduce_left_of(&mut self, op: Op, span: Span) -> Parsed {
        self.reduce(op.left())?;
        if self.priority > op.left() { Err(self.clash(op, span)) } else { Ok(()) }
    }

    /// Applies the waiting operators of at most this priority.
    #[inline]
    fn reduce(&mut self, limit: u16) -> Parsed {
        while let Some(Waiting { op, start, end }) = self.waiting() {
            if op.priority > limit {
                break;
            }
            if self.priority > op.right() {
                return Err(self.clash(op, start..end));
            }
            self.operators.pop();
            self.build(op.name, 1 + usize::from(op.kind.is_infix()), start..end);
            self.priority = op.priority;
        }
        Ok(())
    }

    #[cold]
    fn clash(&self, outer: Op, span: Span) -> Failure {
        let inner = self.operands.last().and_then(|&term| self.heap.functor(term));
        let inner = inner.map_or(outer.name, |functor| functor.name());
        Problem::PriorityClash { outer: outer.name, inner }.at(span)
    }

    /// A comma or bar: between arguments or elements, or else an operator.
    #[inline]
    fn separator(&mut self, token: Token) -> Parsed {
        self.require_operand(token)?;
        match (self.group.kind, token.kind) {
            (Within::Arguments(_) | Within::List, Kind::Comma) => self.end_argument(token)?,
            (Within::List, _) => {
                self.end_argument(token)?;
                self.group.kind = Within::ListTail;
            }
            (Within::Dict, Kind::Comma) => {
                self.reduce(MAX_PRIORITY)?;
                return self.key();
            }
            (Within::Quotation, Kind::Bar) if self.lexer.touches(b'|') => {
                return self.close_quotation(token);
            }
            (Within::ListTail, _) => return Err(Problem::AfterListTail.at(token.span())),
            (_, Kind::Comma) => {
                self.reduce_left_of(Op::COMMA, token.span())?;
                self.wait(Op::COMMA, token);
            }
            _ => return self.operator(self.roles(atoms::BAR), token),
        }
        self.operand_due = true;
        Ok(())
    }

    fn close(&mut self, bracket: u8, token: Token) -> Parsed {
        let group = self.group;
        let expected = match group.kind {
            Within::Clause => return Err(Problem::Unopened.at(token.span())),
            Within::Parentheses | Within::Arguments(_) => b')',
            Within::List | Within::ListTail => b']',
            Within::Braces | Within::Dict => b'}',
            Within::Quotation => {
                return Err(Problem::UnclosedQuotation.at(group.start..group.start + 2));
            }
        };
        if bracket != expected {
            return Err(Problem::Mismatched { open: group.bracket }.at(token.span()));
        }
        self.require_operand(token)?;
        match group.kind {
            Within::Arguments(_) | Within::List | Within::ListTail => self.end_argument(token)?,
            _ => self.reduce(MAX_PRIORITY)?,
        }
        let (count, span) = (self.operands.len() - group.operands, group.start..token.end);
        match group.kind {
            Within::Arguments(_) if count > MAX_ARITY => return Err(Problem::TooWide.at(span)),
            Within::Arguments(name)
                if self.options.dotlists && count == 2 && self.heap.text(name) == "." =>
            {
                self.build_list(1, token.end);
            }
            Within::Arguments(name) => self.build(name, count, group.start..group.bracket),
            Within::Braces => self.build(atoms::CURLY, 1, span.clone()),
            Within::List => {
                self.push(Term::NIL, 0, token.end..token.end);
                self.build_list(count, token.end);
            }
            Within::ListTail => self.build_list(count - 1, token.end),
            Within::Dict => self.build_dict(token.end)?,
            Within::Parentheses | Within::Clause | Within::Quotation => {}
        }
        self.leave(span.clone());
        if let Some((op, _)) = self.blocks.pop_if(|&mut (_, depth)| depth == self.outer.len()) {
            self.apply_block(op, span);
        }
        Ok(())
    }

    /// Completes the argument or list element that stands before `token`.
    #[inline]
    fn end_argument(&mut self, token: Token) -> Parsed {
        self.reduce(MAX_PRIORITY)?;
        if self.priority > ARGUMENT_PRIORITY && self.options.strict_arguments {
            return Err(self.clash(Op::COMMA, token.span()));
        }
        Ok(())
    }

    /// Leaves the current brackets, whose term is the last operand.
    #[inline]
    fn leave(&mut self, span: Span) {
        let group = self.group;
        if let Some(spans) = &mut self.spans {
            spans.enclose(span, group.kind == Within::Parentheses);
        }
        self.priority = 0;
        self.group = self.outer.pop().unwrap_or(group);
    }

    /// Replaces `length` elements and a tail by their list.
    fn build_list(&mut self, length: usize, end: usize) {
        let tail = self.operands.len() - 1;
        let elements = self.operands[tail - length..tail].iter().copied();
        let list = self.heap.list_onto(elements, self.operands[tail]);
        self.operands.truncate(tail - length);
        self.operands.push(list);
        if let Some(spans) = &mut self.spans {
            (0..length).for_each(|_| spans.combine(2, end..end));
        }
    }

    fn end(&mut self, token: Token) -> Parsed {
        let stopped = token.kind == Kind::FullStop || self.options.end_optional;
        if self.group.kind != Within::Clause {
            return Err(Problem::Unclosed { open: self.group.bracket, stopped }.at(token.span()));
        }
        if !stopped {
            return Err(Problem::EndOfText.at(token.span()));
        }
        self.require_operand(token)?;
        self.reduce(MAX_PRIORITY)
    }
}

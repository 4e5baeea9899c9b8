//! Reads dicts, the dot that calls their functions, and quasi-quotations.
//!
//! An open dict has its tag on the stack of operands, and then a key and a value for each entry.

use super::{Parsed, Reader, Within};
use crate::dict::{self, Dict};
use crate::syntax::chars::is_symbol_char;
use crate::syntax::clause::Quotation;
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::operators::{MAX_PRIORITY, Op};
use crate::syntax::problem::{Failure, Problem};
use crate::syntax::{Span, tokens};
use crate::term::{Functor, MAX_ARITY, Term, atoms};

impl Reader<'_, '_> {
    /// Enters the brace that touches a tag, which is the last operand.
    pub(super) fn open_dict(&mut self, start: usize) -> Parsed {
        self.lexer.at += 1;
        self.open(Within::Dict, start);
        if self.lexer.take(b'}') {
            self.build_dict(self.lexer.at)?;
            self.leave(start..self.lexer.at);
            return Ok(());
        }
        self.key()
    }

    /// Whether a name that touches a brace is a tag. A prefix operator is one only before a key, and
    /// never if it is made of symbols: `\+{m:goal}` negates a goal in a grammar rule.
    pub(super) fn is_tag(&mut self, token: Token, is_prefix: bool) -> bool {
        let spelling = &self.lexer.text[token.span()];
        if !is_prefix {
            return !matches!(spelling, "!" | ";");
        }
        if spelling.starts_with(is_symbol_char) {
            return false;
        }
        let before = self.lexer.at;
        self.lexer.at += 1;
        let has_key = self.key_and_colon().is_ok();
        self.lexer.at = before;
        has_key
    }

    /// Reads `Key:`, after which a value is due.
    pub(super) fn key(&mut self) -> Parsed {
        let (key, span) = self.key_and_colon()?;
        self.push(key, 0, span);
        self.operand_due = true;
        Ok(())
    }

    fn key_and_colon(&mut self) -> Result<(Term, Span), Failure> {
        let token = self.lexer.next(self.heap, true)?;
        let key = match token.kind {
            Kind::Name(name) | Kind::Quoted(name) => name.into(),
            Kind::Value(key) if dict::is_key(key) => key,
            Kind::Value(key) if self.heap.is_number(key) => {
                return Err(Problem::KeyDomain.at(token.span()));
            }
            Kind::Open(b'[') if self.lexer.take(b']') => Term::NIL,
            Kind::Open(b'{') if self.lexer.take(b'}') => atoms::CURLY.into(),
            _ => return Err(Problem::KeyExpected.at(token.span())),
        };
        let span = token.start..self.lexer.at;
        if self.lexer.take(b':') { Ok((key, span)) } else { Err(Problem::ColonExpected.at(span)) }
    }

    /// Replaces the tag and the entries by their dict, whose text stops at `end`.
    pub(super) fn build_dict(&mut self, end: usize) -> Parsed {
        let (first, group) = (self.group.operands, self.group);
        let written = self.operands[first..].to_vec();
        if written.len() >= MAX_ARITY {
            return Err(Problem::TooWide.at(group.start..end));
        }
        let mut keys: Vec<_> = (0..written.len()).step_by(2).map(|at| (written[at], at)).collect();
        if let Some(key) = dict::sort(self.heap, &mut keys) {
            return Err(Problem::DuplicateKey(key).at(group.start..end));
        }
        let order: Vec<usize> = keys.iter().flat_map(|&(_, at)| [at + 1, at]).collect();
        self.operands.truncate(first);
        self.operands.extend(order.iter().map(|&at| written[at]));
        if let Some(spans) = &mut self.spans {
            spans.reorder(&order);
        }
        self.build(atoms::DICT, order.len() + 1, group.start..group.bracket);
        Ok(())
    }

    /// Notes a dot that has just become the waiting operator. A name after it is a key or a
    /// function, even if it is also an operator.
    pub(super) fn dot(&mut self, token: Token) -> Parsed {
        let is_suspect = self.options.dots_need_dicts && self.group.kind == Within::Clause;
        if token.span().len() > 1 || is_suspect && !self.may_be_dict() {
            return Err(Problem::OperatorExpected.at(token.span()));
        }
        self.has_dots = true;
        let mut ahead = self.lexer.clone();
        if let Ok(Token { kind: Kind::Name(name), start, .. }) = ahead.next(self.heap, true)
            && !ahead.touches(b'{')
        {
            self.lexer = ahead;
            self.atom_or_compound(name, start);
        }
        Ok(())
    }

    /// Whether the last operand could stand for a dict when the clause runs.
    fn may_be_dict(&self) -> bool {
        let Some(&term) = self.operands.last() else { return false };
        let is_function = self.heap.functor(term) == Some(Functor::new(Op::DOT.name, 2));
        let is_list = term == Term::NIL || self.heap.as_pair(term).is_some();
        let is_answer = self.heap.named::<1>(term, "$").is_some();
        term.is_var() || is_function || is_list || is_answer || Dict::of(self.heap, term).is_some()
    }

    /// Goes back into a quasi-quotation, to read its syntax as a term.
    pub(super) fn open_quotation(&mut self, token: Token) {
        self.lexer.at = token.start + 1;
        self.open(Within::Quotation, token.start);
        self.lexer.at += 1;
    }

    /// At the `||` of a quasi-quotation: leaves a variable, which will be bound to its meaning.
    pub(super) fn close_quotation(&mut self, bars: Token) -> Parsed {
        self.reduce(MAX_PRIORITY)?;
        let (start, from) = (self.group.start, bars.end + 1);
        let end = tokens::quotation_end(self.lexer.text, from);
        let end = end.ok_or_else(|| Problem::UnclosedQuotation.at(start..start + 2))?;
        let (syntax, result) = (self.operands.pop().unwrap_or(Term::NIL), self.heap.var());
        self.quotations.push(Quotation { syntax, text: &self.lexer.text[from..end - 2], result });
        self.lexer.at = end;
        self.push(result, 1, start..end);
        self.leave(start..end);
        Ok(())
    }
}

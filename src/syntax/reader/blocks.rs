//! Reads block operators. Once `[]` or `{}` is a postfix operator, a list or a term in braces may
//! follow an operand: `a[1,2]` is `[]([1,2], a)`, and `a {x}` is `{}({x}, a)`.

use super::{Parsed, Reader, Within};
use crate::syntax::Span;
use crate::syntax::lexer::Token;
use crate::syntax::operators::Op;
use crate::syntax::problem::Problem;
use crate::term::atoms;

impl Reader<'_, '_> {
    /// An opening bracket after an operand.
    pub(super) fn open_block(&mut self, bracket: u8, token: Token) -> Parsed {
        let misplaced = || Problem::OperatorExpected.at(token.span());
        let (name, closing, kind) = match bracket {
            b'[' => (atoms::NIL, b']', Within::List),
            b'{' => (atoms::CURLY, b'}', Within::Braces),
            _ => return Err(misplaced()),
        };
        let op = self.roles(name).postfix.ok_or_else(misplaced)?;
        self.reduce_left_of(op, token.span())?;
        if self.lexer.take(closing) {
            self.apply_postfix(op, token.start..self.lexer.at);
            return Ok(());
        }
        self.blocks.push((op, self.outer.len()));
        self.open(kind, token.start);
        self.operand_due = true;
        Ok(())
    }

    /// Replaces the last two operands, of which the second is the block at `span`, by their term.
    pub(super) fn apply_block(&mut self, op: Op, span: Span) {
        let last = self.operands.len() - 1;
        self.operands.swap(last - 1, last);
        if let Some(spans) = &mut self.spans {
            spans.reorder(&[1, 0]);
        }
        self.build(op.name, 2, span);
        self.priority = op.priority;
    }
}

//! Where each subterm of a clause stands in its text.
//!
//! The tree has the shape of the term, with lists as pairs. It is kept flat, so that dropping a
//! deep one does not recurse.

use super::Span;

#[derive(Clone, Debug)]
struct Node {
    span: Span,
    /// The name or operator of a compound.
    name: Span,
    /// The outermost parentheses around the term, or else `span`.
    enclosed: Span,
    /// Where the arguments are in `Spans::arguments`.
    arguments: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Spans {
    arguments: Vec<Node>,
    /// Mirrors the reader's stack of operands; in the end it holds the root.
    operands: Vec<Node>,
}

/// The place of one subterm.
#[derive(Clone, Copy)]
pub struct SpanNode<'a> {
    spans: &'a Spans,
    node: &'a Node,
}

impl<'a> SpanNode<'a> {
    pub fn span(self) -> Span {
        self.node.span.clone()
    }

    /// The place of a compound's name or operator.
    pub fn name(self) -> Span {
        self.node.name.clone()
    }

    /// The place with the parentheses around the term, if it has any.
    pub fn enclosed(self) -> Span {
        self.node.enclosed.clone()
    }

    /// The place of the argument at `position`, counted from 0. Quoted text has none.
    pub fn arg(self, position: usize) -> Option<SpanNode<'a>> {
        let node = self.spans.arguments[self.node.arguments.clone()].get(position)?;
        Some(SpanNode { spans: self.spans, node })
    }
}

impl Spans {
    pub fn root(&self) -> SpanNode<'_> {
        SpanNode { spans: self, node: &self.operands[0] }
    }

    pub(super) fn bytes(&self) -> usize {
        (self.arguments.len() + self.operands.len()) * size_of::<Node>()
    }

    /// Replaces the last `arity` operands by one that covers them and `name`.
    pub(super) fn combine(&mut self, arity: usize, name: Span) {
        let first = self.arguments.len();
        self.arguments.extend(self.operands.drain(self.operands.len() - arity..));
        let span = self.arguments[first..].iter().fold(name.clone(), |all, node| {
            all.start.min(node.enclosed.start)..all.end.max(node.enclosed.end)
        });
        let arguments = first..self.arguments.len();
        self.operands.push(Node { enclosed: span.clone(), span, name, arguments });
    }

    /// Rearranges the last operands: `order` lists their present places, counted from 0.
    pub(super) fn reorder(&mut self, order: &[usize]) {
        let last = self.operands.split_off(self.operands.len() - order.len());
        self.operands.extend(order.iter().map(|&at| last[at].clone()));
    }

    /// Extends the last operand over its closing bracket, or over the parentheses around it.
    pub(super) fn enclose(&mut self, span: Span, parentheses: bool) {
        if let Some(last) = self.operands.last_mut() {
            if !parentheses {
                last.span = span.clone();
            }
            last.enclosed = span;
        }
    }
}

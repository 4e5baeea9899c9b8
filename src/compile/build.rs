//! Code that builds a term on the heap, laid out breadth first.

use super::emit::Emitter;
use super::ir::{Reg, Value};
use crate::code::{Address, In, Instruction as I};
use crate::term::{Tag, Term};

/// A ground term with more cells than this is copied as data.
const LITERAL: usize = 24;

enum Cell {
    /// A header, a constant or raw bytes.
    Fixed(Term),
    Var(Term),
    /// A pointer to a later cell of the layout.
    Inner(Term),
}

impl Emitter<'_> {
    /// A term as an argument, which costs no register if it is a constant.
    pub fn value(&mut self, term: Term) -> Value {
        if term.is_pointer() { Value::Reg(self.register(term)) } else { Value::Const(term) }
    }

    /// A register that holds the term, which is built if need be.
    pub fn register(&mut self, term: Term) -> Reg {
        if term.is_var() {
            return self.register_of(term).unwrap_or_else(|| {
                let reg = self.produce(|to| I::PutVar { to });
                self.name(term, reg);
                reg
            });
        }
        if !term.is_pointer() {
            return self.produce(|to| I::PutConst { to, value: term });
        }
        let layout = self.layout(term);
        if layout.len() > LITERAL && !layout.iter().any(|cell| matches!(cell, Cell::Var(_))) {
            return self.literal(term.tag(), &layout);
        }
        let offset = term.tag() as i32 - 8 * layout.len() as i32;
        self.push_layout(layout);
        self.produce(|to| I::PutPointer { to, offset })
    }

    /// Pushes the cells of a compound or box.
    pub fn push_term(&mut self, term: Term) {
        self.push_layout(self.layout(term));
    }

    /// How many cells a compound or box takes.
    pub fn size(&self, term: Term) -> usize {
        self.layout(term).len()
    }

    fn layout(&self, root: Term) -> Vec<Cell> {
        let mut layout = Vec::new();
        // Each compound or box still to be laid out, and the cell that will point at it.
        let mut waiting = std::collections::VecDeque::from([(root, None)]);
        while let Some((term, pointer)) = waiting.pop_front() {
            if let Some(pointer) = pointer {
                layout[pointer] = Cell::Inner(Term::pointer(term.tag(), layout.len()));
            }
            match term.tag() {
                Tag::Boxed => {
                    layout.extend(self.cells.boxed(term).iter().map(|&cell| Cell::Fixed(cell)))
                }
                Tag::Struct => layout.push(Cell::Fixed(self.cells.0[term.index()])),
                _ => {}
            }
            for arg in self.cells.args(term) {
                if arg.is_pointer() && !arg.is_var() {
                    waiting.push_back((arg, Some(layout.len())));
                }
                layout.push(if arg.is_var() { Cell::Var(arg) } else { Cell::Fixed(arg) });
            }
        }
        layout
    }

    fn push_layout(&mut self, layout: Vec<Cell>) {
        for (at, cell) in layout.into_iter().enumerate() {
            match cell {
                Cell::Fixed(value) => self.emit(I::PushConst { value }),
                Cell::Inner(target) => {
                    self.emit(I::PushPointer { offset: target.bits() as i32 - 8 * at as i32 })
                }
                Cell::Var(var) => match self.register_of(var) {
                    Some(from) => self.emit(I::PushValue { from: In(from) }),
                    None => {
                        let reg = self.produce(|to| I::PushVar { to });
                        self.name(var, reg);
                    }
                },
            }
        }
    }

    /// The literal's last cell is its root.
    fn literal(&mut self, tag: Tag, layout: &[Cell]) -> Reg {
        let cells =
            layout.iter().map(|(Cell::Fixed(cell) | Cell::Inner(cell) | Cell::Var(cell))| *cell);
        let literal: Vec<Term> = cells.chain([Term::pointer(tag, 0)]).collect();
        let (cells, length) = (Address::of(literal.as_ptr()), literal.len() as u32);
        self.ir.literals.push(literal);
        self.produce(|to| I::PutLiteral { to, length, cells })
    }
}

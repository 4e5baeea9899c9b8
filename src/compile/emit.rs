//! The state of one clause's compilation, and the ways to add to its code.

use smallvec::SmallVec;

use super::ir::{Ir, Op, Reg, local_label};
use super::{Optimisations, Premise, Resolver, Source, Unit};
use crate::code::{In, Instruction as I, Label, Out, SiteRef};
use crate::term::{Cells, Term};

/// What holds on the path being compiled.
#[derive(Clone, Default)]
pub struct Path {
    /// Each variable that has a value: its cell, and the register that holds it.
    variables: Vec<(Term, Reg)>,
    /// An attributed variable may have been bound since woken goals last ran.
    pub may_wake: bool,
}

pub struct Emitter<'a> {
    pub ir: Ir,
    pub cells: Cells<'a>,
    pub resolver: &'a mut dyn Resolver,
    pub occurs_check: bool,
    pub optimisations: Optimisations,
    pub path: Path,
    /// The heap of the waiting call, and for some registers what they will hold for it.
    pub hint_cells: Cells<'a>,
    hints: Vec<Option<Term>>,
    section: usize,
}

/// Where paths meet, and the registers in which they leave the variables that are new there.
pub struct Join {
    label: Label,
    before: Path,
    fresh: Vec<(Term, Reg)>,
    may_wake: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(
        unit: &Unit,
        source: Source<'a>,
        resolver: &'a mut dyn Resolver,
        hints: super::Hints<'a>,
    ) -> Self {
        let arity = unit.arity;
        Emitter {
            ir: Ir {
                arity,
                variables: vec![None; arity],
                ops: Vec::with_capacity(48),
                ..Ir::default()
            },
            cells: source.cells,
            occurs_check: !resolver.assume(Premise::NoOccursCheck),
            resolver,
            optimisations: unit.optimisations,
            path: Path::default(),
            hint_cells: hints.cells,
            hints: (0..arity)
                .map(|n| hints.args.get(n).map(|&arg| hints.cells.deref(arg)))
                .collect(),
            section: 0,
        }
    }

    pub fn emit(&mut self, instruction: I) {
        self.ir.ops.push(Op::Do(instruction));
    }

    pub fn temporary(&mut self) -> Reg {
        self.ir.variables.push(None);
        self.hints.push(None);
        self.ir.variables.len() as Reg - 1
    }

    /// A new register, and the instruction that gives it its value.
    pub fn produce(&mut self, instruction: impl FnOnce(Out) -> I) -> Reg {
        let reg = self.temporary();
        self.emit(instruction(Out(reg)));
        reg
    }

    pub fn hint(&self, reg: Reg) -> Option<Term> {
        self.hints[reg as usize]
    }

    pub fn set_hint(&mut self, reg: Reg, hint: Option<Term>) {
        self.hints[reg as usize] = hint;
    }

    pub fn label(&mut self) -> Label {
        self.ir.labels += 1;
        local_label(self.ir.labels - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.ir.ops.push(Op::Label(label));
    }

    pub fn jump(&mut self, to: Label) {
        self.emit(if to == super::ir::FAIL { I::Fail {} } else { I::Jump { to } });
    }

    /// Goes on while the numbered name means what it means now.
    pub fn assume(&mut self, name: u32, otherwise: Label) {
        self.ir.ops.push(Op::Name(name));
        self.emit(I::Assume { otherwise });
    }

    /// Compiles what starts at `label` out of the expected path. It must end in a jump.
    pub fn out_of_line(&mut self, label: Label, compile: impl FnOnce(&mut Self)) {
        self.section += 1;
        self.ir.ops.push(Op::Section(self.section));
        self.place(label);
        compile(self);
        self.section -= 1;
        self.ir.ops.push(Op::Section(self.section));
    }

    /// The register of a variable that has a value.
    pub fn register_of(&self, var: Term) -> Option<Reg> {
        self.path.variables.iter().find(|(known, _)| *known == var).map(|(_, reg)| *reg)
    }

    pub fn is_fresh(&self, term: Term) -> bool {
        term.is_var() && self.register_of(term).is_none()
    }

    pub fn name(&mut self, var: Term, reg: Reg) {
        self.path.variables.push((var, reg));
        self.ir.variables[reg as usize].get_or_insert(var.index() as u32);
    }

    /// Binding an attributed variable only queues its goals. They must have run before anything
    /// tests a binding or cuts, so this comes first.
    pub fn run_woken_goals(&mut self) {
        if std::mem::take(&mut self.path.may_wake) {
            self.emit(I::Wake { site: SiteRef::default() });
        }
    }

    /// The distinct variables of a term, added to `found`.
    pub fn collect_variables(&self, term: Term, found: &mut Vec<Term>) {
        let mut pending = SmallVec::<[Term; 16]>::from_slice(&[term]);
        while let Some(term) = pending.pop() {
            if term.is_var() && !found.contains(&term) {
                found.push(term);
            }
            pending.extend(self.cells.args(term).rev());
        }
    }

    /// Prepares for paths that may give these variables their first values.
    pub fn open_join(&mut self, mut variables: Vec<Term>) -> Join {
        variables.retain(|&var| self.is_fresh(var));
        let fresh = variables.into_iter().map(|var| (var, self.temporary())).collect();
        Join { label: self.label(), before: self.path.clone(), fresh, may_wake: false }
    }

    /// Ends one path at the join, and goes back to the state before it.
    pub fn reach(&mut self, join: &mut Join) {
        for &(var, to) in &join.fresh {
            match self.register_of(var) {
                Some(from) => {
                    self.set_hint(to, self.hint(to).or(self.hint(from)));
                    self.emit(I::Move { to: Out(to), from: In(from) });
                }
                None => self.emit(I::PutVar { to: Out(to) }),
            }
        }
        self.jump(join.label);
        join.may_wake |= self.path.may_wake;
        self.path = join.before.clone();
    }

    pub fn close_join(&mut self, join: Join) {
        self.place(join.label);
        self.path = Path { may_wake: join.may_wake, ..join.before };
        join.fresh.into_iter().for_each(|(var, reg)| self.name(var, reg));
    }
}

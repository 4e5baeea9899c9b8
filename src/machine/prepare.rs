//! Getting code for a predicate when it is called: the link between the database and the compiler.

use std::rc::Rc;

use super::names::{Missing, Names};
use super::programs::Program;
use super::{Control, Machine, OccursCheck};
use crate::code::{Address, Code, In, Instruction as I, Out};
use crate::compile::{self, Hints, Node, Shape, Source, Unit};
use crate::db::{Clause, ClauseKind, PredId};
use crate::error::Result;
use crate::term::{Term, atoms};

/// A predicate with more clauses is run from its table, as one that keeps changing is.
const MAX_COMPILED_CLAUSES: usize = 250;
/// Compiling a rule costs about as much as this many runs from its term.
const INTERPRETED_RUNS: u8 = 20;

fn source(clause: &Clause) -> Source<'_> {
    let shape = match clause.kind {
        ClauseKind::Fact => Shape::Fact,
        ClauseKind::Rule => Shape::Rule,
        ClauseKind::Match => Shape::Match,
        ClauseKind::GuardedMatch => Shape::GuardedMatch,
    };
    Source { cells: clause.cells(), module: clause.module, shape }
}

fn is_matched(clause: &Clause) -> bool {
    matches!(clause.kind, ClauseKind::Match | ClauseKind::GuardedMatch)
}

fn fits(clause: &Clause, arity: usize) -> bool {
    compile::fits(clause.cells(), arity + usize::from(clause.kind != ClauseKind::Fact))
}

impl Machine {
    /// The goal whose arguments are in the registers.
    pub(super) fn goal_in_registers(&mut self, predicate: PredId) -> Term {
        match self.program.db[predicate].functor {
            functor if functor.arity() == 0 => functor.name().into(),
            functor => self.exec.heap.structure(functor.name(), &self.x[..functor.arity()]),
        }
    }

    /// Has the user's predicates run by the stepper, from their next call on.
    pub fn set_stepping(&mut self, stepping: bool) {
        if std::mem::replace(&mut self.program.stepping, stepping) != stepping {
            self.program.db.reset_all_code();
        }
    }

    pub fn is_stepping(&self) -> bool {
        self.program.stepping
    }

    /// Whether a predicate is the user's, and means no more than its clauses in order.
    pub fn is_steppable(&self, id: PredId) -> bool {
        let predicate = &self.program.db[id];
        let is_plain =
            predicate.builtin.is_none() && predicate.meta.is_none() && !predicate.flags.tabled;
        is_plain
            && predicate.is_defined()
            && !self.program.db.is_library(predicate.module)
            && !self.heap.text(predicate.functor.name()).starts_with('$')
            && !predicate.first_clause().is_some_and(|clause| is_matched(&clause))
    }

    /// Gives a predicate its entry code, and goes there.
    pub(super) fn prepare(&mut self, id: PredId) -> Result<Control> {
        let predicate = &self.program.db[id];
        let (module, functor) = (predicate.module, predicate.functor);
        if predicate.flags.tabled && predicate.is_defined() {
            // It never gets entry code, so every call comes here.
            let goal = self.goal_in_registers(id);
            return (self.program.on_tabled)(self, id, goal);
        }
        self.program.programs.current.remove(&id);
        if self.program.stepping && self.is_steppable(id) {
            let goal = self.goal_in_registers(id);
            let goal = self.heap.structure(atoms::COLON, &[module.into(), goal]);
            let step = self.heap.make("$step_call", &[goal]);
            return Ok(self.call_in(atoms::SYSTEM, step));
        }
        if let Some(position) = predicate.builtin {
            let applies = module == atoms::SYSTEM && functor.name() == atoms::CALL;
            let builtin = Address::of(self.program.builtins[position as usize]);
            self.relay(
                id,
                &[if applies {
                    I::Apply { extra: functor.arity() as u16 - 1 }
                } else {
                    I::RunNative { builtin }
                }],
            );
        } else if predicate.is_defined() {
            let small = predicate.is_steady()
                && (1..=MAX_COMPILED_CLAUSES).contains(&predicate.clause_count());
            // Running out of `=>` rules is an error only in compiled code.
            let suits = |clause: &Rc<Clause>| {
                fits(clause, functor.arity()) && !(predicate.flags.dynamic && is_matched(clause))
            };
            match small.then(|| predicate.clauses()).filter(|all| all.iter().all(suits)) {
                Some(clauses) => self.start_program(id, clauses),
                None => self.relay(id, &[I::RunTable { predicate: id.0 }]),
            }
        } else if let Some(target) = self.program.db.resolve_for(id, module, functor) {
            // Code that was compiled before the name had a meaning calls this.
            let qualify = |n: usize| I::Qualify { to: Out(n as u16), from: In(n as u16), module };
            let mut code: Vec<I> =
                self.program.db[target].module_arguments().map(qualify).collect();
            code.extend([
                I::SetContext { module },
                I::Execute { entry: Address::of(self.program.db.entry(target)) },
            ]);
            self.relay(id, &code);
        } else {
            let goal = self.goal_in_registers(id);
            (self.args[0], self.context) =
                (self.heap.structure(atoms::COLON, &[module.into(), goal]), module);
            return (self.program.on_unknown)(self);
        }
        self.next = self.program.db.entry(id).by_tag[self.x[0].tag() as usize].get();
        Ok(Control::Jump)
    }

    fn relay(&mut self, id: PredId, code: &[I]) {
        let (block, _) = compile::assemble_fixed(&self.fixed.assembler(), code, Vec::new());
        self.program.db.entry(id).set(block.at(0));
        self.program.programs.relays.insert(id, block);
    }

    fn start_program(&mut self, id: PredId, clauses: Vec<Rc<Clause>>) {
        let (assembler, arity) = (self.fixed.assembler(), self.program.db[id].functor.arity());
        let unit = Unit {
            predicate: id.0,
            arity,
            clauses: &|n| source(&clauses[n as usize]),
            from_table: false,
            occurs_check: false,
        };
        let entry = self.program.db.entry(id);
        let (root, targets) =
            compile::compile_root(&assembler, &unit, clauses.len(), Address::of(entry));
        entry.by_tag.iter().zip(targets).for_each(|(slot, target)| slot.set(target));
        let program = self.program.programs.add(Program::new(id, clauses, false));
        self.program.programs.add_block(program, root);
        self.program.programs.current.insert(id, program);
    }

    /// The code for one clause of a table, unless it is too large or too new to compile.
    #[inline]
    pub(super) fn clause_code(&mut self, clause: &Rc<Clause>) -> Option<Code> {
        let predicate = &self.program.db[clause.predicate];
        let (version, arity) = (predicate.code_version, predicate.functor.arity());
        if let Some((code, _)) = clause.code.get().filter(|(_, known)| *known == version) {
            return Some(code);
        }
        // An asserted rule may be run only once, and has no source that code could point errors at.
        let is_asserted = clause.origin.is_none() && clause.kind == ClauseKind::Rule;
        if is_asserted && clause.interpreted.get() < INTERPRETED_RUNS {
            clause.interpreted.update(|runs| runs + 1);
            return None;
        }
        if !fits(clause, arity) {
            return None;
        }
        let program =
            self.program.programs.add(Program::new(clause.predicate, vec![clause.clone()], true));
        let code = self.node_code(program, &Node::all(1));
        clause.code.set(Some((code, version)));
        Some(code)
    }

    fn node_code(&mut self, id: u64, node: &Node) -> Code {
        let program = self.program.programs.get(id);
        if let Some(&code) = program.nodes.get(node) {
            return code;
        }
        let (caller, clauses) = (program.predicate, &program.clauses);
        let unit = Unit {
            predicate: caller.0,
            arity: self.program.db[caller].functor.arity(),
            clauses: &|n| source(&clauses[n as usize]),
            from_table: program.from_table,
            occurs_check: self.exec.occurs_check != OccursCheck::Off,
        };
        let hints = Hints { cells: self.exec.heap.cells(), args: &self.x[..unit.arity] };
        let first = node.first_clause().map(|n| clauses[n].clone());
        let mut names = Names {
            // Asserted clauses come and go, and the predicate of a lambda stays.
            clause: first.as_deref().filter(|_| !self.program.db[caller].flags.dynamic),
            is_users: first
                .as_ref()
                .is_some_and(|clause| !self.program.db.is_library(clause.module)),
            db: &mut self.program.db,
            heap: &self.exec.heap,
            builtins: &self.program.builtins,
            caller,
            lambdas: &self.program.lambdas,
            direct_loops: &self.program.direct_loops,
            missing: Missing::default(),
        };
        let compiled =
            compile::compile_node(&self.exec.fixed.assembler(), &unit, &mut names, node, hints);
        let missing = names.missing;
        if first.is_some_and(|clause| self.supply(&clause, missing)) {
            self.restore_slack();
            return self.node_code(id, node);
        }
        let code = self.program.programs.add_block(id, compiled);
        self.program.programs.get(id).nodes.insert(node.clone(), code);
        code
    }

    /// Compiles what the stub at `stub` stands for, and has jumps go there directly from now on.
    pub(super) fn expand(&mut self, stub: Code, exit: u32) -> Code {
        let (id, position) = self.program.programs.locate(stub).expect("a stub lies in a block");
        let node = self.program.programs.get(id).blocks[position].exits[exit as usize].clone();
        let code = self.node_code(id, &node);
        let program = self.program.programs.get(id);
        program.blocks[position].block.redirect(exit, code);
        let arity = self.program.db[program.predicate].functor.arity();
        let slots = &self.program.db.entry(program.predicate).by_tag;
        slots.iter().filter(|slot| slot.get() == stub).for_each(|slot| slot.set(code));
        // The stub has already restored the arguments.
        Code(code.0.wrapping_add(node.restore(arity).map_or(0, |restore| restore.opcode().words())))
    }
}

//! The link between the database and the compiler: gets code for a predicate when it is called.
//!
//! A clause runs in one of three ways, and this module chooses which:
//! - *compiled* together with the other clauses of its predicate, behind switches;
//! - picked from its predicate's *clause list* through an index, and compiled alone;
//! - picked from the list and run *from its term*, if it is a fact, very large, or newly asserted.
//!
//! The machine comes here from an entry that has no code yet, and from an exit of a block that
//! leads to a [`Node`] which has not been compiled. Nothing here runs Prolog.

mod disassemble;
mod lambdas;
mod loops;
mod resolver;
mod store;

pub use store::CodeStore;

use std::rc::Rc;

use super::{Machine, Path, Program};
use crate::code::{Address, Code, EntryKind, In, Instruction as I, Intrinsic, Out, Treatment};
use crate::compile::{self, Assembler, Compiled, Hints, Node, Shape, Source, Unit};
use crate::db::{Assumption, Clause, ClauseKind, PredId};
use crate::term::{Heap, Term};
use resolver::ClauseResolver;
use store::{CompilationId, LinkedBlock};

/// A predicate with more clauses is run from its clause list, as one that keeps changing is.
const MAX_COMPILED_CLAUSES: usize = 250;
/// Compiling a rule costs about as much as this many runs from its term.
const RUNS_FROM_TERM: u8 = 20;
/// In place of that count, for a rule that is too large to compile, so that it is measured only once.
const TOO_LARGE: u8 = u8::MAX;

/// The predicates that the compiler has made of parts of clauses.
#[derive(Default)]
pub(super) struct Auxiliaries {
    lambdas: lambdas::Lambdas,
    loops: loops::CopiedLoops,
}

/// Where a call goes whose entry had no code.
pub(super) enum Route {
    /// The entry has code now.
    Code,
    /// To the tabling engine. Here and below the entry gets no code, so every call comes back here.
    Tabled,
    /// To `Program::on_wrapped`.
    Wrapped,
    /// To the stepper, which runs goals for the tracer.
    Stepped,
    /// To be counted for a profile, and then to its clauses.
    Profiled,
    /// To have its clauses run one by one, for coverage.
    Covered,
    /// To `Program::on_unknown`.
    Unknown,
}

/// The parts of a machine that linking needs, for the length of one call into it.
pub(super) struct Linker<'m> {
    program: &'m mut Program,
    heap: &'m mut Heap,
    /// The argument registers of the call that is waiting.
    hints: &'m [Term],
    assembler: Assembler,
}

impl Machine {
    pub(super) fn linker(&mut self) -> Linker<'_> {
        let assembler = Assembler { handler: super::handlers::handler_for, fail: self.fixed.fail };
        Linker { program: &mut self.program, heap: &mut self.exec.heap, hints: &self.x, assembler }
    }
}

fn source(clause: &Clause) -> Source<'_> {
    let shape = match clause.kind {
        ClauseKind::Fact => Shape::Fact,
        ClauseKind::Rule => Shape::Rule,
        ClauseKind::Match => Shape::Match,
        ClauseKind::GuardedMatch => Shape::GuardedMatch,
    };
    Source { cells: clause.cells(), module: clause.module, shape }
}

fn fits(clause: &Clause, arity: usize) -> bool {
    compile::fits(clause.cells(), arity + usize::from(clause.kind != ClauseKind::Fact))
}

impl Program {
    /// Whether a predicate is the user's, and the stepper can run it clause by clause.
    pub fn is_steppable(&self, heap: &Heap, id: PredId) -> bool {
        let predicate = &self.db[id];
        predicate.builtin.is_none()
            && predicate.is_defined()
            && !(predicate.flags.tabled || predicate.flags.wrapped || predicate.is_transparent())
            && !self.db.is_library(predicate.module)
            && !heap.text(predicate.functor.name()).starts_with('$')
    }

    /// The way of running that a test has chosen for this predicate, if it is the user's.
    fn forced_path(&self, id: PredId) -> Option<Path> {
        self.switches.path.filter(|_| !self.db.is_library(self.db[id].module))
    }

    /// The clauses of a predicate, if they are to be compiled together.
    fn compilable_clauses(&self, id: PredId) -> Option<Vec<Rc<Clause>>> {
        let predicate = &self.db[id];
        let is_wanted = match self.forced_path(id) {
            Some(path) => {
                path == Path::Compiled && !(predicate.flags.incremental && predicate.flags.dynamic)
            }
            None => predicate.is_stable(),
        };
        let is_small = (1..=MAX_COMPILED_CLAUSES).contains(&predicate.clause_count());
        let clauses =
            (is_wanted && is_small && !predicate.is_transparent()).then(|| predicate.clauses());
        clauses.filter(|all| all.iter().all(|clause| fits(clause, predicate.functor.arity())))
    }
}

impl Linker<'_> {
    /// Gives an entry its code, unless the call has to go elsewhere.
    pub fn prepare(&mut self, id: PredId, kind: EntryKind) -> Route {
        let program = &mut *self.program;
        let predicate = &program.db[id];
        if kind == EntryKind::ByName || !predicate.is_defined() {
            return self.forward(id, kind);
        }
        if let Some(route) = program.counting_route(self.heap, id, kind) {
            return route;
        }
        let (flags, functor) = (predicate.flags, predicate.functor);
        if kind == EntryKind::Main && flags.wrapped {
            return Route::Wrapped;
        }
        if kind == EntryKind::Main && flags.tabled {
            return Route::Tabled;
        }
        let is_stepping = program.is_observed || program.switches.path == Some(Path::Traced);
        if kind == EntryKind::Main && is_stepping && program.is_steppable(self.heap, id) {
            return Route::Stepped;
        }
        if let Some(builtin) = program.builtin(id) {
            let instruction = match builtin.treatment {
                Treatment::Intrinsic(Intrinsic::Call) => {
                    I::Apply { extra: functor.arity() as u16 - 1 }
                }
                _ => I::RunNative { builtin: Address::of(builtin) },
            };
            self.set_trampoline(id, kind, &[instruction], &[]);
        } else if kind == EntryKind::Main && flags.det {
            let entry = Address::of(program.db.entry(id, EntryKind::Clauses));
            self.set_trampoline(
                id,
                kind,
                &[I::ExpectDet { predicate: id.0 }, I::Execute { entry }],
                &[],
            );
        } else if let Some(clauses) = program.compilable_clauses(id) {
            let (compilation, targets) = self.compile_root(id, clauses, kind);
            let slots = &self.program.db.entry(id, kind).by_tag;
            slots.iter().zip(targets).for_each(|(slot, target)| slot.set(target));
            self.program.code.current.insert(id, compilation);
            self.program.db.note_compiled(id);
        } else {
            program.code.current.remove(&id);
            self.set_trampoline(id, kind, &[I::RunClauseList { predicate: id.0 }], &[]);
        }
        Route::Code
    }

    /// Has an entry pass its calls on to what the name means now.
    fn forward(&mut self, name: PredId, kind: EntryKind) -> Route {
        let (db, mut assumed) = (&mut self.program.db, Vec::new());
        let (module, functor) = (db[name].module, db[name].functor);
        let (Some(target), _) = db.resolve_assuming(module, functor, &mut assumed) else {
            return Route::Unknown;
        };
        let qualify = |n: usize| I::Qualify { to: Out(n as u16), from: In(n as u16), module };
        let mut code: Vec<I> = db[target].module_arguments().map(qualify).collect();
        let entry = Address::of(db.entry(target, EntryKind::Main));
        code.extend([I::SetContext { module }, I::Execute { entry }]);
        self.set_trampoline(name, kind, &code, &assumed);
        Route::Code
    }

    fn set_trampoline(&mut self, id: PredId, kind: EntryKind, code: &[I], assumed: &[Assumption]) {
        let block = Rc::new(compile::assemble_fixed(&self.assembler, code, Vec::new()).0);
        self.program.db.rely_on(assumed, id, &block);
        self.program.code.add_trampoline(&block);
        self.program.db.entry(id, kind).set_trampoline(block);
    }

    /// Starts a compilation. Also gives where a call goes for each tag of its first argument.
    fn compile_root(
        &mut self,
        id: PredId,
        clauses: Vec<Rc<Clause>>,
        kind: EntryKind,
    ) -> (CompilationId, [Code; 8]) {
        let entry = Address::of(self.program.db.entry(id, kind));
        let source = |n: u16| source(&clauses[n as usize]);
        let unit = self.program.unit(id, &source, false);
        let (root, targets) = compile::compile_root(&self.assembler, &unit, clauses.len(), entry);
        let compilation = self.program.code.add(id, clauses, Some(kind));
        self.add_block(compilation, root, &[]);
        (compilation, targets)
    }

    /// The code for one rule of a clause list, unless it is to run from its term.
    pub fn compile_clause(&mut self, clause: &Rc<Clause>) -> Option<Code> {
        let predicate = &self.program.db[clause.predicate];
        let (version, arity) = (predicate.code_version, predicate.functor.arity());
        match self.program.forced_path(clause.predicate) {
            Some(Path::Term) => return None,
            // An asserted rule may be run only once, and has no source that errors could point at.
            None if clause.origin.is_none() && clause.interpreted.get() < RUNS_FROM_TERM => {
                clause.interpreted.update(|runs| runs + 1);
                return None;
            }
            _ if clause.interpreted.get() == TOO_LARGE || !fits(clause, arity) => {
                clause.interpreted.set(TOO_LARGE);
                return None;
            }
            _ => {}
        }
        let compilation = self.program.code.add(clause.predicate, vec![clause.clone()], None);
        let code = self.compile_node(compilation, &Node::all(1));
        clause.code.set(Some((code, version)));
        Some(code)
    }

    fn compile_node(&mut self, id: CompilationId, node: &Node) -> Code {
        let compilation = self.program.code.get(id);
        if let Some(&code) = compilation.nodes.get(node) {
            return code;
        }
        let (caller, in_clause_list) = (compilation.predicate, compilation.entry.is_none());
        // Moved out until the end, as the resolver borrows the whole program.
        let clauses = std::mem::take(&mut compilation.clauses);
        let source = |n: u16| source(&clauses[n as usize]);
        let unit = self.program.unit(caller, &source, in_clause_list);
        let clause = &clauses[node.first_clause().unwrap_or(0)];
        // Again until every lambda and copied loop that the clause calls has its predicate.
        let (compiled, assumed) = loop {
            let args = self.hints.get(..unit.arity).unwrap_or_default();
            let hints = Hints { cells: self.heap.cells(), args };
            let mut resolver = ClauseResolver::new(self.program, self.heap, caller, clause);
            let compiled =
                compile::compile_node(&self.assembler, &unit, &mut resolver, node, hints);
            let ClauseResolver { assumed, wanted_lambdas, wanted_loops, .. } = resolver;
            if wanted_lambdas.is_empty() && wanted_loops.is_empty() {
                break (compiled, assumed);
            }
            wanted_lambdas.into_iter().for_each(|lambda| self.define_lambda(clause, lambda));
            wanted_loops.into_iter().for_each(|wanted| _ = self.copy_loop(wanted));
        };
        let code = self.add_block(id, compiled, &assumed);
        let compilation = self.program.code.get(id);
        compilation.clauses = clauses;
        compilation.nodes.insert(node.clone(), code);
        code
    }

    fn add_block(&mut self, id: CompilationId, compiled: Compiled, assumed: &[Assumption]) -> Code {
        let Compiled { block, exits, clause } = compiled;
        let block = Rc::new(block);
        self.program.db.rely_on(assumed, self.program.code.get(id).predicate, &block);
        self.program.code.add_block(id, LinkedBlock { block, exits, clause })
    }

    /// Compiles what the stub at `stub` stands for, and has jumps go there directly from now on.
    pub fn expand(&mut self, stub: Code, exit: u32) -> Code {
        let (id, position) = self.program.code.locate(stub).expect("a stub lies in a block");
        let node = self.program.code.get(id).blocks[position].exits[exit as usize].clone();
        let code = self.compile_node(id, &node);
        let compilation = self.program.code.get(id);
        compilation.blocks[position].block.redirect(exit, code);
        let arity = self.program.db[compilation.predicate].functor.arity();
        if let Some(kind) = compilation.entry {
            let slots = &self.program.db.entry(compilation.predicate, kind).by_tag;
            slots.iter().filter(|slot| slot.get() == stub).for_each(|slot| slot.set(code));
        }
        // Skip the block's `Restore`, if it has one: the stub has already restored the arguments.
        Code(code.0.wrapping_add(node.restore(arity).map_or(0, |restore| restore.opcode().words())))
    }
}

impl Program {
    fn unit<'a>(
        &self,
        id: PredId,
        clauses: &'a dyn Fn(u16) -> Source<'a>,
        in_clause_list: bool,
    ) -> Unit<'a> {
        let predicate = &self.db[id];
        let mut optimisations = self.switches.optimisations;
        // The system's own loops, such as the one that loads a file, must not grow the stack.
        optimisations.last_calls |= self.db.is_library(predicate.module);
        Unit {
            predicate: id.0,
            arity: predicate.functor.arity(),
            clauses,
            in_clause_list,
            must_match: predicate.flags.single_sided && !in_clause_list,
            optimisations,
        }
    }
}

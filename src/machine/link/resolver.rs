//! What the names in a clause mean, as the compiler asks it of the database.

use super::loops::Loop;
use crate::code::{Address, EntryKind, Intrinsic, Premise, Treatment};
use crate::compile::{Callee, Lambda, Procedure, Resolver, Target};
use crate::db::{Assumption, Clause, PredId};
use crate::machine::{Builtin, Program};
use crate::term::{Atom, Functor, Heap, atoms};

pub(super) struct ClauseResolver<'a> {
    program: &'a mut Program,
    heap: &'a Heap,
    caller: PredId,
    clause: &'a Clause,
    is_users: bool,
    /// What the answers given so far rest on.
    pub assumed: Vec<Assumption>,
    /// What has no predicate yet. The compiler cannot wait for one, as it is reading the heap, so
    /// the clause is compiled again when these have been made.
    pub wanted_lambdas: Vec<Lambda>,
    pub wanted_loops: Vec<Loop>,
}

impl<'a> ClauseResolver<'a> {
    pub fn new(
        program: &'a mut Program,
        heap: &'a Heap,
        caller: PredId,
        clause: &'a Clause,
    ) -> Self {
        let is_users = !program.db.is_library(clause.module);
        let (assumed, wanted_lambdas, wanted_loops) = Default::default();
        ClauseResolver {
            program,
            heap,
            caller,
            clause,
            is_users,
            assumed,
            wanted_lambdas,
            wanted_loops,
        }
    }

    /// A call that passes its arguments as they are written.
    fn plain(&mut self, id: PredId, kind: EntryKind) -> Procedure {
        let db = &mut self.program.db;
        let may_be_bundled = kind == EntryKind::ByName || db.is_library(db[id].module);
        Procedure {
            module_arguments: Vec::new(),
            closures: Vec::new(),
            looping: None,
            needs_context: false,
            leaves_user: may_be_bundled && !db.is_library(db[self.caller].module),
            entry: Address::of(db.entry(id, kind)),
        }
    }

    fn callee(&mut self, id: PredId) -> Callee {
        let builtin = self.program.builtin(id);
        let must_call = self.program.db[id].flags.wrapped || self.is_users && self.program.has_undo;
        let is_intrinsic = |it: &Builtin| {
            matches!(it.treatment, Treatment::Intrinsic(_)) || it.name.starts_with('$')
        };
        if let Some(builtin) = builtin.filter(|it| it.inline && (!must_call || is_intrinsic(it))) {
            return Callee::Inline(Address::of(builtin));
        }
        let plain = self.plain(id, EntryKind::Main);
        let predicate = &self.program.db[id];
        // Only the user's goals and loops get code of their own: in libraries it would slow start-up.
        let closures = match predicate.treatment {
            Treatment::Intrinsic(Intrinsic::Call) | Treatment::Loop => {
                self.program.goal_arguments(id)
            }
            Treatment::CallsGoals | Treatment::Intrinsic(Intrinsic::CheckedRest)
                if self.is_users =>
            {
                self.program.goal_arguments(id)
            }
            _ => Vec::new(),
        };
        let is_loop = predicate.treatment == Treatment::Loop && closures.len() == 1;
        Callee::Entry(Procedure {
            looping: (is_loop && self.is_users).then_some(id.0),
            closures,
            module_arguments: predicate.module_arguments().collect(),
            needs_context: builtin.is_some() || predicate.is_transparent(),
            ..plain
        })
    }
}

impl Resolver for ClauseResolver<'_> {
    fn target(&mut self, module: Atom, functor: Functor) -> Target {
        let (found, name) = self.program.db.resolve_assuming(module, functor, &mut self.assumed);
        let Some(id) = found else {
            // Autoloading waits for the call: the program may define the name before then.
            let id = self.program.db.declare(module, functor);
            let callee = Callee::Entry(self.plain(id, EntryKind::ByName));
            return Target { treatment: Treatment::Ordinary, name: None, callee };
        };
        let treatment = self.program.db[id].treatment;
        Target { treatment, name: name.map(|name| name.0), callee: self.callee(id) }
    }

    fn system(&mut self, name: &'static str, arity: usize) -> Callee {
        let functor = self.heap.atoms.find(name).map(|name| Functor::new(name, arity));
        let id = functor.and_then(|functor| self.program.db.local(atoms::SYSTEM, functor));
        self.callee(id.expect("the compiler names only built-ins"))
    }

    fn by_name(&mut self, name: u32) -> Option<Procedure> {
        self.is_users.then(|| self.plain(PredId(name), EntryKind::ByName))
    }

    fn assume(&mut self, premise: Premise) -> bool {
        // Libraries are always compiled as if there were no attributes and no `nb_setarg/3`, so
        // their code does not depend on what the program uses.
        if premise != Premise::NoOccursCheck && !self.is_users {
            return true;
        }
        let (holds, assumption) = (self.program.db.holds(premise), Assumption::Premise(premise));
        if holds && !self.assumed.contains(&assumption) {
            self.assumed.push(assumption);
        }
        holds
    }

    fn lambda(&mut self, lambda: Lambda) -> Option<Atom> {
        // Asserted clauses come and go, and the predicate of a lambda stays.
        if self.program.db[self.caller].flags.dynamic {
            return None;
        }
        let key = (self.clause.term.cells().into(), lambda);
        self.program.auxiliaries.lambdas.get(&key).copied().unwrap_or_else(|| {
            self.wanted_lambdas.push(key.1);
            // A stand-in name: this compilation is thrown away.
            Some(atoms::TRUE)
        })
    }

    fn copied_loop(
        &mut self,
        looping: u32,
        position: usize,
        module: Atom,
        closure: Functor,
    ) -> Option<Address> {
        let wanted = Loop { predicate: PredId(looping), position, module, closure };
        let known = self.program.auxiliaries.loops.get(&wanted).copied();
        // Until every lambda has its predicate, a closure's name may be a stand-in.
        if known.is_none() && self.wanted_lambdas.is_empty() {
            self.wanted_loops.push(wanted);
        }
        Some(Address::of(self.program.db.entry(known??, EntryKind::Main)))
    }
}

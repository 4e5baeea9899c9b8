//! The compiler. It makes one block at a time, when execution first gets there.
//!
//! A [`Node`] is a set of candidate clauses and what is known of the arguments. `select` turns it
//! into a switch or an attempt at its first clause; either leads on to further nodes, which are
//! compiled if they are ever reached. A call is waiting for the code, so its arguments are at hand.
//! They serve as *hints* of which arguments will usually be bound.
//!
//! Invariant: a hint decides only how fast the code is. Whatever it suggests is tested at run time.
//! What is not tested is an *assumption*: it comes from the [`Resolver`], which records it.
//!
//! A clause goes through `parse`, `attempt`, `body`, `closures`, `unify`, `build` and `arithmetic`
//! (instructions on virtual registers), `liveness`, `allocate` and `assemble`.

mod allocate;
mod arithmetic;
mod assemble;
mod attempt;
mod body;
mod build;
mod closures;
mod condition;
mod emit;
mod exclusion;
mod goal;
mod ir;
mod liveness;
mod parse;
mod select;
#[cfg(test)]
mod tests;
mod unify;

pub use assemble::{Assembler, assemble_fixed};
pub use select::{Compiled, Node, compile_node, compile_root};

use crate::code::{Address, Premise, Treatment};
use crate::term::{Atom, Cells, Functor, Tag, Term};

/// A clause as the compiler sees it: the head's arguments are the first cells, then the body.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub cells: Cells<'a>,
    pub module: Atom,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Fact,
    Rule,
    Match,
    GuardedMatch,
}

/// A predicate, or one clause of it, to be compiled.
pub struct Unit<'a> {
    pub predicate: u32,
    pub arity: usize,
    pub clauses: &'a dyn Fn(u16) -> Source<'a>,
    /// The clause was picked from a clause list, whose choice point its cut removes too.
    pub in_clause_list: bool,
    /// Running out of clauses is an error, as it is with `=>` rules.
    pub must_match: bool,
    pub optimisations: Optimisations,
}

/// The optimisations that can be turned off. None of them changes an answer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Optimisations {
    /// Fitting code to the arguments of the call that is waiting.
    pub hints: bool,
    /// Pushing no choice point when a guard has ruled out the later clauses.
    pub exclusion: bool,
    /// Copying a library's loop for a known closure.
    pub copied_loops: bool,
    /// Compiling lambdas and the goal arguments of `findall/3`, `catch/3` and the like.
    pub compiled_goals: bool,
    /// Dropping a clause's frame before its last call.
    pub last_calls: bool,
}

impl Default for Optimisations {
    fn default() -> Optimisations {
        Optimisations {
            hints: true,
            exclusion: true,
            copied_loops: true,
            compiled_goals: true,
            last_calls: true,
        }
    }
}

/// The arguments of the call that is waiting for the code. There may be none.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    pub cells: Cells<'a>,
    pub args: &'a [Term],
}

/// What a goal's name refers to.
pub struct Target {
    pub treatment: Treatment,
    /// The resolver's number for the name, unless a program cannot give it another meaning.
    pub name: Option<u32>,
    pub callee: Callee,
}

/// How to call a predicate.
pub enum Callee {
    /// A built-in that runs in the middle of a clause, without a frame.
    Inline(Address),
    Entry(Procedure),
}

pub struct Procedure {
    pub entry: Address,
    /// The positions of the arguments that get the caller's module.
    pub module_arguments: Vec<usize>,
    /// The arguments that it only calls: each position, and how many arguments it adds.
    pub closures: Vec<(usize, usize)>,
    /// The predicate, if it is a library's loop over its one closure.
    pub looping: Option<u32>,
    /// It must be told the calling module.
    pub needs_context: bool,
    /// A user's clause is calling a library. If that is its last call, its frame will be gone when
    /// an error looks for a goal to blame, so the place must be noted.
    pub leaves_user: bool,
}

/// `Free/Parameters>>Body` in the clause being compiled, or a goal that shares all its variables.
/// Its terms are cells of the clause.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Lambda {
    pub module: Atom,
    /// The variables of `Free`.
    pub shared: Vec<Term>,
    /// Its other variables that may have values by the time it is called.
    pub copied: Vec<Term>,
    pub parameters: Vec<Term>,
    pub body: Term,
    /// How many arguments it is called with.
    pub arguments: usize,
}

/// The compiler's view of the database.
pub trait Resolver {
    fn target(&mut self, module: Atom, functor: Functor) -> Target;
    /// A system predicate that the compiler's own code calls.
    fn system(&mut self, name: &'static str, arity: usize) -> Callee;
    /// How to call whatever a numbered name means at the time of the call. None in a library,
    /// whose names keep their meanings.
    fn by_name(&mut self, name: u32) -> Option<Procedure>;
    /// Whether the premise holds. If so, the code is dropped or repaired when it no longer does.
    fn assume(&mut self, premise: Premise) -> bool;
    /// The name of a predicate that does what the lambda does, if there can be one. It takes the
    /// shared variables, the copied ones, and then the call's arguments.
    fn lambda(&mut self, lambda: Lambda) -> Option<Atom>;
    /// The entry of a copy of the loop that calls this closure directly, if there can be one. It
    /// takes the loop's arguments but for the one at `position`, and then the closure's.
    fn copied_loop(
        &mut self,
        looping: u32,
        position: usize,
        module: Atom,
        closure: Functor,
    ) -> Option<Address>;
}

/// Whether a clause is small and shallow enough to compile. The rest are run from their terms, so
/// that the compiler may recurse and every variable has a register.
pub fn fits(cells: Cells, roots: usize) -> bool {
    const MAX_SIZE: usize = 1000;
    const MAX_DEPTH: usize = 80;
    if cells.0.len() <= 16 {
        return true;
    }
    let mut pending: Vec<(usize, usize)> = (0..roots).map(|place| (place, 0)).collect();
    let mut size = roots;
    while let Some((place, depth)) = pending.pop() {
        let term = cells.at(place);
        let places = cells.places(term);
        size += if term.is(Tag::Boxed) { cells.boxed(term).len() } else { places.len() };
        if size > MAX_SIZE || depth > MAX_DEPTH {
            return false;
        }
        // The compiler walks lists and conjunctions in a loop, so their length is no depth.
        let flat = matches!(cells.functor(term), Some(Functor::PAIR | Functor::COMMA));
        let last = places.end.wrapping_sub(1);
        pending.extend(places.map(|place| (place, depth + usize::from(!(flat && place == last)))));
    }
    true
}

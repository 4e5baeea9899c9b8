//! Clause selection: what to do with a set of candidate clauses.
//!
//! While some argument, or an argument of one, tells the candidates apart, a switch narrows them.
//! Then they are attempted in order.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::allocate::{Allocated, allocate};
use super::assemble::Assembler;
use super::ir::{FAIL, Line, exit_label, local_label};
use super::{Hints, Premise, Resolver, Unit, attempt};
use crate::code::{Address, Block, Code, In, Instruction as I, Label, Out, verify};
use crate::term::{Key, Tag, Term};

/// Only the first arguments are switched on.
pub(super) const TRACKED: usize = 8;
const TRACKED_PARTS: usize = 3;
const MAX_SWITCHES: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Arrival {
    Direct,
    /// By backtracking: the code starts by restoring the arguments.
    Backtrack,
    /// Nothing was pushed since backtracking, so the old choice point can be put back.
    Restored,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Node {
    pub(super) clauses: Rc<[u16]>,
    /// The arguments that are known to be dereferenced and to have this key.
    pub(super) known: [Option<Key>; TRACKED],
    /// A bit for each place that has been switched on.
    pub(super) examined: u32,
    pub(super) arrival: Arrival,
    /// How many versions of the first clause's code have found their hints wrong.
    pub(super) misses: u8,
}

impl Node {
    pub fn all(count: usize) -> Node {
        let clauses = (0..count as u16).collect();
        Node { clauses, known: [None; TRACKED], examined: 0, arrival: Arrival::Direct, misses: 0 }
    }

    /// Whether it is reached only when a hint has proved wrong.
    pub fn is_second_guess(&self) -> bool {
        self.misses > 0
    }

    pub fn clauses(&self) -> &[u16] {
        &self.clauses
    }

    pub fn first_clause(&self) -> Option<usize> {
        self.clauses.first().map(|&clause| clause as usize)
    }

    /// The first instruction of its code, if it is reached by backtracking.
    pub fn restore(&self, arity: usize) -> Option<I> {
        (self.arrival == Arrival::Backtrack).then(|| I::restoring(arity as u16))
    }
}

/// An argument, or one of that argument's own.
#[derive(Clone, Copy)]
struct Place {
    arg: usize,
    part: Option<usize>,
}

impl Place {
    const FIRST: Place = Place { arg: 0, part: None };

    fn bit(self) -> u32 {
        1 << (self.arg + TRACKED * self.part.map_or(0, |part| part + 1))
    }

    fn key(self, cells: crate::term::Cells, args: &[Term]) -> Option<Key> {
        let arg = cells.deref(*args.get(self.arg)?);
        cells.key(self.part.map_or(Some(arg), |part| cells.args(arg).nth(part))?)
    }

    fn keys(self, unit: &Unit, node: &Node) -> Vec<Option<Key>> {
        let key = |&clause: &u16| {
            let cells = (unit.clauses)(clause).cells;
            self.key(cells, cells.0)
        };
        node.clauses.iter().map(key).collect()
    }
}

pub struct Compiled {
    pub block: Block,
    pub exits: Vec<Node>,
    /// The clause that the block runs, unless it is a switch.
    pub clause: Option<u16>,
}

/// The nodes that a block leads to.
pub(super) struct Exits {
    nodes: IndexSet<Node, FxBuildHasher>,
    must_match: bool,
}

impl Exits {
    fn new(unit: &Unit) -> Exits {
        Exits { nodes: IndexSet::default(), must_match: unit.must_match }
    }

    pub fn to(&mut self, node: Node) -> Label {
        if node.clauses.is_empty() && !self.must_match {
            return FAIL;
        }
        exit_label(self.nodes.insert_full(node).0)
    }

    /// The candidates whose key at `place` passes, knowing that the argument has key `known`.
    fn narrowed(
        &mut self,
        node: &Node,
        place: Place,
        keys: &[Option<Key>],
        known: Option<Key>,
        passes: impl Fn(Key) -> bool,
    ) -> Label {
        let kept = node.clauses.iter().zip(keys).filter(|(_, key)| key.is_none_or(&passes));
        let mut narrowed =
            Node { clauses: kept.map(|(&clause, _)| clause).collect(), ..node.clone() };
        narrowed.examined |= place.bit();
        if place.part.is_none() {
            // The key of a box is only a hash.
            narrowed.known[place.arg] = known.filter(|key| key.tag() != Tag::Boxed);
        }
        self.to(narrowed)
    }

    fn assemble(
        self,
        assembler: &Assembler,
        unit: &Unit,
        code: Allocated,
    ) -> (Compiled, Vec<Code>) {
        let restores: Vec<_> = self.nodes.iter().map(|node| node.restore(unit.arity)).collect();
        let (block, stubs) = assembler.assemble(code, &restores);
        debug_assert_eq!(verify(&block, unit.arity as u16, assembler.fail), Ok(()));
        (Compiled { block, exits: self.nodes.into_iter().collect(), clause: None }, stubs)
    }
}

/// Whether a switch does better than trying the clauses in order. With one key, at the front only,
/// the first clause's own test does as well.
fn worth_switching(keys: &[Option<Key>]) -> bool {
    let leading = keys.iter().take_while(|&&key| key.is_some() && key == keys[0]).count();
    keys[leading..].iter().any(Option::is_some) || leading > 1 && leading < keys.len()
}

/// A predicate's entry code, and where a call goes for each tag of its first argument.
pub fn compile_root(
    assembler: &Assembler,
    unit: &Unit,
    count: usize,
    entry: Address,
) -> (Compiled, [Code; 8]) {
    let (node, mut exits) = (Node::all(count), Exits::new(unit));
    let keys =
        if unit.arity > 0 && count > 1 { Place::FIRST.keys(unit, &node) } else { Vec::new() };
    let mut lines = Vec::new();
    let labels = if keys.iter().any(Option::is_some) {
        let unbound = exits.narrowed(&node, Place::FIRST, &keys, None, |_| true);
        lines.push(Line::Do(I::Reenter { entry, unbound }));
        std::array::from_fn(|bits| match Term::from_bits(bits as u64).tag() {
            Tag::Ref | Tag::Attributed | Tag::Header => Label::NONE,
            Tag::Pair => {
                exits.narrowed(&node, Place::FIRST, &keys, Some(Key::PAIR), |key| key == Key::PAIR)
            }
            tag => {
                // Not yet examined: a switch on the key may follow.
                let kept = node
                    .clauses
                    .iter()
                    .zip(&keys)
                    .filter(|(_, key)| key.is_none_or(|key| key.tag() == tag));
                exits
                    .to(Node { clauses: kept.map(|(&clause, _)| clause).collect(), ..node.clone() })
            }
        })
    } else {
        [exits.to(node); 8]
    };
    let (compiled, stubs) =
        exits.assemble(assembler, unit, Allocated { lines, sites: Vec::new(), labels: 0 });
    let targets = labels.map(|label| match super::ir::destination(label) {
        super::ir::Destination::Exit(exit) => stubs[exit],
        super::ir::Destination::Fail => assembler.fail,
        _ => compiled.block.at(0),
    });
    (compiled, targets)
}

pub fn compile_node(
    assembler: &Assembler,
    unit: &Unit,
    resolver: &mut dyn Resolver,
    node: &Node,
    hints: Hints,
) -> Compiled {
    let hints = if unit.optimisations.hints { hints } else { Hints { args: &[], ..hints } };
    let mut exits = Exits::new(unit);
    let Some(&clause) = node.clauses.first() else {
        let last = I::NoMatchingRule { predicate: unit.predicate };
        let lines = node.restore(unit.arity).into_iter().chain([last]).map(Line::Do).collect();
        return exits
            .assemble(assembler, unit, Allocated { lines, sites: Vec::new(), labels: 0 })
            .0;
    };
    if let Some((place, keys)) = best_place(unit, resolver, node, hints) {
        let lines = switch(unit, node, place, &keys, &mut exits);
        return exits
            .assemble(assembler, unit, Allocated { lines, sites: Vec::new(), labels: 1 })
            .0;
    }
    let ir = attempt::attempt(unit, resolver, node, hints, &mut exits);
    let (mut compiled, _) = exits.assemble(assembler, unit, allocate(&ir));
    (compiled.block.literals, compiled.clause) = (ir.literals, Some(clause));
    compiled
}

fn best_place(
    unit: &Unit,
    resolver: &mut dyn Resolver,
    node: &Node,
    hints: Hints,
) -> Option<(Place, Vec<Option<Key>>)> {
    if node.clauses.len() < 2 || node.examined.count_ones() > MAX_SWITCHES {
        return None;
    }
    let args = 0..unit.arity.min(TRACKED);
    let whole = args.clone().map(|arg| Place { arg, part: None });
    let parts = args.flat_map(|arg| {
        let width =
            node.known[arg].and_then(|key| key.0.as_functor_header()).map_or(0, |f| f.arity());
        (0..width.min(TRACKED_PARTS)).map(move |part| Place { arg, part: Some(part) })
    });
    let is_bound = |place: &Place| place.key(hints.cells, hints.args).is_some();
    // An unbound argument is probably an output, unless nothing at all has been found bound.
    let blind =
        node.known.iter().all(Option::is_none) && !whole.clone().any(|place| is_bound(&place));
    let mut places = whole.chain(parts).filter(|place| node.examined & place.bit() == 0);
    places.find_map(|place| {
        let keys = (blind || is_bound(&place)).then(|| place.keys(unit, node))?;
        // Knowing the shape that all share opens the way to switching on its parts.
        let shared = place.part.is_none()
            && keys.len() > 2
            && keys
                .iter()
                .all(|&key| key == keys[0] && key.is_some_and(|key| key.0.is(Tag::Header)));
        // `nb_setarg/3` can change a part before backtracking reaches a clause that was left out.
        let mut is_sound = || place.part.is_none() || resolver.assume(Premise::NoMutation);
        ((shared || worth_switching(&keys)) && is_sound()).then_some((place, keys))
    })
}

fn switch(
    unit: &Unit,
    node: &Node,
    place: Place,
    keys: &[Option<Key>],
    exits: &mut Exits,
) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut from = In(place.arg as u16);
    if let (Some(part), Some(key)) = (place.part, node.known[place.arg]) {
        let offset = super::unify::argument_offset(key.tag(), part);
        lines.push(Line::Do(I::Arg { from, to: Out(unit.arity as u16), offset }));
        from = In(unit.arity as u16);
    }
    let unbound = exits.narrowed(node, place, keys, None, |_| true);
    let other = exits.narrowed(node, place, keys, None, |_| false);
    let mut case =
        |wanted: Key| exits.narrowed(node, place, keys, Some(wanted), |key| key == wanted);
    let distinct: IndexSet<Key, FxBuildHasher> = keys.iter().flatten().copied().collect();
    if distinct.iter().all(|&key| key == Key::PAIR || key.0 == Term::NIL) {
        let (pair, nil) = (case(Key::PAIR), case(Key(Term::NIL)));
        lines.push(Line::Do(I::SwitchList { from, unbound, pair, nil, other }));
    } else {
        let shift = 64 - (distinct.len() * 4).next_power_of_two().ilog2() as u8;
        let (table, cases) =
            (local_label(0), distinct.iter().map(|&key| (key, case(key))).collect());
        lines.push(Line::Do(I::Switch { from, shift, table, unbound, other }));
        lines.extend([Line::Label(table), Line::Table { shift, cases }]);
    }
    lines
}

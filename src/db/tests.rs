//! Checks lookups through indexes against a plain scan, while clauses come and go.

use std::rc::Rc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Clause, ClauseKind, Cursor, Database, End, PredId};
use crate::term::{Functor, Heap, Term, atoms};

struct World {
    heap: Heap,
    db: Database,
    id: PredId,
    random: Xoshiro256PlusPlus,
}

impl World {
    fn new(seed: u64) -> World {
        let mut db = Database::new(|_| 0);
        let id = db.declare(atoms::USER, Functor::new(atoms::MINUS, 3));
        World { heap: Heap::default(), db, id, random: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.random_range(0..bound)
    }

    /// A term in which about `openness` of 100 places hold a variable.
    fn term(&mut self, depth: usize, openness: usize) -> Term {
        if self.below(100) < openness {
            return self.heap.var();
        }
        match self.below(if depth == 0 { 3 } else { 9 }) {
            0 | 1 => Term::count(self.below(4)),
            2 => {
                let text = ["a", "b"][self.below(2)];
                self.heap.string(text)
            }
            kind => {
                let [first, second] = [(); 2].map(|()| self.term(depth - 1, openness));
                match kind {
                    3 => self.heap.structure(atoms::PLUS, &[first]),
                    4 => self.heap.pair(first, second),
                    _ => self.heap.structure(atoms::PLUS, &[first, second]),
                }
            }
        }
    }

    fn add(&mut self, args: [Term; 3], end: End) -> Rc<Clause> {
        let parts = (self.heap.structure(atoms::MINUS, &args), Term::TRUE);
        let fact = Clause::new(&mut self.heap, self.id, atoms::USER, parts, ClauseKind::Fact, None);
        self.db.add(fact.unwrap(), end)
    }

    fn select(&mut self, args: &[Term], indexing: bool) -> Cursor {
        self.db.indexing = indexing;
        self.db.select(self.id, self.heap.cells(), args)
    }

    fn next_match(&self, cursor: &mut Cursor, args: &[Term]) -> Option<*const Clause> {
        let cells = self.heap.cells();
        let mut clauses = std::iter::from_fn(|| cursor.next(cells, args));
        clauses.find(|clause| clause.may_unify(cells, args)).map(|clause| Rc::as_ptr(&clause))
    }

    /// How many clauses a call would try.
    fn tried(&mut self, args: &[Term]) -> usize {
        let mut cursor = self.select(args, true);
        std::iter::from_fn(|| cursor.next(self.heap.cells(), args)).count()
    }
}

#[test]
fn lookups_give_what_a_scan_gives_while_clauses_come_and_go() {
    for seed in 0..12 {
        let (mut world, mut clauses, mut running) = (World::new(seed), Vec::new(), Vec::new());
        let (depth, openness) = (seed as usize % 3, [0, 3, 15, 40][seed as usize % 4]);
        let empty = world.db.bytes();
        for step in 0..1200 {
            // The predicate grows, shrinks and grows again.
            let additions = if step / 400 == 1 { 1 } else { 5 };
            match world.below(10) {
                choice if choice < additions => {
                    let args = [(); 3].map(|()| world.term(depth, openness));
                    let end = [End::First, End::Last][world.below(2)];
                    clauses.push(world.add(args, end));
                }
                0..6 if !clauses.is_empty() => {
                    let clause = clauses.swap_remove(world.below(clauses.len()));
                    world.db.erase(&clause);
                }
                _ => {
                    let openness = [0, 20, 50][world.below(3)];
                    let args = [(); 3].map(|()| world.term(depth, openness));
                    running.push((args, world.select(&args, true), world.select(&args, false)));
                }
            }
            running.retain_mut(|(args, indexed, scanned)| {
                let found = world.next_match(indexed, args);
                assert_eq!(found, world.next_match(scanned, args), "seed {seed}, step {step}");
                found.is_some()
            });
        }
        assert!(world.db[world.id].indexes.bytes() > 0);
        clauses.iter().for_each(|clause| _ = world.db.erase(clause));
        assert_eq!(world.db.bytes(), empty);
    }
}

#[test]
fn a_call_tries_few_clauses_wherever_the_variables_are() {
    type Shape = fn(Term, Term) -> [Term; 2];
    let (both, left, right): (Shape, Shape, Shape) =
        (|key, _| [key, key], |key, open| [key, open], |key, open| [open, key]);
    let cases: [(&[Shape], Shape); 4] =
        [(&[both], left), (&[both], right), (&[left], both), (&[left, right], both)];
    for (facts, call) in cases {
        let mut world = World::new(0);
        let args = |world: &mut World, shape: Shape, key| {
            let parts = shape(Term::count(key), world.heap.var());
            let inner = world.heap.structure(atoms::PLUS, &parts);
            [Term::NIL, world.heap.pair(Term::NIL, inner), world.heap.var()]
        };
        for key in 0..300 {
            let args = args(&mut world, facts[key % facts.len()], key);
            world.add(args, End::Last);
        }
        let before = world.db.bytes();
        for key in 0..300 {
            let args = args(&mut world, call, key);
            assert_eq!(world.tried(&args), 1);
        }
        assert!(world.db.bytes() >= before + 300 * size_of::<Term>());
    }
}

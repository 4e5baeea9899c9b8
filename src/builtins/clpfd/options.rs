//! Reads the options of `labeling/2`.

use super::integer;
use crate::error::{Error, Result};
use crate::fd::{Branching, Int, Order, Selection, Strategy};
use crate::term::{Heap, Term, atoms};

const MAX_THREADS: i64 = 256;

#[derive(Default)]
pub(super) struct Options {
    pub strategy: Strategy,
    /// The expressions to minimise, the most important first. Each is `Sign * Expression`.
    pub costs: Vec<Term>,
    /// The milliseconds and the status of `time_out/2`.
    pub time_out: Option<(i64, Term)>,
}

/// Only one option of each of these kinds may be given.
#[derive(Clone, Copy)]
enum Group {
    Selection,
    Order,
    Branching,
    Free,
    Threads,
    TimeOut,
}

pub(super) fn read_options(heap: &mut Heap, list: Term) -> Result<Options> {
    let mut options = Options::default();
    let mut given = [None; Group::TimeOut as usize + 1];
    for option in heap.elements(list)? {
        let Some(group) = options.read(heap, option)? else { continue };
        match given[group as usize].replace(option) {
            None => {}
            Some(earlier) if earlier == option => {
                return Err(Error::domain("nonrepeating_labeling_options", list));
            }
            Some(_) => return Err(Error::domain("consistent_labeling_options", list)),
        }
    }
    if options.strategy.is_free && given[Group::Selection as usize].is_none() {
        options.strategy.selection = Selection::SmallestDomain;
    }
    Ok(options)
}

impl Options {
    fn read(&mut self, heap: &mut Heap, option: Term) -> Result<Option<Group>> {
        let unknown = || match option.is_var() {
            true => Error::instantiation(),
            false => Error::domain("labeling_option", option),
        };
        let functor = heap.functor(option).ok_or_else(unknown)?;
        let name = heap.text(functor.name());
        let number = || integer(heap, heap.deref(heap.arg(option, 0)));
        let Strategy { selection, order, branching, seed, is_free, threads } = &mut self.strategy;
        if let ("random_value" | "random_variable", 1) = (name, functor.arity()) {
            let given = number()?.modulo(&Int::Small(i64::MAX));
            *seed = seed.wrapping_add(given.small().unwrap_or(0) as u64);
        }
        let group;
        match (name, functor.arity()) {
            ("leftmost", 0) => (group, *selection) = (Group::Selection, Selection::Leftmost),
            ("ff", 0) => (group, *selection) = (Group::Selection, Selection::SmallestDomain),
            ("ffc", 0) => (group, *selection) = (Group::Selection, Selection::MostConstrained),
            ("min", 0) => (group, *selection) = (Group::Selection, Selection::LeastMin),
            ("max", 0) => (group, *selection) = (Group::Selection, Selection::GreatestMax),
            ("dom_wdeg", 0) => (group, *selection) = (Group::Selection, Selection::WeightedDegree),
            ("random_variable", 1) => (group, *selection) = (Group::Selection, Selection::Random),
            ("up", 0) => (group, *order) = (Group::Order, Order::Up),
            ("down", 0) => (group, *order) = (Group::Order, Order::Down),
            ("random_value", 1) => (group, *order) = (Group::Order, Order::Random),
            ("step", 0) => (group, *branching) = (Group::Branching, Branching::Step),
            ("enum", 0) => (group, *branching) = (Group::Branching, Branching::Enumerate),
            ("bisect", 0) => (group, *branching) = (Group::Branching, Branching::Bisect),
            ("free", 0) => (group, *is_free) = (Group::Free, true),
            ("threads", 1) => {
                let count = number()?.small().filter(|count| (1..=MAX_THREADS).contains(count));
                (group, *threads) = (Group::Threads, count.ok_or_else(unknown)? as usize);
            }
            ("time_out", 2) => {
                let limit = Some(number()?).filter(|limit| *limit >= 0).ok_or_else(unknown)?;
                self.time_out = Some((limit.small().unwrap_or(i64::MAX), heap.arg(option, 1)));
                group = Group::TimeOut;
            }
            ("min" | "max", 1) => {
                let parts = [Term::small(if name == "max" { -1 } else { 1 }), heap.arg(option, 0)];
                self.costs.push(heap.structure(atoms::STAR, &parts));
                return Ok(None);
            }
            _ => return Err(unknown()),
        }
        Ok(Some(group))
    }
}

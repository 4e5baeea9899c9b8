//! Counts a rule's variables along each way through its body.
//!
//! Occurrences in different branches of a disjunction never meet, and bindings made under `\+` reach
//! nothing after it. So a variable that is written twice can still be a singleton where it stands.

use rustc_hash::FxHashMap;

use super::{Clause, Variable};
use crate::term::{Functor, Heap, Term, atoms};

/// Control constructs nested deeper than this count as one goal.
const MAX_DEPTH: usize = 40;

/// A goal in which a variable meets no other occurrence of itself.
#[derive(Clone, Copy)]
pub struct Lonely {
    pub goal: Term,
    pub is_negated: bool,
}

#[derive(Clone, Copy)]
struct Use {
    lonely: Option<Lonely>,
    /// Some way through the body passes two occurrences.
    is_repeated: bool,
    /// Some occurrence is outside `\+`.
    is_visible: bool,
}

#[derive(Default)]
pub struct Branches(FxHashMap<Term, Use>);

fn alternatives(heap: &Heap, goal: Term) -> Option<[Term; 2]> {
    heap.matches(goal, Functor::OR).or_else(|| heap.matches(goal, Functor::BAR))
}

fn sequence(heap: &Heap, goal: Term) -> Option<[Term; 2]> {
    [Functor::COMMA, Functor::IF, Functor::SOFT_IF].iter().find_map(|&it| heap.matches(goal, it))
}

/// The parts of a conjunction or a disjunction, as far as it is nested to the right.
fn steps(
    heap: &Heap,
    body: Term,
    split: fn(&Heap, Term) -> Option<[Term; 2]>,
) -> impl Iterator<Item = Term> {
    let mut rest = Some(body);
    std::iter::from_fn(move || {
        let goal = rest.take()?;
        let parts = split(heap, goal);
        rest = parts.map(|[_, later]| later);
        Some(heap.deref(parts.map_or(goal, |[first, _]| first)))
    })
}

impl Branches {
    /// None unless the clause is a rule with more than one way through it.
    pub fn of(heap: &Heap, clause: &Clause) -> Option<Branches> {
        let (neck, &[head, body]) = heap.compound(heap.deref(clause.term))? else { return None };
        let forks = |goal| {
            alternatives(heap, goal).is_some() || heap.matches::<1>(goal, Functor::NOT).is_some()
        };
        if ![atoms::NECK, atoms::MATCH_NECK, atoms::GRAMMAR_NECK].contains(&neck.name())
            || !steps(heap, body, sequence).any(forks)
        {
            return None;
        }
        let mut found = Branches::of_goal(heap, heap.deref(head));
        found.then(Branches::of_body(heap, body, 0));
        Some(found)
    }

    pub fn lonely(&self, variable: &Variable) -> Option<Lonely> {
        let is_meant = variable.count > 1 && !variable.name.starts_with('_');
        self.0.get(&variable.term)?.lonely.filter(|_| is_meant)
    }

    pub fn repeats(&self, variable: &Variable) -> bool {
        self.0.get(&variable.term).is_some_and(|used| used.is_repeated)
    }

    fn of_goal(heap: &Heap, goal: Term) -> Branches {
        let used = |(variable, alone): (Term, bool)| {
            let lonely = Some(Lonely { goal, is_negated: false }).filter(|_| alone);
            (variable, Use { lonely, is_repeated: !alone, is_visible: true })
        };
        Branches(heap.occurrences(goal).map(used).collect())
    }

    fn of_body(heap: &Heap, body: Term, depth: usize) -> Branches {
        let inner = |goal| Branches::of_body(heap, goal, depth + 1);
        let mut found = Branches::default();
        if depth == MAX_DEPTH {
            return Branches::of_goal(heap, heap.deref(body));
        } else if sequence(heap, body).is_some() {
            steps(heap, body, sequence).for_each(|goal| found.then(inner(goal)));
        } else if alternatives(heap, body).is_some() {
            steps(heap, body, alternatives).for_each(|goal| found.or(inner(goal)));
        } else if let Some([goal]) = heap.matches(body, Functor::NOT) {
            found = inner(goal);
            for used in found.0.values_mut() {
                used.is_visible = false;
                used.lonely = used.lonely.map(|lonely| Lonely { is_negated: true, ..lonely });
            }
        } else {
            return Branches::of_goal(heap, heap.deref(body));
        }
        found
    }

    fn then(&mut self, later: Branches) {
        self.merge(later, |earlier, later| {
            if earlier.is_visible {
                let lonely = earlier.lonely.filter(|lonely| lonely.is_negated);
                Use { lonely, is_repeated: true, is_visible: true }
            } else {
                earlier.beside(later)
            }
        });
    }

    fn or(&mut self, other: Branches) {
        self.merge(other, Use::beside);
    }

    fn merge(&mut self, other: Branches, combine: impl Fn(Use, Use) -> Use) {
        for (variable, new) in other.0 {
            self.0.entry(variable).and_modify(|old| *old = combine(*old, new)).or_insert(new);
        }
    }
}

impl Use {
    /// Two uses that do not meet.
    fn beside(self, other: Use) -> Use {
        Use {
            lonely: self.lonely.or(other.lonely),
            is_repeated: self.is_repeated || other.is_repeated,
            is_visible: self.is_visible || other.is_visible,
        }
    }
}

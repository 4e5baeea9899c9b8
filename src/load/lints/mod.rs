//! Finds clauses that are legal, but almost surely not what their author meant.
//!
//! Each lint is narrow, so that a correct program gets no warning. It works on a clause with or
//! without spans. So a clause is first tried as it is at hand, and read again only if that finds
//! something. The message names the clause, and `message` finds the parts again to word it.

mod cuts;
mod lambdas;
mod slips;

use super::goals::Subterm;
use super::{Pass, SourceId, Sources, read_options};
use crate::db::{ClauseKind, Origin, PredId};
use crate::machine::Machine;
use crate::syntax::{self, ReadOptions, Span};
use crate::term::{Atom, Functor, Heap, Term, atoms};

/// A kind of mistake. Each says what the two parts are that [`Lint::find`] gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lint {
    /// `H|T` as an argument: that term, twice.
    UnbracketedList,
    /// A lambda works on a copy of a variable that its clause needs: the lambda, and the variable
    /// where the clause needs it.
    LostVariable,
    /// `[H, T]` for `[H|T]`: the list, and the tail where it is passed on.
    CommaForBar,
    /// `N is N + 1`: the goal, and the variable on its left.
    Reassignment,
    /// `N - 1` as the argument of a recursion that waits for a number: that term, and the call
    /// or the `=` that has it.
    Uncalculated,
    /// `M is N - 1` after the recursive call that needs `M`: that goal, and `M` in the call.
    LateCalculation,
    /// `findall(X, p(X), q(X), Xs)`: the two goals.
    UnbracketedGoals,
    /// A clause is skipped, with its cut, if its result is given: the result, and the cut.
    OutputBeforeCut,
}

/// The lints, by the names of their messages.
const NAMES: [(Lint, &str); 8] = [
    (Lint::UnbracketedList, "unbracketed_list"),
    (Lint::LostVariable, "lost_variable"),
    (Lint::CommaForBar, "comma_for_bar"),
    (Lint::Reassignment, "reassignment"),
    (Lint::Uncalculated, "uncalculated_argument"),
    (Lint::LateCalculation, "late_calculation"),
    (Lint::UnbracketedGoals, "unbracketed_goals"),
    (Lint::OutputBeforeCut, "output_before_cut"),
];

/// A goal of a body, outside any meta-argument.
struct Goal<'s> {
    at: Subterm<'s>,
    /// The disjunctions that it lies in, each with the side.
    branches: Vec<(Term, usize)>,
}

/// A clause, taken apart.
struct Rule<'s> {
    head: Subterm<'s>,
    /// In the order of the text.
    goals: Vec<Goal<'s>>,
    /// What it belongs to, if that has clauses by now.
    predicate: Option<PredId>,
}

/// A longer clause was probably generated, and comparing its goals pair by pair would be slow.
const MAX_GOALS: usize = 200;

impl<'s> Rule<'s> {
    fn of(m: &Machine, clause: Subterm<'s>) -> Option<Rule<'s>> {
        let (heap, clause) = (&m.heap, clause.unqualified(&m.heap));
        let (head, body, hidden) = match heap.functor(clause.term)? {
            Functor::RULE | Functor::MATCH_RULE => {
                (clause.arg(heap, 0), Some(clause.arg(heap, 1)), 0)
            }
            super::grammar::RULE => (clause.arg(heap, 0), Some(clause.arg(heap, 1)), 2),
            Functor::DIRECTIVE => return None,
            _ => (clause, None, 0),
        };
        let (head, mut goals) = (head.unqualified(heap), Vec::new());
        let mut pending = Vec::from_iter(body.map(|at| Goal { at, branches: Vec::new() }));
        while let Some(goal) = pending.pop() {
            let functor = heap.functor(goal.at.term);
            match functor
                .filter(|&it| it.is_control() && it != Functor::NOT || it == Functor::CURLY)
            {
                Some(functor) => pending.extend((0..functor.arity()).rev().map(|side| {
                    let mut branches = goal.branches.clone();
                    branches.extend(
                        matches!(functor, Functor::OR | Functor::BAR)
                            .then_some((goal.at.term, side)),
                    );
                    Goal { at: goal.at.arg(heap, side), branches }
                })),
                None => goals.push(goal),
            }
            if goals.len() + pending.len() > MAX_GOALS {
                return None;
            }
        }
        let written = heap.functor(head.term)?;
        let functor = Functor::new(written.name(), written.arity() + hidden);
        Some(Rule { head, goals, predicate: m.program.db.local(head.module, functor) })
    }

    /// Whether some clause of the predicate has such a constant as its argument at `position`.
    fn has_case(&self, m: &Machine, position: usize, wanted: impl Fn(Term) -> bool) -> bool {
        let clauses = self.predicate.map(|id| m.program.db[id].clauses()).unwrap_or_default();
        clauses.iter().any(|clause| wanted(clause.cells().at(position)))
    }
}

fn arguments<'s>(heap: &Heap, term: Subterm<'s>) -> impl Iterator<Item = Subterm<'s>> {
    (0..heap.args(term.term).len()).map(move |position| term.arg(heap, position))
}

fn name_of(heap: &Heap, term: Term) -> (&str, usize) {
    heap.functor(term).map_or(("", 0), |functor| (heap.text(functor.name()), functor.arity()))
}

impl Lint {
    pub fn named(name: &str) -> Option<Lint> {
        NAMES.iter().find(|it| it.1 == name).map(|it| it.0)
    }

    /// The first such mistake in a clause.
    pub fn find<'s>(self, m: &Machine, clause: Subterm<'s>) -> Option<[Subterm<'s>; 2]> {
        self.find_in(m, &Rule::of(m, clause)?)
    }

    fn find_in<'s>(self, m: &Machine, rule: &Rule<'s>) -> Option<[Subterm<'s>; 2]> {
        match self {
            Lint::UnbracketedList => slips::unbracketed_list(m, rule),
            Lint::LostVariable => lambdas::lost_variable(&m.heap, rule),
            Lint::CommaForBar => slips::comma_for_bar(m, rule),
            Lint::Reassignment => slips::reassignment(&m.heap, rule),
            Lint::Uncalculated => slips::uncalculated(m, rule),
            Lint::LateCalculation => slips::late_calculation(&m.heap, rule),
            Lint::UnbracketedGoals => slips::unbracketed_goals(&m.heap, rule),
            Lint::OutputBeforeCut => cuts::output_before_cut(&m.heap, rule),
        }
    }

    /// The message `Name(Module, File, Offset)`, if the clause has the mistake as it is written.
    fn confirmed(
        self,
        m: &mut Machine,
        module: Atom,
        source: SourceId,
        offset: usize,
    ) -> Option<Term> {
        let source = m.state::<Sources>().get(source);
        let (file, text) = (source.name, source.text.clone());
        if source.turbo.is_some() || !text.is_char_boundary(offset) {
            return None;
        }
        let options = ReadOptions { spans: true, ..read_options(m, module) };
        let clause =
            syntax::read(&mut m.exec.heap, &m.program.ops, &text, offset, &options).ok()??;
        let place = clause.spans.as_ref().map(|spans| spans.root());
        self.find(m, Subterm { module, term: clause.term, place })?;
        let name = NAMES.iter().find(|it| it.0 == self)?.1;
        Some(m.heap.make(name, &[module.into(), file.into(), Term::count(offset)]))
    }
}

/// Messages for the mistakes that are looked for once the whole program is loaded. Cuts are judged
/// only if `is_strict`, since a program may never make the call that such a cut gets wrong.
pub fn review(m: &mut Machine, is_strict: bool) -> Vec<Term> {
    let files = m.state::<Sources>().iter().filter(|(_, source)| !source.is_library);
    let mut predicates: Vec<PredId> = files.flat_map(|(_, file)| file.predicates.clone()).collect();
    predicates.sort();
    predicates.dedup();
    let mut suspects: Vec<(Origin, Atom, Lint)> = Vec::new();
    let (top, mut cuts) = (m.heap.top(), cuts::Survey::default());
    for id in predicates {
        for clause in m.program.db[id].clauses() {
            let Some(origin) = clause.origin.filter(|_| clause.kind != ClauseKind::Fact) else {
                continue;
            };
            let (module, (head, body)) = (clause.module, m.load_clause(&clause));
            let term = m.heap.structure(atoms::NECK, &[head, body]);
            if let Some(rule) = Rule::of(m, Subterm { module, term, place: None }) {
                let lints = [
                    Lint::CommaForBar,
                    Lint::Reassignment,
                    Lint::Uncalculated,
                    Lint::LateCalculation,
                    Lint::UnbracketedGoals,
                ]
                .into_iter();
                let found = lints.filter(|lint| lint.find_in(m, &rule).is_some());
                suspects.extend(found.map(|lint| (origin, module, lint)));
                if is_strict {
                    cuts.add(m, &clause, &rule);
                }
            }
            m.heap.truncate(top);
        }
    }
    suspects
        .extend(cuts.suspects().map(|(origin, module)| (origin, module, Lint::OutputBeforeCut)));
    suspects.sort_by_key(|(origin, ..)| (origin.source, origin.offset));
    let confirm = |(origin, module, lint): (Origin, Atom, Lint)| {
        lint.confirmed(m, module, origin.source, origin.offset as usize)
    };
    suspects.into_iter().filter_map(confirm).collect()
}

impl Pass<'_> {
    /// Warns of the mistakes that show in a clause by itself. `previous` is the term before it.
    pub(super) fn check_clause(&mut self, text: &str, clause: &syntax::Clause, previous: Span) {
        let module = self.loader().module;
        let Some(load) = self.load().filter(|load| !load.is_library) else { return };
        let (source, written) = (load.cursor.source, &text[clause.span.clone()]);
        if slips::follows_stray_full_stop(&self.m.heap, text, clause, previous.clone()) {
            self.report("warning", "stray_full_stop", &[clause.term, Term::count(previous.end)]);
        }
        for (lint, sign) in [(Lint::UnbracketedList, "|"), (Lint::LostVariable, ">>")] {
            if !clause.variables.is_empty()
                && written.contains(sign)
                && lint.find(self.m, Subterm { module, term: clause.term, place: None }).is_some()
                && let Some(message) = lint.confirmed(self.m, module, source, clause.span.start)
            {
                let args = [self.m.heap.atom("warning"), message];
                self.pending_goals.push(self.m.heap.make("print_message", &args));
            }
        }
    }
}

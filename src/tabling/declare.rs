//! What `table` and `dynamic` declarations say about tables.

use super::modes::{self, Modes};
use super::subgoals::{Status, Tabled};
use super::{Tables, evaluate};
use crate::db::PredId;
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::term::{Atom, Heap, Term};

/// What may follow `as` in a `table` declaration.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// A call may take its answers from the table of a more general one.
    pub subsumptive: bool,
    pub incremental: bool,
    /// Kept up to date in the same way as an incremental table.
    pub monotonic: bool,
    /// Each thread has its own tables all the same, so it only decides which of the predicates that abolish tables takes them.
    pub shared: bool,
    pub max_answers: Option<usize>,
    /// The sizes above which a subgoal and an answer hit their tripwires.
    pub subgoal_size: Option<usize>,
    pub answer_size: Option<usize>,
}

impl Options {
    /// Whether the tables are brought up to date when what they depend on changes.
    #[inline]
    pub fn follows_changes(&self) -> bool {
        self.incremental || self.monotonic
    }

    /// The options as `predicate_property/2` shows them.
    pub fn terms(&self, heap: &mut Heap) -> Vec<Term> {
        let names = [
            ("variant", !self.subsumptive),
            ("subsumptive", self.subsumptive),
            ("shared", self.shared),
            ("incremental", self.incremental),
            ("monotonic", self.monotonic),
        ];
        let mut terms: Vec<Term> =
            names.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| heap.atom(name)).collect();
        for (name, limit) in { *self }.limits() {
            terms.extend(limit.map(|most| heap.make(name, &[Term::count(most)])));
        }
        terms
    }

    fn limits(&mut self) -> [(&'static str, &mut Option<usize>); 3] {
        [
            ("max_answers", &mut self.max_answers),
            ("subgoal_abstract", &mut self.subgoal_size),
            ("answer_abstract", &mut self.answer_size),
        ]
    }

    /// Takes in one option. Of two that contradict each other, the later holds.
    fn set(&mut self, heap: &Heap, option: Term) -> Result<()> {
        let option = heap.deref(option);
        for (name, limit) in self.limits() {
            let Some([count]) = heap.named(option, name) else { continue };
            *limit = count.as_count();
            let is_valid = limit.is_some() || count == Term::boolean(false);
            return if is_valid { Ok(()) } else { Err(Error::domain("nonneg_or_false", count)) };
        }
        match heap.as_name(option) {
            Some(name @ ("variant" | "subsumptive")) => self.subsumptive = name != "variant",
            Some(name @ ("private" | "shared")) => self.shared = name != "private",
            Some("incremental") => self.incremental = true,
            Some("monotonic") => self.monotonic = true,
            Some("opaque") => self.incremental = false,
            // Every table is brought up to date lazily, when it is next called.
            Some("lazy") => {}
            _ => return Err(Error::domain("table_option", option)),
        }
        Ok(())
    }
}

/// Tables the predicate of `head`, whose arguments are answer modes or unbound.
pub fn declare(m: &mut Machine, module: Atom, head: Term, given: &[Term]) -> Result<()> {
    let mut options = Options::default();
    given.iter().try_for_each(|&option| options.set(&m.heap, option))?;
    let specs = m.heap.args(head).to_vec();
    if specs.len() > crate::machine::MAX_PREDICATE_ARITY {
        return Err(Error::representation("max_procedure_arity"));
    }
    let parse = |&spec| modes::parse(&mut m.heap, module, spec);
    let modes: Modes = specs.iter().map(parse).collect::<Result<_>>()?;
    let modes = modes.iter().any(Option::is_some).then_some(modes);
    let functor = m.heap.functor(head).ok_or_else(|| Error::expected("callable", head))?;
    if modes.is_some() && { options }.limits().iter().any(|(_, limit)| limit.is_some()) {
        return Err(Error::permission("limit_answers_of", "moded_table", functor));
    }
    let predicate = m.program.db.declare(module, functor);
    m.program.db.mark(predicate, crate::db::Mark::Pinned);
    let tables = m.program.states.get::<Tables>();
    let old = tables.subgoals.of(predicate).to_vec();
    if old.iter().any(|&id| matches!(tables.subgoals[id].status, Status::Incomplete(_))) {
        return Err(Error::permission("table", "running_procedure", functor));
    }
    old.into_iter().for_each(|id| tables.remove(id));
    tables.declarations += 1;
    tables
        .subgoals
        .predicates
        .insert(predicate, Tabled::new(functor, modes, options, tables.declarations));
    if options.follows_changes() {
        tables.changes.activate(&m.program.db);
    }
    m.program.db.update(predicate, |predicate| {
        predicate.flags.tabled = true;
        predicate.flags.incremental |= options.follows_changes();
    });
    m.program.on_tabled = |m, predicate, goal| evaluate::call(m, predicate, goal, false);
    Ok(())
}

/// Says whether incremental tables follow the changes to a dynamic predicate, or it is opaque.
pub fn declare_incremental(m: &mut Machine, predicate: PredId, is_followed: bool) {
    m.program.db.update(predicate, |predicate| {
        let flags = &mut predicate.flags;
        (flags.incremental, flags.declared_incremental) = (is_followed, is_followed);
        flags.opaque = !is_followed;
    });
    m.program.states.get::<Tables>().follow_lookups(&mut m.program.db);
}

pub fn undeclare(m: &mut Machine, predicate: PredId) {
    m.program.db.update(predicate, |predicate| {
        predicate.flags.tabled = false;
        predicate.flags.incremental &= predicate.flags.dynamic;
    });
    let tables = m.state::<Tables>();
    let doomed = tables.subgoals.of(predicate).to_vec();
    doomed.into_iter().for_each(|id| tables.abolish(id));
}

/// The options of a predicate, if it is tabled.
pub fn options(m: &Machine, predicate: PredId) -> Option<Options> {
    let tabled = m.program.states.peek::<Tables>()?.subgoals.predicates.get(&predicate)?;
    m.program.db[predicate].flags.tabled.then_some(tabled.options)
}

//! The loop that reads terms, and stops when it has goals for Prolog to run.

use smallvec::SmallVec;

use super::modules::ancestors;
use super::options::SyntaxErrors;
use super::{Load, Loader, Role, SourceId, Sources, abandon, grammar, read_options};
use crate::db::Mark;
use crate::db::PredId;
use crate::error::{Error, ErrorKind, Part, Result};
use crate::machine::Machine;
use crate::syntax::{self, Branches, SyntaxError, Variable, binding_list};
use crate::term::{Atom, Functor, Term, atoms};

/// How many terms are read between looks at the interrupt and the time limits.
const TERMS_PER_POLL: usize = 4096;

/// Taking in a clause takes about as long as this many calls.
const CALLS_PER_CLAUSE: usize = 32;

type Hooks = SmallVec<[PredId; 2]>;

/// One stretch of loading that runs no Prolog. It lasts for one call of a built-in.
pub struct Pass<'m> {
    pub(super) m: &'m mut Machine,
    /// The goals to run, in order, before anything more is read.
    pub(super) pending_goals: Vec<Term>,
    /// The term and goal expansion hooks, until something happens that could change them.
    pub(super) hooks: Option<(Hooks, Hooks)>,
    /// Whether this pass reads files, so that a directive may open one. A pass that only takes in the
    /// result of an expansion leaves loads to Prolog, to keep them in order with the terms after them.
    pub(super) can_open_files: bool,
}

/// The predicates `name/4` and `name/2` that have clauses and apply in `module`, in the order they
/// are tried. No program's hook applies to a library.
pub fn expansion_hooks(m: &Machine, module: Atom, name: &str) -> Hooks {
    let Some(name) = m.heap.atoms.find(name) else { return Hooks::new() };
    if module == atoms::SYSTEM {
        return Hooks::new();
    }
    let mut modules = match m.program.db.is_library(module) {
        true => SmallVec::from_slice(&[module]),
        false => ancestors(m, module),
    };
    modules.sort_by_key(|&module| module == atoms::SYSTEM);
    let local = |module| [4, 2].map(|arity| m.program.db.local(module, Functor::new(name, arity)));
    modules
        .into_iter()
        .flat_map(local)
        .flatten()
        .filter(|&id| m.program.db[id].clause_count() > 0)
        .collect()
}

impl<'m> Pass<'m> {
    pub(super) fn new(m: &'m mut Machine) -> Pass<'m> {
        Pass { m, pending_goals: Vec::new(), hooks: None, can_open_files: false }
    }

    /// Runs `start`, which either opens loads or gives a goal, and then reads the loads that it has
    /// opened. Gives the goal that finishes the work in Prolog, or none if it is all done.
    pub(super) fn run(
        m: &'m mut Machine,
        start: impl FnOnce(&mut Pass) -> Result<Option<Term>>,
    ) -> Result<Option<Term>> {
        let depth = m.state::<Loader>().loads.len();
        let mut pass = Pass::new(m);
        let goal = match start(&mut pass)? {
            Some(goal) => goal,
            None => match pass.read_until_goal(depth).inspect_err(|_| abandon(pass.m, depth))? {
                Some(action) => pass.m.heap.make("$load_on", &[Term::count(depth), action]),
                None => return Ok(None),
            },
        };
        Ok(Some(pass.qualified(atoms::SYSTEM, goal)))
    }

    /// Goes on with the loads above `depth`. Gives the next goal to run, or none when they are done.
    pub fn resume(m: &'m mut Machine, depth: usize) -> Result<Option<Term>> {
        Pass::new(m).read_until_goal(depth)
    }

    /// Loads a term that expansion has made, as if it had been read. Gives the goals that it leaves.
    pub fn load_expanded(m: &'m mut Machine, term: Term, role: Role) -> Option<Term> {
        let mut pass = Pass::new(m);
        if let Err(error) = pass.load_term(term, role) {
            pass.report_error(error);
        }
        pass.take_pending_goals()
    }

    pub(super) fn loader(&mut self) -> &mut Loader {
        self.m.state()
    }

    pub(super) fn sources(&mut self) -> &mut Sources {
        self.m.state()
    }

    pub(super) fn load(&mut self) -> Option<&mut Load> {
        self.loader().loads.last_mut()
    }

    fn read_until_goal(&mut self, depth: usize) -> Result<Option<Term>> {
        self.can_open_files = true;
        let (top, mut count) = (self.m.heap.top(), 0);
        while self.pending_goals.is_empty() && self.loader().loads.len() > depth {
            // The last term has been copied into the database, and nothing else points to its cells.
            self.m.heap.truncate(top);
            count += 1;
            if count % TERMS_PER_POLL == 0 {
                self.m.poll()?;
            }
            if let Some(goal) = self.goal_that_waits() {
                return Ok(Some(goal));
            }
            if let Err(error) = self.read_one() {
                self.report_error(error);
            }
        }
        Ok(self.take_pending_goals())
    }

    fn take_pending_goals(&mut self) -> Option<Term> {
        let heap = &mut self.m.heap;
        self.pending_goals
            .drain(..)
            .rev()
            .reduce(|rest, goal| heap.structure(atoms::COMMA, &[goal, rest]))
    }

    fn read_one(&mut self) -> Result<()> {
        self.take_back_stream()?;
        self.read_interactive_clause()?;
        let loader = self.loader();
        let (module, style) = (loader.module, loader.style);
        let Some(load) = loader.loads.last_mut() else { return Ok(()) };
        if load.ended {
            self.hooks = None;
            self.finish();
            return Ok(());
        }
        if !std::mem::replace(&mut load.begun, true) && !load.is_library {
            let marker = self.m.heap.atom("begin_of_file");
            self.hooks = None;
            self.defer_expansion(marker, None);
            return Ok(());
        }
        let previous = load.cursor.span.clone();
        let (text, next, skipping) =
            (load.cursor.text.clone(), load.cursor.next, load.is_skipping());
        if let Some((items, taken)) = &mut load.cursor.turbo {
            let (items, at) = (items.clone(), std::mem::replace(taken, *taken + 1));
            return self.load_turbo_item(items.get(at), &text);
        }
        let options = read_options(self.m, module);
        let clause =
            match syntax::read(&mut self.m.exec.heap, &self.m.program.ops, &text, next, &options) {
                Ok(Some(clause)) => clause,
                Ok(None) => {
                    self.advance(text.len()..text.len(), text.len());
                    return self.end_of_text();
                }
                Err(error) => {
                    let start = syntax::skip_layout(&text, next).min(error.span.start).max(next);
                    self.advance(start..error.next, error.next);
                    if !skipping {
                        self.report_syntax_error(&text, &error);
                    }
                    return Ok(());
                }
            };
        self.advance(clause.span.clone(), clause.next);
        let term = self.m.heap.deref(clause.term);
        if term == Term::atom(atoms::END_OF_FILE) {
            return self.end_of_text();
        }
        if self.compile_conditionally(term) || skipping {
            return Ok(());
        }
        self.check_clause(&text, &clause, previous);
        // A quasi-quotation may use any variable of its clause.
        if style.singleton && !clause.variables.is_empty() && clause.quotations.is_empty() {
            self.check_singletons(&clause);
        }
        self.remove_debug_goals(module, term);
        if clause.has_notation() {
            let heap = &mut self.m.heap;
            let args = [clause.quotation_list(heap), term, clause.bindings(heap)];
            self.pending_goals.push(heap.make("$load_notation", &args));
        } else if !self.defer_expansion(term, Some(&clause)) {
            self.load_term(term, Role::Ordinary)?;
        }
        Ok(())
    }

    /// Notes where the latest term was, and warns if undecoded bytes came before its end.
    pub(super) fn advance(&mut self, span: syntax::Span, next: usize) {
        let Some(Load { cursor, .. }) = self.load() else { return };
        let bad_line = cursor.first_bad_byte.take_if(|at| *at < next).map(|at| cursor.line_at(at));
        cursor.move_to(span, next);
        if let Some(line) = bad_line {
            let source = cursor.source;
            let file = self.sources().get(source).name.into();
            self.report("warning", "bad_encoding", &[file, Term::count(line as usize)]);
        }
    }

    pub(super) fn end_of_text(&mut self) -> Result<()> {
        let Some(load) = self.load() else { return Ok(()) };
        if let Some(includer) = load.includers.pop() {
            load.cursor = includer;
            return Ok(());
        }
        load.ended = true;
        self.close_conditions();
        self.defer_expansion(atoms::END_OF_FILE.into(), None);
        Ok(())
    }

    /// Leaves the term to `expand_term/2` if a hook could change it.
    fn defer_expansion(&mut self, term: Term, read: Option<&syntax::Clause>) -> bool {
        let m = &mut *self.m;
        let (term_hooks, goal_hooks) = self.hooks.get_or_insert_with(|| {
            let module = m.state::<Loader>().module;
            let hooks = |name| expansion_hooks(m, module, name);
            (hooks("term_expansion"), hooks("goal_expansion"))
        });
        let mut may_match = |&hook: &PredId| {
            let cells = m.exec.heap.cells();
            m.program.db.select(hook, cells, &[term]).next(cells, &[term]).is_some()
        };
        let has_goals = |functor: Functor| {
            [atoms::NECK, atoms::QUERY, atoms::MATCH_NECK, atoms::GRAMMAR_NECK]
                .contains(&functor.name())
        };
        let expands = term_hooks.iter().any(&mut may_match)
            || !goal_hooks.is_empty() && m.heap.functor(term).is_some_and(has_goals);
        if expands {
            let bindings = read.map_or(Term::NIL, |clause| clause.bindings(&mut m.heap));
            let goal = m.heap.make("$load_expanding", &[term, bindings]);
            self.pending_goals.push(goal);
        }
        expands
    }

    /// Runs a directive or adds a clause.
    pub(super) fn load_term(&mut self, term: Term, role: Role) -> Result<()> {
        const QUERY: Functor = Functor::new(atoms::QUERY, 1);
        let module = self.loader().module;
        let (module, term) = self.m.heap.strip_module(module, term);
        match self.m.heap.functor(term) {
            Some(Functor::DIRECTIVE | QUERY) => {
                self.hooks = None;
                self.directive(module, self.m.heap.arg(term, 0))
            }
            Some(Functor::PAIR) => {
                for item in self.m.heap.elements(term)? {
                    self.m.heap.meter.spend(CALLS_PER_CLAUSE)?;
                    if let Err(error) = self.add_rule(module, item, role) {
                        self.report_error(error);
                    }
                }
                Ok(())
            }
            _ if term == Term::NIL || term == Term::atom(atoms::END_OF_FILE) => Ok(()),
            _ if self.m.heap.as_name(term) == Some("begin_of_file") => Ok(()),
            _ => self.add_rule(module, term, role),
        }
    }

    fn add_rule(&mut self, module: Atom, term: Term, role: Role) -> Result<()> {
        let (place, mut term) = self.claimed_place(term)?;
        let grammar_rule = self.m.heap.matches(term, grammar::RULE);
        if let Some([head, body]) = grammar_rule {
            term = grammar::translate_rule(&mut self.m.heap, head, body, grammar::Opening::InHead)?;
        }
        let id = self.add_clause(module, term, role, place)?;
        if grammar_rule.is_some() {
            self.m.program.db.mark(id, Mark::NonTerminal);
        }
        Ok(())
    }

    /// Takes `'$source_location'(File, Line):Clause` apart, as generated code writes a clause.
    fn claimed_place(&mut self, term: Term) -> Result<(Option<(SourceId, u32)>, Term)> {
        let heap = &self.m.heap;
        let Some([prefix, clause]) = heap.matches(term, Functor::COLON) else {
            return Ok((None, term));
        };
        let Some([file, line]) = heap.named(prefix, "$source_location") else {
            return Ok((None, term));
        };
        let number = line.as_small().and_then(|line| u32::try_from(line).ok());
        let number = number.ok_or_else(|| Error::expected("integer", line))?;
        let name = super::path_text(heap, file)?;
        let source = self.source_named(&name);
        // Counting it as included has the clause erased when the file is loaded again.
        if let Some(file) = self.load().map(|load| load.file)
            && !self.sources().is_part_of(source, file)
        {
            self.sources().get_mut(file).includes.push(source);
        }
        Ok((Some((source, number)), clause))
    }

    pub(super) fn check_singletons(&mut self, clause: &syntax::Clause) {
        let singletons = binding_list(&mut self.m.heap, clause.singletons());
        let is_library = self.load().is_some_and(|load| load.is_library);
        let heap = &mut self.m.heap;
        let branches = if is_library { None } else { Branches::of(heap, clause) };
        let repeats = |var: &&Variable| branches.as_ref().is_none_or(|it| it.repeats(var));
        let is_branch_singleton =
            |var: &&Variable| branches.as_ref().is_some_and(|it| it.lonely(var).is_some());
        let repeated = binding_list(heap, clause.repeated_singletons().filter(repeats));
        let lonely = binding_list(heap, clause.variables.iter().filter(is_branch_singleton));
        for (message, bindings) in
            [("singletons", singletons), ("multitons", repeated), ("branch_singletons", lonely)]
        {
            if bindings != Term::NIL {
                let mut names = Vec::new();
                self.m.heap.scan_list(bindings, |pair| names.push(self.m.heap.arg(pair, 0)));
                let names = self.m.heap.list(&names);
                self.report("warning", message, &[clause.term, names]);
            }
        }
    }

    fn report_syntax_error(&mut self, text: &str, error: &SyntaxError) {
        let Some(Load { cursor, request, .. }) = self.load() else { return };
        let (at, action) = (error.span.start, request.syntax_errors);
        let (source, line) = (cursor.source, cursor.line_at(at));
        let before = text.get(..at).unwrap_or(text);
        let column = before.chars().rev().take_while(|&c| c != '\n').count();
        let file = self.sources().get(source).name.into();
        let heap = &mut self.m.heap;
        let [line, column, at] = [line as usize, column, at].map(Term::count);
        let (formal, place) = (error.formal_part().build(heap), [file, line, column, at]);
        let place = heap.make("file", &place);
        match action {
            SyntaxErrors::Report => self.report("error", "error", &[formal, place]),
            SyntaxErrors::Ignore => {}
            SyntaxErrors::Raise => {
                let error = heap.make("error", &[formal, place]);
                // Alone, as the driver would take a conjunction for an ordinary goal.
                self.pending_goals = vec![heap.make("$end_load", &[error])];
            }
        }
    }

    /// Has `print_message(kind, name(args…))` called.
    pub(super) fn report(&mut self, kind: &str, name: &str, args: &[Term]) {
        let heap = &mut self.m.heap;
        let message = [heap.atom(kind), heap.make(name, args)];
        self.pending_goals.push(heap.make("print_message", &message));
    }

    pub(super) fn report_error(&mut self, error: Error) {
        let heap = &mut self.m.heap;
        match error.into_kind() {
            ErrorKind::Iso { formal, culprit, message } => {
                let parts = [culprit, message].map(|part| part.unwrap_or(Part::Var));
                let context = Part::Compound("context", parts.into());
                let args = [formal.build(heap), context.build(heap)];
                self.report("error", "error", &args);
            }
            ErrorKind::Ball(ball) | ErrorKind::Abort(ball) => {
                let ball = ball.build(heap);
                self.pending_goals.push(heap.make("throw", &[ball]));
            }
            ErrorKind::Halt(status) => {
                self.pending_goals.push(heap.make("halt", &[Term::small(status.into())]));
            }
        }
    }

    pub(super) fn qualified(&mut self, module: Atom, term: Term) -> Term {
        self.m.heap.structure(atoms::COLON, &[module.into(), term])
    }

    /// `File:Line`.
    pub(super) fn place(&mut self, (source, line): (SourceId, u32)) -> Term {
        let file = self.sources().get(source).name;
        self.qualified(file, Term::count(line as usize))
    }
}

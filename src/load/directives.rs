//! The directives that the loader runs itself: declarations, loads and conditional compilation.

use std::path::Path;
use std::rc::Rc;

use super::{
    Cursor, Load, LoadOptions, Loader, Pass, SourceId, autoload, encoding_named, locate, position,
};
use crate::code::Treatment;
use crate::error::{Error, Result};
use crate::host::path_name;
use crate::machine::{Control, Machine};
use crate::term::{Atom, Attributes, Functor, Term};

/// One `:- if` that has not met its `:- endif`.
pub(super) struct Branch {
    state: BranchState,
    opened_at: (SourceId, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum BranchState {
    Active,
    /// No test has succeeded yet.
    Pending,
    /// An earlier branch was taken, or the whole lies in one that is skipped.
    Done,
}

impl Load {
    pub(super) fn is_skipping(&self) -> bool {
        self.branches.last().is_some_and(|branch| branch.state != BranchState::Active)
    }
}

/// The test of the latest `:- if` or `:- elif` has succeeded.
pub fn activate_branch(m: &mut Machine) {
    let load = m.state::<Loader>().loads.last_mut();
    if let Some(branch) = load.and_then(|load| load.branches.last_mut()) {
        branch.state = BranchState::Active;
    }
}

/// Keeps a goal for after the file being loaded, or as the program's main goal. False if it is
/// meant for after the file, and none is being loaded.
pub fn defer_initialization(m: &mut Machine, goal: Term, is_main: bool) -> bool {
    let place = match position(m) {
        Some((source, _, line)) => Pass::new(m).place((source, line)),
        None => m.heap.atom("-"),
    };
    let goal = m.heap.make(if is_main { "-" } else { "$load_init" }, &[goal, place]);
    let goal = m.heap.store(goal, Attributes::Drop);
    let loader = m.state::<Loader>();
    match loader.loads.last_mut() {
        Some(load) if loader.checking && !load.is_library => {}
        _ if is_main => loader.main = Some(goal),
        Some(load) => load.initializations.push(goal),
        None => return false,
    }
    true
}

impl Pass<'_> {
    pub(super) fn directive(&mut self, module: Atom, goal: Term) -> Result<()> {
        let heap = &self.m.heap;
        let (module, goal) = heap.strip_module(module, goal);
        let functor = heap.functor(goal).filter(|_| goal.is_callable() || goal == Term::NIL);
        let functor = functor.ok_or_else(|| Error::expected("callable", goal))?;
        let args: Vec<Term> = heap.args(goal).iter().map(|&arg| heap.deref(arg)).collect();
        let name = heap.text(functor.name()).to_owned();
        let exporting = LoadOptions { reexport: true, ..LoadOptions::ONCE };
        let (spec, options) = match (name.as_str(), &args[..]) {
            ("module", &[name, exports] | &[name, exports, _]) => {
                return self.declare_module(name, exports);
            }
            ("include", &[spec]) => return self.include(spec),
            ("encoding", &[name]) => return self.set_encoding(name),
            ("initialization", &[goal]) if self.load().is_some() => {
                let goal = self.qualified(module, goal);
                defer_initialization(self.m, goal, false);
                return Ok(());
            }
            // Setting this flag starts or stops the debugger, which is written in Prolog.
            ("set_prolog_flag" | "create_prolog_flag", &[flag, ..])
                if self.m.heap.as_name(self.m.heap.strip_module(module, flag).1)
                    == Some("debug") =>
            {
                if !self.loader().checking {
                    self.defer_directive(module, goal);
                }
                return Ok(());
            }
            ("[|]", _) | ("[]", []) => (goal, LoadOptions::CONSULT),
            ("consult", &[spec]) => (spec, LoadOptions::CONSULT),
            ("use_module" | "ensure_loaded", &[spec]) => (spec, LoadOptions::ONCE),
            ("use_module", &[spec, list]) => {
                (spec, LoadOptions { imports: Some(list), ..LoadOptions::ONCE })
            }
            ("reexport", &[spec]) => (spec, exporting),
            ("reexport", &[spec, list]) => (spec, LoadOptions { imports: Some(list), ..exporting }),
            _ => return self.other_directive(module, goal, functor),
        };
        // What expansion has made is run term by term, so a load in it must end before the next.
        let rest = if self.can_open_files { self.open(module, spec, options)? } else { Some(goal) };
        if let Some(rest) = rest {
            self.defer_directive(module, rest);
        }
        Ok(())
    }

    fn other_directive(&mut self, module: Atom, goal: Term, of: Functor) -> Result<()> {
        let m = &mut *self.m;
        let builtin = m.program.db.resolve(module, of).and_then(|id| m.program.builtin(id));
        if let Some(builtin) = builtin.filter(|it| it.treatment == Treatment::Declaration) {
            let outer = (m.args, std::mem::replace(&mut m.context, module));
            m.exec.args[..of.arity()].copy_from_slice(m.exec.heap.args(goal));
            let outcome = (builtin.run)(m);
            (m.args, m.context) = outer;
            if outcome? == Control::Fail {
                let args = [self.m.heap.atom("directive"), self.qualified(module, goal)];
                self.report("warning", "goal_failed", &args);
            }
        } else if !self.loader().checking
            || self.load().is_some_and(|load| load.is_library)
            || self.is_definition(module, of)
        {
            self.defer_directive(module, goal);
        } else {
            self.assume_defined(module, goal);
        }
        Ok(())
    }

    fn is_definition(&mut self, module: Atom, functor: Functor) -> bool {
        if self.m.program.db.resolve(module, functor).is_none() {
            autoload::load_natively(self.m, functor);
        }
        let found = autoload::definition(self.m, module, functor);
        found.is_some_and(|id| self.m.program.db[id].treatment == Treatment::Definition)
    }

    /// Counts as defined what a directive that is not run would assert or declare.
    fn assume_defined(&mut self, module: Atom, goal: Term) {
        for (module, functor) in super::undefined::asserted_by(self.m, module, goal) {
            let id = self.m.program.db.declare(module, functor);
            self.m.program.db.mark(id, crate::db::Mark::Pinned);
            self.loader().assumed_defined.insert(id);
        }
    }

    fn defer_directive(&mut self, module: Atom, goal: Term) {
        if !self.m.program.db.is_library(module) {
            self.m.program.db.check_goal_for_mutators(&self.m.exec.heap, goal);
        }
        let goal = self.qualified(module, goal);
        self.pending_goals.push(self.m.heap.make("$load_directive", &[goal]));
    }

    fn include(&mut self, spec: Term) -> Result<()> {
        if self.m.heap.args(spec).len() == 1 {
            // An alias such as library(Name) is looked up in Prolog, which then includes the path.
            self.pending_goals.push(self.m.heap.make("$load_include", &[spec]));
            return Ok(());
        }
        let path = locate::find_file(self.m, spec)?;
        let id = self.source_named(&path_name(&path));
        let Some(load) = self.load() else { return Ok(()) };
        let (file, encoding) = (load.file, load.cursor.encoding);
        if load.includers.iter().chain([&load.cursor]).any(|cursor| cursor.source == id) {
            return Err(Error::permission("include", "source_sink", spec)
                .with_message("the file includes itself"));
        }
        let modified = locate::modified(self.m, &path);
        let (text, first_bad_byte) = locate::read_text(self.m, &path, encoding)?;
        let loaded_from = position(self.m).map(|(source, _, line)| (source, line));
        self.sources().set_text(id, super::Lines::new(text));
        let source = self.sources().get_mut(id);
        (source.loaded_from, source.modified) = (loaded_from, modified);
        let cursor = Cursor::new(id, source.text.clone(), encoding, first_bad_byte);
        self.sources().get_mut(file).includes.push(id);
        if let Some(load) = self.load() {
            load.includers.push(std::mem::replace(&mut load.cursor, cursor));
        }
        Ok(())
    }

    /// Decodes the rest of the file again, in the encoding that it names.
    fn set_encoding(&mut self, name: Term) -> Result<()> {
        let encoding = encoding_named(&self.m.heap, name)?;
        let Some((id, span, line)) = position(self.m) else { return Ok(()) };
        let before = self.load().map(|load| std::mem::replace(&mut load.cursor.encoding, encoding));
        let source = self.sources().get(id);
        if before == Some(encoding) || source.modified.is_none() || source.text.is_ascii() {
            return Ok(());
        }
        let (name, old) = (source.name, source.text.clone());
        let (new, _) = locate::read_text(self.m, Path::new(self.m.heap.text(name)), encoding)?;
        // What has been read stays as it is, up to the end of the directive's line.
        let lines = line as usize + old[span].matches('\n').count();
        let head = old.split_inclusive('\n').take(lines);
        let text: String = head.chain(new.split_inclusive('\n').skip(lines)).collect();
        let text = super::Lines::new(text);
        self.sources().set_text(id, Rc::clone(&text));
        if let Some(Load { cursor, .. }) = self.load() {
            (cursor.text, cursor.first_bad_byte) = (text, None);
        }
        Ok(())
    }

    /// Acts on `:- if`, `:- elif`, `:- else` and `:- endif`. False for any other term.
    pub(super) fn compile_conditionally(&mut self, term: Term) -> bool {
        use BranchState::{Active, Done, Pending};
        let heap = &self.m.heap;
        let Some([goal]) = heap.matches(term, Functor::DIRECTIVE) else { return false };
        let Some(functor) = heap.functor(goal) else { return false };
        let keyword = (heap.text(functor.name()), functor.arity());
        let keywords = [("if", 1), ("elif", 1), ("else", 0), ("endif", 0)];
        let Some((keyword, _)) = keywords.into_iter().find(|&known| known == keyword) else {
            return false;
        };
        let module = self.loader().module;
        let Some(load) = self.load() else { return false };
        if keyword == "if" {
            let state = if load.is_skipping() { Done } else { Pending };
            load.branches.push(Branch { state, opened_at: (load.cursor.source, load.cursor.line) });
        }
        let Some(branch) = load.branches.last_mut() else {
            let args = [self.m.heap.atom("no_if"), functor.name().into()];
            self.report("error", "conditional_compilation_error", &args);
            return true;
        };
        match (keyword, branch.state) {
            ("endif", _) => _ = load.branches.pop(),
            (_, Active | Done) => branch.state = Done,
            ("else", Pending) => branch.state = Active,
            (_, Pending) => {
                let test = self.qualified(module, self.m.heap.arg(goal, 0));
                self.pending_goals.push(self.m.heap.make("$load_condition", &[test]));
            }
        }
        true
    }

    /// Reports an `:- if` that is still open at the end of the file.
    pub(super) fn close_conditions(&mut self) {
        if let Some(branch) = self.load().and_then(|load| load.branches.drain(..).next_back()) {
            let args = [self.m.heap.atom("unterminated"), self.place(branch.opened_at)];
            self.report("error", "conditional_compilation_error", &args);
        }
    }
}

//! Built-ins that load files, ask about them, and serve the loader's Prolog half.

use std::path::Path;

use crate::builtins::{Answers, Callable, NonNeg};
use crate::error::{Error, Result};
use crate::host::path_name;
use crate::load::procedures::{head_functor, parse_indicator};
use crate::load::{self, LoadOptions, Loader, Pass, Role, Sources, library};
use crate::machine::{Control, Machine, Text};
use crate::syntax;
use crate::term::{Atom, Term, atoms};

/// The warnings that `style_check/1` knows but that are never given.
const UNUSED_STYLES: &[&str] = &["atom", "charset", "no_effect", "var_branches"];

fn unify_list(m: &mut Machine, list: Term, items: &[Term]) -> Result<bool> {
    let items = m.heap.list(items);
    m.unify(list, items)
}

/// The term being loaded and its variables' names: the one that is being expanded, or else a copy
/// that is read again from the source.
fn current_term(m: &mut Machine) -> Option<(Term, Term)> {
    let expanded = m.heap.atoms.find("$expanded_term").and_then(|name| m.global(name));
    if let Some([term, bindings]) = expanded.and_then(|pair| m.heap.named(pair, "-")) {
        return Some((term, bindings));
    }
    let (source, span, _) = load::position(m)?;
    let text = m.state::<Sources>().get(source).text.clone();
    let options = load::read_options(m, load::source_module(m));
    let clause =
        syntax::read(&mut m.exec.heap, &m.program.ops, &text, span.start, &options).ok()??;
    Some((clause.term, clause.bindings(&mut m.heap)))
}

fn source_properties(m: &mut Machine, id: load::SourceId) -> Vec<Term> {
    let (heap, sources) = (&mut m.exec.heap, &*m.program.states.get::<Sources>());
    let (source, mut found) = (sources.get(id), Vec::new());
    let place = source
        .loaded_from
        .map(|(file, line)| [sources.get(file).name.into(), Term::count(line as usize)]);
    if let Some(place) = place.filter(|_| sources.iter().any(|(_, it)| it.includes.contains(&id))) {
        found.push(heap.make("included_in", &place));
    }
    if !source.is_loaded {
        return found;
    }
    let place = place.map_or(atoms::USER.into(), |place| heap.structure(atoms::COLON, &place));
    found.push(heap.make("load_context", &[source.context.into(), place, Term::NIL]));
    found.extend(source.module.map(|module| heap.make("module", &[module.into()])));
    if let Some(time) = source.modified.map(|time| heap.float(time)) {
        found.push(heap.make("modified", &[time]));
    }
    for part in source.includes.iter().map(|&part| sources.get(part)) {
        if let Some(time) = part.modified.map(|time| heap.float(time)) {
            found.push(heap.make("includes", &[part.name.into(), time]));
        }
    }
    let clauses = Term::count(load::clause_count(&m.program.db, sources, id));
    let others = [
        ("source", heap.atom("file")),
        ("load_count", Term::count(source.load_count)),
        ("number_of_clauses", clauses),
    ];
    found.extend(others.map(|(name, value)| heap.make(name, &[value])));
    found
}

builtins! {
    /// consult(+Files) is det.
    /// Loads a file or a list of them, replacing what each defined before. The extension .pl may
    /// be left out, and the name user reads the program from the keyboard.
    #[meta = ":"]
    fn consult(m: &mut Machine, files: Term) -> Result<Control> {
        load::load(m, files, LoadOptions::CONSULT)
    }

    /// '[|]'(+File, +Files) is det.
    /// A list, as a goal, consults its elements.
    fn consult_list(m: &mut Machine, file: Term, files: Term) -> Result<Control> {
        let files = m.heap.pair(file, files);
        consult(m, files)
    }

    /// ensure_loaded(+Files) is det.
    /// Loads the files that have not been loaded yet.
    #[meta = ":"]
    fn ensure_loaded(m: &mut Machine, files: Term) -> Result<Control> {
        load::load(m, files, LoadOptions::ONCE)
    }

    /// use_module(+Files) is det.
    /// Loads module files, such as library(lists), once, and imports all that they export.
    #[meta = ":"]
    fn use_module(m: &mut Machine, files: Term) -> Result<Control> {
        load::load(m, files, LoadOptions::ONCE)
    }

    /// use_module(+File, +Imports) is det.
    /// As use_module/1, importing a list of Name/Arity, Name/Arity as NewName and op(P, T, N), or
    /// all except(List).
    #[meta = ": +"]
    fn use_module_importing(m: &mut Machine, file: Term, imports: Term) -> Result<Control> {
        load::load(m, file, LoadOptions { imports: Some(imports), ..LoadOptions::ONCE })
    }

    /// reexport(+Files) is det.
    /// As use_module/1, and exports what it imports.
    #[meta = ":"]
    fn reexport(m: &mut Machine, files: Term) -> Result<Control> {
        load::load(m, files, LoadOptions { reexport: true, ..LoadOptions::ONCE })
    }

    /// reexport(+File, +Imports) is det.
    /// As use_module/2, and exports what it imports.
    #[meta = ": +"]
    fn reexport_importing(m: &mut Machine, file: Term, imports: Term) -> Result<Control> {
        load::load(m, file, LoadOptions { imports: Some(imports), reexport: true, ..LoadOptions::ONCE })
    }

    /// initialization(:Goal) is det.
    /// Runs Goal when the file being loaded has ended.
    #[meta = "0"]
    fn initialization(m: &mut Machine, goal: Term) -> Result<Control> {
        let goal = m.qualified(goal);
        Ok(if load::defer_initialization(m, goal, false) { Control::Succeed } else { m.call(goal) })
    }

    /// initialization(:Goal, +When) is det.
    /// Runs Goal now, after_load, or as main: when every file has loaded, and then halts.
    #[meta = "0 +"]
    fn initialization_when(m: &mut Machine, goal: Term, when: Atom) -> Result<Control> {
        match m.heap.text(when) {
            "now" => {
                let goal = m.qualified(goal);
                let goal = m.heap.make("$load_directive", &[goal]);
                Ok(m.call_in(atoms::SYSTEM, goal))
            }
            "after_load" | "program" => initialization(m, goal),
            "main" => {
                let goal = m.qualified(goal);
                Ok(load::defer_initialization(m, goal, true).into())
            }
            // They wait for a saved state, and there are none.
            "restore" | "restore_state" | "prepare_state" => Ok(Control::Succeed),
            _ => Err(Error::domain("initialization_type", when)),
        }
    }

    /// style_check(+Spec) is semidet.
    /// Turns a warning on with +Name or off with -Name, to the end of the file, or tests it with
    /// ?(Name). The names are singleton and discontiguous.
    #[treatment = Declaration]
    fn style_check(m: &mut Machine, spec: Term) -> Result<bool> {
        let specs = if m.heap.as_pair(spec).is_some() { m.heap.elements(spec)? } else { vec![spec] };
        let mut holds = true;
        for spec in specs {
            let Some((sign, &[name])) = m.heap.compound(spec) else {
                return Err(Error::expected("+|-|?(Flag)", spec));
            };
            let (style, mut unused) = (&mut m.program.states.get::<Loader>().style, false);
            let setting = match m.exec.heap.as_name(name) {
                Some("singleton") => &mut style.singleton,
                Some("discontiguous") => &mut style.discontiguous,
                Some(name) if UNUSED_STYLES.contains(&name) => &mut unused,
                _ if m.heap.deref(name).is_var() => return Err(Error::instantiation()),
                _ => return Err(Error::domain("style_name", name)),
            };
            match sign.name() {
                atoms::PLUS => *setting = true,
                atoms::MINUS => *setting = false,
                atoms::QUESTION => holds &= *setting,
                _ => return Err(Error::type_error("+|-|?(Flag)", spec)),
            }
        }
        Ok(holds)
    }

    /// prolog_load_context(?Key, ?Value) is nondet.
    /// Describes the load in progress. The keys are module, source, file (which differs inside an
    /// include), directory, dialect, reload, script, stream, term, term_position and variable_names.
    /// Outside a load, variable_names gives those of the query that was typed.
    fn prolog_load_context(m: &mut Machine, key: Term, _value: Term)
        -> Result<Answers<(Term, Term)>>
    {
        let mut found = vec![("module", load::source_module(m).into()), ("dialect", m.heap.atom("swi"))];
        if let Some((loaded, read)) = m.state::<Loader>().files() {
            let [source, file] = [loaded, read].map(|id| m.state::<Sources>().get(id).name);
            let folder = Path::new(m.heap.text(file)).parent().unwrap_or(Path::new(""));
            let folder = load::absolute_path(m, folder, "");
            let folder = m.heap.atom(&path_name(folder));
            found.extend([("source", source.into()), ("file", file.into()), ("directory", folder)]);
            found.push(("script", Term::boolean(m.state::<Loader>().is_in_script())));
            if m.state::<Sources>().get(loaded).load_count > 1 {
                found.extend([("reload", Term::TRUE), ("reloading", Term::TRUE)]);
            }
        }
        if let Some((_, span, line)) = load::position(m) {
            let parts = [span.start, line as usize, 0, span.start].map(Term::count);
            found.push(("term_position", m.heap.make("$stream_position", &parts)));
        }
        if key.is_var() || m.heap.as_name(key) == Some("stream") {
            found.extend(load::source_stream(m)?.map(|id| ("stream", m.env.streams.term(id))));
        }
        if matches!(m.heap.as_name(key), None | Some("term" | "variable_names"))
            && let Some((term, names)) = current_term(m)
        {
            found.extend([("term", term), ("variable_names", names)]);
        } else if let Some(names) = load::query_bindings(m) {
            found.push(("variable_names", names));
        }
        found.retain(|&(name, _)| key.is_var() || m.heap.as_name(key) == Some(name));
        Ok(found.into_iter().map(|(name, value)| (m.heap.atom(name), value)).collect())
    }

    /// source_location(-File, -Line) is semidet.
    /// The term being loaded starts on Line of File.
    fn source_location(m: &mut Machine, file: Term, line: Term) -> Result<bool> {
        let Some((source, _, number)) = load::position(m) else { return Ok(false) };
        let name = m.state::<Sources>().get(source).name.into();
        Ok(m.unify(file, name)? && m.unify(line, Term::count(number as usize))?)
    }

    /// absolute_file_name(+Spec, -Path) is det.
    /// Path is the absolute name of the file Spec, which need not exist.
    fn absolute_file_name(m: &mut Machine, spec: Term, path: Term) -> Result<Control> {
        if m.heap.args(spec).len() == 1 {
            let goal = m.heap.make("absolute_file_name", &[spec, path, Term::NIL]);
            return Ok(m.call_in(atoms::SYSTEM, goal));
        }
        let here = Text::Owned(String::new());
        absolute_path(m, here, spec, path).map(Control::from)
    }

    /// '$absolute_path'(+Folder, +Name, -Path) is det.
    /// Path is the absolute form of Name, taken from Folder.
    fn absolute_path(m: &mut Machine, folder: Text, name: Term, path: Term) -> Result<bool> {
        let name = load::path_text(&m.heap, name)?;
        let found = load::absolute_path(m, Path::new(m.text(&folder)), &name);
        let found = m.heap.atom(&path_name(found));
        m.unify(path, found)
    }

    /// '$path_text'(+Segments, -Name) is det.
    /// Name is the atom for a path written as a/b/c.
    fn path_text(m: &mut Machine, segments: Term, name: Term) -> Result<bool> {
        let text = load::path_text(&m.heap, segments)?;
        let text = m.heap.atom(&text);
        m.unify(name, text)
    }

    /// '$bundled_library'(+Spec, -Source, -IsStandard) is semidet.
    /// Spec is library(Name) for a library in the binary, whose source is called Source. IsStandard
    /// says whether SWI-Prolog has it too.
    fn bundled_library(m: &mut Machine, spec: Term, source: Term, is_standard: Term) -> Result<bool> {
        let name = load::library_name(&m.heap, spec);
        let Some(name) = name.filter(|name| library::find(name).is_some() || library::is_built_in(name))
        else {
            return Ok(false);
        };
        let standard = !library::find(&name).is_some_and(library::Library::is_hornbill_only);
        let name = m.heap.atom(&format!("library({name})"));
        Ok(m.unify(source, name)? && m.unify(is_standard, Term::boolean(standard))?)
    }

    /// '$load'(+Module, +Files, +Options) is det.
    /// Loads Files into Module, with those options of load_files/2 that need no Prolog.
    fn load_into(m: &mut Machine, module: Atom, files: Term, options: Term) -> Result<Control> {
        m.context = module;
        load::load(m, files, LoadOptions::from_list(&m.heap, options)?)
    }

    /// '$load_text'(+Name, +Text) is det.
    /// Loads Text into the calling module as if it were the file Name.
    fn load_text(m: &mut Machine, name: Text, text: Text) -> Result<Control> {
        load_text_with(m, name, text, Term::NIL)
    }

    /// '$load_text'(+Name, +Text, +Options) is det.
    /// As '$load_text'/2, with the options of '$load'/3.
    fn load_text_with(m: &mut Machine, name: Text, text: Text, options: Term) -> Result<Control> {
        let (name, text) = (m.text(&name).to_owned(), m.text(&text).to_owned());
        let name = m.heap.atoms.intern(&name);
        load::load_text(m, name, text, LoadOptions::from_list(&m.heap, options)?)
    }

    /// '$declare_autoload'(:PredicateIndicator, +Goal) is det.
    /// Has Goal run when the predicate is first needed, unless it is defined by then.
    fn declare_autoload(m: &mut Machine, indicator: Term, goal: Term) -> Result<bool> {
        let (module, functor) = parse_indicator(&m.heap, m.context, indicator)?;
        load::autoload::declare(m, module, functor, goal);
        Ok(true)
    }

    /// '$call_undefined'(:Goal) is nondet.
    /// Calls Goal without asking exception/3 about it.
    fn call_undefined(m: &mut Machine, _goal: Term) -> Result<Control> {
        load::autoload::call_undefined(m)
    }

    /// '$load_interactive'(+Name) is det.
    /// Loads what user_input gives into the calling module as if it were the file Name.
    fn load_interactive(m: &mut Machine, name: Atom) -> Result<Control> {
        load::load_interactive(m, name)
    }

    /// '$load_step'(+Depth, -Action) is semidet.
    /// Goes on with the loads above Depth until Action must run. Fails when they have ended.
    fn load_step(m: &mut Machine, depth: NonNeg, action: Term) -> Result<Control> {
        m.forget_last_call();
        match Pass::resume(m, depth.get())? {
            Some(goal) => m.unify(action, goal).map(Control::from),
            None => Ok(Control::Fail),
        }
    }

    /// '$await_clause' is det.
    /// Waits until user_input holds a whole clause, or has ended.
    fn await_clause(m: &mut Machine) -> Result<bool> {
        load::await_clause(m).map(|()| true)
    }

    /// '$load_abandon'(+Depth, +Reason) is det.
    /// Drops the loads above Depth. Reason is as setup_call_catcher_cleanup/4 gives it.
    fn load_abandon(m: &mut Machine, depth: NonNeg, reason: Term) -> Result<bool> {
        if let Some([ball]) = m.heap.named(reason, "exception") {
            load::note_exception(m, depth.get(), ball);
        }
        load::abandon(m, depth.get());
        Ok(true)
    }

    /// '$load_term'(+Term, +Role) is det.
    /// Takes in a clause or directive that expansion has made. Role is ordinary or auxiliary.
    fn load_term(m: &mut Machine, term: Term, role: Atom) -> Result<Control> {
        let role = if m.heap.text(role) == "auxiliary" { Role::Auxiliary } else { Role::Ordinary };
        let rest = Pass::load_expanded(m, term, role);
        Ok(rest.map_or(Control::Succeed, |goal| m.call_in(atoms::SYSTEM, goal)))
    }

    /// '$load_activate_branch' is det.
    /// The test of the latest conditional directive has succeeded.
    fn load_activate_branch(m: &mut Machine) -> Result<bool> {
        load::activate_branch(m);
        Ok(true)
    }

    /// '$load_span'(-Span) is semidet.
    /// Span is Start-End, the bytes that the term being loaded takes up in its file.
    fn load_span(m: &mut Machine, span: Term) -> Result<bool> {
        let Some((_, bytes, _)) = load::position(m) else { return Ok(false) };
        let found = m.heap.make("-", &[bytes.start, bytes.end].map(Term::count));
        m.unify(span, found)
    }

    /// '$load_revisit'(+Span) is det.
    /// At the end of a file, places the next clauses and messages at Span, or else at the end.
    #[treatment = Declaration]
    fn load_revisit(m: &mut Machine, span: Term) -> Result<bool> {
        let offset = |term: Term| usize::try_from(term.as_small()?).ok();
        let span = m.heap.named(span, "-").and_then(|[start, end]| Some(offset(start)?..offset(end)?));
        load::revisit(m, span);
        Ok(true)
    }

    /// '$main_goal'(-Goal, -Place) is semidet.
    /// Takes the goal that initialization(Goal, main) has left.
    fn main_goal(m: &mut Machine, goal: Term, place: Term) -> Result<bool> {
        let Some(main) = m.state::<Loader>().main.take() else { return Ok(false) };
        let (main, wanted) = (m.heap.load(&main), m.heap.structure(atoms::MINUS, &[goal, place]));
        m.unify(wanted, main)
    }

    /// '$expansion_hooks'(+Module, +Name, -Hooks) is det.
    /// Hooks lists, as Module:Name/Arity, the expansion hooks that apply in Module.
    fn expansion_hooks(m: &mut Machine, module: Atom, name: Atom, hooks: Term) -> Result<bool> {
        let found = load::expansion_hooks(m, module, m.heap.text(name)).into_iter().map(|id| {
            let parts = [m.program.db[id].module.into(), m.exec.heap.indicator(m.program.db[id].functor)];
            m.heap.structure(atoms::COLON, &parts)
        });
        let found: Vec<Term> = found.collect();
        unify_list(m, hooks, &found)
    }

    /// '$source_file'(?File) is nondet.
    /// File has been loaded. The bundled libraries are not files.
    fn source_file(m: &mut Machine, file: Term) -> Result<Answers<(Atom,)>> {
        let loaded = m.state::<Sources>().iter().filter(|(_, it)| it.is_loaded && !it.is_library);
        let names = loaded.map(|(_, source)| source.name);
        Ok(names.filter(|&name| file.is_var() || file == name.into()).map(|name| (name,)).collect())
    }

    /// '$source_property'(?File, -Property) is nondet.
    /// File has been loaded or included, and has Property.
    fn source_property(m: &mut Machine, file: Term, _property: Term) -> Result<Answers<(Atom, Term)>> {
        let files = m.state::<Sources>().iter().filter(|(_, source)| !source.is_library);
        let named = files.filter(|(_, source)| file.is_var() || file == source.name.into());
        let mut found = Vec::new();
        for (id, name) in named.map(|(id, source)| (id, source.name)).collect::<Vec<_>>() {
            found.extend(source_properties(m, id).into_iter().map(|property| (name, property)));
        }
        Ok(found.into_iter().collect())
    }

    /// '$unload'(+File) is det.
    /// Removes the clauses of the source called File.
    fn unload(m: &mut Machine, file: Atom) -> Result<bool> {
        if let Some(id) = m.state::<Sources>().find(file) {
            load::unload(m, id);
        }
        Ok(true)
    }

    /// '$changed_files'(-Files) is det.
    /// Files lists, as Module:File, the loaded files that have changed since.
    fn changed_files(m: &mut Machine, files: Term) -> Result<bool> {
        let loaded = m.state::<Sources>().iter().filter(|(_, source)| source.is_loaded);
        let mut loaded: Vec<_> = loaded.map(|(id, source)| (id, [source.context, source.name])).collect();
        m.heap.meter.charge_scan(64 * loaded.len());
        loaded.retain(|&(id, _)| load::has_changed(m, id));
        let found = loaded.iter().map(|(_, names)| m.heap.structure(atoms::COLON, &names.map(Term::atom)));
        let found: Vec<Term> = found.collect();
        unify_list(m, files, &found)
    }

    /// '$predicate_files'(:Head, -Files) is semidet.
    /// Files have clauses for Head's predicate.
    fn predicate_files(m: &mut Machine, head: Callable, files: Term) -> Result<bool> {
        let Some(id) = m.program.db.resolve(head.module, head_functor(&m.heap, head.term)?) else {
            return Ok(false);
        };
        m.heap.meter.charge_scan(m.program.db[id].clause_count());
        let mut ids: Vec<_> = m.program.db[id].clauses().iter().filter_map(|c| Some(c.origin?.source)).collect();
        ids.sort_unstable();
        ids.dedup();
        let found: Vec<Term> = ids.iter().map(|&id| m.state::<Sources>().get(id).name.into()).collect();
        unify_list(m, files, &found)
    }

    /// '$undefined_calls'(-Messages) is det.
    /// Messages describe the program's calls to predicates that nothing defines, and its suspect clauses.
    fn undefined_calls(m: &mut Machine, messages: Term) -> Result<Control> {
        let is_strict = m.state::<Loader>().checking;
        let found = [load::undefined::calls(m), load::lints::review(m, is_strict)].concat();
        unify_list(m, messages, &found).map(Control::from)
    }
}

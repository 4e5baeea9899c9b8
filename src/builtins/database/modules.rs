//! Built-ins that look at modules and change what they see.

use crate::builtins::{Answers, Argument, Maybe, NonNeg};
use crate::error::{Error, Result};
use crate::load::procedures::{declared_items, head_functor, parse_indicator};
use crate::load::{self, Loader, Sources, modules, space};
use crate::machine::Machine;
use crate::term::{Atom, Functor, Term, atoms};

const CLASSES: [&str; 7] =
    ["user", "system", "library", "debug", "temporary", "test", "development"];

/// The module and functor of a predicate indicator or a head.
fn predicate_named(m: &Machine, module: Atom, term: Term) -> Result<(Atom, Functor)> {
    match m.heap.functor(term) {
        Some(f) if f.arity() == 2 && [atoms::SLASH, atoms::DOUBLE_SLASH].contains(&f.name()) => {
            parse_indicator(&m.heap, module, term)
        }
        _ => Ok((module, head_functor(&m.heap, term)?)),
    }
}

fn properties(m: &mut Machine, module: Atom, wanted: Option<Functor>) -> Vec<Term> {
    let asks_size = wanted.is_none_or(|it| m.heap.text(it.name()) == "program_size");
    let (size, limit) = (asks_size.then(|| space::size(m, module)), space::limit(m, module));
    let info = modules::info(m, module);
    let (file, operators, declared) = (info.file, info.exported_operators.clone(), info.class);
    let file = file.map(|file| m.program.states.get::<Sources>().get(file));
    let class = match file {
        _ if module == atoms::SYSTEM => "system",
        Some(file) if file.is_system => "system",
        Some(file) if file.is_library => "library",
        _ => "user",
    };
    let heap = &mut m.exec.heap;
    let mut found = vec![("class", heap.atom(declared.unwrap_or(class)))];
    found.extend(file.map(|file| ("file", file.name.into())));
    let exports: Vec<Term> =
        m.program.db.module_mut(module).exports.iter().map(|&f| heap.indicator(f)).collect();
    found.push(("exports", heap.list(&exports)));
    let operators = operators.iter().map(|op| {
        let parts = [Term::small(op.priority.into()), heap.atom(op.kind.name()), op.name.into()];
        heap.make("op", &parts)
    });
    let operators: Vec<Term> = operators.collect();
    found.push(("exported_operators", heap.list(&operators)));
    for (name, bytes) in [("program_size", size), ("program_space", limit)] {
        found.extend(bytes.map(|bytes| (name, Term::count(bytes.min(Term::MAX_SMALL as usize)))));
    }
    found.into_iter().map(|(name, value)| heap.make(name, &[value])).collect()
}

builtins! {
    /// current_module(?Module) is nondet.
    /// Module exists.
    fn current_module(m: &mut Machine, module: Term) -> Result<Answers<(Atom,)>> {
        let names = m.program.db.modules().map(|(name, _)| name);
        Ok(names.filter(|&name| module.is_var() || module == name.into()).map(|name| (name,)).collect())
    }

    /// module_property(?Module, ?Property) is nondet.
    /// Module has Property: class(Class), file(File), exports(List), exported_operators(List),
    /// program_size(Bytes) or program_space(Bytes).
    fn module_property(m: &mut Machine, module: Maybe<Atom>, property: Term)
        -> Result<Answers<(Atom, Term)>>
    {
        let names: Vec<Atom> = match module.value {
            Some(name) => m.program.db.module(name).map(|_| name).into_iter().collect(),
            None => m.program.db.modules().map(|(name, _)| name).collect(),
        };
        let (wanted, mut found) = (m.heap.functor(property), Vec::new());
        for name in names {
            m.heap.meter.spend(16)?;
            found.extend(properties(m, name, wanted).into_iter().map(|property| (name, property)));
        }
        found.retain(|&(_, property)| wanted.is_none() || wanted == m.heap.functor(property));
        Ok(found.into_iter().collect())
    }

    /// strip_module(+Term, -Module, -Plain) is det.
    /// Term is Module:Plain, or Plain in the calling Module.
    fn strip_module(m: &mut Machine, term: Term, module: Term, plain: Term) -> Result<bool> {
        let (name, inner) = m.heap.strip_module(m.context, term);
        Ok(m.unify(module, name.into())? && m.unify(plain, inner)?)
    }

    /// context_module(-Module) is det.
    /// Module is the one that goals are called in here.
    fn context_module(m: &mut Machine, module: Term) -> Result<bool> {
        m.exec.unify(module, m.exec.context.into())
    }

    /// export(+PredicateIndicators) is det.
    /// Adds predicates to the export list of the calling module.
    #[treatment = Declaration]
    fn export(m: &mut Machine, indicators: Term) -> Result<bool> {
        for (module, item) in declared_items(&m.heap, m.context, indicators)? {
            let (module, functor) = predicate_named(m, module, item)?;
            modules::export(m, module, functor);
        }
        Ok(true)
    }

    /// import(+PredicateIndicator) is det.
    /// Makes Module:Name/Arity visible in the calling module.
    fn import(m: &mut Machine, indicator: Term) -> Result<bool> {
        let (module, item) = m.heap.strip_module(m.context, indicator);
        let (module, functor) = predicate_named(m, module, item)?;
        let source = m.program.db.declare(module, functor);
        if modules::import(m, m.context, functor, source)? {
            return Ok(true);
        }
        Err(Error::permission("import", "procedure", indicator).with_message("name clash"))
    }

    /// import_module(+Module, -Parent) is nondet.
    /// Module looks in Parent for the predicates that it lacks.
    fn import_module(m: &mut Machine, module: Atom, _parent: Term) -> Result<Answers<(Atom,)>> {
        Ok(modules::parents(m, module).map(|parent| (parent,)).collect())
    }

    /// default_module(+Module, -Ancestor) is nondet.
    /// Ancestor is Module or a module that it inherits from.
    fn default_module(m: &mut Machine, module: Atom, _ancestor: Term) -> Result<Answers<(Atom,)>> {
        Ok(modules::ancestors(m, module).into_iter().map(|ancestor| (ancestor,)).collect())
    }

    /// add_import_module(+Module, +Parent, +Where) is det.
    /// Adds Parent to the modules that Module inherits from, at their start or their end.
    fn add_import_module(m: &mut Machine, module: Atom, parent: Atom, place: Atom) -> Result<bool> {
        let mut parents: Vec<Atom> = modules::parents(m, module).collect();
        if !parents.contains(&parent) {
            parents.insert(if m.heap.text(place) == "start" { 0 } else { parents.len() }, parent);
        }
        modules::set_parents(m, module, &parents).map(|()| true)
    }

    /// delete_import_module(+Module, +Parent) is semidet.
    /// Module no longer inherits from Parent. Fails if it did not.
    fn delete_import_module(m: &mut Machine, module: Atom, parent: Atom) -> Result<bool> {
        let (gone, kept): (Vec<Atom>, Vec<Atom>) = modules::parents(m, module).partition(|&it| it == parent);
        modules::set_parents(m, module, &kept).map(|()| !gone.is_empty())
    }

    /// set_module(:Property) is det.
    /// With base(Parent), makes the module inherit from Parent. With class(Class), system and
    /// library keep it out of traces. program_space(Bytes) limits its clauses, unless Bytes is 0.
    #[treatment = Declaration]
    fn set_module(m: &mut Machine, property: Term) -> Result<bool> {
        let (module, property) = m.heap.strip_module(m.context, property);
        if let Some([base]) = m.heap.named(property, "base") {
            let base = base.as_atom().ok_or_else(|| Error::expected("atom", base))?;
            return modules::set_parents(m, module, &[base]).map(|()| true);
        }
        if let Some([bytes]) = m.heap.named(property, "program_space") {
            return space::set_limit(m, module, NonNeg::take(m, bytes)?.get()).map(|()| true);
        }
        let [class] = m.heap.named(property, "class").ok_or_else(|| match property.is_var() {
            true => Error::instantiation(),
            false => Error::domain("module_property", property),
        })?;
        let name = m.heap.text(Atom::take(m, class)?);
        let class = CLASSES.into_iter().find(|&it| it == name).ok_or_else(|| Error::domain("module_class", class))?;
        modules::info(m, module).class = Some(class);
        m.program.db.module_mut(module).library = matches!(class, "system" | "library");
        Ok(true)
    }

    /// module(+Module) is det.
    /// Makes Module the one that queries are typed in.
    fn module(m: &mut Machine, module: Atom) -> Result<bool> {
        m.program.db.module_mut(module);
        m.state::<Loader>().module = m.heap.atoms.pin(module);
        Ok(true)
    }

    /// '$current_source_module'(-Module) is det.
    /// Module is the one being loaded, or else the one that queries are typed in.
    fn current_source_module(m: &mut Machine, module: Term) -> Result<bool> {
        m.exec.unify(module, load::source_module(m).into())
    }

    /// '$set_source_module'(-Old, +New) is det.
    /// Sends the clauses that follow to the module New.
    fn set_source_module(m: &mut Machine, old: Term, new: Atom) -> Result<bool> {
        Ok(current_source_module(m, old)? && module(m, new)?)
    }
}

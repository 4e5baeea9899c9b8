//! Renames a predicate throughout a project, or a variable in its clause.
//!
//! Invariant: a renaming that would join two names, or leave a file unreadable, is refused.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::navigation::Symbol;
use super::{View, Workspace, indicator, spelling};
use crate::analysis::{Analysis, File, Location, Position, Predicate};
use crate::syntax::{self, TokenClass};

/// A result, or why there is none, in words.
type Checked<T> = Result<T, String>;

impl View {
    fn renamable(&self, position: Position) -> Checked<(Symbol, Location)> {
        match self.symbol_at(position) {
            Some((Symbol::Predicate(it), _)) if !self.analysis.owns(&it) => {
                Err(format!("{} is not defined in this project", indicator(&it.name, it.arity)))
            }
            Some((Symbol::Atom(_), _)) | None => {
                Err("only a predicate or a variable can be renamed".into())
            }
            Some(found) => Ok(found),
        }
    }

    /// The place of the name at a position, if it can be renamed.
    pub fn name_to_rename(&self, position: Position) -> Checked<Location> {
        self.renamable(position).map(|(_, place)| place)
    }

    fn rename_variable(
        &self,
        places: Vec<Location>,
        new: &str,
    ) -> Checked<Vec<(Location, String)>> {
        let (file, tokens) = (self.file(), self.file().tokens());
        if !syntax::is_variable_name(new) || new == "_" && places.len() > 1 {
            return Err(format!("`{new}` cannot be the name of this variable"));
        }
        let own = tokens.iter().find(|it| it.span == file.span(&places[0]));
        let others = own.filter(|own| own.text != new && new != "_");
        if others
            .is_some_and(|own| tokens.iter().any(|it| it.clause == own.clause && it.text == new))
        {
            return Err(format!("this clause already has a variable {new}"));
        }
        Ok(places.into_iter().map(|place| (place, new.to_owned())).collect())
    }
}

impl Workspace {
    /// Each stretch to replace, with its new text, in order.
    pub fn rename(
        &mut self,
        file: &str,
        position: Position,
        new: &str,
    ) -> Checked<Vec<(Location, String)>> {
        self.forget_saved_files();
        let view = self.view(file).ok_or_else(|| format!("{file} cannot be read"))?;
        let predicate = match view.renamable(position)? {
            (Symbol::Variable(places), _) => return view.rename_variable(places, new),
            (Symbol::Predicate(predicate), _) => predicate,
            (Symbol::Atom(_), _) => return Ok(Vec::new()),
        };
        let new = atom_named(new)?;
        if new == predicate.name {
            return Ok(Vec::new());
        }
        let (mut places, programs) = self.occurrences(&view, &predicate);
        let files: BTreeMap<_, _> = (programs.iter())
            .flat_map(|program| program.files.iter().map(move |it| (&it.name, (it, &**program))))
            .collect();
        // An import with `as` has another name, which stays.
        places.retain(|place| {
            let file = files[&place.file].0;
            let written = &file.text[file.span(place)];
            written == spelling(&predicate.name) || written.trim_matches('\'') == predicate.name
        });
        let users: BTreeSet<_> = places.iter().map(|place| place.file.clone()).collect();
        let renamed = Predicate { name: new.to_owned(), ..predicate.clone() };
        self.refuse_clash(&programs, &renamed, users.iter().map(|name| files[name].0))?;

        let is_operator_in = |(file, program): (&File, &Analysis), name: &str| {
            program.scopes[&file.module].operators.contains_key(name)
        };
        if files.values().any(|(file, _)| declares_operator(file, &predicate.name)) {
            // Every use of the operator must follow its declaration, be it a goal or data.
            for &(file, _) in files.values().filter(|it| is_operator_in(**it, &predicate.name)) {
                let uses =
                    file.tokens().into_iter().filter(|it| it.atom() == Some(&predicate.name));
                places.extend(uses.map(|it| file.lines.locate(it.span)));
            }
            if files.values().any(|it| is_operator_in(*it, new)) || spelling(new) != new {
                return Err(format!("`{new}` cannot take the place of an operator"));
            }
        } else if let Some(place) = places.iter().find(|place| {
            let (file, _) = files[&place.file];
            let is_operator = |name| is_operator_in(files[&place.file], name);
            !file.text[file.span(place).end..].starts_with(['(', '/'])
                && (is_operator(&predicate.name) || is_operator(new))
        }) {
            let (file, line) = (&place.file, place.start.line);
            return Err(format!("an operator would change how {file}:{line} is read"));
        }
        for head in
            programs.iter().flat_map(|it| &it.definitions).filter(|it| it.predicate == predicate)
        {
            places.extend(mode_lines(files[&head.name.file].0, &head.clause, &predicate.name));
        }
        Ok(places.into_iter().map(|place| (place, spelling(new))).collect())
    }

    fn refuse_clash<'a>(
        &self,
        programs: &[Rc<Analysis>],
        renamed: &Predicate,
        users: impl Iterator<Item = &'a File>,
    ) -> Checked<()> {
        let (name, arity) = (&renamed.name, renamed.arity);
        let (key, shown) = ((name.clone(), arity), indicator(name, arity));
        if self.manual().is_built_in(name, arity) {
            return Err(format!("{shown} is built in"));
        }
        let modules: BTreeSet<&str> = users.map(|file| &*file.module).collect();
        for program in programs {
            let mut scopes = modules.iter().filter_map(|&module| program.scopes.get(module));
            // A call of another predicate of that name would be captured. One that nothing defines
            // yet is probably why the name is being changed.
            let mut captured = program.references.iter().filter(|it| {
                (&it.predicate.name, it.predicate.arity) == (name, arity)
                    && it.predicate != *renamed
                    && program.file(&it.name.file).is_some_and(|it| modules.contains(&*it.module))
            });
            let is_defined = program.definitions.iter().any(|it| it.predicate == *renamed);
            let is_own = |it: &Predicate| program.owns(it);
            if is_defined
                || scopes.any(|it| it.predicates.get(&key).is_some_and(is_own))
                || captured.next().is_some()
            {
                return Err(format!("the program already has {shown}"));
            }
        }
        Ok(())
    }
}

/// The name of the atom that the user has typed, with or without quotes.
fn atom_named(typed: &str) -> Checked<&str> {
    let quoted = typed.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
    match quoted {
        Some(name) if !name.contains(['\'', '\\']) => Ok(name),
        None if spelling(typed) == typed && !matches!(typed, "!" | ";" | "[]" | "{}") => Ok(typed),
        _ => Err(format!("`{typed}` is not a predicate's name: start it with a lower-case letter")),
    }
}

/// Whether a file has `op(Priority, Type, Name)`, perhaps with a list of names.
fn declares_operator(file: &File, name: &str) -> bool {
    let tokens = file.tokens();
    let mut starts = (0..tokens.len()).filter(|&at| tokens[at].text == "op");
    starts.any(|at| match &tokens[at + 1..] {
        [open, priority, _, _, _, rest @ ..]
            if open.text == "(" && priority.class == TokenClass::Number =>
        {
            rest.iter().take_while(|it| it.text != ")").any(|it| it.atom() == Some(name))
        }
        _ => false,
    })
}

/// The name in the `%!` lines of the comment above a clause.
fn mode_lines(file: &File, clause: &Location, name: &str) -> Vec<Location> {
    let above = (1..clause.start.line).rev().map(|line| (line, file.line(line)));
    let comment =
        above.skip_while(|it| it.1.trim().is_empty()).take_while(|it| it.1.starts_with('%'));
    let place = |(line, text): (usize, &str)| {
        let mode = text.strip_prefix("%!")?.trim_start();
        mode.strip_prefix(name).filter(|rest| !rest.starts_with(syntax::is_name_char))?;
        let start = file.offset(Position { line, column: 1 }) + text.len() - mode.len();
        Some(file.lines.locate(start..start + name.len()))
    };
    comment.filter_map(place).collect()
}

//! Taking file names apart, and expanding wildcards in them.

use std::path::{MAIN_SEPARATOR_STR, Path};

use super::wildcards::{self, Part};
use super::{FileName, strict_text};
use crate::builtins::forms::AnyText;
use crate::builtins::options::options;
use crate::builtins::{Argument, Maybe};
use crate::error::{Error, Result};
use crate::host::{home_folder, path_name};
use crate::machine::Machine;
use crate::term::Term;

fn is_drive(name: &str) -> bool {
    cfg!(windows) && matches!(name.as_bytes(), [b'a'..=b'z', b':'])
}

/// Windows does not tell upper case from lower in the names of files.
fn is_same_name(one: &str, other: &str) -> bool {
    one == other || cfg!(windows) && one.eq_ignore_ascii_case(other)
}

/// The directory and the last part of a name.
pub(super) fn split(name: &str) -> (&str, &str) {
    let trimmed = name.trim_end_matches('/');
    match trimmed.rsplit_once('/') {
        Some((directory, base)) => match directory.trim_end_matches('/') {
            "" => ("/", base),
            drive if is_drive(drive) => (&name[..=drive.len()], base),
            directory => (directory, base),
        },
        None if trimmed.is_empty() && !name.is_empty() => ("/", "/"),
        None if is_drive(trimmed) => (name, ""),
        None => (".", trimmed),
    }
}

/// Replaces a leading `~`, and each `$NAME` or `${NAME}`, from the environment.
pub(super) fn expand_variables(m: &Machine, name: &str) -> Result<String> {
    let unset = |name: &str| Error::existence("variable", name.to_owned());
    let value = |name: &str| m.env.host.env(name).ok_or_else(|| unset(name));
    let home = || home_folder(&*m.env.host).ok_or_else(|| unset("HOME"));
    let (mut expanded, mut rest) = match name.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => (home()?, rest),
        _ => (String::new(), name),
    };
    while let Some((before, after)) = rest.split_once('$') {
        expanded.push_str(before);
        let is_outside = |character: char| !character.is_alphanumeric() && character != '_';
        let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let bare = || after.split_at(after.find(is_outside).unwrap_or(after.len()));
        let (variable, following) = braced.unwrap_or_else(bare);
        expanded.push_str(&if variable.is_empty() { "$".into() } else { value(variable)? });
        rest = following;
    }
    Ok(path_name(expanded + rest))
}

fn fits(m: &Machine, pattern: AnyText, text: AnyText, ignores_case: bool) -> Result<bool> {
    m.heap.afford(m.text(&pattern.0).len().saturating_mul(size_of::<Part>()))?;
    let alternatives = wildcards::parse(m.text(&pattern.0))?;
    m.heap.meter.burn(alternatives.iter().map(Vec::len).sum());
    for pattern in &alternatives {
        if wildcards::matches(&m.heap.meter, pattern, m.text(&text.0), ignores_case)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The existing paths that fit a pattern without braces.
fn matching_paths(m: &Machine, pattern: &[Part]) -> Result<Vec<String>> {
    let mut paths = vec![String::new()];
    for (depth, part) in pattern.split(|part| *part == Part::Literal('/')).enumerate() {
        if depth > 0 {
            paths.iter_mut().for_each(|path| path.push('/'));
        }
        if let Some(name) = wildcards::literal(part) {
            paths.iter_mut().for_each(|path| path.push_str(&name));
            continue;
        }
        for directory in std::mem::take(&mut paths) {
            let listed = m.env.host.list_directory(&Path::new(".").join(&directory));
            for name in listed.unwrap_or_default() {
                let is_hidden = name.starts_with('.') && part[0] != Part::Literal('.');
                if !is_hidden && wildcards::matches(&m.heap.meter, part, &name, cfg!(windows))? {
                    paths.push(format!("{directory}{name}"));
                }
            }
        }
    }
    paths.retain(|path| m.env.host.metadata(Path::new(path)).is_ok());
    Ok(paths)
}

builtins! {
    /// file_base_name(+Path, -Name) is det.
    /// Name is the last part of Path.
    fn file_base_name(m: &mut Machine, path: FileName, name: Term) -> Result<bool> {
        m.unify_new_atom(name, split(&path.text).1)
    }

    /// file_directory_name(+Path, -Directory) is det.
    /// Directory is Path without its last part, or `.`.
    fn file_directory_name(m: &mut Machine, path: FileName, directory: Term) -> Result<bool> {
        m.unify_new_atom(directory, split(&path.text).0)
    }

    /// file_name_extension(?Base, ?Extension, ?Name) is semidet.
    /// Name is Base with Extension, which is added only if Base lacks it.
    fn file_name_extension(m: &mut Machine, base: Term, extension: Term, name: Maybe<FileName>)
        -> Result<bool>
    {
        let dotted = |m: &Machine| {
            let given = strict_text(m, extension)?;
            Ok(if given.is_empty() || given.starts_with('.') { given } else { format!(".{given}") })
        };
        let Some(FileName { text: whole, .. }) = name.value else {
            let (stem, ending): (String, String) = (strict_text(m, base)?, dotted(m)?);
            let own = stem.get(stem.len().saturating_sub(ending.len())..).unwrap_or_default();
            let whole = if is_same_name(own, &ending) { stem } else { stem + &ending };
            return m.unify_new_atom(name.term, &whole);
        };
        let parts = whole.rsplit_once('.').filter(|(_, ending)| !ending.contains('/'));
        let (stem, ending) = parts.unwrap_or((&whole, ""));
        let fits = match extension.is_var() {
            true => m.unify_new_atom(extension, ending)?,
            false => is_same_name(dotted(m)?.trim_start_matches('.'), ending),
        };
        Ok(fits && if base.is_var() { m.unify_new_atom(base, stem)? } else {
            let given = strict_text(m, base)?;
            given == stem || given == whole
        })
    }

    /// is_absolute_file_name(@Name) is semidet.
    /// Name does not depend on the working directory.
    fn is_absolute_file_name(m: &mut Machine, name: Term) -> Result<bool> {
        Ok(strict_text(m, name).is_ok_and(|text| Path::new(&text).has_root()))
    }

    /// prolog_to_os_filename(?PrologName, ?SystemName) is det.
    /// The two differ in that Prolog always separates directories with a slash.
    fn prolog_to_os_filename(m: &mut Machine, ours: Term, theirs: Term) -> Result<bool> {
        match ours.is_var() {
            true => m.unify_new_atom(ours, &path_name(strict_text(m, theirs)?)),
            false => m.unify_new_atom(theirs, &strict_text(m, ours)?.replace('/', MAIN_SEPARATOR_STR)),
        }
    }

    /// expand_file_name(+Pattern, -Files) is det.
    /// Files are the sorted paths that fit Pattern, with *, ?, [...], {a,b}, ~ and $NAME.
    /// A name without wildcards is returned whether it exists or not.
    fn expand_file_name(m: &mut Machine, pattern: FileName, files: Term) -> Result<bool> {
        let pattern = expand_variables(m, &pattern.text)?;
        let mut paths = Vec::new();
        if pattern.contains(['*', '?', '[', '{']) {
            m.heap.afford(pattern.len().saturating_mul(size_of::<Part>()))?;
            let alternatives = wildcards::parse(&pattern)?;
            match wildcards::literal(&alternatives[0]).filter(|_| alternatives.len() == 1) {
                Some(name) => paths.push(name),
                None => {
                    for alternative in &alternatives {
                        paths.extend(matching_paths(m, alternative)?);
                    }
                }
            }
        } else {
            paths.push(pattern);
        }
        paths.sort();
        paths.dedup();
        let atoms: Vec<Term> = paths.iter().map(|path| m.heap.atom(path)).collect();
        let list = m.heap.list(&atoms);
        m.unify(files, list)
    }

    /// wildcard_match(+Pattern, +Text) is semidet.
    /// Text fits Pattern, with *, ?, [a-z] and {a,b}. A character after a backslash is itself.
    fn wildcard_match(m: &mut Machine, pattern: AnyText, text: AnyText) -> Result<bool> {
        fits(m, pattern, text, false)
    }

    /// wildcard_match(+Pattern, +Text, +Options) is semidet.
    /// As wildcard_match/2. With case_sensitive(false), a letter matches in either case.
    fn wildcard_match_with(m: &mut Machine, pattern: AnyText, text: AnyText, list: Term)
        -> Result<bool>
    {
        let mut ignores_case = false;
        for (name, value) in options(m, list)? {
            if m.heap.text(name) == "case_sensitive" {
                ignores_case = !bool::take(m, value)?;
            }
        }
        fits(m, pattern, text, ignores_case)
    }
}

//! Reads and sets the flags that steer loading, reading and writing, which `load::flags` keeps.

use crate::builtins::Argument;
use crate::builtins::options::choice;
use crate::error::{Error, Result};
use crate::load::flags::{Autoload, Flags, Verbosity};
use crate::load::{self, Loader, modules};
use crate::machine::Machine;
use crate::syntax::{Quotes, ShowAttributes};
use crate::term::{Atom, Term, atoms};

pub const NAMES: &[&str] = &[
    "access_level",
    "allow_variable_name_as_functor",
    "autoload",
    "back_quotes",
    "character_escapes",
    "debug",
    "double_quotes",
    "encoding",
    "file_name_variables",
    "optimise",
    "optimise_debug",
    "protect_static_code",
    "rational_syntax",
    "var_prefix",
    "verbose_autoload",
    "verbose_load",
    "warn_override_implicit_import",
    "write_attributes",
    "xref",
];

// Where two names mean the same, the first is the one that is reported.
const ACCESS_LEVELS: &[(&str, bool)] = &[("user", false), ("system", true)];
const AUTOLOADS: &[(&str, Autoload)] = &[
    ("true", Autoload::Always),
    ("on", Autoload::Always),
    ("false", Autoload::Never),
    ("off", Autoload::Never),
    ("explicit", Autoload::Explicit),
    ("user", Autoload::User),
    ("user_or_explicit", Autoload::UserOrExplicit),
];
const OPTIMISE_DEBUGS: &[(&str, Option<bool>)] =
    &[("default", None), ("true", Some(true)), ("false", Some(false))];
const RATIONAL_SYNTAXES: &[(&str, bool)] = &[("compatibility", false), ("natural", true)];
const VERBOSITIES: &[(&str, Verbosity)] = &[
    ("silent", Verbosity::Silent),
    ("false", Verbosity::Silent),
    ("brief", Verbosity::Brief),
    ("normal", Verbosity::Normal),
    ("true", Verbosity::Normal),
    ("full", Verbosity::Full),
];

fn name_of<T: PartialEq>(table: &[(&'static str, T)], value: T) -> Option<&'static str> {
    table.iter().find(|(_, known)| *known == value).map(|&(name, _)| name)
}

/// The field of a Boolean flag that holds for all modules.
fn switch<'f>(flags: &'f mut Flags, name: &str) -> Option<&'f mut bool> {
    Some(match name {
        "allow_variable_name_as_functor" => &mut flags.allow_variable_name_as_functor,
        "file_name_variables" => &mut flags.file_name_variables,
        "optimise" => &mut flags.file.optimise,
        "protect_static_code" => &mut flags.protect_static_code,
        "verbose_autoload" => &mut flags.verbose_autoload,
        "warn_override_implicit_import" => &mut flags.warn_override_implicit_import,
        "xref" => &mut flags.file.xref,
        _ => return None,
    })
}

/// The value of one of [`NAMES`].
pub fn get(m: &mut Machine, module: Atom, name: &str) -> Option<Term> {
    let (mut flags, syntax) = (load::flags(m), load::read_options(m, module));
    let text = match name {
        "access_level" => name_of(ACCESS_LEVELS, flags.has_system_access)?,
        "autoload" => name_of(AUTOLOADS, flags.autoload)?,
        "back_quotes" => syntax.back_quotes.name(),
        "character_escapes" => return Some(Term::boolean(syntax.character_escapes)),
        "debug" => return Some(Term::boolean(m.is_observed())),
        "double_quotes" => syntax.double_quotes.name(),
        "encoding" => m.env.streams.default_encoding.name(),
        "optimise_debug" => name_of(OPTIMISE_DEBUGS, flags.optimise_debug)?,
        "rational_syntax" => name_of(RATIONAL_SYNTAXES, syntax.natural_rationals)?,
        "var_prefix" => return Some(Term::boolean(syntax.var_prefix)),
        "verbose_load" => name_of(VERBOSITIES, flags.file.verbose_load)?,
        "write_attributes" => name_of(&ShowAttributes::NAMES, flags.write_attributes)?,
        _ => return switch(&mut flags, name).map(|is_on| Term::boolean(*is_on)),
    };
    Some(m.heap.atom(text))
}

/// Sets one of [`NAMES`].
pub fn set(m: &mut Machine, module: Atom, name: &'static str, value: Term) -> Result<()> {
    let (mut flags, mut syntax) = (load::flags(m), modules::info(m, module).syntax);
    let quotes =
        [Quotes::String, Quotes::Codes, Quotes::Chars, Quotes::Atom].map(|it| (it.name(), it));
    match name {
        "access_level" => flags.has_system_access = choice(m, value, name, ACCESS_LEVELS)?,
        "autoload" => flags.autoload = choice(m, value, name, AUTOLOADS)?,
        "back_quotes" => syntax.back_quotes = choice(m, value, name, &quotes)?,
        "character_escapes" => syntax.character_escapes = bool::take(m, value)?,
        "debug" if bool::take(m, value)? == m.is_observed() => {}
        "debug" => {
            let goal = m.exec.heap.atom(if m.is_observed() { "nodebug" } else { "debug" });
            m.call_soon(atoms::SYSTEM, goal);
        }
        "double_quotes" => syntax.double_quotes = choice(m, value, name, &quotes)?,
        "encoding" => m.env.streams.default_encoding = load::encoding_named(&m.heap, value)?,
        "optimise_debug" => flags.optimise_debug = choice(m, value, name, OPTIMISE_DEBUGS)?,
        "protect_static_code" if flags.protect_static_code && !bool::take(m, value)? => {
            return Err(Error::permission("set", "protect_static_code", value));
        }
        "rational_syntax" => syntax.natural_rationals = choice(m, value, name, RATIONAL_SYNTAXES)?,
        "var_prefix" => syntax.var_prefix = bool::take(m, value)?,
        "verbose_load" => flags.file.verbose_load = choice(m, value, name, VERBOSITIES)?,
        "write_attributes" => {
            flags.write_attributes = choice(m, value, name, &ShowAttributes::NAMES)?
        }
        _ => {
            let is_on = bool::take(m, value)?;
            switch(&mut flags, name).into_iter().for_each(|field| *field = is_on);
        }
    }
    modules::info(m, module).syntax = syntax;
    m.state::<Loader>().flags = flags;
    Ok(())
}

//! The Prolog flags that say how files are found, read and loaded, and how terms are written.

use super::Loader;
use crate::machine::Machine;
use crate::syntax::{Escapes, ReadOptions, ShowAttributes, WriteOptions};
use crate::term::Atom;

/// The values of the flag `autoload`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Autoload {
    Never,
    /// Only what `autoload/1,2` has declared.
    Explicit,
    /// Libraries into `user` only, while `autoload/1,2` loads at once.
    User,
    UserOrExplicit,
    Always,
}

/// The values of the flag `verbose_load`: which loads are announced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verbosity {
    Silent,
    /// The end of each file that no other file loads.
    Brief,
    /// The end of each file.
    Normal,
    /// The start and the end of each file.
    Full,
}

/// The flags that go back to their old values at the end of the file that sets them.
#[derive(Clone, Copy)]
pub struct FileFlags {
    pub verbose_load: Verbosity,
    pub optimise: bool,
    pub xref: bool,
}

/// Each field is the flag of its name, unless it says otherwise.
#[derive(Clone, Copy)]
pub struct Flags {
    pub file: FileFlags,
    pub autoload: Autoload,
    pub verbose_autoload: bool,
    /// None stands for `default`, which follows `optimise`.
    pub optimise_debug: Option<bool>,
    pub file_name_variables: bool,
    pub allow_variable_name_as_functor: bool,
    pub write_attributes: ShowAttributes,
    pub protect_static_code: bool,
    pub warn_override_implicit_import: bool,
    /// The flag `access_level` is `system`: a module may define the ISO built-ins for itself.
    pub has_system_access: bool,
}

impl Default for Flags {
    fn default() -> Flags {
        Flags {
            file: FileFlags { verbose_load: Verbosity::Silent, optimise: false, xref: false },
            autoload: Autoload::Always,
            verbose_autoload: false,
            optimise_debug: None,
            file_name_variables: false,
            allow_variable_name_as_functor: false,
            write_attributes: ShowAttributes::Ignore,
            protect_static_code: false,
            warn_override_implicit_import: true,
            has_system_access: false,
        }
    }
}

pub fn flags(m: &Machine) -> Flags {
    m.program.states.peek::<Loader>().map_or_else(Flags::default, |loader| loader.flags)
}

/// How text is read in a module, given its flags.
pub fn read_options(m: &Machine, module: Atom) -> ReadOptions {
    let Some(loader) = m.program.states.peek::<Loader>() else {
        return ReadOptions { module, dots_need_dicts: true, ..ReadOptions::default() };
    };
    let syntax = loader.modules.get(&module).map(|info| info.syntax).unwrap_or_default();
    let variable_functors = loader.flags.allow_variable_name_as_functor;
    let strict_arguments = m.env.arith.flags.iso && !m.program.db.is_library(module);
    ReadOptions { module, variable_functors, strict_arguments, dots_need_dicts: true, ..syntax }
}

/// `options`, changed as the flags of its module ask, so that what is written there reads back.
pub fn with_write_flags(m: &Machine, mut options: WriteOptions) -> WriteOptions {
    let Some(loader) = m.program.states.peek::<Loader>() else { return options };
    options.attributes = loader.flags.write_attributes;
    if let Some(ReadOptions { natural_rationals, var_prefix, character_escapes, .. }) =
        loader.modules.get(&options.module).map(|info| info.syntax)
    {
        (options.natural_rationals, options.var_prefix) = (natural_rationals, var_prefix);
        if !character_escapes {
            options.escapes = Escapes::None;
        }
    }
    options
}

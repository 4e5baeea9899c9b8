//! Prolog flags.
//!
//! A flag that steers the engine is a field of the part that it steers, reached through `live` and
//! `set_live`. Any other is a default in a table until a program sets it, so that none costs anything
//! at start-up.

mod settings;
mod source_flags;

pub use settings::inherit;

use rustc_hash::FxHashMap;

use crate::arith::Rounding;
use crate::builtins::options::choice;
use crate::builtins::{Answers, Argument, Maybe, NonNeg};
use crate::error::{Error, Result};
use crate::load::modules::{self, Unknown};
use crate::load::{self, autoload};
use crate::machine::{MAX_PREDICATE_ARITY, Machine, MemoryCeiling, OccursCheck, State};
use crate::message::{self, Level, Messages, Policy};
use crate::syntax::{self, ReadOptions};
use crate::tabling;
use crate::term::{Atom, AtomMarks, Attributes, Stored, Term, atoms};
use settings::{Setting, Settings};

/// The flags that cannot be changed, with their values as Prolog text.
const FIXED: &[(&str, &str)] = &[
    ("address_bits", if size_of::<usize>() == 8 { "64" } else { "32" }),
    ("allow_dot_in_atom", "false"),
    ("apple", if cfg!(target_vendor = "apple") { "true" } else { "false" }),
    ("arch", concat!("'", env!("HORNBILL_ARCH"), "'")),
    ("bounded", "false"),
    ("dialect", "swi"),
    ("float_max", "1.7976931348623157e308"),
    ("float_max_integer", "9007199254740992.0"),
    ("float_min", "2.2250738585072014e-308"),
    ("integer_rounding_function", "toward_zero"),
    ("max_arity", "unbounded"),
    ("max_char_code", "1114111"),
    ("max_integer", "9223372036854775807"),
    ("max_tagged_integer", "1152921504606846975"),
    ("min_integer", "-9223372036854775808"),
    ("min_tagged_integer", "-1152921504606846976"),
    ("sandboxed_load", "false"),
    ("signals", "false"),
    ("threads", "true"),
    ("traditional", "false"),
    // Programs test whether these exist, so neither is false where the other is true.
    if cfg!(windows) {
        ("windows", "true")
    } else {
        ("unix", if cfg!(unix) { "true" } else { "false" })
    },
    ("version", "90209"),
    ("version_data", "swi(9,2,9,[])"),
    ("hornbill_version", concat!("'", env!("CARGO_PKG_VERSION"), "'")),
];

/// The flags that can be changed and that are only looked up, with their first values.
const DEFAULTS: &[(&str, &str)] = &[
    ("agc_margin", "10000"),
    ("answer_write_options", "[quoted(true),portray(true),spacing(next_argument)]"),
    ("argv", "[]"),
    ("char_conversion", "false"),
    ("clpfd_learning", "auto"),
    ("clpfd_monotonic", "false"),
    ("cpu_count", "1"),
    ("debug_on_error", "false"),
    ("debugger_write_options", "[quoted(true),portray(true),max_depth(10),spacing(next_argument)]"),
    ("determinism_error", "error"),
    ("fileerrors", "true"),
    ("gc_thread", "false"),
    ("generate_debug_info", "true"),
    ("optimise_unify", "true"),
    ("os_argv", "[]"),
    ("print_write_options", "[portray(true),numbervars(true),quoted(true)]"),
    ("qcompile", "never"),
    ("table_incremental", "false"),
    ("table_shared", "false"),
    ("table_subsumptive", "false"),
    ("toplevel_print_anon", "true"),
    ("user_flags", "silent"),
    ("verbose", "normal"),
    ("verbose_file_search", "false"),
];

/// Flags of SWI-Prolog that have only this value's behaviour here. Setting another gives a warning.
const ONE_BEHAVIOUR: &[(&str, &str)] = &[
    ("answer_format", "'~p'"),
    ("character_escapes_unicode", "true"),
    ("colon_sets_calling_context", "true"),
    ("heartbeat", "0"),
    ("max_rational_size", "infinite"),
    ("posix_shell", "'/bin/sh'"),
    ("prompt_alternatives_on", "determinism"),
    ("quasi_quotations", "true"),
    ("stream_type_check", "loose"),
    ("toplevel_mode", "backtracking"),
    ("toplevel_print_factorized", "false"),
    ("toplevel_residue_vars", "false"),
];

const LIVE: &[&str] = &[
    "color_term",
    "float_overflow",
    "float_rounding",
    "float_undefined",
    "float_underflow",
    "float_zero_div",
    "gc",
    "iso",
    "last_call_optimisation",
    "max_procedure_arity",
    "occurs_check",
    "on_error",
    "on_warning",
    "pid",
    "prefer_rationals",
    "program_space",
    "stack_limit",
    "table_space",
    "unknown",
];

const OCCURS_CHECKS: [(&str, OccursCheck); 3] =
    [("false", OccursCheck::Off), ("true", OccursCheck::Fail), ("error", OccursCheck::Error)];
const POLICIES: [(&str, Policy); 3] =
    [("print", Policy::Print), ("halt", Policy::Halt), ("status", Policy::Status)];
const UNKNOWNS: [(&str, Unknown); 3] =
    [("error", Unknown::Error), ("warning", Unknown::Warning), ("fail", Unknown::Fail)];

#[derive(Clone, Copy)]
enum Kind {
    Atom,
    Boolean,
    Float,
    Integer,
    Term,
}

const KINDS: &[(&str, Kind)] = &[
    ("atom", Kind::Atom),
    ("boolean", Kind::Boolean),
    ("float", Kind::Float),
    ("integer", Kind::Integer),
    ("term", Kind::Term),
];

impl Kind {
    /// What a flag made without a type takes, judging by its value.
    fn of(m: &Machine, value: Term) -> Kind {
        match value.as_atom() {
            Some(atoms::TRUE | atoms::FALSE) => Kind::Boolean,
            _ if m.heap.is_integer(value) => Kind::Integer,
            _ => Kind::Term,
        }
    }

    fn convert(self, m: &mut Machine, value: Term) -> Result<Term> {
        Ok(match self {
            Kind::Atom => Atom::take(m, value)?.into(),
            Kind::Boolean => Term::boolean(bool::take(m, value)?),
            Kind::Float => {
                let number = m.heap.as_float(value).or_else(|| Some(m.heap.as_i64(value)? as f64));
                m.heap.float(number.ok_or_else(|| Error::expected("float", value))?)
            }
            Kind::Integer => i64::take(m, value).map(|_| value)?,
            Kind::Term => value,
        })
    }
}

/// The value of a flag. Those that belong to a module are the source module's.
pub fn value(m: &mut Machine, name: &str) -> Option<Term> {
    value_in(m, load::source_module(m), name)
}

/// Whether a program has set a flag that is only looked up.
pub fn has_been_set(m: &Machine, name: &str) -> bool {
    let settings = m.program.states.peek::<Settings>().zip(m.heap.atoms.find(name));
    settings.is_some_and(|(settings, name)| settings.get(name).is_some())
}

fn value_in(m: &mut Machine, module: Atom, name: &str) -> Option<Term> {
    if source_flags::NAMES.contains(&name) {
        return source_flags::get(m, module, name);
    }
    if let Some(value) = live(m, module, name) {
        return Some(value);
    }
    let atom = m.heap.atoms.find(name);
    if let Some(setting) = atom.and_then(|atom| m.program.states.get::<Settings>().get(atom)) {
        return Some(m.exec.heap.load(&setting.value));
    }
    first_value(m, name)
}

/// The defaults that have been asked for, so that each is parsed once.
#[derive(Default)]
struct FirstValues(FxHashMap<&'static str, Stored>);

impl State for FirstValues {
    fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.0.values().for_each(|value| value.mark_atoms(marks));
    }
}

fn first_value(m: &mut Machine, name: &str) -> Option<Term> {
    if let Some(known) = m.program.states.get::<FirstValues>().0.get(name) {
        return Some(m.exec.heap.load(known));
    }
    let (name, text) =
        FIXED.iter().chain(DEFAULTS).chain(ONE_BEHAVIOUR).find(|(known, _)| *known == name)?;
    let options = ReadOptions { module: atoms::SYSTEM, end_optional: true, ..Default::default() };
    let value = syntax::read(&mut m.exec.heap, &m.program.ops, text, 0, &options).ok()??.term;
    let stored = m.heap.store(value, Attributes::Drop);
    m.state::<FirstValues>().0.insert(name, stored);
    Some(value)
}

fn name_of<T: PartialEq>(table: [(&'static str, T); 3], value: T) -> Option<&'static str> {
    table.into_iter().find(|(_, known)| *known == value).map(|(name, _)| name)
}

fn live(m: &mut Machine, module: Atom, name: &str) -> Option<Term> {
    let arithmetic = &m.env.arith.flags;
    let unless_error = |holds, name| if holds { name } else { "error" };
    let text = match name {
        "color_term" => return Some(Term::boolean(m.state::<Messages>().colour)),
        "float_overflow" => unless_error(arithmetic.overflow_is_infinity, "infinity"),
        "float_rounding" => arithmetic.rounding.name(),
        "float_undefined" => unless_error(arithmetic.undefined_is_nan, "nan"),
        "float_underflow" => unless_error(!arithmetic.underflow_is_error, "ignore"),
        "float_zero_div" => unless_error(arithmetic.zero_div_is_infinity, "infinity"),
        "gc" => return Some(Term::boolean(m.collects())),
        "last_call_optimisation" => return Some(Term::boolean(m.optimises_last_calls())),
        "iso" => return Some(Term::boolean(arithmetic.iso)),
        "max_procedure_arity" => return Some(Term::count(MAX_PREDICATE_ARITY)),
        "occurs_check" => name_of(OCCURS_CHECKS, m.occurs_check())?,
        "on_error" => name_of(POLICIES, m.state::<Messages>().on_error)?,
        "on_warning" => name_of(POLICIES, m.state::<Messages>().on_warning)?,
        "pid" => return Some(Term::small(m.env.host.process_id().into())),
        "prefer_rationals" => return Some(Term::boolean(arithmetic.prefer_rationals)),
        "program_space" => {
            return Some(m.exec.heap.integer(m.program_limit().try_into().unwrap_or(i64::MAX)));
        }
        "stack_limit" => {
            let bytes = m.coroutine_limit().unwrap_or(m.stack_limit());
            return Some(m.exec.heap.integer(bytes.try_into().unwrap_or(i64::MAX)));
        }
        "table_space" => {
            return Some(
                m.exec.heap.integer(tabling::table_space(m).try_into().unwrap_or(i64::MAX)),
            );
        }
        "unknown" => name_of(UNKNOWNS, autoload::unknown(m, module))?,
        _ => return tabling::restraints::flag(m, name),
    };
    Some(m.heap.atom(text))
}

fn set_live(m: &mut Machine, module: Atom, flag: &'static str, value: Term) -> Result<()> {
    fn choose<T>(
        m: &Machine,
        (flag, value): (&'static str, Term),
        choices: impl IntoIterator<Item = (&'static str, T)>,
    ) -> Result<T> {
        let name = m.heap.as_name(value).ok_or_else(|| Error::expected("atom", value))?;
        let chosen = choices.into_iter().find(|(known, _)| *known == name);
        chosen.map(|(_, choice)| choice).ok_or_else(|| Error::domain(flag, value))
    }
    let given = (flag, value);
    let is_not_error = |m: &Machine, name| choose(m, given, [("error", false), (name, true)]);
    match flag {
        "color_term" => m.state::<Messages>().colour = bool::take(m, value)?,
        "float_overflow" => m.env.arith.flags.overflow_is_infinity = is_not_error(m, "infinity")?,
        "float_rounding" => m.env.arith.flags.rounding = Rounding::from_term(&m.heap, value)?,
        "float_undefined" => m.env.arith.flags.undefined_is_nan = is_not_error(m, "nan")?,
        "float_underflow" => m.env.arith.flags.underflow_is_error = !is_not_error(m, "ignore")?,
        "float_zero_div" => m.env.arith.flags.zero_div_is_infinity = is_not_error(m, "infinity")?,
        "gc" => m.set_collecting(bool::take(m, value)?),
        "last_call_optimisation" => m.set_last_call_optimisation(bool::take(m, value)?),
        "iso" => m.env.arith.flags.iso = bool::take(m, value)?,
        "occurs_check" => m.set_occurs_check(choose(m, given, OCCURS_CHECKS)?),
        "on_error" => m.state::<Messages>().on_error = choose(m, given, POLICIES)?,
        "on_warning" => m.state::<Messages>().on_warning = choose(m, given, POLICIES)?,
        "prefer_rationals" => m.env.arith.flags.prefer_rationals = bool::take(m, value)?,
        "program_space" | "stack_limit" => {
            let ceiling = m.state::<MemoryCeiling>().0.unwrap_or(usize::MAX);
            let bytes = NonNeg::take(m, value)?.get().min(ceiling);
            match flag {
                "stack_limit" if m.running_coroutine() == 0 => m.set_stack_limit(bytes),
                // All threads share one budget, which must have room for the largest.
                "stack_limit" => {
                    m.set_coroutine_limit(bytes);
                    m.set_stack_limit(bytes.max(m.stack_limit()));
                }
                _ => m.set_program_limit(bytes),
            }
        }
        "table_space" => {
            let (bytes, ceiling) = (NonNeg::take(m, value)?.get(), m.state::<MemoryCeiling>().0);
            tabling::set_table_space(
                m,
                bytes.min(ceiling.unwrap_or(usize::MAX)),
                ceiling.is_none(),
            );
        }
        "unknown" => modules::info(m, module).unknown = Some(choose(m, given, UNKNOWNS)?),
        _ => return Err(Error::permission("modify", "flag", flag)),
    }
    Ok(())
}

/// The module and the name of a flag written as `Name` or `Module:Name`.
fn flag_named(m: &Machine, flag: Term) -> (Atom, Term) {
    m.heap.strip_module(load::source_module(m), flag)
}

/// Sets a flag. Unless `made_as` gives it a new type, it takes only a value of the one it has.
fn set(m: &mut Machine, flag: Term, value: Term, made_as: Option<Option<Kind>>) -> Result<()> {
    let (module, flag) = flag_named(m, flag);
    let atom = Atom::take(m, flag)?;
    if value.is_var() {
        return Err(Error::instantiation());
    }
    let name = m.heap.text(atom).to_owned();
    if let Some(live) = LIVE.iter().find(|&&live| live == name) {
        return set_live(m, module, live, value);
    }
    if let Some(place) = tabling::restraints::FLAGS.iter().position(|&known| known == name) {
        return tabling::restraints::set_flag(m, place, value);
    }
    if let Some(name) = source_flags::NAMES.iter().find(|&&known| known == name) {
        return source_flags::set(m, module, name, value);
    }
    if name == "sandboxed_load" && !bool::take(m, value)? {
        return Ok(());
    }
    if FIXED.iter().any(|(fixed, _)| *fixed == name)
        || m.state::<Settings>().get(atom).is_some_and(|setting| !setting.is_writable)
    {
        return Err(Error::permission("modify", "flag", flag));
    }
    let old = value_in(m, module, &name);
    let (is_new, old) = (old.is_none(), old.filter(|_| made_as.is_none()));
    if old.is_none()
        && made_as.is_none()
        && self::value(m, "user_flags") == Some(atoms::ERROR.into())
    {
        return Err(Error::existence("prolog_flag", flag));
    }
    let kind = made_as.unwrap_or_else(|| m.state::<Settings>().get(atom)?.kind);
    let value = kind.or(old.map(|old| Kind::of(m, old))).unwrap_or(Kind::Term).convert(m, value)?;
    if ONE_BEHAVIOUR.iter().any(|(known, _)| *known == name)
        && let Some(only) = first_value(m, &name).filter(|&only| only != value)
    {
        let warning = m.heap.make("flag_has_no_effect", &[flag, only]);
        let report = message::word(m, Level::Warning, warning);
        message::show(m, &report, warning)?;
    }
    crate::builtins::clpfd::flags::note_flag(m, &name, value)?;
    let value = m.heap.store(value, Attributes::Drop);
    m.afford_program(value.bytes())?;
    let setting = Setting { value: value.into(), is_writable: true, kind };
    m.state::<Settings>().set(atom, setting, is_new);
    Ok(())
}

builtins! {
    /// current_prolog_flag(?Flag, ?Value) is nondet.
    /// Flag has Value.
    fn current_prolog_flag(m: &mut Machine, flag: Term, _value: Term)
        -> Result<Answers<(Term, Term)>>
    {
        let (module, name) = flag_named(m, flag);
        if let Some(name) = Maybe::<Atom>::take(m, name)?.value {
            let name = m.heap.text(name).to_owned();
            return Ok(value_in(m, module, &name).map(|value| (flag, value)).into_iter().collect());
        }
        let listed = FIXED.iter().chain(DEFAULTS).chain(ONE_BEHAVIOUR).map(|(name, _)| name);
        let listed = listed.chain(LIVE).chain(source_flags::NAMES).chain(&tabling::restraints::FLAGS);
        let made = m.program.states.get::<Settings>().names().map(|name| m.exec.heap.text(name).to_owned());
        let mut names: Vec<String> = listed.map(|&name| name.to_owned()).chain(made).collect();
        names.sort();
        names.dedup();
        Ok(names.iter().filter_map(|name| Some((m.heap.atom(name), value_in(m, module, name)?))).collect())
    }

    /// set_prolog_flag(+Flag, +Value) is det.
    /// Sets Flag, making it if need be. double_quotes, back_quotes, character_escapes,
    /// rational_syntax, var_prefix and unknown belong to a module.
    #[treatment = Declaration]
    fn set_prolog_flag(m: &mut Machine, flag: Term, value: Term) -> Result<bool> {
        set(m, flag, value, None).map(|()| true)
    }

    /// create_prolog_flag(+Flag, +Value, +Options) is det.
    /// Makes Flag. With keep(true) an existing value stays; access(read_only) forbids changes;
    /// type(Type) admits only an atom, boolean, float, integer or any term.
    #[treatment = Declaration]
    fn create_prolog_flag(m: &mut Machine, flag: Atom, initial: Term, options: Vec<Term>)
        -> Result<bool>
    {
        let has = |name, setting| {
            let mut values = options.iter().filter_map(|&option| m.heap.named(option, name));
            values.any(|[value]| m.heap.as_name(value) == Some(setting))
        };
        let (keeps, is_writable) = (has("keep", "true"), !has("access", "read_only"));
        let kind = options.iter().find_map(|&option| m.heap.named(option, "type"));
        let kind = kind.filter(|&[kind]| !kind.is_compound());
        let kind = kind.map(|[kind]| choice(m, kind, "prolog_flag_type", KINDS)).transpose()?;
        let name = m.heap.text(flag).to_owned();
        if !(keeps && value(m, &name).is_some()) {
            set(m, flag.into(), initial, Some(kind))?;
            if !is_writable {
                m.state::<Settings>().protect(flag);
            }
        }
        Ok(true)
    }

    /// unknown(-Old, +New) is semidet.
    /// Reads and sets the flag unknown, in the old spelling where trace stands for error.
    fn unknown(m: &mut Machine, old: Term, new: Term) -> Result<bool> {
        let was = if autoload::unknown(m, m.context) == Unknown::Fail { "fail" } else { "trace" };
        let was = m.heap.atom(was);
        if !m.unify(old, was)? {
            return Ok(false);
        }
        let new = if m.heap.as_name(new) == Some("trace") { atoms::ERROR.into() } else { m.heap.deref(new) };
        set_live(m, m.context, "unknown", new).map(|()| true)
    }
}

//! The options of `hornbill sat`, which are spelt as minisat's: `-name=value`, `-name` and `-no-name`.

use std::str::FromStr;
use std::time::Duration;

use hornbill::tooling::sat::{Tuning, default_tuning};

pub const HELP: &str = "\
Options, as minisat's:
  -cpu-lim=SECONDS  -mem-lim=MEGABYTES
  -rnd-seed=X  -rnd-freq=X  -[no-]rnd-init  -[no-]luby  -rfirst=N  -rinc=X
  -var-decay=X  -cla-decay=X  -ccmin-mode=N  -phase-saving=N  -gc-frac=X
These make no difference, as there are no statistics and no preprocessing:
  -verb=N  -[no-]pre  -[no-]elim  -[no-]asymm  -[no-]rcheck

The exit status is 10 if it is satisfiable, 20 if not, 0 if stopped, and 3 if malformed.";

pub struct Settings {
    pub tuning: Tuning,
    pub cpu_limit: Option<Duration>,
    /// In bytes.
    pub memory_limit: Option<usize>,
}

/// Whether an argument is one for [`parse`], and not a file name or a request for help.
pub fn is_option(argument: &str) -> bool {
    argument.starts_with('-') && argument.len() > 2 && !argument.starts_with("--")
}

pub fn parse(options: &[String]) -> Result<Settings, String> {
    let mut settings = Settings { tuning: default_tuning(), cpu_limit: None, memory_limit: None };
    for option in options {
        if apply(&mut settings, &option[1..]).is_none() || !settings.tuning.check() {
            return Err(format!("`{option}` is not an option, or its value is out of range"));
        }
    }
    Ok(settings)
}

fn apply(settings: &mut Settings, option: &str) -> Option<()> {
    fn number<T: FromStr>(text: &str) -> Option<T> {
        text.parse().ok()
    }
    let tuning = &mut settings.tuning;
    let Some((name, value)) = option.split_once('=') else {
        let (name, is_on) = option.strip_prefix("no-").map_or((option, true), |name| (name, false));
        match name {
            "rnd-init" => tuning.rnd_init_act = is_on,
            "luby" => tuning.luby_restart = is_on,
            "pre" | "elim" | "asymm" | "rcheck" => {}
            _ => return None,
        }
        return Some(());
    };
    match name {
        "cpu-lim" => settings.cpu_limit = Some(Duration::from_secs(number(value)?)),
        "mem-lim" => settings.memory_limit = Some(number::<usize>(value)?.saturating_mul(1 << 20)),
        "rnd-seed" => tuning.random_seed = number(value)?,
        "rnd-freq" => tuning.random_var_freq = number(value)?,
        "rfirst" => tuning.restart_first = number(value)?,
        "rinc" => tuning.restart_inc = number(value)?,
        "var-decay" => tuning.var_decay = number(value)?,
        "cla-decay" => tuning.clause_decay = number(value)?,
        "ccmin-mode" => tuning.ccmin_mode = number(value)?,
        "phase-saving" => tuning.phase_saving = number(value)?,
        "gc-frac" => tuning.garbage_frac = number(value)?,
        "verb" => _ = number::<u8>(value)?,
        _ => return None,
    }
    Some(())
}

//! Reads the command line, which takes the common options of `swipl`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use hornbill::Value;
use hornbill::tooling::analysis::is_name_char;
use hornbill::tooling::path_name;
use hornbill::tooling::toplevel::Settings;

use super::{fzn, grading, minisat_options, run, sat, swipl_options, testing};

pub enum Task {
    Run(run::Options),
    Check {
        files: Vec<String>,
        as_json: bool,
    },
    Lsp,
    Sat(sat::Options),
    Test(testing::Options),
    Grade(grading::Options),
    Examples(Option<PathBuf>),
    /// Show the help, the version, or what is wrong with the flags.
    Explain(clap::Error),
}

const MIN_STACK_LIMIT: i64 = 1 << 20;

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).action(ArgAction::SetTrue).help(help)
}

fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(value).help(help)
}

/// An option that is on or off: `--name`, `--name=false` or `--no-name`.
fn switch(name: &'static str, help: &'static str) -> Arg {
    let optional = option(name, "BOOL", help).long(name).num_args(0..=1).require_equals(true);
    optional.default_missing_value("true").value_parser(BoolishValueParser::new())
}

fn command() -> Command {
    let test = Command::new("test")
        .about("Run .qa fixtures, .plt unit tests, and the examples in .md pages")
        .arg(option("paths", "PATH", "Files, or folders to search").required(true).num_args(1..))
        .arg(flag("bless", "Rewrite what the failing queries expect").long("bless"))
        .arg(option("junit", "FILE", "Also write the results as JUnit XML").long("junit"))
        .arg(
            option("coverage", "FILE", "List the clauses left untried, and write an lcov file")
                .long("coverage")
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("lcov.info"),
        )
        .arg(
            option("timeout", "SECONDS", "How long each query may run")
                .long("timeout")
                .default_value("60")
                .value_parser(seconds),
        );
    let check = Command::new("check")
        .about("Report the mistakes in programs without running them")
        .arg(option("files", "FILE", "The programs").required(true).num_args(1..))
        .arg(
            option("format", "FORMAT", "With json, write a list of them to standard output")
                .long("format")
                .default_value("text")
                .value_parser(["text", "json"]),
        );
    let lsp = Command::new("lsp")
        .about("Serve an editor, by the Language Server Protocol")
        .arg(flag("stdio", "Use standard input and output, as is done anyway").long("stdio"));
    let path = |name, value, help| option(name, value, help).value_parser(value_parser!(PathBuf));
    let sat = Command::new("sat")
        .about("Solve a DIMACS file, as minisat does")
        .after_help(minisat_options::HELP)
        .arg(path("problem", "IN.cnf", "The problem [default: standard input]"))
        .arg(path("result", "OUT", "Where to write SAT and a model, UNSAT, or INDET"));
    let grade = Command::new("grade")
        .about("Mark a class's submissions against a .qa file, each in a sandbox")
        .arg(path("spec", "SPEC.qa", "The queries, with the right answers").required(true))
        .arg(
            path(
                "submissions",
                "FOLDER",
                "A file, folder or zip for each student, or a zip of these",
            )
            .required(true),
        )
        .arg(path("out", "DIR", "Where the marks and the feedback go").long("out").required(true))
        .arg(flag("single", "FOLDER is one student's submission").long("single"));
    let examples = Command::new("examples")
        .about("List the bundled programs, or write them into a folder")
        .arg(option("folder", "DIR", "Where to write them").value_parser(value_parser!(PathBuf)));
    let goal = |name, short, help| {
        option(name, "GOAL", help).short(short).long(name).allow_hyphen_values(true)
    };
    let file =
        |name, short, help| option(name, "FILE", help).short(short).action(ArgAction::Append);
    let policy = |name, help| {
        option(name, "WHAT", help).long(name).value_parser(["print", "halt", "status"])
    };
    Command::new("hornbill")
        .version(env!("CARGO_PKG_VERSION"))
        .about("A Prolog with a native CLP(FD) solver that runs SWI-Prolog programs")
        .override_usage("hornbill [OPTIONS] [FILE]... [-- ARGUMENT...]\n       hornbill <COMMAND>")
        .after_help(
            "The exit status is 1 if a goal fails, 2 if it raises an error, and N after halt(N).",
        )
        .args_conflicts_with_subcommands(true)
        .args_override_self(true)
        .subcommands([test, grade, check, lsp, sat, fzn::command(), examples])
        .arg(
            goal("goal", 'g', "Run a goal after loading; may be repeated")
                .action(ArgAction::Append),
        )
        .arg(goal("toplevel", 't', "Run a goal in place of the prompt, then exit"))
        .arg(file("script", 's', "Load a file before the others"))
        .arg(file("load", 'l', "The same, but start no `initialization(Goal, main)`"))
        .arg(file("init-file", 'f', "Load a file first of all; `none` loads nothing"))
        .arg(
            option("path", "ALIAS=FOLDER", "Add folders to file_search_path/2")
                .short('p')
                .action(ArgAction::Append)
                .value_parser(search_path),
        )
        .arg(flag("q", "Leave out the banner and informational messages").short('q'))
        .arg(flag("optimise", "Set the flag `optimise`; arithmetic is always compiled").short('O'))
        .arg(policy("on-error", "What follows an error message [default: print]"))
        .arg(policy("on-warning", "What follows a warning [default: print]"))
        .arg(
            option("stack-limit", "SIZE", "The memory budget, such as 512m or 4g [default: 1g]")
                .long("stack-limit")
                .value_parser(stack_size),
        )
        .arg(
            option("table-space", "SIZE", "The memory for tables [default: 1g]")
                .long("table-space")
                .value_parser(size),
        )
        .arg(switch("tty", "With --no-tty, read a terminal by lines, without editing"))
        .arg(switch("jit", "With --no-jit, make no native code: the interpreter runs everything"))
        .arg(switch("signals", "With --no-signals, Ctrl-C ends the process"))
        .args(["quiet", "debug"].map(|name| switch(name, "").hide(true)))
        // These leave out parts of SWI-Prolog that hornbill does not have in the first place.
        .args(["packs", "threads", "pce"].map(|name| switch(name, "").hide(true)))
        .arg(file("system-init-file", 'F', "").hide(true))
        .arg(
            option("files", "FILE", "Programs to load; what follows them goes to the flag `argv`")
                .num_args(1..),
        )
}

/// `ALIAS=FOLDER:FOLDER…`, where a folder may be written `alias(folder)`.
fn search_path(text: &str) -> Result<Vec<(String, Value)>, &'static str> {
    let (alias, folders) = text.split_once('=').ok_or("expected ALIAS=FOLDER")?;
    let clause = |folder: PathBuf| {
        let folder = folder.to_string_lossy();
        let aliased = folder.strip_suffix(')').and_then(|it| it.split_once('('));
        let folder = match aliased.filter(|(name, _)| name.chars().all(is_name_char)) {
            Some((name, inner)) => Value::compound(name, [Value::atom(inner)]),
            None => Value::atom(folder),
        };
        (alias.to_owned(), folder)
    };
    Ok(std::env::split_paths(folders).map(clause).collect())
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|it| !it.is_zero()).ok_or("expected a positive number of seconds")
}

pub fn size(text: &str) -> Result<i64, &'static str> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit =
        ["", "k", "m", "g"].iter().position(|it| *it == unit.to_lowercase().trim_end_matches('b'));
    let bytes =
        digits.parse::<i64>().ok().zip(unit).and_then(|(n, unit)| n.checked_mul(1 << (10 * unit)));
    bytes.ok_or("expected a size such as 512m or 4g")
}

pub fn stack_size(text: &str) -> Result<i64, &'static str> {
    let bytes = size(text).ok().filter(|&bytes| bytes >= MIN_STACK_LIMIT);
    bytes.ok_or("expected a size of at least 1m, such as 512m or 4g")
}

fn strings(matches: &ArgMatches, name: &str) -> Vec<String> {
    matches.get_many(name).into_iter().flatten().cloned().collect()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Task> {
    let text =
        |it: OsString| it.into_string().map_err(|it| anyhow!("the argument {it:?} is not UTF-8"));
    Ok(task(arguments.map(text).collect::<Result<_>>()?).unwrap_or_else(Task::Explain))
}

fn task(arguments: Vec<String>) -> Result<Task, clap::Error> {
    let mut command = command();
    let first = arguments.get(1).map_or("", String::as_str);
    if first != "help" && command.find_subcommand(first).is_none() {
        return run_options(command, &arguments).map(Task::Run);
    }
    let is_sat = first == "sat";
    let (minisat, arguments): (Vec<_>, Vec<_>) =
        arguments.into_iter().partition(|it| is_sat && minisat_options::is_option(it));
    let matches = command.try_get_matches_from_mut(&arguments)?;
    Ok(match matches.subcommand() {
        Some(("test", test)) => Task::Test(testing::Options {
            paths: strings(test, "paths").into_iter().map(PathBuf::from).collect(),
            bless: test.get_flag("bless"),
            coverage: test.get_one::<String>("coverage").map(PathBuf::from),
            junit: test.get_one::<String>("junit").map(PathBuf::from),
            timeout: test.get_one("timeout").copied().unwrap_or_default(),
        }),
        Some(("grade", grade)) => {
            let [spec, submissions, out] = ["spec", "submissions", "out"]
                .map(|name| grade.get_one::<PathBuf>(name).cloned().unwrap_or_default());
            Task::Grade(grading::Options {
                spec,
                submissions,
                out,
                single: grade.get_flag("single"),
            })
        }
        Some(("check", check)) => Task::Check {
            files: strings(check, "files"),
            as_json: strings(check, "format") == ["json"],
        },
        Some(("lsp", _)) => Task::Lsp,
        Some(("fzn", given)) => Task::Run(run_options(self::command(), &fzn::as_run(given))?),
        Some(("sat", sat)) => Task::Sat(sat::Options {
            problem: sat.get_one::<PathBuf>("problem").filter(|it| it.as_os_str() != "-").cloned(),
            result: sat.get_one("result").cloned(),
            settings: minisat_options::parse(&minisat).map_err(|why| {
                clap::Error::raw(ErrorKind::InvalidValue, why + "; see `hornbill sat --help`")
            })?,
        }),
        other => Task::Examples(other.and_then(|(_, it)| it.get_one("folder").cloned())),
    })
}

fn run_options(command: Command, arguments: &[String]) -> Result<run::Options, clap::Error> {
    let (program, given) = arguments.split_at(arguments.len().min(1));
    let parts = swipl_options::split(&command, given);
    let matches = command.try_get_matches_from(program.iter().chain(&parts.options))?;
    let switch = |name| matches.get_one::<bool>(name).copied();
    let atom = |name| matches.get_one::<String>(name).map(Value::atom);
    let bytes = |name| matches.get_one(name).copied().map(Value::Int);
    let atoms = |texts: &[String]| Some(Value::list(texts.iter().map(Value::atom)));
    let quiet = switch("quiet").unwrap_or(matches.get_flag("q"));
    let flags = [
        ("argv", atoms(&parts.argv)),
        ("os_argv", atoms(arguments)),
        ("executable", std::env::current_exe().ok().map(|it| Value::atom(path_name(it)))),
        ("verbose", quiet.then(|| Value::atom("silent"))),
        ("optimise", matches.get_flag("optimise").then(|| true.into())),
        ("generate_debug_info", switch("debug").map(Value::from)),
        ("on_error", atom("on-error")),
        ("on_warning", atom("on-warning")),
        ("stack_limit", bytes("stack-limit")),
        ("table_space", bytes("table-space")),
    ];
    let search_paths = matches.get_many::<Vec<(String, Value)>>("path").into_iter().flatten();
    let settings = Settings {
        flags: flags.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
        // A later option is searched first.
        search_paths: search_paths.rev().flatten().cloned().collect(),
        no_jit: switch("jit") == Some(false),
        no_tty: switch("tty") == Some(false),
    };
    Ok(run::Options {
        settings,
        files: [option_files(&matches), parts.files].concat(),
        script: scripts(&matches).last(),
        goals: strings(&matches, "goal"),
        toplevel: matches.get_one("toplevel").cloned(),
        runs_main: !matches.contains_id("load"),
        quiet,
        handles_ctrl_c: switch("signals") != Some(false),
    })
}

/// The files of `-l` and `-s`, in the order given.
fn scripts(matches: &ArgMatches) -> impl Iterator<Item = String> {
    let numbered =
        |name| matches.indices_of(name).into_iter().flatten().zip(strings(matches, name));
    numbered("load").chain(numbered("script")).collect::<BTreeMap<usize, String>>().into_values()
}

/// The files of `-f`, and then the scripts.
fn option_files(matches: &ArgMatches) -> Vec<String> {
    let files = strings(matches, "init-file").into_iter().chain(scripts(matches));
    files.filter(|file| file != "none").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(line: &str) -> run::Options {
        match parse(line.split(' ').map(OsString::from)) {
            Ok(Task::Run(options)) => options,
            _ => panic!("`{line}` should run a program"),
        }
    }

    fn flag_value(options: &run::Options, name: &str) -> String {
        options.settings.flags.iter().find(|it| it.0 == name).unwrap().1.to_string()
    }

    #[test]
    fn what_follows_the_programs_is_theirs() {
        let parsed = options("hornbill -q script B.PL data -q c.pl -- -g");
        assert_eq!(parsed.files, ["script", "B.PL"]);
        assert_eq!(flag_value(&parsed, "argv"), "[data,'-q','c.pl',--,'-g']");
        assert_eq!(flag_value(&options("hornbill -s a.pl -- -- b.pl"), "argv"), "[--,'b.pl']");
        assert_eq!(flag_value(&options("hornbill a.pl -- b"), "argv"), "[b]");
    }

    #[test]
    fn letters_may_be_grouped_and_long_options_spelt_as_for_swipl() {
        let parsed = options("hornbill -sqg a.pl one --goal=two -gthree -lf b.pl c.pl --nosignals");
        assert_eq!(parsed.files, ["c.pl", "a.pl", "b.pl"]);
        assert_eq!(parsed.goals, ["one", "two", "three"]);
        assert!(parsed.quiet && !parsed.runs_main && !parsed.handles_ctrl_c);
        let parsed = options("hornbill --no-tty --table_space 2k --on_error=halt --quiet a.pl");
        assert_eq!(flag_value(&parsed, "table_space"), "2048");
        assert_eq!(flag_value(&parsed, "on_error"), "halt");
        assert!(parsed.settings.no_tty && parsed.quiet && parsed.files == ["a.pl"]);
    }

    #[test]
    fn a_goal_may_follow_the_programs() {
        let parsed = options("hornbill -g one a.pl -g two -t halt b.pl");
        assert_eq!(parsed.files, ["a.pl", "b.pl"]);
        assert_eq!(parsed.goals, ["one", "two"]);
        assert_eq!(parsed.toplevel.as_deref(), Some("halt"));
    }

    #[test]
    fn sizes_have_units_and_bounds() {
        assert_eq!(
            ["2g", "64MB", "2000000"].map(stack_size),
            [Ok(2 << 30), Ok(64 << 20), Ok(2_000_000)]
        );
        assert!(
            ["", "g", "1k", "-1g", "1x", "99999999999999g"]
                .map(stack_size)
                .iter()
                .all(Result::is_err)
        );
    }
}

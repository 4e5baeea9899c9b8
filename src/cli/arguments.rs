//! Reads the command line, which takes the common flags of `swipl`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use hornbill::tooling::toplevel::Settings;

use super::{run, sat, testing};

pub enum Task {
    Run(run::Options),
    Check(Vec<String>),
    Sat(sat::Options),
    Test(testing::Options),
    Examples(Option<PathBuf>),
    /// Show the help, the version, or what is wrong with the flags.
    Explain(clap::Error),
}

const MIN_STACK_LIMIT: usize = 1 << 20;

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).action(ArgAction::SetTrue).help(help)
}

fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(value).help(help)
}

fn command() -> Command {
    let test = Command::new("test")
        .about("Run .qa fixtures, .plt unit tests, and the examples in .md pages")
        .arg(option("paths", "PATH", "Files, or folders to search").required(true).num_args(1..))
        .arg(flag("bless", "Rewrite what the failing queries expect").long("bless"))
        .arg(
            option("timeout", "SECONDS", "How long each query may run")
                .long("timeout")
                .default_value("60")
                .value_parser(seconds),
        );
    let check = Command::new("check")
        .about("Report the mistakes in programs without running them")
        .arg(option("files", "FILE", "The programs").required(true).num_args(1..));
    let path = |name, value, help| option(name, value, help).value_parser(value_parser!(PathBuf));
    let sat = Command::new("sat")
        .about("Solve a DIMACS file, as minisat does")
        .after_help("The exit status is 10 if it is satisfiable, 20 if not, and 3 if malformed.")
        .arg(path("problem", "IN.cnf", "The problem [default: standard input]"))
        .arg(path("result", "OUT", "Where to write SAT and a model, or UNSAT"))
        // Scripts silence minisat with `-verb=0`.
        .arg(option("verbosity", "LEVEL", "").short('v').hide(true));
    let examples = Command::new("examples")
        .about("List the bundled programs, or write them into a folder")
        .arg(option("folder", "DIR", "Where to write them").value_parser(value_parser!(PathBuf)));
    let goal =
        |name, short, help| option(name, "GOAL", help).short(short).allow_hyphen_values(true);
    Command::new("hornbill")
        .version(env!("CARGO_PKG_VERSION"))
        .about("A Prolog with a native CLP(FD) solver that runs SWI-Prolog programs")
        .override_usage("hornbill [OPTIONS] [FILE]... [-- ARGUMENT...]\n       hornbill <COMMAND>")
        .after_help(
            "The exit status is 1 if a goal fails, 2 if it raises an error, and N after halt(N).",
        )
        .args_conflicts_with_subcommands(true)
        .args_override_self(true)
        .subcommands([test, check, sat, examples])
        .arg(
            goal("goal", 'g', "Run a goal after loading; may be repeated")
                .action(ArgAction::Append),
        )
        .arg(goal("toplevel", 't', "Run a goal in place of the prompt, then exit"))
        .arg(
            flag("quiet", "Leave out the banner and informational messages")
                .short('q')
                .long("quiet"),
        )
        .arg(flag("optimise", "Set the flag `optimise`; arithmetic is always compiled").short('O'))
        .arg(
            option("stack-limit", "SIZE", "The memory budget, such as 512m or 4g [default: 1g]")
                .long("stack-limit")
                .alias("stack_limit")
                .value_parser(size),
        )
        .arg(
            option("load", "FILE", "")
                .short('s')
                .short_aliases(['l', 'f'])
                .action(ArgAction::Append)
                .hide(true),
        )
        .arg(
            option("rest", "FILE", "Programs to load; what follows them goes to the flag `argv`")
                .num_args(1..)
                .trailing_var_arg(true),
        )
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|it| !it.is_zero()).ok_or("expected a positive number of seconds")
}

fn size(text: &str) -> Result<usize, &'static str> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit =
        ["", "k", "m", "g"].iter().position(|it| *it == unit.to_lowercase().trim_end_matches('b'));
    let bytes = digits
        .parse::<usize>()
        .ok()
        .zip(unit)
        .and_then(|(n, unit)| n.checked_mul(1 << (10 * unit)));
    bytes
        .filter(|&bytes| bytes >= MIN_STACK_LIMIT)
        .ok_or("expected a size of at least 1m, such as 512m or 4g")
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

fn task(mut arguments: Vec<String>) -> Result<Task, clap::Error> {
    let command = command();
    let is_command = arguments.get(1).is_some_and(|it| command.find_subcommand(it).is_some());
    let dashes = arguments.iter().position(|it| it == "--").filter(|_| !is_command);
    let passed_on: Vec<_> = dashes.map_or(Vec::new(), |at| arguments.drain(at..).skip(1).collect());
    let matches = command.try_get_matches_from(&arguments)?;
    Ok(match matches.subcommand() {
        Some(("test", test)) => Task::Test(testing::Options {
            paths: strings(test, "paths").into_iter().map(PathBuf::from).collect(),
            bless: test.get_flag("bless"),
            timeout: test.get_one("timeout").copied().unwrap_or_default(),
        }),
        Some(("check", check)) => Task::Check(strings(check, "files")),
        Some(("sat", sat)) => Task::Sat(sat::Options {
            problem: sat.get_one::<PathBuf>("problem").filter(|it| it.as_os_str() != "-").cloned(),
            result: sat.get_one("result").cloned(),
        }),
        Some((_, examples)) => Task::Examples(examples.get_one("folder").cloned()),
        None => Task::Run(run_options(arguments, matches, passed_on)?),
    })
}

fn run_options(
    mut arguments: Vec<String>,
    mut matches: ArgMatches,
    passed_on: Vec<String>,
) -> Result<run::Options, clap::Error> {
    let mut files = Vec::new();
    let mut rest = strings(&matches, "rest");
    while !rest.is_empty() {
        let is_program =
            |it: &&String| has_extension(Path::new(it), &["pl", "plt", "pro", "prolog"]);
        let count = 1 + rest[1..].iter().take_while(is_program).count();
        let start = arguments.len() - rest.len();
        files.extend(rest.drain(..count));
        // Flags after a script are the script's own, but nobody means that by `file.pl -g goal`.
        if rest.first().is_none_or(|next| next != "-g") {
            break;
        }
        arguments.drain(start..start + count);
        matches = command().try_get_matches_from(&arguments)?;
        rest = strings(&matches, "rest");
    }
    let program = arguments.into_iter().take(usize::from(files.is_empty()));
    let settings = Settings {
        quiet: matches.get_flag("quiet"),
        optimise: matches.get_flag("optimise"),
        stack_limit: matches.get_one("stack-limit").copied(),
        arguments: program.chain(rest).chain(passed_on).collect(),
    };
    let files =
        strings(&matches, "load").into_iter().filter(|it| it != "none").chain(files).collect();
    let (goals, toplevel) = (strings(&matches, "goal"), matches.get_one("toplevel").cloned());
    Ok(run::Options { settings, files, goals, toplevel })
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

    #[test]
    fn what_follows_the_programs_is_theirs() {
        let parsed = options("hornbill -q script B.PL data -q c.pl -- -g");
        assert_eq!(parsed.files, ["script", "B.PL"]);
        assert_eq!(parsed.settings.arguments, ["data", "-q", "c.pl", "-g"]);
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
        assert_eq!(["2g", "64MB", "2000000"].map(size), [Ok(2 << 30), Ok(64 << 20), Ok(2_000_000)]);
        assert!(
            ["", "g", "1k", "-1g", "1x", "99999999999999g"].map(size).iter().all(Result::is_err)
        );
    }
}

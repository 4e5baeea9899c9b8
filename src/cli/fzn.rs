//! `hornbill fzn`: solves FlatZinc, with the options that MiniZinc passes to a solver. The work is
//! done in Prolog, in `library/flatzinc/`.

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

pub fn command() -> Command {
    let flag =
        |name, short, help| Arg::new(name).short(short).action(ArgAction::SetTrue).help(help);
    let number = |name, short, most: u64, help| {
        let option = Arg::new(name).short(short).value_name("N").help(help);
        option.value_parser(value_parser!(u64).range(1..=most))
    };
    Command::new("fzn")
        .about("Solve a FlatZinc file, as a solver for MiniZinc")
        .arg(Arg::new("file").value_name("FILE.fzn").required(true).help("The problem"))
        .arg(flag("all", 'a', "Print all solutions; with an objective, only the best is printed"))
        .arg(flag("free", 'f', "Search in any order, as it always does"))
        .arg(number("solutions", 'n', u64::MAX, "Print at most this many solutions"))
        .arg(number("threads", 'p', 256, "Use this many threads"))
        .arg(number("time_limit", 't', 1 << 40, "Stop after this many milliseconds"))
}

/// The command line of `hornbill` that does the same.
pub fn as_run(matches: &ArgMatches) -> Vec<String> {
    let number = |name| Some(format!("{name}({})", matches.get_one::<u64>(name)?));
    let all = matches.get_flag("all").then(|| "solutions(all)".to_owned());
    let options = [number("solutions").or(all), number("threads"), number("time_limit")];
    let options = options.into_iter().flatten().collect::<Vec<_>>().join(",");
    let goal = format!(
        "use_module(library(flatzinc/solve)), current_prolog_flag(argv, Words), last(Words, File), \
         (solve_flatzinc(File, [{options}]) -> true ; halt(1))"
    );
    let file = matches.get_one::<String>("file").map_or("", String::as_str);
    ["hornbill", "-f", "none", "-g", &goal, "-t", "halt", "--", file].map(str::to_owned).into()
}

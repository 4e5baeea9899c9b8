//! The command line: running programs, the prompt, and the commands such as `test` and `sat`.
//!
//! It is a client of the library, and knows only its public interface and `tooling`.
//!
//! Invariant: no terminal is set up until a prompt is needed, so that scripts start quickly.

/// As `eprintln!`, but without its panic: if standard error is broken, there is nowhere to say so.
macro_rules! print_error {
    ($($line:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($line)*);
    }};
}

mod arguments;
mod check;
mod editor;
mod examples;
mod fzn;
mod grading;
mod highlight;
mod lines;
mod lsp;
mod minisat_options;
mod repl;
mod run;
mod sat;
mod swipl_options;
mod testing;
mod turbo;

use std::io::Write;

use anyhow::Context;
use arguments::Task;

/// The native stack that Linux gives a main thread. With as much, what runs there runs in any thread.
pub const STACK_BYTES: usize = 8 << 20;

/// Does what the arguments say, and gives the exit status.
pub fn main() -> i32 {
    let done = arguments::parse(std::env::args_os()).and_then(|task| match task {
        Task::Run(options) => run::run(options),
        Task::Check { files, as_json: false } => check::check(files),
        Task::Check { files, as_json: true } => check::check_as_json(files),
        Task::Lsp => lsp::serve(),
        Task::Sat(options) => sat::solve(options),
        Task::Test(options) => testing::test(&options),
        Task::Grade(options) => grading::grade(&options),
        Task::Examples(folder) => examples::examples(folder.as_deref()),
        Task::Explain(text) => explain(&text),
    });
    done.unwrap_or_else(|error| {
        let reader_left = |io: &std::io::Error| io.kind() == std::io::ErrorKind::BrokenPipe;
        if !error.downcast_ref().is_some_and(reader_left) {
            print_error!("error: {error:#}");
        }
        1
    })
}

fn explain(text: &clap::Error) -> anyhow::Result<i32> {
    if text.use_stderr() {
        print_error!("{}", text.to_string().trim_end());
    } else {
        write!(std::io::stdout(), "{text}").context("cannot write standard output")?;
    }
    Ok(text.exit_code())
}

//! `hornbill check`: shows the diagnostics that `analysis` finds in programs.

use std::io::{self, IsTerminal};

use anyhow::Result;
use hornbill::tooling::analysis::{self, Request, Severity};
use hornbill::tooling::toplevel;

/// Checks each program by itself, so that they do not redefine each other.
pub fn check(files: Vec<String>) -> Result<i32> {
    let coloured =
        io::stderr().is_terminal() && toplevel::allows_colour(|name| std::env::var(name).ok());
    let (mut errors, mut warnings) = (0, 0);
    for file in files {
        for diagnostic in analysis::analyse(Request { file, ..Request::default() }).diagnostics {
            print_error!("{}", diagnostic.render(coloured));
            match diagnostic.severity {
                Severity::Error => errors += 1,
                Severity::Warning => warnings += 1,
            }
        }
    }
    let counted =
        |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    print_error!("{}, {}", counted(errors, "error"), counted(warnings, "warning"));
    Ok(i32::from(errors > 0))
}

//! `hornbill check`: shows the diagnostics that `analysis` finds in programs.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use hornbill::tooling::analysis::{self, Diagnostic, Location, Request, Severity};
use hornbill::tooling::toplevel;
use serde_json::{Value, json};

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

/// Writes one list, for all the programs.
pub fn check_as_json(files: Vec<String>) -> Result<i32> {
    let (mut list, mut has_error) = (Vec::new(), false);
    for file in files {
        let request = Request { file: file.clone(), ..Request::default() };
        for diagnostic in analysis::analyse(request).diagnostics {
            has_error |= diagnostic.severity == Severity::Error;
            list.push(as_json(&diagnostic, &file));
        }
    }
    writeln!(io::stdout(), "{:#}", Value::from(list)).context("cannot write standard output")?;
    Ok(i32::from(has_error))
}

fn as_json(diagnostic: &Diagnostic, program: &str) -> Value {
    let placed = |(Location { file, start, end }, text): &(Location, String)| {
        json!({
            "file": **file, "line": start.line, "column": start.column,
            "end_line": end.line, "end_column": end.column, "text": text,
        })
    };
    let all_placed = |list: &[(Location, String)]| list.iter().map(placed).collect::<Value>();
    let fixes = diagnostic.fixes.iter();
    let main = diagnostic.labels.first().map(|(place, _)| place);
    json!({
        "file": main.map_or(program, |it| &it.file),
        "line": main.map(|it| it.start.line),
        "column": main.map(|it| it.start.column),
        "end_line": main.map(|it| it.end.line),
        "end_column": main.map(|it| it.end.column),
        "severity": if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        "code": diagnostic.code,
        "message": diagnostic.message,
        "labels": all_placed(&diagnostic.labels),
        "notes": diagnostic.notes,
        "helps": diagnostic.helps,
        "fixes": fixes.map(|it| json!({ "title": it.title, "edits": all_placed(&it.edits) })).collect::<Value>(),
    })
}

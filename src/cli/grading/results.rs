//! The marks as a table for a spreadsheet, as a student's feedback, and in Gradescope's form.

use anyhow::Result;
use serde_json::json;

use super::marking::Marks;
use super::spec::Spec;

/// Tells a spreadsheet that the file is UTF-8.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A cell that a spreadsheet would take for a formula gets an apostrophe in front.
fn inert(cell: String) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula || cell.starts_with(['\t', '\r']) { format!("'{cell}") } else { cell }
}

pub fn table(spec: &Spec, class: &[Marks]) -> Result<Vec<u8>> {
    let mut builder = csv::WriterBuilder::new();
    let start = BYTE_ORDER_MARK.as_bytes().to_vec();
    let mut table = builder.terminator(csv::Terminator::CRLF).from_writer(start);
    let names =
        spec.questions.iter().flat_map(|it| [it.name.clone(), format!("{} reason", it.name)]);
    let heading = ["student", "total", "max"].map(str::to_owned).into_iter().chain(names);
    table.write_record(heading.map(inert))?;
    for marks in class {
        let first = [marks.student.clone(), marks.total(spec).to_string(), spec.max().to_string()];
        let rest = marks.rows(spec).flat_map(|(_, points, fault)| {
            [points.to_string(), fault.map(|it| it.reason.to_string()).unwrap_or_default()]
        });
        table.write_record(first.into_iter().chain(rest).map(inert))?;
    }
    Ok(table.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

pub fn feedback(spec: &Spec, marks: &Marks) -> String {
    let Marks { student, handed_in, .. } = marks;
    let heading = format!("{student}: {} of {} for {handed_in}", marks.total(spec), spec.max());
    let mut paragraphs = vec![heading.replace(char::is_control, "\u{fffd}")];
    paragraphs.extend(marks.remarks.iter().cloned());
    let (hidden, shown): (Vec<_>, Vec<_>) =
        marks.rows(spec).partition(|(question, ..)| question.settings.is_hidden);
    for (question, points, fault) in shown {
        let (name, most, query) = (&question.name, question.settings.points, &question.query);
        let why = fault.map(|it| format!("\n{}", it.explanation)).unwrap_or_default();
        paragraphs.push(format!("{name}: {points} of {most}\n?- {query}{why}"));
    }
    if !hidden.is_empty() {
        paragraphs.push("The total includes queries that are not shown here.".to_owned());
    }
    paragraphs.join("\n\n") + "\n"
}

pub fn gradescope(spec: &Spec, marks: &Marks) -> Result<Vec<u8>> {
    let tests = marks.rows(spec).map(|(question, points, fault)| {
        json!({
            "name": question.name,
            "score": points.value(),
            "max_score": question.settings.points.value(),
            "status": if fault.is_none() { "passed" } else { "failed" },
            "output": format!("?- {}\n{}", question.query, fault.map_or("", |it| &it.explanation)),
            "visibility": if question.settings.is_hidden { "hidden" } else { "visible" },
        })
    });
    let results = json!({
        "score": marks.total(spec).value(),
        "output": marks.remarks.join("\n\n"),
        "output_format": "text",
        "test_output_format": "text",
        "tests": tests.collect::<Vec<_>>(),
    });
    Ok(serde_json::to_vec_pretty(&results)?)
}

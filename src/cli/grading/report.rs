//! `report.html`: the class at a glance, in one page that needs no other file and runs no script.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Write};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use quick_xml::escape::escape;

use super::class::feedback_name;
use super::marking::{Fault, Marks, Reason};
use super::settings::Points;
use super::spec::Spec;

const STYLE: &str = include_str!("report.css");
const COMMONEST: usize = 3;
const NAMES_SHOWN: usize = 4;
const BINS: usize = 10;

pub fn page(spec: &Spec, class: &[Marks]) -> Result<String, fmt::Error> {
    let title = spec.path.file_name().unwrap_or_default().to_string_lossy();
    let (title, mut page) = (escape(title), String::new());
    writeln!(
        page,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>Marks for {title}</title>\n<style>\n{STYLE}</style>\n<h1>Marks for {title}</h1>"
    )?;
    summary(&mut page, spec, class)?;
    questions(&mut page, spec, class)?;
    students(&mut page, spec, class)?;
    Ok(page + "</html>\n")
}

fn summary(page: &mut String, spec: &Spec, class: &[Marks]) -> fmt::Result {
    let mut totals: Vec<Points> = class.iter().map(|marks| marks.total(spec)).collect();
    totals.sort();
    let (count, max) = (totals.len(), spec.max());
    let mean = totals.iter().copied().sum::<Points>().value() / count as f64;
    let median = (totals[(count - 1) / 2].value() + totals[count / 2].value()) / 2.0;
    let full = totals.iter().filter(|&&total| total == max).count();
    writeln!(
        page,
        "<div class=\"summary\"><p><b>{count}</b>submitted<p><b>{mean:.1}</b>mean, of {max}\
         <p><b>{median:.1}</b>median<p><b>{full}</b>with full marks</p>"
    )?;
    let mut bins = [0; BINS];
    for total in totals {
        bins[((total.value() * BINS as f64 / max.value()) as usize).min(BINS - 1)] += 1;
    }
    let tallest = bins.into_iter().max().unwrap_or(1);
    write!(page, "<figure><div class=\"bins\">")?;
    for (at, count) in bins.into_iter().enumerate() {
        let (from, to, height) = (100 * at / BINS, 100 * (at + 1) / BINS, 100 * count / tallest);
        write!(page, "<i style=\"height:{height}%\" title=\"{from} to {to}%: {count}\"></i>")?;
    }
    writeln!(
        page,
        "</div><figcaption><span>0</span>totals<span>{max}</span></figcaption></figure></div>"
    )
}

fn questions(page: &mut String, spec: &Spec, class: &[Marks]) -> fmt::Result {
    writeln!(page, "<h2>Queries</h2>\n<table class=\"queries\">")?;
    writeln!(page, "<tr><th>Query<th>Right<th>The commonest wrong answers")?;
    for (at, question) in spec.questions.iter().enumerate() {
        let mut alike = BTreeMap::<(Reason, &str), Vec<&str>>::new();
        for marks in class {
            if let Some(Fault { reason, gist, .. }) = &marks.faults[at] {
                alike.entry((*reason, gist)).or_default().push(&marks.student);
            }
        }
        let (size, right) =
            (class.len(), class.iter().filter(|it| it.faults[at].is_none()).count());
        let hidden = if question.settings.is_hidden { ", hidden" } else { "" };
        writeln!(
            page,
            "<tr><td><b>{}. {}</b> <small>worth {}{hidden}</small><pre>?- {}</pre>\
             <td><meter value=\"{right}\" max=\"{size}\"></meter><br>{right} of {size}<td>",
            at + 1,
            escape(&question.name),
            question.settings.points,
            escape(&question.query),
        )?;
        let mut alike = Vec::from_iter(alike);
        alike.sort_by_key(|(_, students)| Reverse(students.len()));
        for ((reason, gist), students) in alike.into_iter().take(COMMONEST) {
            let (count, gist, look) = (students.len(), escape(gist), style_class(reason));
            let names = students[..count.min(NAMES_SHOWN)].join(", ");
            let (names, more) = (escape(names), if count > NAMES_SHOWN { ", …" } else { "" });
            writeln!(
                page,
                "<div><span class=\"{look}\">{count} × {reason}</span> <small>{names}{more}</small>\
                 <pre>{gist}</pre></div>"
            )?;
        }
    }
    writeln!(page, "</table>")
}

fn students(page: &mut String, spec: &Spec, class: &[Marks]) -> fmt::Result {
    write!(page, "<h2>Students</h2>\n<table class=\"students\">\n<tr><th>Student<th>Total")?;
    for (at, question) in spec.questions.iter().enumerate() {
        write!(page, "<th title=\"{}\">{}", escape(&question.name), at + 1)?;
    }
    for marks in class {
        let file = feedback_name(&marks.student);
        let (link, name) = (utf8_percent_encode(&file, NON_ALPHANUMERIC), escape(&marks.student));
        write!(page, "\n<tr><td><a href=\"{link}\">{name}</a><td><b>{}</b>", marks.total(spec))?;
        for (_, points, fault) in marks.rows(spec) {
            match fault {
                None => write!(page, "<td class=\"right\">{points}")?,
                Some(Fault { reason, gist, .. }) => {
                    let (look, gist) = (style_class(*reason), escape(gist));
                    write!(page, "<td class=\"{look}\" title=\"{gist}\">{reason}")?;
                }
            }
        }
    }
    writeln!(page, "\n</table>")
}

fn style_class(reason: Reason) -> &'static str {
    match reason {
        Reason::Wrong => "wrong",
        Reason::Error | Reason::Syntax => "broken",
        Reason::Time | Reason::Memory => "stopped",
        Reason::Forbidden => "forbidden",
    }
}

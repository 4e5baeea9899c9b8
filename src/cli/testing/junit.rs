//! The results of `hornbill test` as JUnit XML, which continuous integration services read.

use hornbill::tooling::path_name;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

#[derive(Clone, PartialEq)]
pub enum Verdict {
    Passed,
    Skipped,
    /// With the report.
    Failed(String),
}

/// The tests of one file, each with its name.
pub struct Suite {
    pub path: PathBuf,
    pub time: Duration,
    pub cases: Vec<(String, Verdict)>,
}

/// XML has no way to write most control characters, not even escaped.
fn legal(text: &str) -> String {
    let is_illegal = |c| c < ' ' && !"\t\n\r".contains(c) || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_illegal, "\u{fffd}")
}

fn counts<'a>(suites: &[Suite]) -> [(&'a str, std::borrow::Cow<'a, str>); 3] {
    let count = |is_counted: fn(&Verdict) -> bool| {
        let cases = suites.iter().flat_map(|suite| &suite.cases);
        cases.filter(|(_, verdict)| is_counted(verdict)).count().to_string().into()
    };
    [
        ("tests", count(|_| true)),
        ("failures", count(|it| matches!(it, Verdict::Failed(_)))),
        ("skipped", count(|it| *it == Verdict::Skipped)),
    ]
}

pub fn document(suites: &[Suite]) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .with_attributes(counts(suites))
        .write_inner_content(|xml| suites.iter().try_for_each(|suite| write_suite(xml, suite)))?;
    Ok(xml.into_inner())
}

fn write_suite(xml: &mut Writer<Vec<u8>>, suite: &Suite) -> io::Result<()> {
    let (file, time) = (legal(&path_name(&suite.path)), suite.time.as_secs_f64());
    let write_case = |xml: &mut Writer<Vec<u8>>, (name, verdict): &(String, Verdict)| {
        let case = xml
            .create_element("testcase")
            .with_attributes([("name", &*legal(name)), ("classname", &*file)]);
        match verdict {
            Verdict::Passed => case.write_empty(),
            Verdict::Skipped => case
                .write_inner_content(|xml| xml.create_element("skipped").write_empty().map(drop)),
            Verdict::Failed(report) => case.write_inner_content(|xml| {
                let report = legal(report);
                xml.create_element("failure").write_text_content(BytesText::new(&report)).map(drop)
            }),
        }
        .map(drop)
    };
    xml.create_element("testsuite")
        .with_attributes([("name", &*file), ("time", &*format!("{time:.3}"))])
        .with_attributes(counts(std::slice::from_ref(suite)))
        .write_inner_content(|xml| suite.cases.iter().try_for_each(|case| write_case(xml, case)))
        .map(drop)
}

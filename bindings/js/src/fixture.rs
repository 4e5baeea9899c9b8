//! Runs a `.qa` text as `hornbill test` does, a query at a time.

use hornbill::tooling::toplevel::qa::{self, Exchange, Malformed};
use hornbill::tooling::toplevel::{Comparison, Outcome, Session};
use serde_json::{Value as Json, json};

use crate::host::WebHost;
use crate::{Refusal, files, limits, text};

/// How much is shown of a transcript that was too long to keep.
const EXCERPT_BYTES: usize = 1000;

pub struct Fixture {
    session: Session,
    text: String,
    exchanges: std::vec::IntoIter<Exchange>,
}

impl Fixture {
    pub fn new(request: &Json) -> Result<Fixture, Refusal> {
        let mut host = WebHost::boxed();
        host.change_directory(text(request, "folder").as_ref())?;
        let text = text(request, "text").to_owned();
        let exchanges = qa::parse_transcript(&text)
            .map_err(|Malformed(line, why)| Refusal::Other(format!("line {line}: {why}")))?;
        if exchanges.is_empty() {
            return Err(Refusal::Other("it holds no query".into()));
        }
        let session = Session::for_fixture_on(host, limits(request))?;
        Ok(Fixture { session, text, exchanges: exchanges.into_iter() })
    }

    /// The verdict on the next query, or null after the last.
    pub fn next(&mut self) -> Json {
        let Some(Exchange::Ask { line, query, expected }) = self.exchanges.next() else {
            return Json::Null;
        };
        files::recount_room();
        let Comparison { expected, actual, ending, transcript } =
            self.session.compare(&query, &self.text, expected);
        let timed_out = ending == Outcome::TimedOut;
        let mut said = actual.0.join("\n");
        if transcript.is_truncated {
            said.truncate(said.floor_char_boundary(EXCERPT_BYTES));
            said += "\n… and too much more to keep";
        }
        json!({
            "line": line,
            "query": query,
            "passed": !timed_out && !transcript.is_truncated && expected.allow(&actual),
            "expected": expected.0.join("\n"),
            "actual": said,
            "timedOut": timed_out,
        })
    }
}

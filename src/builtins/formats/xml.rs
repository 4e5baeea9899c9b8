//! XML text as a list of events. `library(sgml)` resolves entities and makes the tree.
//!
//! An event is `start(Name, Attributes, Line)`, `end(Name, Line)`, `text(String)`,
//! `reference(Name, Line)`, `pi(Atom)`, `doctype(String)` or `problem(Message, Line)`. An attribute
//! is `Name = String`, with its value as written.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::error::Result;
use crate::machine::{Machine, Text};
use crate::term::{Heap, Term};

fn problem(heap: &mut Heap, error: impl ToString, line: Term) -> Term {
    let message = heap.atom(&error.to_string());
    heap.make("problem", &[message, line])
}

/// Adds the event of a start tag, after one for each attribute that cannot be read.
fn push_start(m: &mut Machine, tag: &BytesStart, line: Term, events: &mut Vec<Term>) -> Result<()> {
    let mut attributes = Vec::new();
    // These rules also take a value without quotes, as SWI-Prolog does.
    for attribute in tag.html_attributes().with_checks(false) {
        match attribute {
            Ok(attribute) => {
                let pair = [m.heap.atom(attribute.key.as_ref()), m.heap.string(&attribute.value)];
                attributes.push(m.heap.make("=", &pair));
            }
            Err(error) => events.push(problem(&mut m.heap, error, line)),
        }
        m.heap.afford(attributes.len() * size_of::<Term>())?;
        m.poll()?;
    }
    let parts = [m.heap.atom(tag.name().as_ref()), m.heap.list(&attributes), line];
    events.push(m.heap.make("start", &parts));
    Ok(())
}

fn named(heap: &mut Heap, kind: &str, name: &str, line: Term) -> Term {
    let name = heap.atom(name);
    heap.make(kind, &[name, line])
}

fn with_string(heap: &mut Heap, kind: &str, text: &str) -> Term {
    let text = heap.string(text);
    heap.make(kind, &[text])
}

builtins! {
    /// '$xml_events'(+Text, +FirstLine, -Events) is det.
    /// Events are those of Text, up to any markup that is never closed.
    fn xml_events(m: &mut Machine, text: Text, first_line: i64, list: Term) -> Result<bool> {
        let text = m.text(&text).to_owned();
        let mut reader = Reader::from_str(&text);
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        (config.expand_empty_elements, config.allow_dangling_amp) = (true, true);
        let (mut events, mut counted, mut line_number) = (Vec::new(), 0, first_line);
        loop {
            let position = (reader.buffer_position() as usize).clamp(counted, text.len());
            let breaks = text.as_bytes()[counted..position].iter().filter(|&&byte| byte == b'\n');
            (counted, line_number) = (position, line_number.saturating_add(breaks.count() as i64));
            let line = m.heap.integer(line_number);
            let heap = &mut m.exec.heap;
            match reader.read_event() {
                Ok(Event::Start(tag) | Event::Empty(tag)) => push_start(m, &tag, line, &mut events)?,
                Ok(Event::End(tag)) => events.push(named(heap, "end", tag.name().as_ref(), line)),
                Ok(Event::GeneralRef(name)) => events.push(named(heap, "reference", &name, line)),
                Ok(Event::Text(text)) => events.push(with_string(heap, "text", &text)),
                Ok(Event::CData(text)) => events.push(with_string(heap, "text", &text)),
                Ok(Event::DocType(text)) => events.push(with_string(heap, "doctype", &text)),
                Ok(Event::PI(text)) => {
                    let text = heap.atom(&text);
                    events.push(heap.make("pi", &[text]));
                }
                Ok(Event::Comment(_) | Event::Decl(_)) => {}
                Ok(Event::Eof) => break,
                Err(error) => {
                    events.push(problem(heap, error, line));
                    break;
                }
            }
            m.heap.afford(events.len() * size_of::<[Term; 2]>())?;
            m.poll()?;
        }
        let events = m.heap.list(&events);
        m.unify(list, events)
    }
}

//! XML text as a list of events. `library(sgml)` resolves entities and makes the tree.
//!
//! An event is `start(Name, Attributes, Line)`, `end(Name, Line)`, `text(String)`,
//! `reference(Name, Line)`, `pi(Atom)`, `doctype(String)` or `problem(Message, Line)`. An attribute
//! is `Name = String`, with its value as written.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, BytesText, Event};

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

fn lenient_reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends) = (false, true);
    config.allow_dangling_amp = true;
    reader
}

/// Whether the text starts with a `<` that starts no markup, as in `a < b`.
fn starts_with_bare_less(text: &[u8]) -> bool {
    matches!(text, [b'<', next, ..]
        if next.is_ascii() && !next.is_ascii_alphabetic() && !b"_:/!?".contains(next))
}

builtins! {
    /// '$xml_events'(+Text, +FirstLine, -Events) is det.
    /// Events are those of Text, up to any markup that is never closed.
    fn xml_events(m: &mut Machine, text: Text, first_line: i64, list: Term) -> Result<bool> {
        let text = m.text(&text).to_owned();
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        let (mut reader, mut start) = (lenient_reader(text), 0);
        let (mut events, mut counted, mut line_number) = (Vec::new(), 0, first_line);
        loop {
            let position = (start + reader.buffer_position() as usize).clamp(counted, text.len());
            let breaks = text.as_bytes()[counted..position].iter().filter(|&&byte| byte == b'\n');
            (counted, line_number) = (position, line_number.saturating_add(breaks.count() as i64));
            let line = m.heap.integer(line_number);
            let heap = &mut m.exec.heap;
            let event = if starts_with_bare_less(&text.as_bytes()[position..]) {
                start = position + 1;
                reader = lenient_reader(&text[start..]);
                Ok(Event::Text(BytesText::from_escaped("<")))
            } else {
                reader.read_event()
            };
            match event {
                Ok(Event::Start(tag)) => push_start(m, &tag, line, &mut events)?,
                Ok(Event::Empty(tag)) => {
                    push_start(m, &tag, line, &mut events)?;
                    events.push(named(&mut m.heap, "end", tag.name().as_ref(), line));
                }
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

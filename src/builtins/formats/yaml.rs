//! YAML text as a list of events, and back. `library(yaml)` turns events into terms.
//!
//! An event is `scalar(Anchor, Tag, String)`, `sequence(Anchor, Tag)`, `mapping(Anchor, Tag)`, `end`,
//! `alias(Anchor)` or `document`. An anchor or a tag is an atom, or `[]` if there is none.

use libyaml_safer::{
    Emitter, Encoding, Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle,
};

use crate::error::{Error, Part};
use crate::machine::{Machine, Text};
use crate::term::Term;

/// The numbers are libyaml's, which programs see in SWI-Prolog.
fn yaml_error(error: libyaml_safer::Error) -> Error {
    use libyaml_safer::ErrorKind::*;
    let code: i64 = match error.kind() {
        Reader => 2,
        Scanner => 3,
        Parser => 4,
        _ => 7,
    };
    Error::formal("yaml_error", vec![code.into(), Part::String(error.problem().into())])
        .with_message(Part::String(error.to_string()))
}

fn event_term(m: &mut Machine, event: EventData) -> Option<Term> {
    let (name, anchor, tag, value) = match event {
        EventData::Scalar { anchor, tag, value, .. } => ("scalar", anchor, tag, Some(value)),
        EventData::SequenceStart { anchor, tag, .. } => ("sequence", anchor, tag, None),
        EventData::MappingStart { anchor, tag, .. } => ("mapping", anchor, tag, None),
        EventData::SequenceEnd | EventData::MappingEnd => return Some(m.heap.atom("end")),
        EventData::DocumentStart { .. } => return Some(m.heap.atom("document")),
        EventData::Alias { anchor } => {
            let anchor = m.heap.atom(&anchor);
            return Some(m.heap.make("alias", &[anchor]));
        }
        _ => return None,
    };
    let mut args = [anchor, tag].map(|it| it.map_or(Term::NIL, |it| m.heap.atom(&it))).to_vec();
    args.extend(value.map(|value| m.heap.string(&value)));
    Some(m.heap.make(name, &args))
}

/// `ends` holds the event that will close each collection that is open.
fn term_event(m: &Machine, term: Term, ends: &mut Vec<Event>) -> Option<Event> {
    let name =
        |term: Term| m.heap.as_name(m.heap.deref(term)).filter(|_| m.heap.deref(term) != Term::NIL);
    if let Some([anchor, tag, value]) = m.heap.named(term, "scalar") {
        let (value, is_bare) = (m.heap.as_string(m.heap.deref(value))?, name(tag).is_none());
        Some(Event::scalar(name(anchor), name(tag), value, is_bare, is_bare, ScalarStyle::Any))
    } else if let Some([anchor, tag]) = m.heap.named(term, "sequence") {
        ends.push(Event::sequence_end());
        Some(Event::sequence_start(
            name(anchor),
            name(tag),
            name(tag).is_none(),
            SequenceStyle::Any,
        ))
    } else if let Some([anchor, tag]) = m.heap.named(term, "mapping") {
        ends.push(Event::mapping_end());
        Some(Event::mapping_start(name(anchor), name(tag), name(tag).is_none(), MappingStyle::Any))
    } else if let Some([anchor]) = m.heap.named(term, "alias") {
        name(anchor).map(Event::alias)
    } else {
        ends.pop()
    }
}

builtins! {
    /// '$yaml_parse'(+Text, -Events) is det.
    /// Events are those of all the documents in Text.
    fn yaml_parse(m: &mut Machine, text: Text, list: Term) -> Result<bool> {
        // The parser makes several copies of a long scalar.
        m.heap.afford(4 * m.text(&text).len())?;
        let mut text = m.text(&text).to_owned();
        // The scanner reads past the end of a last line that has no line break.
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let (mut parser, mut events) = (Parser::new(), Vec::new());
        parser.set_input(text.as_bytes());
        loop {
            match parser.parse().map_err(yaml_error)?.data {
                EventData::StreamEnd => break,
                event => events.extend(event_term(m, event)),
            }
            m.heap.afford(events.len() * size_of::<[Term; 2]>())?;
            m.poll()?;
        }
        let events = m.heap.list(&events);
        m.unify(list, events)
    }

    /// '$yaml_emit'(+Events, +IsCanonical, +IsUnicode, +IsImplicit, -String) is det.
    /// String is one document.
    fn yaml_emit(m: &mut Machine, terms: Vec<Term>, is_canonical: bool, is_unicode: bool, is_implicit: bool, string: Term) -> Result<bool> {
        let mut events = vec![Event::stream_start(Encoding::Utf8), Event::document_start(None, &[], is_implicit)];
        let (mut ends, mut bytes) = (Vec::new(), 0_usize);
        for term in terms {
            // Each use of a shared text is copied into its event, and again into the output.
            let text = |&part: &Term| m.heap.as_string(m.heap.deref(part)).or(m.heap.as_name(part));
            bytes += size_of::<Event>() + 3 * m.heap.args(term).iter().take(3).filter_map(text).map(str::len).sum::<usize>();
            m.heap.afford(bytes)?;
            events.push(term_event(m, term, &mut ends).ok_or_else(|| Error::expected("yaml_event", term))?);
        }
        events.extend([Event::document_end(is_implicit), Event::stream_end()]);
        let mut output = Vec::new();
        {
            let mut emitter = Emitter::new();
            emitter.set_output_string(&mut output);
            emitter.set_canonical(is_canonical);
            emitter.set_unicode(is_unicode);
            for event in events {
                m.poll()?;
                emitter.emit(event).map_err(yaml_error)?;
            }
        }
        m.unify_new_string(string, &String::from_utf8_lossy(&output))
    }
}

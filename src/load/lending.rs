//! Lets a directive or an expansion hook read on in the file that is being loaded.
//!
//! The loader reads from a text and not from a stream. So a stream on that text is opened when one
//! is asked for, and before the next term the loader closes it and goes on from where it stood.

use std::io::SeekFrom;

use super::{Loader, Pass, Sources};
use crate::error::Result;
use crate::machine::Machine;
use crate::stream::{Position, StreamId};

/// A stream that stands after the latest term of the file being loaded, if one is.
pub fn source_stream(m: &mut Machine) -> Result<Option<StreamId>> {
    let Some(load) = m.program.states.get::<Loader>().loads.last_mut() else { return Ok(None) };
    let cursor = &mut load.cursor;
    if let Some(id) = cursor.lent.filter(|&id| m.env.streams.is_open(id)) {
        return Ok(Some(id));
    }
    m.exec.heap.afford(cursor.text.len())?;
    m.exec.heap.meter.charge(cursor.text.len() / 8);
    let id = m.env.streams.open_text(&mut m.exec.heap.atoms, cursor.text.to_string());
    let (stream, source) = (m.env.streams.get_mut(*cursor.lent.insert(id))?, cursor.source);
    let bytes = stream.seek(SeekFrom::Start(cursor.next as u64))?;
    stream.position = Position { bytes, ..Position::START };
    stream.position.advance(cursor.text.get(..cursor.next).unwrap_or_default());
    let name = m.program.states.get::<Sources>().get(source).name;
    stream.file_name = Some(m.exec.heap.text(name).to_owned());
    Ok(Some(id))
}

impl Pass<'_> {
    pub(super) fn take_back_stream(&mut self) -> Result<()> {
        let m = &mut *self.m;
        let Some(load) = m.program.states.get::<Loader>().loads.last_mut() else { return Ok(()) };
        let Some(id) = load.cursor.lent.take().filter(|&id| m.env.streams.is_open(id)) else {
            return Ok(());
        };
        let reached = m.env.streams.position(id).bytes as usize;
        if load.cursor.text.is_char_boundary(reached) {
            load.cursor.next = reached;
        }
        m.env.streams.close(&mut m.exec.heap.atoms, id)
    }
}

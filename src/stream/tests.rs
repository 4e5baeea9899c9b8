//! Tests of decoding, positions and the table, over devices that live in memory.

use super::*;
use crate::host::SandboxHost;

impl ReadStreams for Streams {
    fn streams(&mut self) -> &mut Streams {
        self
    }

    fn while_waiting(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Gives one byte at a time, so that every character and line ending is split between reads.
struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

fn table() -> (Streams, AtomTable) {
    let mut atoms = AtomTable::default();
    (Streams::new(&SandboxHost::new(), &mut atoms), atoms)
}

fn trickle(bytes: &[u8]) -> (Streams, StreamId) {
    let (mut streams, mut atoms) = table();
    let id = streams.open_reader(&mut atoms, Box::new(Trickle(Cursor::new(bytes.to_vec()))));
    (streams, id)
}

fn rest(streams: &mut Streams, id: StreamId) -> String {
    std::iter::from_fn(|| streams.read_char(id).unwrap()).collect()
}

#[test]
fn crlf_is_a_line_feed_and_a_lone_return_stays() {
    let bytes = "é\r\n\r\r\nb\rc\r".as_bytes();
    let (mut streams, id) = trickle(bytes);
    assert_eq!(rest(&mut streams, id), "é\n\r\nb\rc\r");
    let expected = Position { chars: 8, line: 3, column: 0, bytes: bytes.len() as u64 };
    assert_eq!(streams.position(id), expected);
}

#[test]
fn bad_bytes_are_replaced_and_reported_with_their_line() {
    let (mut streams, id) = trickle(b"ok\ncaf\xE9!\n\xE2\x82");
    assert_eq!(streams.read_line(id).unwrap().as_deref(), Some("ok"));
    assert_eq!(streams.take_bad_line(id), None);
    assert_eq!(rest(&mut streams, id), "caf\u{FFFD}!\n\u{FFFD}");
    assert_eq!(streams.take_bad_line(id), Some(2));
    assert_eq!(streams.position(id).bytes, 11);
}

#[test]
fn the_encoding_can_change_after_text_was_buffered() {
    let (mut streams, id) = trickle(b"a\n\xE9\x01");
    while streams.fill(id).unwrap() {}
    streams.consume(id, 2);
    streams.set_encoding(id, Encoding::Latin1);
    assert_eq!(streams.read_char(id).unwrap(), Some('é'));
    assert_eq!(streams.read_byte(id).unwrap(), Some(1));
    assert_eq!(streams.take_bad_line(id), None);
}

#[test]
fn a_byte_order_mark_chooses_the_encoding() {
    let (mut streams, mut atoms) = table();
    let bytes = b"\xFF\xFEa\0\r\0\n\0\xE9\0";
    let id = streams.open_reader(&mut atoms, Box::new(&bytes[..]));
    streams.get_mut(id).unwrap().read_byte_order_mark().unwrap();
    assert_eq!(rest(&mut streams, id), "a\né");
    assert_eq!(streams.position(id).bytes, 10);
}

#[test]
fn closing_the_current_output_falls_back_and_outdates_the_id() {
    let (mut streams, mut atoms) = table();
    let closed = streams.open_memory(&mut atoms);
    streams.set_role(Role::Output, closed);
    streams.close(&mut atoms, closed).unwrap();
    let in_same_slot = streams.open_memory(&mut atoms);
    assert_eq!(streams.role(Role::Output), StreamId::STANDARD_OUTPUT);
    assert!(streams.write(closed, "lost").is_err());
    streams.write(in_same_slot, "a\tλ").unwrap();
    assert_eq!(streams.position(in_same_slot).column, 9);
    assert_eq!(streams.take_memory(in_same_slot), "a\tλ");
}

#[test]
fn endless_input_and_output_stop_at_the_memory_limit() {
    let (mut streams, mut atoms) = table();
    streams.memory_limit = 100_000;
    let endless = streams.open_reader(&mut atoms, Box::new(io::repeat(b'x')));
    assert!(streams.read_line(endless).is_err());
    let memory = streams.open_memory(&mut atoms);
    assert!((0..100_000).any(|_| streams.write(memory, "xx").is_err()));
}

#[test]
fn a_full_device_is_an_error() {
    let (mut streams, mut atoms) = table();
    let id = streams.open_writer(&mut atoms, Box::new(Cursor::new([0; 2])));
    streams.write(id, "too long").unwrap();
    assert!(streams.close(&mut atoms, id).is_err());
    assert!(!streams.is_open(id));
}

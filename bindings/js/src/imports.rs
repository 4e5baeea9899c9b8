//! What JavaScript provides. It hands over bytes by putting them on offer and giving their length;
//! they are then fetched into a buffer of this side's making.

use std::time::Duration;

use serde_json::Value as Json;

mod raw {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub fn receive(buffer: *mut u8);
        pub fn respond(json: *const u8, length: usize, content: *const u8, content_length: usize);
        pub fn ask(json: *const u8, length: usize) -> usize;
        pub fn write(is_error: bool, bytes: *const u8, length: usize);
        /// Offers no more than `room` bytes. Negative if they must be waited for.
        pub safe fn read(room: usize) -> isize;
        /// In milliseconds, since the instance was made.
        pub safe fn monotonic() -> f64;
    }
}

pub fn offered(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    // SAFETY: JavaScript copies just as many bytes as it has announced.
    unsafe { raw::receive(bytes.as_mut_ptr()) };
    bytes
}

pub fn respond(response: &Json, content: &[u8]) {
    let json = response.to_string();
    // SAFETY: JavaScript only reads the two ranges, and only during the call.
    unsafe { raw::respond(json.as_ptr(), json.len(), content.as_ptr(), content.len()) }
}

/// The reply is null if it holds text that is not valid Unicode.
pub fn ask(question: &Json) -> Json {
    let json = question.to_string();
    // SAFETY: as for `respond`.
    let length = unsafe { raw::ask(json.as_ptr(), json.len()) };
    serde_json::from_slice(&offered(length)).unwrap_or_default()
}

pub fn write(is_error: bool, bytes: &[u8]) {
    // SAFETY: as for `respond`.
    unsafe { raw::write(is_error, bytes.as_ptr(), bytes.len()) }
}

/// `None` if the input has not come yet, and empty at its end.
pub fn read(room: usize) -> Option<Vec<u8>> {
    usize::try_from(raw::read(room)).ok().map(offered)
}

pub fn monotonic() -> Duration {
    Duration::try_from_secs_f64(raw::monotonic() / 1000.0).unwrap_or_default()
}

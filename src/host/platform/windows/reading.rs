//! Reading a pipe in slices of time. Windows cannot wait for an anonymous pipe with a time limit, so
//! a thread does each read, and it is the thread's reply that is waited for.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use crate::host::WAIT_SLICE;

/// The thread reads only when asked, so that it takes no input that was meant for another program.
pub struct Sliced {
    requests: Sender<usize>,
    replies: Receiver<io::Result<Vec<u8>>>,
    awaits_reply: bool,
    /// The part of a reply that has not been read yet.
    unread: VecDeque<u8>,
}

impl Sliced {
    pub fn new(mut source: impl Read + Send + 'static) -> Sliced {
        let ((requests, lengths), (reply, replies)) = (mpsc::channel(), mpsc::channel());
        // Without the thread, the channels are closed, and `read` reports that.
        let _ = thread::Builder::new().spawn(move || {
            lengths.into_iter().try_for_each(|length| {
                let mut bytes = vec![0; length];
                reply.send(source.read(&mut bytes).map(|length| bytes[..length].to_vec()))
            })
        });
        Sliced { requests, replies, awaits_reply: false, unread: VecDeque::new() }
    }
}

impl Read for Sliced {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            self.awaits_reply = self.awaits_reply || self.requests.send(buffer.len()).is_ok();
            let reply = self.replies.recv_timeout(WAIT_SLICE).map_err(|error| match error {
                RecvTimeoutError::Timeout => io::ErrorKind::Interrupted.into(),
                RecvTimeoutError::Disconnected => io::Error::other("no thread is left to read it"),
            })?;
            self.awaits_reply = false;
            self.unread = reply?.into();
        }
        self.unread.read(buffer)
    }
}

/// Standard input. All engines share one thread, so that a read which one gave up loses nothing.
#[derive(Default)]
pub struct Stdin;

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        static SHARED: LazyLock<Mutex<Sliced>> = LazyLock::new(|| Sliced::new(io::stdin()).into());
        SHARED.lock().unwrap_or_else(PoisonError::into_inner).read(buffer)
    }
}

/// A device that was opened by name, such as `CON`, is read with no time limit.
pub fn wait_for_input(_device: &std::fs::File) -> io::Result<()> {
    Ok(())
}

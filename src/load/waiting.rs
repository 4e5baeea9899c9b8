//! A machine reads its streams, and stays open to interrupts and time limits while it waits for one.

use std::time::Duration;

use crate::error::Result;
use crate::machine::Machine;
use crate::stream::{ReadStreams, Streams};

impl ReadStreams for Machine {
    #[inline]
    fn streams(&mut self) -> &mut Streams {
        &mut self.env.streams
    }

    fn now(&self) -> Duration {
        self.env.host.monotonic()
    }

    fn while_waiting(&mut self) -> Result<()> {
        self.poll()
    }
}

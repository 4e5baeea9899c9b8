//! A machine reads its streams, and stays open to interrupts and time limits while it waits for one.

use crate::error::Result;
use crate::machine::Machine;
use crate::stream::{ReadStreams, Streams};

impl ReadStreams for Machine {
    #[inline]
    fn streams(&mut self) -> &mut Streams {
        &mut self.env.streams
    }

    fn while_waiting(&mut self) -> Result<()> {
        self.poll()
    }
}

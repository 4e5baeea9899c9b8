//! Each thread has loads of its own under way, and its own source module.

use super::flags::FileFlags;
use super::{Load, Loader, Style};
use crate::machine::Machine;
use crate::term::{Atom, AtomMarks};

/// That part of the loader, for a thread that is not running.
pub struct Parked {
    module: Atom,
    style: Style,
    flags: FileFlags,
    loads: Vec<Load>,
}

impl Parked {
    /// For a new thread. What holds only inside the files being loaded is not inherited.
    pub fn new(m: &mut Machine) -> Parked {
        let loader = m.state::<Loader>();
        let outside = |load: &Load| (load.outer_module, load.outer_style, load.outer_flags);
        let present = (loader.module, loader.style, loader.flags.file);
        let (module, style, flags) = loader.loads.first().map_or(present, outside);
        Parked { module, style, flags, loads: Vec::new() }
    }

    pub fn swap(&mut self, m: &mut Machine) {
        let loader = m.state::<Loader>();
        std::mem::swap(&mut loader.module, &mut self.module);
        std::mem::swap(&mut loader.style, &mut self.style);
        std::mem::swap(&mut loader.flags.file, &mut self.flags);
        std::mem::swap(&mut loader.loads, &mut self.loads);
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        let goals = self.loads.iter().flat_map(|load| &load.initializations);
        goals.for_each(|goal| goal.mark_atoms(marks));
    }
}

/// Whether the running thread is in the middle of a library, which no other should see half loaded.
pub fn is_loading_library(m: &Machine) -> bool {
    m.program.states.peek::<Loader>().is_some_and(|it| it.loads.iter().any(|load| load.is_library))
}

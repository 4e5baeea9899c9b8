//! The tasks that must lie within a window of time fit in it together.
//!
//! This is a counting argument, which clauses about pairs of tasks or single moments could replace
//! only at exponential length. It only strengthens those, and infers nothing but failure.

use super::Propagator;
use crate::learn::literal::{Side, Var};
use crate::learn::trail::{Outcome, Trail};

/// A task that lasts at least `length`, and uses at least `energy` over that time.
#[derive(Clone, Copy)]
pub struct Load {
    pub start: Var,
    pub length: i64,
    pub energy: i64,
}

/// The sum of the energies must be well within 64 bits.
pub struct Overload {
    pub tasks: Vec<Load>,
    pub capacity: i64,
}

impl Propagator for Overload {
    fn watched(&self) -> Vec<Side> {
        self.tasks.iter().flat_map(|task| [task.start.side(), -task.start.side()]).collect()
    }

    fn propagate(&self, trail: &mut Trail) -> Outcome {
        let window = |task: &Load| {
            let (earliest, latest) = trail.bounds(task.start);
            (earliest, latest + task.length, *task)
        };
        let mut windows: Vec<(i64, i64, Load)> = self.tasks.iter().map(window).collect();
        windows.sort_unstable_by_key(|&(_, deadline, _)| deadline);
        trail.work += (10 + 6 * windows.len() + windows.len().pow(2) / 3) as u64;
        for &(opening, ..) in &windows {
            let mut energy = 0;
            for (at, &(earliest, deadline, task)) in windows.iter().enumerate() {
                energy += if earliest >= opening { task.energy } else { 0 };
                if energy > self.capacity.saturating_mul(deadline - opening) && earliest >= opening
                {
                    // The widest window that is still too small.
                    let closing = opening + (energy - 1) / self.capacity;
                    let inside = windows[..=at].iter().filter(|window| window.0 >= opening);
                    return trail.fail(inside.flat_map(|(.., task)| {
                        [task.start.at_least(opening), task.start.at_most(closing - task.length)]
                    }));
                }
            }
        }
        Ok(())
    }

    fn is_costly(&self) -> bool {
        true
    }
}

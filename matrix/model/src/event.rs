//! What a run tells its observers while it goes on.

use crate::Cell;

/// Whoever is told of the events, from any thread.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

/// Something that happened in a run.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// A target's toolchain is being probed. That takes milliseconds, or a minute when zig first
    /// builds the target's C library. Several targets may be under way at once.
    Preparing {
        /// Its name.
        target: &'a str,
    },
    /// The probe is over.
    Prepared {
        /// The target's name.
        target: &'a str,
    },
    /// A build system has started on a project.
    Building {
        /// The project, its target and its profile.
        what: &'a str,
    },
    /// That build is over.
    Built {
        /// The same words.
        what: &'a str,
    },
    /// The cases start.
    Started {
        /// How many there are.
        cases: usize,
        /// How many cells they have.
        cells: usize,
    },
    /// A command is about to start; this is its shell line.
    Command(&'a str),
    /// All cells of one case are judged.
    CaseFinished(&'a [Cell]),
    /// Something that changes no verdict, but that the user should know.
    Warning(&'a str),
}

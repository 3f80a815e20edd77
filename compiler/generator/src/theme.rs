//! What one program is about.
//!
//! Each program leaves most of the language out. What it has then meets more often, and it does
//! not pay to compile the library code of the rest.

use crate::random::Random;

pub struct Theme {
    pub floats: bool,
    pub strings: bool,
    pub chars: bool,
    pub closures: bool,
    /// Has a trait of its own.
    pub traits: bool,
    /// Has values of that trait's `dyn`.
    pub dynamic: bool,
    pub modules: bool,
    /// Has slices that are long enough to share memory.
    pub slices: bool,
    pub tasks: bool,
    /// Prints floats as text and uses formats and maps, which all take much library code.
    pub uses_large_library_code: bool,
    /// May panic anywhere.
    pub may_panic: bool,
    /// Its last statement may panic.
    pub ends_in_hazard: bool,
    pub compound_types: u32,
    pub functions: u32,
    pub statements: u32,
}

impl Theme {
    pub fn draw(random: &mut Random) -> Theme {
        let scale = if random.percent(3) { 3 } else { 1 };
        let (traits, slices, tasks) = (random.percent(22), random.percent(12), random.percent(12));
        // Each of these brings code of its own, which takes the place of other statements.
        let displaced = u32::from(traits) + 2 * u32::from(slices) + 2 * u32::from(tasks);
        let functions = random.weighted(&[(4, 0), (5, 1), (1, 2)]) + scale - 1;
        Theme {
            traits,
            dynamic: traits && random.percent(60),
            modules: random.percent(15),
            slices,
            tasks,
            floats: random.percent(25),
            strings: random.percent(30),
            chars: random.percent(12),
            closures: random.percent(35),
            uses_large_library_code: random.percent(3),
            may_panic: random.percent(8),
            ends_in_hazard: random.percent(40),
            compound_types: random.weighted(&[(2, 0), (2, 1), (4, 2), (2, 3)]) + scale - 1,
            functions: functions.saturating_sub(u32::from(traits || tasks)),
            statements: (random.within(2..=5) * scale)
                .saturating_sub(displaced)
                .max(1),
        }
    }
}

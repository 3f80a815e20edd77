//! Signals by name.

use std::fmt;

use serde::{Deserialize, Serialize};
use signal_hook::low_level::signal_name;

/// A signal, by the host's number. qemu-user raises the host's counterpart of a guest's signal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal(pub i32);

impl Signal {
    /// Accepts `SIGABRT`, `abrt` and the like.
    pub fn named(name: &str) -> Option<Signal> {
        let name = name.to_uppercase();
        let name = format!("SIG{}", name.trim_start_matches("SIG"));
        (1..32).map(Signal).find(|s| s.to_string() == name)
    }

    /// The names of all signals, such as `SIGABRT`.
    pub fn names() -> impl Iterator<Item = &'static str> {
        (1..32).filter_map(signal_name)
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match signal_name(self.0) {
            Some(name) => f.write_str(name),
            None => write!(f, "signal {}", self.0),
        }
    }
}

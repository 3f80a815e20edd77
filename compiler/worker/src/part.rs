//! Compiling a part of a module, and what is learnt about the rest.

use serde::{Deserialize, Serialize};

/// Which of a module's functions are compiled. The module is verified whole in either case.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Part {
    /// Those that can run, if the rest of the link knows no names but these.
    ///
    /// The object still refers to all that the other functions need from elsewhere. Where little
    /// would be left out, or the module's references cannot all be seen, nothing is.
    Reachable {
        /// One name on each line.
        names: String,
    },
    /// Only these, for an object that is never linked.
    Only {
        /// Their names.
        functions: Vec<String>,
    },
}

/// What a [`Part`] of a module depended on, and what it left aside.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// The module's external functions, each with whether [`Part::Reachable`] named it. The same
    /// answers give the same object.
    pub exported: Vec<(String, bool)>,
    /// The functions that the whole module's object would have held, and this one does not.
    pub left_out: Vec<LeftOut>,
    /// For [`Part::Only`]: what the object needs although the module never names it, such as
    /// `__multi3`.
    pub helpers: Vec<String>,
}

/// A function that nothing can reach.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// Its name.
    pub name: String,
    /// A hash that it shares with the same function in another module.
    pub fingerprint: [u8; 32],
}

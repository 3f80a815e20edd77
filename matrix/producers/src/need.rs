//! What a program needs of an operating system, and its refusal where that is lacking.

use serde::{Deserialize, Serialize};
use trimaran_targets::{Facility, Target};

use crate::{Failure, FailureKind, Step, Unit};

/// A program's use of something that not every target has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Need {
    /// What it needs.
    pub facility: Facility,
    /// The function of its language's library that needs it.
    pub function: String,
    /// The program's own function that calls that one, if it is known.
    pub caller: Option<String>,
}

impl Unit {
    /// Refuses a program that needs what the target lacks. The first need is the message, and the
    /// others are notes.
    pub fn check_needs(&self, target: &Target) -> Result<(), Failure> {
        const MOST_NOTES: usize = 4;
        let has = target.system().facilities;
        let mut sentences: Vec<String> = Vec::new();
        for need in self.needs.iter().filter(|it| !has.contains(&it.facility)) {
            let (function, facility) = (&need.function, need.facility.label());
            let mut sentence =
                format!("`{function}` needs {facility}, which {target} does not have");
            if let Some(caller) = &need.caller {
                sentence += &format!(". `{caller}` calls it");
            }
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        let mut sentences = sentences.into_iter();
        let Some(message) = sentences.next() else {
            return Ok(());
        };
        Err(Failure {
            notes: sentences.take(MOST_NOTES).collect(),
            ..Failure::new(Step::Codegen, FailureKind::Failed, message)
        })
    }
}

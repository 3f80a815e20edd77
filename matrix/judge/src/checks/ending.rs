//! `exit` and `signal`.

use trimaran_config::Declared;
use trimaran_model::{Phase, Reason};
use trimaran_process::Ending;

use crate::{Check, Fault, Observation};

/// The program ends as declared.
pub struct EndsAs {
    /// The declaration.
    pub declared: Declared,
    /// The names of the signals that a trap raises on the cell's target.
    pub trap_signals: Vec<&'static str>,
}

impl Check for EndsAs {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        let ending = observation.run()?.ending;
        if self.is_met_by(ending) {
            return Ok(());
        }
        let mut fault = unwanted(ending, &format!("should {}", self.wanted()));
        if fault.reason == Reason::Exit && matches!(self.declared, Declared::Signal { .. }) {
            fault.reason = Reason::Signal;
        }
        Err(fault.into())
    }
}

impl EndsAs {
    fn is_met_by(&self, ending: Ending) -> bool {
        match (&self.declared, ending) {
            (Declared::Exit(wanted), Ending::Exited(code)) => i32::from(*wanted) == code,
            (Declared::Nonzero, Ending::Exited(code)) => code > 0,
            (Declared::Signal { signals, trap }, Ending::Signalled(signal)) => {
                signals.contains(&signal)
                    || *trap && self.trap_signals.contains(&signal.to_string().as_str())
            }
            _ => false,
        }
    }

    fn wanted(&self) -> String {
        match &self.declared {
            Declared::Exit(code) => format!("exit with {code}"),
            Declared::Nonzero => "exit with a code other than 0".to_owned(),
            Declared::Signal { signals, trap } => {
                let mut names: Vec<String> = signals.iter().map(ToString::to_string).collect();
                if *trap {
                    names.push("a trap".to_owned());
                }
                format!("be killed by {}", names.join(" or "))
            }
        }
    }
}

/// The fault of a program that ended so, "but" something else was due.
pub(super) fn unwanted(ending: Ending, but: &str) -> Fault {
    let (reason, message) = match ending {
        Ending::Exited(_) => (Reason::Exit, format!("{ending}, but {but}")),
        Ending::Signalled(_) => (Reason::Signal, format!("{ending}, but {but}")),
        // The limit differs by target, and equal failures should read the same.
        Ending::TimedOut(_) => (Reason::Timeout, "timed out".to_owned()),
        Ending::OutputLimit(_) => (Reason::OutputLimit, format!("{ending}, and was stopped")),
    };
    Fault::new(reason, Phase::Run, message)
}

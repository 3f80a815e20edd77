//! `stderr`.

use trimaran_model::{Phase, Reason};

use crate::{Check, Fault, Observation};

/// The program writes each of these texts to stderr.
pub struct StderrContains(pub Vec<String>);

impl Check for StderrContains {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        let run = observation.run()?;
        let normal = run.normal_form.of(run.messages());
        let forms = [run.messages(), &normal].map(String::from_utf8_lossy);
        let is_missing = |text: &&String| !forms.iter().any(|form| form.contains(*text));
        let Some(text) = self.0.iter().find(is_missing) else {
            return Ok(());
        };
        let message = format!("stderr does not contain {text:?}");
        Err(Fault::new(Reason::Output, Phase::Compare, message).into())
    }
}

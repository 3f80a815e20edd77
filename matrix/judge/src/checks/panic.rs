//! A test that should panic, with a text in the message.

use trimaran_model::{Phase, Reason};

use crate::{Check, Fault, Observation};

/// The program ends with `panic: MESSAGE at PLACE` on stderr, and the message holds this text.
pub struct PanicsWith(pub String);

impl Check for PanicsWith {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        let stderr = String::from_utf8_lossy(observation.run()?.messages());
        let complaint = match panic_message(&stderr) {
            Some(message) if message.contains(&self.0) => return Ok(()),
            Some(message) => format!("the panic's message {message:?} lacks {:?}", self.0),
            None => "it did not panic".to_owned(),
        };
        Err(Fault::new(Reason::Output, Phase::Compare, complaint).into())
    }
}

/// What was written before the panic, its place and its backtrace are no part of the message.
fn panic_message(stderr: &str) -> Option<&str> {
    const START: &str = "panic: ";
    let starts = || stderr.rmatch_indices(START).map(|(at, _)| at);
    let starts_line = |&at: &usize| at == 0 || stderr[..at].ends_with('\n');
    let start = starts().find(starts_line).or_else(|| starts().next())?;
    let report = &stderr[start + START.len()..];
    let end = report.find("\n  in ").unwrap_or(report.len());
    let report = report[..end].trim_end();
    let is_place = |place: &str| {
        place
            .rsplit(':')
            .take(2)
            .all(|it| it.parse::<u32>().is_ok())
    };
    Some(match report.rsplit_once(" at ") {
        Some((message, place)) if is_place(place) => message,
        _ => report,
    })
}

#[cfg(test)]
mod tests {
    use super::panic_message;

    #[test]
    fn only_the_message_counts() {
        for (stderr, message) in [
            ("panic: boom at overflow.tri:1:2\n", Some("boom")),
            ("log\npanic: a at b\nc at a.tri:1:2\n", Some("a at b\nc")),
            ("logpanic: boom at a.tri:1:2\n", Some("boom")),
            (
                "panic: do not panic: x at a.tri:1:2\n",
                Some("do not panic: x"),
            ),
            (
                "panic: x at a.tri:1:2\n  in f, called at a.tri:3:4\n",
                Some("x"),
            ),
            ("panic: stack overflow\n", Some("stack overflow")),
            ("Error: 1\n", None),
        ] {
            assert_eq!(panic_message(stderr), message, "{stderr}");
        }
    }
}

//! Whether a replay was the recorded run again.

use trimaran_check::Intrinsic;
use trimaran_eval::{Divergence, Ending, Replay};

use crate::{RecordedEnding, Recording};

/// How a replay differs from the recorded run. Tri programs do the same everywhere, so this points
/// at the compiler, the machine, or a limit on stack or memory.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Difference {
    /// The program asked for something else.
    #[error("the program called `{}` where the recorded run called {}", name(*called), instead(*called, *recorded))]
    Call {
        /// What the replay asked for.
        called: Intrinsic,
        /// What the recorded run asked for.
        recorded: Intrinsic,
    },
    /// The program asked for more.
    #[error("the program went on to call `{}` where the recorded run {recorded}", name(*called))]
    WentOn {
        /// What the replay asked for.
        called: Intrinsic,
        /// How the recorded run ended.
        recorded: RecordedEnding,
    },
    /// The program asked for less.
    #[error("the program ended where the recorded run went on to call `{}`", name(*.0))]
    EndedEarly(Intrinsic),
    /// The two ended in different ways.
    #[error("the program exited with {code}, but the recorded run {recorded}")]
    Ending {
        /// The replay's exit code.
        code: u8,
        /// How the recorded run ended.
        recorded: RecordedEnding,
    },
    /// They printed different things.
    #[error("the recorded run printed something else")]
    Output,
}

fn name(intrinsic: Intrinsic) -> &'static str {
    intrinsic.name().trim_start_matches("os_")
}

fn instead(called: Intrinsic, recorded: Intrinsic) -> String {
    if called == recorded {
        "it with other arguments".to_owned()
    } else {
        format!("`{}`", name(recorded))
    }
}

impl Recording {
    /// Holds a finished replay against this recording, and gives the exit code of both. A run that
    /// was killed is repeated as far as its recording goes.
    pub fn compare(&self, replay: &Replay, ending: &Ending) -> Result<u8, Difference> {
        let recorded = self.ending.clone();
        match (replay.divergence(), ending.exit_code(), &self.ending) {
            (
                Some(Divergence {
                    called,
                    recorded: Some(recorded),
                }),
                ..,
            ) => Err(Difference::Call { called, recorded }),
            (_, None, RecordedEnding::Killed { code, .. }) => Ok(*code),
            (divergence, None, _) => {
                let called = divergence.expect("only a divergence stops a replay").called;
                Err(Difference::WentOn { called, recorded })
            }
            (_, Some(code), _) if recorded != RecordedEnding::Exited(code) => {
                Err(Difference::Ending { code, recorded })
            }
            (_, Some(code), _) => match replay.left_over() {
                Some(call) => Err(Difference::EndedEarly(call)),
                None if self.printed.is_some_and(|it| it != replay.printed()) => {
                    Err(Difference::Output)
                }
                None => Ok(code),
            },
        }
    }
}

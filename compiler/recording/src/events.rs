//! The bytes that `recorder.c` sends.
//!
//! An event is five numbers in LEB128: its kind, the task, the task's count of calls, a digest and a
//! value. After `os_fetched` the value is a length, and that many bytes follow. Any other value is a
//! result, with its sign in the lowest bit.

use trimaran_check::Intrinsic;
use trimaran_eval::{Answer, Call};

use crate::RecordingError;

const START: u64 = 0;
/// Its digest is of all that the main task has printed.
const END: u64 = 1;
/// The kind of a call of the first of [`recorded_intrinsics`]. The others follow.
pub const FIRST_CALL: u64 = 2;

pub fn recorded_intrinsics() -> impl Iterator<Item = Intrinsic> {
    let all = Intrinsic::ALL.iter().copied();
    all.filter(|intrinsic| intrinsic.reaches_outside())
}

pub struct Events {
    pub calls: Vec<Call>,
    /// Nothing if the run was killed.
    pub printed: Option<u32>,
}

/// `names` are those of the intrinsics, as the recorder numbered them. An event that the end of the
/// run has cut short is left out, since the program never had its answer.
pub fn decode(mut bytes: &[u8], names: &[String]) -> Result<Events, RecordingError> {
    let known = |name: &String| recorded_intrinsics().find(|it| it.name() == name);
    let intrinsics: Vec<_> = names.iter().map(known).collect();
    if !matches!(five_numbers(&mut bytes), Some([START, ..])) {
        return Err(RecordingError::NeverStarted);
    }
    let (mut calls, mut printed) = (Vec::new(), None);
    while let Some([kind, task, position, digest, value]) = five_numbers(&mut bytes) {
        let digest = digest as u32;
        let intrinsic = match kind {
            START => return Err(RecordingError::TwoProcesses),
            END => {
                printed = (task == 0).then_some(digest);
                continue;
            }
            _ => intrinsics.get((kind - FIRST_CALL) as usize),
        };
        let intrinsic = intrinsic.ok_or(RecordingError::Damaged)?;
        let intrinsic = intrinsic.ok_or(RecordingError::OtherVersion)?;
        let answer = if intrinsic == Intrinsic::OsFetched {
            let Some(fetched) = bytes.split_off(..value as usize) else {
                break;
            };
            Answer::Bytes(fetched.to_vec())
        } else {
            Answer::Status((value >> 1).cast_signed() ^ -(value & 1).cast_signed())
        };
        calls.push(Call {
            task,
            position,
            intrinsic,
            digest,
            answer,
        });
    }
    Ok(Events { calls, printed })
}

fn five_numbers(bytes: &mut &[u8]) -> Option<[u64; 5]> {
    let (numbers, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(numbers)
}

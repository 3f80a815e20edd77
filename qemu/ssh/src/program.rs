//! The request that runs a program, and the answers to it.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use trimaran_process::{Command, Ending, Environment, Finished, Signal};

use crate::Error;
use crate::connection::Job;
use crate::frame::{self, Frame};

/// Longer than any run, and short enough for the agent's arithmetic.
const FOR_EVER: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// The command's paths are the other machine's. Without `stdin`, that is sent as it is read.
pub fn request(command: &Command) -> Result<Frame, Error> {
    let name = command.argv0.as_ref().unwrap_or(&command.program);
    let arguments = Vec::from_iter([name].into_iter().chain(&command.args).cloned());
    let variables = Vec::from_iter(
        variables(command)
            .into_iter()
            .map(|(name, value)| [name, value].join("=".as_ref())),
    );
    let mut words = arguments.iter().chain(&variables);
    if words.any(|word| word.as_bytes().contains(&0)) {
        return Err(Error::Nul);
    }
    let mut request = Frame::new(frame::RUN)
        .field(command.program.as_bytes())
        .field(command.dir.as_deref().unwrap_or_default().as_bytes())
        .field(command.stdin.as_deref().unwrap_or_default().as_bytes())
        .number(u8::from(command.merge_stderr))
        .number(command.stack.unwrap_or(0))
        .number(command.timeout.min(FOR_EVER).as_micros());
    for list in [arguments, variables] {
        request = request.number(list.len());
        for word in list {
            request = request.field(word.as_bytes());
        }
    }
    Ok(request)
}

/// Those that the command lists. Of two with one name, the later counts.
pub fn variables(command: &Command) -> Vec<(OsString, OsString)> {
    let Environment::Only(listed) = &command.environment else {
        return Vec::new();
    };
    Vec::from_iter(std::collections::BTreeMap::from_iter(listed.clone()))
}

/// Waits for the program's end, or until it has printed too much.
pub fn collect(job: &Job, command: &Command) -> Result<Finished, Error> {
    let started = std::time::Instant::now();
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let (ending, elapsed) = loop {
        let mut answer = job.receive_unless_interrupted()?;
        let receipt = Frame::new(frame::RECEIVED).number(answer.body.len());
        match answer.kind {
            frame::STDOUT => stdout.append(&mut answer.body),
            frame::STDERR => stderr.append(&mut answer.body),
            _ => {
                let unreadable = || job.refusal(format!("it answered {:?}", answer.text()));
                break ending(&answer, command.timeout).ok_or_else(unreadable)?;
            }
        }
        if stdout.len() + stderr.len() > command.output_limit {
            break (Ending::OutputLimit(command.output_limit), started.elapsed());
        }
        job.send(receipt)?;
    };
    Ok(Finished {
        ending,
        stdout,
        stderr,
        elapsed,
    })
}

/// How the program ended, and how long it took.
pub fn ending(done: &Frame, timeout: Duration) -> Option<(Ending, Duration)> {
    let [how, number, name, elapsed] = done.fields();
    let number = i32::try_from(frame::number(number)?).ok()?;
    let ending = match how {
        b"exit" => Ending::Exited(number),
        b"signal" => {
            let named = Signal::named(&String::from_utf8_lossy(name));
            Ending::Signalled(named.unwrap_or(Signal(number)))
        }
        b"timeout" => Ending::TimedOut(timeout),
        _ => return None,
    };
    let elapsed = Duration::from_micros(frame::number(elapsed)?.try_into().ok()?);
    Some((ending, elapsed))
}

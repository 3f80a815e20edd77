//! Child processes. A stream that one inherits is the interpreter's own.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use rustix::event::PollFlags;
use trimaran_check::{Intrinsic, OsError};

use super::errors::Outcome;
use super::files::path;
use super::handles::{Native, Resource};
use super::{Os, lock};
use crate::value::{Value, ill_typed};

/// Added to the number of the signal that ended a child.
const SIGNALLED: i64 = 1 << 32;

/// The flag of `os_process_spawn` that follows those of the streams.
const CLEARS_VARIABLES: i64 = 1 << 6;

impl Os<'_> {
    pub(super) fn on_child(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Outcome {
        use Intrinsic::*;
        match (intrinsic, arguments) {
            (OsProcessSpawn, [words, changes, folder, flags]) => {
                let mut command = self.command(words, changes, flags.as_int());
                if !folder.as_bytes().is_empty() {
                    command.current_dir(path(folder));
                }
                self.flush_for_now();
                self.adopt(command.spawn()?)
            }
            (OsProcessWait, [child, blocks]) if blocks.as_bool() => {
                self.patiently(child.as_int(), PollFlags::IN, try_to_reap)
            }
            (OsProcessWait, [child, _]) => {
                let mut handles = lock(&self.shared.handles);
                handles.read_outputs(child.as_int())?;
                Ok(try_to_reap(handles.get(child.as_int())?)?.ok_or(OsError::TimedOut)?)
            }
            (OsProcessKill, [child]) => {
                child_in(lock(&self.shared.handles).get(child.as_int())?).kill()?;
                Ok(0)
            }
            _ => ill_typed(),
        }
    }

    fn command(&self, words: &Value, changes: &Value, flags: i64) -> Command {
        let mut words = listed(words).map(OsStr::from_bytes);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).env_clear();
        if flags & CLEARS_VARIABLES == 0 {
            command.envs(self.shared.variables.iter().cloned());
        }
        for change in listed(changes) {
            let mut parts = change
                .splitn(2, |&byte| byte == b'=')
                .map(OsStr::from_bytes);
            let name = parts.next().unwrap_or_default();
            match parts.next() {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let stdio = |stream: i64| match (flags >> (2 * stream)) & 3 {
            0 => Stdio::inherit(),
            1 => Stdio::piped(),
            _ => Stdio::null(),
        };
        command.stdin(stdio(0)).stdout(stdio(1)).stderr(stdio(2));
        command
    }

    /// Gives handles to a child and its pipes.
    fn adopt(&mut self, mut child: Child) -> Outcome {
        let pipes = [
            child.stdin.take().map(OwnedFd::from),
            child.stdout.take().map(OwnedFd::from),
            child.stderr.take().map(OwnedFd::from),
        ];
        let mut words = [0, 0, 0, 0, child.id().into()];
        let mut handles = lock(&self.shared.handles);
        for (stream, pipe) in pipes.into_iter().enumerate() {
            let Some(pipe) = pipe else { continue };
            rustix::io::ioctl_fionbio(&pipe, true).map_err(io::Error::from)?;
            words[stream] = handles.add(Resource {
                can_read: stream != 0,
                can_write: stream == 0,
                ..Resource::new(Native::Pipe(Arc::new(File::from(pipe))))
            });
        }
        words[3] = handles.add(Resource {
            child: Some(child),
            ..Resource::new(Native::Ended)
        });
        for &handle in &words[..4] {
            if let Ok(resource) = handles.get(handle) {
                resource.outputs = words[1..3].to_vec();
            }
        }
        drop(handles);
        self.fetch_words(&words);
        Ok(0)
    }
}

/// The items of a list in which a NUL follows each.
fn listed(list: &Value) -> impl Iterator<Item = &[u8]> {
    let items = list.as_bytes().split_inclusive(|&byte| byte == 0);
    items.map(|item| &item[..item.len() - 1])
}

fn child_in(resource: &mut Resource) -> &mut Child {
    resource.child.as_mut().unwrap_or_else(|| ill_typed())
}

fn try_to_reap(resource: &mut Resource) -> Outcome<Option<i64>> {
    let status = child_in(resource).try_wait()?;
    Ok(status.map(|status| match status.signal() {
        Some(signal) => SIGNALLED + i64::from(signal),
        None => status.code().unwrap_or_default().into(),
    }))
}

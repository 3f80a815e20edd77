//! Reading and writing files, pipes and sockets. Writes are not buffered.

use std::io::{Read, Seek, Write};
use std::time::Duration;

use rustix::event::PollFlags;
use trimaran_check::{Intrinsic, OsError};

use super::errors::Outcome;
use super::handles::{Native, Resource};
use super::{Os, lock, unless_blocked};
use crate::value::{Value, ill_typed};

/// How far a read looks ahead, as in compiled code.
const PIECE_SIZE: usize = 32 * 1024;

/// What a device that is ready to be written takes without blocking.
const CERTAIN_ROOM: usize = 512;

/// What a read asks for.
#[derive(Clone, Copy)]
struct Wanted {
    least: usize,
    most: usize,
    is_line: bool,
}

enum Progress {
    Done(Vec<u8>),
    Closer,
}

impl Os<'_> {
    pub(super) fn on_stream(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Outcome {
        use Intrinsic::*;
        let handle = arguments[0].as_int();
        match (intrinsic, &arguments[1..]) {
            (OsStreamRead, [least, most, is_line]) => {
                let wanted = Wanted {
                    least: least.as_int() as usize,
                    most: most.as_int() as usize,
                    is_line: is_line.as_bool(),
                };
                self.fetched = self.read(handle, wanted)?;
            }
            (OsStreamWrite, [bytes]) => self.write(handle, bytes.as_bytes())?,
            (OsStreamFlush, []) => _ = lock(&self.shared.handles).get(handle)?,
            (OsStreamSetTimeout, [nanoseconds]) => {
                let timeout = Duration::from_nanos(nanoseconds.as_int() as u64);
                lock(&self.shared.handles).get(handle)?.timeout =
                    Some(timeout).filter(|it| !it.is_zero());
            }
            (OsStreamClose, []) => _ = lock(&self.shared.handles).remove(handle)?,
            _ => ill_typed(),
        }
        Ok(0)
    }

    fn read(&mut self, handle: i64, wanted: Wanted) -> Outcome<Vec<u8>> {
        loop {
            let progress = self.patiently(handle, PollFlags::IN, |it| it.try_to_read(wanted))?;
            if let Progress::Done(bytes) = progress {
                return Ok(bytes);
            }
        }
    }

    fn write(&mut self, handle: i64, mut bytes: &[u8]) -> Outcome<()> {
        loop {
            let written = self.patiently(handle, PollFlags::OUT, |it| it.try_to_write(bytes))?;
            bytes = &bytes[written..];
            if bytes.is_empty() {
                return Ok(());
            }
        }
    }
}

impl Resource {
    fn try_to_read(&mut self, wanted: Wanted) -> Outcome<Option<Progress>> {
        if !self.can_read {
            return Err(OsError::PermissionDenied.into());
        }
        let line = wanted.is_line.then(|| self.line_size()).flatten();
        let size = line.unwrap_or(self.unread.len());
        let enough = match self.native {
            Native::RegularFile(_) => wanted.most,
            _ => wanted.least,
        };
        if line.is_none() && size < enough {
            match self.read_piece()? {
                None => return Ok(None),
                Some(0) => {}
                Some(_) => return Ok(Some(Progress::Closer)),
            }
        }
        self.searched = 0;
        let bytes = self.unread.drain(..size.min(wanted.most));
        Ok(Some(Progress::Done(bytes.collect())))
    }

    /// Of the first line with its end, if that has come.
    fn line_size(&mut self) -> Option<usize> {
        let mut rest = self.unread.range(self.searched..);
        let Some(offset) = rest.position(|&byte| byte == b'\n') else {
            self.searched = self.unread.len();
            return None;
        };
        Some(self.searched + offset + 1)
    }

    /// Gives how many bytes it has added to those that are unread.
    pub fn read_piece(&mut self) -> Outcome<Option<usize>> {
        let mut piece = [0; PIECE_SIZE];
        let read = match &self.native {
            Native::Device(_) if !self.native.is_ready(PollFlags::IN) => return Ok(None),
            Native::RegularFile(file) | Native::Device(file) | Native::Pipe(file) => {
                file.as_ref().read(&mut piece)
            }
            Native::Socket(socket) => socket.as_ref().read(&mut piece),
            Native::Ended | Native::Listener(_) => Ok(0),
        };
        let size = unless_blocked(read)?;
        if size == Some(0) && matches!(self.native, Native::Pipe(_)) {
            self.native = Native::Ended;
        }
        self.unread.extend(&piece[..size.unwrap_or(0)]);
        Ok(size)
    }

    fn try_to_write(&mut self, bytes: &[u8]) -> Outcome<Option<usize>> {
        if !self.can_write {
            return Err(OsError::PermissionDenied.into());
        }
        if bytes.is_empty() {
            return Ok(Some(0));
        }
        self.forget_unread()?;
        unless_blocked(match &self.native {
            Native::Device(_) if !self.native.is_ready(PollFlags::OUT) => return Ok(None),
            Native::Device(file) => file.as_ref().write(&bytes[..bytes.len().min(CERTAIN_ROOM)]),
            Native::RegularFile(file) | Native::Pipe(file) => file.as_ref().write(bytes),
            Native::Socket(socket) => socket.as_ref().write(bytes),
            Native::Ended | Native::Listener(_) => ill_typed(),
        })
    }

    /// Moves a regular file back to where the program has read to.
    pub fn forget_unread(&mut self) -> Outcome<()> {
        if let Native::RegularFile(file) = &self.native
            && !self.unread.is_empty()
        {
            file.as_ref().seek_relative(-(self.unread.len() as i64))?;
            self.unread.clear();
            self.searched = 0;
        }
        Ok(())
    }
}

//! The `os_…` intrinsics.

mod children;
mod errors;
mod files;
mod handles;
mod replay;
mod streams;
mod tcp;

use std::env;
use std::ffi::OsString;
use std::io::{self, BufRead, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use trimaran_check::{Intrinsic, OsError};

use self::errors::{Failure, Outcome};
use self::handles::Handles;
use self::replay::Cursor;
pub use self::replay::{Answer, Call, Divergence, Replay};
use crate::World;
use crate::value::{Value, ill_typed};

/// One task's view of the system.
pub struct Os<'w> {
    /// Only the main task has them.
    streams: Option<StandardStreams<'w>>,
    shared: Arc<Shared>,
    fetched: Vec<u8>,
    /// In a replay, where the answers come from.
    cursor: Option<Cursor>,
}

struct StandardStreams<'w> {
    stdin: &'w mut (dyn BufRead + Send),
    stdout: &'w mut (dyn Write + Send),
    stderr: &'w mut (dyn Write + Send),
}

/// What all of a program's tasks have in common.
struct Shared {
    arguments: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    started: Instant,
    handles: Mutex<Handles>,
}

impl<'w> Os<'w> {
    pub fn new(world: World<'w>) -> Self {
        Os {
            streams: Some(StandardStreams {
                stdin: world.stdin,
                stdout: world.stdout,
                stderr: world.stderr,
            }),
            shared: Arc::new(Shared {
                arguments: world.arguments,
                variables: world.variables,
                started: Instant::now(),
                handles: Mutex::default(),
            }),
            fetched: Vec::new(),
            cursor: None,
        }
    }

    /// The view of the task that has this id.
    pub fn for_task(&self, id: u64) -> Os<'static> {
        Os {
            streams: None,
            shared: self.shared.clone(),
            fetched: Vec::new(),
            cursor: self.cursor.as_ref().map(|cursor| cursor.for_task(id)),
        }
    }

    /// Really asks the system, even in a replay.
    pub fn call(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        if intrinsic == Intrinsic::OsFetched {
            return Value::from(std::mem::take(&mut self.fetched));
        }
        let outcome = self.attempt(intrinsic, arguments);
        Value::Int(outcome.unwrap_or_else(|Failure(error)| error as i64))
    }

    fn attempt(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Outcome {
        use Intrinsic::*;
        match (intrinsic, arguments) {
            (OsPrint, [bytes]) => self.streams().stdout.write_all(bytes.as_bytes())?,
            (OsPrintError, [bytes]) => self.print_error(bytes.as_bytes())?,
            (OsFlush, []) => self.flush()?,
            (OsReadLine, []) => {
                self.flush_for_now();
                let mut line = Vec::new();
                self.streams().stdin.read_until(b'\n', &mut line)?;
                self.fetched = line;
            }
            (OsReadAll, []) => {
                self.flush_for_now();
                let mut rest = Vec::new();
                self.streams().stdin.read_to_end(&mut rest)?;
                self.fetched = rest;
            }
            (OsArgument, [index]) => {
                let argument = self.shared.arguments.get(index.as_int() as usize);
                self.fetched = argument.ok_or(OsError::NotFound)?.as_bytes().to_vec();
            }
            (OsVariable, [name]) => {
                let mut variables = self.shared.variables.iter();
                let found = variables.find(|(it, _)| it.as_bytes() == name.as_bytes());
                self.fetched = found.ok_or(OsError::NotFound)?.1.as_bytes().to_vec();
            }
            (OsWallClock, []) => {
                let since_1970 = SystemTime::UNIX_EPOCH.elapsed();
                return Ok(since_1970.map_err(|_| OsError::Other)?.as_nanos() as i64);
            }
            (OsSteadyClock, []) => return Ok(self.shared.started.elapsed().as_nanos() as i64),
            (OsSleep, [nanoseconds]) => {
                self.flush_for_now();
                std::thread::sleep(Duration::from_nanos(nanoseconds.as_int().max(0) as u64));
            }
            (OsArch, []) => self.fetched = env::consts::ARCH.into(),
            (OsName, []) => self.fetched = env::consts::OS.into(),
            _ => return self.use_facility(intrinsic, arguments),
        }
        Ok(0)
    }

    fn use_facility(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Outcome {
        match intrinsic.name().split('_').nth(1) {
            Some("stream") => self.on_stream(intrinsic, arguments),
            Some("process") => self.on_child(intrinsic, arguments),
            Some("tcp") => self.on_socket(intrinsic, arguments),
            Some(_) => self.on_path(intrinsic, arguments),
            None => ill_typed(),
        }
    }

    fn streams(&mut self) -> &mut StandardStreams<'w> {
        let streams = self.streams.as_mut();
        streams.expect("only the main task uses the standard streams")
    }

    fn fetch_words(&mut self, words: &[i64]) {
        self.fetched = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    }

    pub fn print_error(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.flush_for_now();
        self.streams().stderr.write_all(bytes)
    }

    /// A stdout that fails here fails again at the next write or at the end, and is reported then.
    fn flush_for_now(&mut self) {
        if let Some(streams) = &mut self.streams {
            let _ = streams.stdout.flush();
        }
    }

    pub fn flush(&mut self) -> Result<(), OsError> {
        let flushed = self.streams().stdout.flush();
        flushed.map_err(|error| Failure::from(error).0)
    }
}

/// A panic of the interpreter's own is reported by the thread that had it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives nothing if the call would have had to wait.
fn unless_blocked<T>(result: io::Result<T>) -> Outcome<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
            Ok(None)
        }
        other => Ok(Some(other?)),
    }
}

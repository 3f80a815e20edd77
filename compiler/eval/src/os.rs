//! The `os_…` intrinsics.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs};

use trimaran_check::{Intrinsic, OsError};

use crate::World;
use crate::value::{Value, ill_typed};

pub struct Os<'w> {
    world: World<'w>,
    fetched: Vec<u8>,
    started: Instant,
}

impl<'w> Os<'w> {
    pub fn new(world: World<'w>) -> Self {
        Os {
            world,
            fetched: Vec::new(),
            started: Instant::now(),
        }
    }

    pub fn call(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        match intrinsic {
            Intrinsic::OsFetched => Value::from(self.fetched.clone()),
            _ => Value::Int(
                self.attempt(intrinsic, arguments)
                    .unwrap_or_else(|it| code(&it) as i64),
            ),
        }
    }

    fn attempt(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> io::Result<i64> {
        use Intrinsic::*;
        match (intrinsic, arguments) {
            (OsPrint, [bytes]) => self.world.stdout.write_all(bytes.as_bytes())?,
            (OsPrintError, [bytes]) => self.print_error(bytes.as_bytes())?,
            (OsFlush, []) => self.world.stdout.flush()?,
            (OsReadLine, []) => {
                self.fetched.clear();
                self.flush_for_now();
                self.world.stdin.read_until(b'\n', &mut self.fetched)?;
            }
            (OsReadAll, []) => {
                self.fetched.clear();
                self.flush_for_now();
                self.world.stdin.read_to_end(&mut self.fetched)?;
            }
            (OsReadFile, [file]) => self.fetched = fs::read(path(file))?,
            (OsWriteFile, [file, bytes, append]) => {
                let mut options = fs::File::options();
                options
                    .create(true)
                    .write(true)
                    .append(append.as_bool())
                    .truncate(!append.as_bool());
                options.open(path(file))?.write_all(bytes.as_bytes())?;
            }
            (OsRemoveFile, [file]) => fs::remove_file(path(file))?,
            (OsRename, [from, to]) => fs::rename(path(from), path(to))?,
            (OsCreateDir, [folder]) => fs::create_dir(path(folder))?,
            (OsRemoveDir, [folder]) => fs::remove_dir(path(folder))?,
            (OsReadDir, [folder]) => {
                self.fetched.clear();
                for entry in fs::read_dir(path(folder))? {
                    self.fetched
                        .extend(entry?.file_name().as_bytes().iter().chain(b"\0"));
                }
            }
            (OsIsDir, [file]) => return Ok(fs::metadata(path(file))?.is_dir().into()),
            (OsArgument, [index]) => {
                let argument = self.world.arguments.get(index.as_int() as usize);
                self.fetched = argument.ok_or(ErrorKind::NotFound)?.as_bytes().to_vec();
            }
            (OsVariable, [name]) => {
                let mut variables = self.world.variables.iter();
                let found = variables.find(|(it, _)| it.as_bytes() == name.as_bytes());
                self.fetched = found.ok_or(ErrorKind::NotFound)?.1.as_bytes().to_vec();
            }
            (OsWallClock, []) => {
                return Ok(SystemTime::UNIX_EPOCH
                    .elapsed()
                    .map_err(io::Error::other)?
                    .as_nanos() as i64);
            }
            (OsSteadyClock, []) => return Ok(self.started.elapsed().as_nanos() as i64),
            (OsSleep, [nanoseconds]) => {
                self.flush_for_now();
                std::thread::sleep(Duration::from_nanos(nanoseconds.as_int().max(0) as u64));
            }
            (OsArch, []) => self.fetched = env::consts::ARCH.into(),
            (OsName, []) => self.fetched = env::consts::OS.into(),
            _ => ill_typed(),
        }
        Ok(0)
    }

    pub fn print_error(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.flush_for_now();
        self.world.stderr.write_all(bytes)
    }

    /// A stdout that fails here fails again at the next write or at the end, and is reported then.
    fn flush_for_now(&mut self) {
        let _ = self.world.stdout.flush();
    }

    pub fn flush(&mut self) -> Result<(), OsError> {
        self.world.stdout.flush().map_err(|error| code(&error))
    }
}

fn path(value: &Value) -> &Path {
    Path::new(OsStr::from_bytes(value.as_bytes()))
}

fn code(error: &io::Error) -> OsError {
    match error.kind() {
        ErrorKind::NotFound => OsError::NotFound,
        ErrorKind::PermissionDenied => OsError::PermissionDenied,
        ErrorKind::AlreadyExists => OsError::AlreadyExists,
        ErrorKind::IsADirectory => OsError::IsADirectory,
        ErrorKind::NotADirectory => OsError::NotADirectory,
        ErrorKind::DirectoryNotEmpty => OsError::DirectoryNotEmpty,
        ErrorKind::InvalidInput => OsError::InvalidInput,
        ErrorKind::BrokenPipe => OsError::BrokenPipe,
        ErrorKind::StorageFull => OsError::StorageFull,
        _ => OsError::Other,
    }
}

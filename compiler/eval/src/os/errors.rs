//! From the host's errors to those that are the same on every system.

use std::io::{self, ErrorKind};

use rustix::io::Errno;
use trimaran_check::OsError;

/// What an intrinsic gives, or how it fails.
pub type Outcome<T = i64> = Result<T, Failure>;

/// An [`OsError`] that `?` can make of the host's errors.
pub struct Failure(pub OsError);

impl From<OsError> for Failure {
    fn from(error: OsError) -> Failure {
        Failure(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure(match (error.kind(), Errno::from_io_error(&error)) {
            (ErrorKind::NotFound, _) => OsError::NotFound,
            (ErrorKind::PermissionDenied, _) => OsError::PermissionDenied,
            (ErrorKind::AlreadyExists, _) => OsError::AlreadyExists,
            (ErrorKind::IsADirectory, _) => OsError::IsADirectory,
            (ErrorKind::NotADirectory, _) => OsError::NotADirectory,
            (ErrorKind::DirectoryNotEmpty, _) => OsError::DirectoryNotEmpty,
            (ErrorKind::InvalidInput, _) => OsError::InvalidInput,
            (ErrorKind::BrokenPipe, _) => OsError::BrokenPipe,
            (ErrorKind::StorageFull, _) => OsError::StorageFull,
            (ErrorKind::TimedOut, _) => OsError::TimedOut,
            (ErrorKind::Unsupported | ErrorKind::NotSeekable, _) => OsError::Unsupported,
            (ErrorKind::CrossesDevices, _) => OsError::CrossesDevices,
            (ErrorKind::ConnectionRefused, _) => OsError::ConnectionRefused,
            (ErrorKind::AddrInUse, _) => OsError::AddrInUse,
            (ErrorKind::AddrNotAvailable, _) => OsError::AddrNotAvailable,
            (_, Some(Errno::CONNRESET | Errno::CONNABORTED | Errno::NOTCONN)) => {
                OsError::ConnectionReset
            }
            (_, Some(Errno::ILSEQ)) => OsError::InvalidData,
            (_, Some(Errno::LOOP)) => OsError::FilesystemLoop,
            (_, Some(Errno::MFILE | Errno::NFILE)) => OsError::TooManyOpenFiles,
            _ => OsError::Other,
        })
    }
}

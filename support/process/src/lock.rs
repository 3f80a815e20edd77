//! Lets processes take turns.

use std::fs::{File, TryLockError};
use std::time::Duration;

use crate::{Error, interrupted};

/// Waits for the lock on `file`, which is held until it is closed. Only Ctrl-C is an error: on a
/// file system without locks, going ahead is the best that can be done.
pub fn wait_for_lock(file: &File) -> Result<(), Error> {
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if interrupted() {
            return Err(Error::Interrupted);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

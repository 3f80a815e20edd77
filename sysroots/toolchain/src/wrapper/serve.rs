//! One call of a wrapper, from its arguments to its exit code.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, process};

use trimaran_cache::Cache;
use trimaran_context::{BuildContext, Checkout};
use trimaran_process::{Command, Ending, Signal, Supervisors};

use super::call::{Call, Goal};
use super::{Settings, USED};
use crate::{Error, Toolchain};

/// The caller decides how long a step may take.
pub const NO_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);

/// Does what a wrapper was called for, and gives its exit code. `words` follow [`WRAPPER`](super::WRAPPER).
pub fn serve_wrapper(words: impl Iterator<Item = OsString>, supervisors: Supervisors) -> i32 {
    match serve(words, supervisors) {
        Ok(()) => 0,
        Err(Error::Failed { ending, log }) => {
            say(&log);
            match ending {
                Ending::Exited(code) => code,
                Ending::Signalled(Signal(number)) => 128 + number,
                _ => 1,
            }
        }
        Err(error) => {
            say(&format!("trimaran: error: {error}\n"));
            1
        }
    }
}

fn serve(mut words: impl Iterator<Item = OsString>, supervisors: Supervisors) -> Result<(), Error> {
    let settings = words.next().unwrap_or_default();
    let toolchain = open(settings.as_ref(), supervisors)?;
    let is_cxx = words.next().is_some_and(|name| name == "c++");
    let words: Result<_, _> = words.map(OsString::into_string).collect();
    let words = words.map_err(|word| Error::Toolchain(format!("{} is not UTF-8", word.display())));
    let call = Call::read(words?, is_cxx, &toolchain.target)?;
    if call.goal != Goal::Text {
        let _ = fs::write(Path::new(&settings).with_file_name(USED), "");
    }
    let served = match call.goal {
        Goal::Text => toolchain.serve_text(&call),
        Goal::Objects => toolchain.serve_objects(&call),
        Goal::Program => toolchain.serve_program(&call),
    };
    // The run that wrote the wrapper evicts. This only adds to the count that it goes by.
    toolchain.context.cache.count_additions();
    served
}

fn open(file: &Path, supervisors: Supervisors) -> Result<Toolchain, Error> {
    let settings = fs::read(file).ok();
    let settings = settings.and_then(|bytes| postcard::from_bytes::<Settings>(&bytes).ok());
    let mut settings = settings.ok_or_else(|| {
        let file = file.display();
        Error::Toolchain(format!(
            "cannot read {file}: run the build through Trimaran again"
        ))
    })?;
    let gone = |error| Error::Toolchain(format!("cannot read the current folder: {error}"));
    let checkout = Checkout {
        root: settings.root,
        here: env::current_dir().map_err(gone)?,
    };
    let cache = settings
        .cache
        .map_or(Cache::disabled(), |it| Cache::at(&it));
    let context = BuildContext::for_call(checkout, supervisors, cache);
    let mut programs = settings.programs.iter();
    let is_current = programs.all(|(path, was)| context.files.digest(path).ok() == Some(*was));
    settings.driver.identity.take_if(|_| !is_current);
    let (context, driver) = (Arc::new(context), Arc::new(settings.driver));
    Ok(Toolchain {
        linker_script: settings.linker_script,
        calling_run: Some(settings.run),
        ..Toolchain::new(context, settings.target, driver, settings.sysroot, false)
    })
}

/// Runs the driver with the caller's own streams and variables.
pub fn pass_on(command: &Command) -> Result<(), Error> {
    let status = process::Command::new(&command.program)
        .args(&command.args)
        .status();
    let status = status.map_err(|error| {
        Error::Toolchain(format!(
            "cannot run `{}`: {error}",
            command.program.display()
        ))
    })?;
    if status.success() {
        return Ok(());
    }
    Err(Error::Failed {
        ending: status.into(),
        log: String::new(),
    })
}

pub fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes a new file, as a linker does: the old one may be running, or have other names.
pub fn write_output(path: &str, bytes: &[u8], mode: u32) -> Result<(), Error> {
    let written = if path == "-" {
        io::stdout()
            .write_all(bytes)
            .and_then(|()| io::stdout().flush())
    } else {
        if fs::symlink_metadata(path).is_ok_and(|old| old.is_file()) {
            let _ = fs::remove_file(path);
        }
        let mut options = fs::File::options();
        let file = options
            .write(true)
            .create(true)
            .truncate(true)
            .mode(mode)
            .open(path);
        file.and_then(|mut file| file.write_all(bytes))
    };
    written.map_err(|error| Error::Toolchain(format!("cannot write {path}: {error}")))
}

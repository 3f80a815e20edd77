//! Runs a driver's line with the lld that is built in, which saves starting a linker.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use object::{Object, ObjectSection};
use trimaran_process::shell_line;
use trimaran_worker::Link;

use crate::Toolchain;

impl Toolchain {
    /// The program and lld's warnings. Nothing if `words` do not start `ld.lld`, or it failed.
    pub(super) fn link_built_in(
        &self,
        words: &[OsString],
        signature: Option<String>,
        folder: &Path,
        timeout: Duration,
    ) -> Option<(Vec<u8>, String)> {
        let linkers = self.context.linkers.as_ref()?;
        // zig has its lld as a subcommand.
        let is_lld = |word: &OsString| Path::new(word).ends_with("ld.lld");
        let arguments = &words[words.iter().take(2).position(is_lld)? + 1..];
        let step = || format!("# built-in lld: {}", shell_line(arguments));
        self.context.supervisors.announce(step);
        let link = Link {
            folder: self.context.root.clone().into(),
            arguments: arguments.to_vec(),
            signature,
        };
        let warnings = linkers.link(&link, timeout)?;
        Some((self.take_output(folder).ok()?, warnings))
    }
}

/// The name that lld left in a program.
pub(super) fn signature(program: &[u8]) -> Option<String> {
    let file = object::File::parse(program).ok()?;
    let comment = String::from_utf8_lossy(file.section_by_name(".comment")?.data().ok()?);
    let mut entries = comment.split('\0');
    let signature = entries.find(|entry| entry.starts_with("Linker: "));
    signature.map(str::to_owned)
}

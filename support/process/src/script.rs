//! Why a script that is there cannot be started.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Command;

/// Linux reads no more than this of a script's first line.
const FIRST_LINE_BYTES: u64 = 256;

/// What is wrong with the first line of a command's script. The system says only that some file is
/// missing, which reads as if that were the script.
pub(crate) fn fault_of_first_line(command: &Command) -> Option<String> {
    let script = Path::new(command.dir.as_deref().unwrap_or_default()).join(&command.program);
    if !command.program.as_encoded_bytes().contains(&b'/') || !script.is_file() {
        return None;
    }
    let mut start = Vec::new();
    let mut file = File::open(script).ok()?.take(FIRST_LINE_BYTES);
    file.read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let mut words = start.split('\n').next()?.split([' ', '\t']);
    let interpreter = words.find(|word| !word.is_empty())?;
    if interpreter.ends_with('\r') {
        return Some("its `#!` line ends in CRLF. Save it with LF line endings".into());
    }
    let is_missing = !Path::new(interpreter).exists();
    is_missing.then(|| format!("its interpreter {interpreter} is missing"))
}

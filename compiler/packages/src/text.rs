//! Reads a manifest or a lock file, and names files in messages.

use std::path::Path;
use std::{env, fs};

use trimaran_files::paths;
use trimaran_toml::Error;

/// Real manifests are a thousand times smaller.
const MOST_BYTES: u64 = 4 << 20;

/// The text of a TOML file.
pub fn read(file: &Path) -> Result<String, Error> {
    let unreadable =
        |cause: &dyn ToString| Error::unreadable(shown(file).as_ref(), cause.to_string());
    let metadata = fs::metadata(file).map_err(|error| unreadable(&error))?;
    if !metadata.is_file() {
        return Err(unreadable(&"it is not a regular file"));
    }
    if metadata.len() > MOST_BYTES {
        return Err(unreadable(&"it is larger than 4 MiB"));
    }
    let bytes = fs::read(file).map_err(|error| unreadable(&error))?;
    String::from_utf8(bytes).map_err(|error| {
        let readable = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = readable.split(|&byte| byte == b'\n').count();
        unreadable(&format!("line {line} is not UTF-8")).help("save it as UTF-8")
    })
}

/// An absolute path as seen from the current folder.
pub fn shown(path: &Path) -> String {
    let here = env::current_dir();
    let path = here.map_or(path.to_owned(), |here| paths::relative(&here, path));
    if path.as_os_str().is_empty() {
        ".".to_owned()
    } else {
        path.display().to_string()
    }
}

//! The one path by which the server knows a file.

use std::path::{Path, PathBuf};

use lsp_types::Url;

/// A document that is no file, such as a new one, is a lone file in a folder that does not exist.
pub fn of_uri(uri: &Url) -> PathBuf {
    match uri.to_file_path() {
        Ok(path) if uri.scheme() == "file" => in_real_folder(&path),
        _ => Path::new("/nonexistent").join(format!("{}.tri", uri.as_str().replace('/', "%2F"))),
    }
}

/// Follows the symbolic links among those of the folders that exist. The compiler knows a
/// dependency's files by such paths, and must recognise the editor's text of one.
pub fn in_real_folder(path: &Path) -> PathBuf {
    let real = path.ancestors().skip(1).find_map(|folder| {
        Some(
            folder
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(folder).ok()?),
        )
    });
    real.unwrap_or(path.to_owned())
}

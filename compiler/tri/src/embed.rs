//! Reads the files that `embed` names.

use std::path::Path;
use std::sync::Arc;

use trimaran_check::Files;
use trimaran_files::paths;
use trimaran_syntax::FileId;

use crate::load::{Loader, MAX_FILE_BYTES};
use crate::modules::read;

impl Files for Loader {
    fn embedded(&self, from: FileId, written: &str) -> Result<Arc<[u8]>, String> {
        let refusal =
            |cause: &dyn ToString| format!("cannot embed {written:?}: {}", cause.to_string());
        let origin = self.origin(from).expect("the library embeds nothing");
        let folder = origin
            .file
            .as_deref()
            .map_or(Path::new(""), paths::folder_of);
        // A `..` goes by the names, so that the file which is recorded is the one that is read.
        let path = paths::tidy(&folder.join(written));
        if origin.standing.is_dependency() {
            let package = &origin.package_folder;
            let leads_out = |real: std::path::PathBuf| !real.starts_with(package);
            if !path.starts_with(package) || path.canonicalize().is_ok_and(leads_out) {
                return Err(refusal(&"a dependency embeds only its own files"));
            }
        }
        let mut embedded = self.embedded.borrow_mut();
        let known = embedded.entry(path.clone()).or_default();
        if let Some(bytes) = known {
            return Ok(bytes.clone());
        }
        // Reading a pipe or a device might never end.
        if !path.metadata().map_err(|error| refusal(&error))?.is_file() {
            return Err(refusal(&"it is not a regular file"));
        }
        let bytes = read(&path).map_err(|error| refusal(&error))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(refusal(&format!(
                "it is larger than {} MiB",
                MAX_FILE_BYTES >> 20
            )));
        }
        Ok(known.insert(bytes.into()).clone())
    }
}

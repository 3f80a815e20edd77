//! Where Trimaran keeps things, after the XDG base directory specification.

use std::env;
use std::path::{self, PathBuf};

/// Holds the zig that `setup` installs, and registered sysroots.
pub fn data() -> Option<PathBuf> {
    base("XDG_DATA_HOME", ".local/share")
}

/// Holds the build cache, unless `TRIMARAN_CACHE` names another folder.
pub fn cache() -> Option<PathBuf> {
    match env::var_os("TRIMARAN_CACHE").filter(|value| !value.is_empty()) {
        Some(chosen) => path::absolute(chosen).ok(),
        None => base("XDG_CACHE_HOME", ".cache"),
    }
}

fn base(variable: &str, below_home: &str) -> Option<PathBuf> {
    let chosen = env::var_os(variable).map(PathBuf::from);
    let chosen = chosen.filter(|folder| folder.is_absolute());
    let base = chosen.or_else(|| Some(env::home_dir()?.join(below_home)))?;
    Some(base.join("trimaran"))
}

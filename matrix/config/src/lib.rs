//! `trimaran.toml`, and the settings in a source's comments.
//!
//! This crate never knows how a program is built or run.

#![warn(missing_docs)]

mod choice;
mod commands;
mod comments;
mod exclude;
mod front_end;
mod near_miss;
mod patterns;
mod project;
mod release;
mod settings;
mod suite;
mod targets;
mod template;

use std::fs;
use std::path::{Path, PathBuf};

use trimaran_files::{Encoding, paths};
use trimaran_targets::Profile;

pub use choice::{TargetChoice, TargetOptions, TargetTable};
pub use commands::{Compared, Reference, anchored};
pub use comments::{first_setting, layers_in};
pub use exclude::Exclude;
pub use front_end::{Emits, FrontEndCommand};
pub use patterns::{TargetPatterns, name_patterns};
pub use project::{Project, ProjectKind};
pub use release::{
    Destination, Include, Metadata, Release, ReleaseFormat, ReleaseProgram, ReleaseTarget, Smoke,
    SmokeTest,
};
pub use settings::*;
pub use suite::Suite;
pub use template::{RESULTS, Template, Tools, Values};
pub use trimaran_toml::{
    CONFIG_FILE as FILE_NAME, Document, Error, ErrorKind, Keys, Place, Placed, Table, check_label,
};

/// The largest config that is read. Real ones are far smaller, so a larger file is a mistake.
const MOST_BYTES: u64 = 16 << 20;

const SECTIONS: Keys = &[
    ("matrix", "{ targets = [\"aarch64\"] }"),
    ("target", "{ aarch64 = { cc = \"clang\" } }"),
    ("suite", "[{ name = \"exec\", cases = [\"tests/*.c\"] }]"),
    ("release", "{ name = \"hello\", version = \"1.2.0\" }"),
];

const MATRIX: Keys = &[
    ("targets", r#"["x86_64", "aarch64-linux-gnu"]"#),
    ("profiles", r#"["debug", "release"]"#),
    ("cc", r#""zig cc""#),
    ("exclude", r#"["vendor/*"]"#),
];

/// A project's `trimaran.toml`. With no such file, all but `root` is empty.
#[derive(Debug, Default)]
pub struct Config {
    /// The config's folder, or the current one if there is no config.
    pub root: PathBuf,
    /// The config's path, if there is one.
    pub file: Option<PathBuf>,
    /// The `targets` of `[matrix]`.
    pub targets: Option<Vec<TargetChoice>>,
    /// The `profiles` of `[matrix]`.
    pub profiles: Option<Vec<Profile>>,
    /// The `[target.NAME]` tables.
    pub table: TargetTable,
    /// Holds for every suite, and for cases that no suite names.
    pub exclude: Exclude,
    /// The `[[suite]]` tables, in the file's order.
    pub suites: Vec<Suite>,
    /// The `[release]` table.
    pub release: Option<Release>,
}

impl Config {
    /// Reads the config in `here` or the nearest one above it. Having none is fine.
    pub fn find(here: &Path) -> Result<Config, Error> {
        for folder in here.ancestors() {
            let exists = |name: &&str| folder.join(name).symlink_metadata().is_ok();
            let spellings = [FILE_NAME, "Trimaran.toml", "trimaran.TOML", "TRIMARAN.TOML"];
            if let Some(name) = spellings.into_iter().find(exists) {
                return Config::load(here, &folder.join(name));
            }
        }
        Ok(Config {
            root: here.to_owned(),
            ..Config::default()
        })
    }

    fn load(here: &Path, file: &Path) -> Result<Config, Error> {
        let shown = paths::relative(here, file);
        let unreadable = |error| Error::unreadable(&shown, error);
        if fs::metadata(file).map_err(unreadable)?.len() > MOST_BYTES {
            return Err(Error::unreadable(&shown, "a config may be at most 16 MiB"));
        }
        let bytes = fs::read(file).map_err(unreadable)?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let cause = match Encoding::of_mark(&bytes) {
                Some(Encoding::Utf8) | None => {
                    let lines = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n');
                    format!("line {} is not UTF-8", lines.count())
                }
                Some(encoding) => format!("it is {encoding}"),
            };
            Error::unreadable(&shown, cause).help("save it as UTF-8")
        })?;
        let config = Config::parse(&shown.to_string_lossy(), text, paths::folder_of(file))?;
        let file = Some(file.to_owned());
        Ok(Config { file, ..config })
    }

    fn parse(name: &str, text: &str, root: &Path) -> Result<Config, Error> {
        let document = Document::new(name, text);
        let top = document.table(&[SECTIONS])?;
        let mut config = Config {
            root: root.to_owned(),
            table: targets::read(&top, root)?,
            ..Config::default()
        };
        if let Some(matrix) = top.table("matrix", &[MATRIX])? {
            config.table.default_cc = targets::driver(&matrix, root)?;
            config.targets = targets::choices(&matrix, &config.table)?;
            config.exclude = Exclude::read(&matrix)?;
            config.profiles = settings::parse::profiles(&matrix)?;
        }
        config.suites = suite::read_all(&top, &config.table)?;
        config.release = release::read(&top, &config.table)?;
        Ok(config)
    }
}

#[cfg(test)]
mod tests;

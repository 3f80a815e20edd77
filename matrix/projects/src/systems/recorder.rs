//! Finds out how `cargo test` or `go test` would run each test program.
//!
//! Neither tool has a way to ask for that, but both can start their programs through another. They
//! are given a script that runs nothing, and notes the folder, the arguments and the variables.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use trimaran_process::{Command, Finished};
use trimaran_runners::Launch;

use crate::{Error, Site, Step, Test};

/// Shell code that notes the script's own start in a new folder, `$record`. The variables come from
/// the kernel, because a shell drops those that it has no name for.
pub const RECORD: &str = r#"set -e
record=$(mktemp -d "$TRIMARAN_RECORDS/XXXXXXXX")
printf '%s\0' "$(pwd -P)" "$@" >"$record/command"
cat /proc/$$/environ >"$record/variables""#;

/// Shell code that keeps the program of a record, which its tool is about to delete.
pub const KEEP_PROGRAM: &str = r#"cp "$1" "$record/program""#;

/// A private folder of records. It is removed when dropped, since variables may hold secrets.
pub struct Recorder {
    folder: PathBuf,
    /// The variables that were changed for the recording, each with what tests are to see.
    changed: BTreeMap<String, Option<String>>,
}

/// One start of a recording script.
#[derive(Clone)]
pub struct Record {
    folder: PathBuf,
    /// The working directory.
    pub dir: PathBuf,
    /// The script's arguments: the program, and then its own.
    pub words: Vec<String>,
    /// The variables that the build's tools have set or changed.
    pub env: Vec<(String, String)>,
}

impl Recorder {
    /// Starts with no records.
    pub fn new(site: &Site) -> Result<Recorder, Error> {
        let folder = site.build.join("records");
        make_empty(&folder)?;
        let changed = BTreeMap::from([("TRIMARAN_RECORDS".to_owned(), None)]);
        Ok(Recorder { folder, changed })
    }

    /// Where the records are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Lets the scripts below `command` record here.
    pub fn attach(&self, command: Command) -> Command {
        command.variables([("TRIMARAN_RECORDS", &self.folder)])
    }

    /// Sets a variable for `command` that the tests are not to inherit.
    pub fn set(&mut self, site: &Site, command: Command, name: &str, value: &str) -> Command {
        self.changed.insert(name.to_owned(), variable(site, name));
        command.variables([(name, value)])
    }

    /// All records so far, in the order of their folders and then of their words.
    pub fn records(&self) -> Result<Vec<Record>, Error> {
        let entries = fs::read_dir(&self.folder).map_err(|e| Error::file(&self.folder, e))?;
        let folders = entries.flatten().map(|entry| entry.path());
        let records = folders.filter(|it| it.is_dir()).map(|it| self.read(it));
        let mut records = records.collect::<Result<Vec<_>, _>>()?;
        records.sort_by(|a, b| (&a.dir, &a.words).cmp(&(&b.dir, &b.words)));
        Ok(records)
    }

    /// The record in `folder`.
    pub fn read(&self, folder: PathBuf) -> Result<Record, Error> {
        let strings = |name: &str| {
            let path = folder.join(name);
            let bytes = fs::read(&path).map_err(|error| Error::file(&path, error))?;
            let text = String::from_utf8_lossy(&bytes);
            Ok::<_, Error>(Vec::from_iter(
                text.split_terminator('\0').map(String::from),
            ))
        };
        let command = strings("command")?;
        let [dir, _, ..] = &command[..] else {
            return Err(Error::file(&folder, "the record names no program"));
        };
        let mut env = BTreeMap::new();
        for pair in strings("variables")? {
            let (name, value) = pair.split_once('=').unwrap_or((&pair, ""));
            let value = self
                .changed
                .get(name)
                .cloned()
                .unwrap_or(Some(value.into()));
            if let Some(value) = value.filter(|value| !is_callers(name, value)) {
                env.insert(name.to_owned(), value);
            }
        }
        Ok(Record {
            dir: dir.into(),
            words: command[1..].to_vec(),
            env: env.into_iter().collect(),
            folder,
        })
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// Whether a variable merely came down from the caller. A caller that Cargo started has variables
/// about its own package, which may happen to equal those about this one.
fn is_callers(name: &str, value: &str) -> bool {
    let is_cargos = name == "CARGO" || name.starts_with("CARGO_PKG_");
    let is_equal = std::env::var_os(name).is_some_and(|own| own.to_string_lossy() == value);
    is_equal && !is_cargos
}

impl Record {
    /// Moves the program that [`KEEP_PROGRAM`] kept to `path`, and makes that the one to run.
    pub fn move_program(&mut self, path: &Path) -> Result<(), Error> {
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::rename(self.folder.join("program"), path))
            .map_err(|error| Error::file(path, error))?;
        self.words[0] = path.display().to_string();
        Ok(())
    }

    /// The value of one of its variables.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let (_, value) = self.env.iter().find(|(own, _)| own == name)?;
        Some(value)
    }

    /// A test that runs as recorded, with more arguments.
    pub fn test(&self, name: String, args: &[&str]) -> Test {
        let args = args.iter().map(|&arg| arg.to_owned());
        Test {
            name,
            command: self.words.iter().cloned().chain(args).collect(),
            dir: self.dir.clone(),
            env: self.env.clone(),
            ..Test::default()
        }
    }

    /// A tool of this machine that starts as recorded.
    pub fn on_host(&self, site: &Site, program: &str) -> Command {
        let command = site.command(program).dir(&self.dir);
        command.variables(self.env.iter().cloned())
    }

    /// What the target's program prints for more arguments. There is nothing if it fails, or if
    /// nothing here runs it.
    pub fn ask(&self, site: &Site, args: &[&str]) -> Result<Option<String>, Error> {
        let Some(runner) = site.runner else {
            return Ok(None);
        };
        let mut test = self.test(String::new(), args);
        test.env
            .extend(std::env::var("HOME").map(|home| ("HOME".to_owned(), home)));
        let program = Path::new(&self.words[0]);
        let bytes = fs::read(program).map_err(|error| Error::file(program, error))?;
        let launch = Launch {
            name: &self.words[0],
            args: &test.command[1..],
            env: &test.env,
            ..Launch::new(program, &self.dir)
        };
        let finished = runner.run(site.supervisors, &bytes, launch);
        finished
            .map(answer)
            .map_err(|error| Error::of_runner(Step::List, error))
    }
}

/// The stdout of a program that succeeded.
pub fn answer(finished: Finished) -> Option<String> {
    let stdout = String::from_utf8_lossy(&finished.stdout);
    finished.succeeded().then(|| stdout.into_owned())
}

/// The value that a variable has for the site's tools, unless it is empty.
pub fn variable(site: &Site, name: &str) -> Option<String> {
    site.variable(name).filter(|value| !value.is_empty())
}

/// Writes a script that the site's tools find on their `PATH`.
pub fn install_script(site: &Site, name: &str, body: &str) -> Result<PathBuf, Error> {
    let written = site.cross.write_script(&format!("bin/{name}"), body);
    written.map_err(|error| Error::file(&error.path, error.cause))
}

/// Makes `folder` anew, for its owner alone.
pub fn make_empty(folder: &Path) -> Result<(), Error> {
    if folder.exists() {
        fs::remove_dir_all(folder).map_err(|error| Error::file(folder, error))?;
    }
    let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
    made.map_err(|error| Error::file(folder, error))
}

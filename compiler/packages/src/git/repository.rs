//! Runs git. It only ever fills a bare repository of ours and reads objects from it. Without a
//! work tree, no hook, filter, attribute or submodule of a dependency has any effect.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// The others, such as `ext::`, name a command to run.
const PROTOCOLS: &str = "file:git:http:https:ssh";

const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "gc.auto=0",
    "maintenance.auto=false",
    "safe.bareRepository=all",
    // A server that sends nothing for a minute has stalled.
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
];

/// Git sets these for a hook of the user's, which may start Trimaran.
const OF_ANOTHER_REPOSITORY: [&str; 8] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
];

/// Why a commit's files could not be had.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git cannot be started, and a git dependency needs it: {0}")]
    NotStarted(io::Error),
    #[error("git says: {stderr}")]
    Failed { stderr: String },
    #[error("there is no such revision")]
    NoSuchRevision,
    #[error("the commit has a file that cannot be written: {path:?}")]
    BadPath { path: String },
    #[error("the commit holds more than {gibibytes} GiB")]
    TooLarge { gibibytes: u64 },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A temporary bare repository that has one wanted commit.
pub struct Repository {
    folder: TempDir,
    /// The whole hash.
    pub commit: String,
}

impl Repository {
    /// Fetches what `rev` names at `url` into a new folder below `parent`.
    pub fn fetch(parent: &Path, url: &str, rev: &str) -> Result<Repository, GitError> {
        let shallow = Repository::empty(parent)?;
        shallow.run(&["init", "--quiet", "--bare", "--template=", "."])?;
        if shallow
            .run(&[
                "fetch",
                "--quiet",
                "--no-tags",
                "--no-recurse-submodules",
                "--depth=1",
                "--",
                url,
                rev,
            ])
            .is_ok()
        {
            return shallow.at("FETCH_HEAD");
        }
        // Only all of the history has a shortened hash, and not every server sends one commit.
        let whole = Repository::empty(parent)?;
        whole.run(&[
            "clone",
            "--quiet",
            "--bare",
            "--no-local",
            "--template=",
            "--",
            url,
            ".",
        ])?;
        whole.at(rev)
    }

    fn empty(parent: &Path) -> Result<Repository, GitError> {
        Ok(Repository {
            folder: tempfile::Builder::new()
                .prefix(".git-")
                .tempdir_in(parent)?,
            commit: String::new(),
        })
    }

    fn at(mut self, rev: &str) -> Result<Repository, GitError> {
        let commit = format!("{rev}^{{commit}}");
        let printed = self.run(&["--git-dir=.", "rev-parse", "--verify", "--quiet", &commit]);
        let printed = printed.map_err(|_| GitError::NoSuchRevision)?;
        self.commit = String::from_utf8_lossy(&printed).trim().to_owned();
        Ok(self)
    }

    /// Gives what git prints.
    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
        let output = self.git().args(arguments).output();
        let output = output.map_err(GitError::NotStarted)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        // A server's words must not steer the terminal.
        let stderr = String::from_utf8_lossy(&output.stderr);
        let stderr = stderr
            .trim()
            .replace(|c: char| c.is_control() && c != '\n', " ");
        Err(GitError::Failed { stderr })
    }

    /// Git in this repository, with the user's own credentials and proxies.
    pub fn git(&self) -> Command {
        let mut git = Command::new("git");
        for setting in SETTINGS {
            git.args(["-c", setting]);
        }
        for variable in OF_ANOTHER_REPOSITORY {
            git.env_remove(variable);
        }
        git.env("GIT_ALLOW_PROTOCOL", PROTOCOLS)
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_NO_REPLACE_OBJECTS", "1")
            .env("GIT_TERMINAL_PROMPT", "0")
            .current_dir(self.folder.path())
            .stdin(Stdio::null());
        git
    }
}

//! Another machine, as those who run programs on it see it.

use std::collections::{HashMap, HashSet};
use std::env;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use trimaran_files::paths;
use trimaran_process::{Command, Finished};

use crate::connection::{Connection, Job};
use crate::files::Copies;
use crate::frame::{self, Frame};
use crate::luggage::{self, Luggage};
use crate::relay::Relay;
use crate::{Error, WorkingFolder, mentions, program};

/// How to reach a machine, and which files may go there.
#[derive(Clone)]
pub struct Options {
    /// What `ssh` calls it, such as `user@host`.
    pub destination: String,
    /// More arguments for `ssh`.
    pub args: Vec<String>,
    /// Builds [`AGENT_SOURCE`](crate::AGENT_SOURCE) for that machine.
    pub build_agent: Arc<dyn Fn() -> Result<Vec<u8>, String> + Send + Sync>,
    /// The user's folders. What a command names in one is copied, once for the connection.
    pub folders: Vec<PathBuf>,
    /// The folder that holds Trimaran's scratch folders, whose copies go when their runs end.
    pub scratch: PathBuf,
    /// The variables that a forwarded program gets, unless it has its own.
    pub base_variables: Vec<(String, String)>,
}

/// A machine that is connected to when it is first needed, and cleaned up when this is dropped.
pub struct Board {
    pub(crate) options: Options,
    session: OnceLock<Result<Session, Error>>,
    pub(crate) relay: Relay,
}

struct Session {
    connection: Arc<Connection>,
    /// An empty folder, for `HOME` and `TMPDIR`.
    home: PathBuf,
    state: Mutex<State>,
}

struct State {
    copies: Copies,
    /// The user's files and folders that have been sent.
    sent: HashSet<PathBuf>,
    /// How many runs use each scratch folder.
    scratch_users: HashMap<PathBuf, usize>,
    /// On which machine the shared folders may have changed since they were last compared.
    changed_here: bool,
    changed_there: bool,
}

/// A forwarded program that has been started.
pub(crate) struct Forwarded {
    pub job: Job,
    /// What its output may have before a path of this machine's.
    pub prefix: PathBuf,
    luggage: Luggage,
}

impl Board {
    /// Starts nothing yet.
    pub fn new(options: Options) -> Arc<Board> {
        Arc::new_cyclic(|board| Board {
            options,
            session: OnceLock::new(),
            relay: Relay::new(board.clone()),
        })
    }

    /// Its kernel and architecture, as `uname -srm` has them.
    pub fn system(&self) -> Result<String, Error> {
        Ok(self.session()?.connection.system.clone())
    }

    /// Has the machine keep `folder`, whose name is random, at the same path and alike.
    pub fn share(&self, folder: &Path) -> Result<(), Error> {
        let mut state = self.session()?.state.lock().unwrap();
        state.changed_here = true;
        state.copies.share(folder)
    }

    /// Runs a command there, with its working folder and the files that it names. Of those, the
    /// ones that it makes in a scratch folder come back.
    pub fn run(&self, command: &Command) -> Result<Finished, Error> {
        let session = self.session()?;
        let command = &Command {
            stdin: command.stdin.clone().or(Some("/dev/null".into())),
            ..command.clone()
        };
        let mut state = session.state.lock().unwrap();
        let mut luggage = luggage::pack(
            command,
            &self.folders(command),
            &state.copies,
            &session.home,
        )?;
        // A project's tests run in a shared folder. Any other cell has a fixed set of variables.
        if state.copies.is_shared(&luggage.dir) {
            luggage.default_temporary_folder(&session.home);
        } else {
            luggage.paths.push(luggage.dir.clone());
        }
        let scratch: HashSet<PathBuf> = (luggage.paths.iter())
            .filter_map(|path| self.scratch_folder_of(path))
            .collect();
        for folder in &scratch {
            *state.scratch_users.entry(folder.clone()).or_default() += 1;
        }
        drop(state);

        let finished = self.run_packed(session, &luggage);
        let mut state = session.state.lock().unwrap();
        state.changed_there = true;
        for folder in scratch {
            let users = state.scratch_users.remove(&folder).unwrap_or(1) - 1;
            if users > 0 {
                state.scratch_users.insert(folder, users);
            } else {
                // A connection that is lost by now takes nothing from the run.
                let _ = state.copies.remove(&folder);
            }
        }
        finished
    }

    fn run_packed(&self, session: &Session, luggage: &Luggage) -> Result<Finished, Error> {
        let mut state = session.state.lock().unwrap();
        // A build may have moved its programs after its last command.
        let program = Path::new(&luggage.command.program);
        state.changed_here |=
            state.copies.is_shared(program) && !state.copies.is_as_agreed(program);
        state.send_shared_folders()?;
        let mut outputs = Vec::new();
        for path in &luggage.paths {
            let is_scratch = self.scratch_folder_of(path).is_some();
            if is_scratch || !state.sent.contains(path) {
                state.copies.send(path)?;
            }
            if !is_scratch {
                state.sent.insert(path.clone());
            } else if !path.exists() {
                outputs.push(path);
            }
        }
        let prefix = state.copies.prefix().to_owned();
        drop(state);

        let job = session
            .connection
            .ask(program::request(&luggage.command)?)?;
        let mut finished = program::collect(&job, &luggage.command)?;
        drop(job);
        for stream in [&mut finished.stdout, &mut finished.stderr] {
            *stream = mentions::without_prefix(stream, &prefix);
        }
        session.state.lock().unwrap().copies.fetch(outputs)?;
        Ok(finished)
    }

    /// Calls `run`, which runs a command on this machine that may use the shared folders, and may
    /// have programs forwarded. It fails if one of those could not be run, because a script may
    /// take that for the failure that it expects.
    pub fn beside<T>(&self, run: impl FnOnce() -> T) -> Result<T, Error> {
        let session = self.session()?;
        session.state.lock().unwrap().fetch_shared_folders()?;
        let failures_before = self.relay.failures().len();
        let outcome = run();
        session.state.lock().unwrap().changed_here = true;
        match self.relay.failures().get(failures_before) {
            Some(error) => Err(error.clone()),
            None => Ok(outcome),
        }
    }

    /// Why a forwarded program could not be run, if one could not.
    pub fn first_failure(&self) -> Option<Error> {
        self.relay.failures().first().cloned()
    }

    /// The value of [`RELAY`](crate::RELAY) by which a stand-in finds this board, and learns what
    /// to ask for.
    pub fn relay_address(&self, folder: WorkingFolder) -> String {
        folder.after(self.relay.address())
    }

    /// Starts a forwarded program. Whatever started it may have changed any file just now, and may
    /// keep files in the temporary folder.
    pub(crate) fn start_forwarded(
        &self,
        command: &Command,
        folder: WorkingFolder,
    ) -> Result<Forwarded, Error> {
        let session = self.session()?;
        luggage::refuse_descriptors(command)?;
        let mut folders = self.folders(command);
        folders.push(env::temp_dir());
        let mut state = session.state.lock().unwrap();
        let mut luggage = luggage::pack(command, &folders, &state.copies, &session.home)?;
        luggage.default_temporary_folder(&session.home);
        state.changed_here = true;
        state.send_shared_folders()?;
        state.copies.make_folder(&luggage.dir)?;
        let is_users = (self.options.folders.iter()).any(|it| luggage.dir.starts_with(it));
        if is_users && folder == WorkingFolder::Copied {
            state.copies.send(&luggage.dir)?;
        }
        for path in &luggage.paths {
            state.copies.send(path)?;
        }
        let prefix = state.copies.prefix().to_owned();
        drop(state);
        let job = session
            .connection
            .ask(program::request(&luggage.command)?)?;
        Ok(Forwarded {
            job,
            prefix,
            luggage,
        })
    }

    /// Fetches what a forwarded program has written, before the one that started it goes on.
    pub(crate) fn finish_forwarded(&self, forwarded: &Forwarded) -> Result<(), Error> {
        let mut state = self.session()?.state.lock().unwrap();
        state.changed_there = true;
        state.fetch_shared_folders()?;
        let Luggage { dir, paths, .. } = &forwarded.luggage;
        let is_copied = !state.copies.is_shared(dir);
        let tops = paths.iter().chain(Some(dir).filter(|_| is_copied));
        state.copies.fetch(tops)
    }

    /// The folders and files whose paths, in this command, are this machine's.
    fn folders(&self, command: &Command) -> Vec<PathBuf> {
        let mut folders = self.options.folders.clone();
        folders.push(self.options.scratch.clone());
        folders.extend(command.dir.iter().map(|dir| paths::tidy(dir.as_ref())));
        let stdin = command.stdin.as_ref().map(PathBuf::from);
        folders.extend(stdin.filter(|path| path.is_file()));
        // A command with no name of its own starts a tool, of which the machine must have its own.
        if command.argv0.is_some() {
            folders.push(command.program.clone().into());
        }
        folders.retain(|folder| folder.is_absolute() && folder.parent().is_some());
        folders
    }

    fn scratch_folder_of(&self, path: &Path) -> Option<PathBuf> {
        let inner = path.strip_prefix(&self.options.scratch).ok()?;
        Some(self.options.scratch.join(inner.components().next()?))
    }

    fn session(&self) -> Result<&Session, Error> {
        let session = self.session.get_or_init(|| {
            let agent = (self.options.build_agent)().map_err(Error::NoAgent)?;
            let connection =
                Connection::open(&self.options.destination, &self.options.args, agent)?;
            let home = connection.folder.join("home");
            connection.tell(&Frame::new(frame::MAKE_FOLDER).field(home.as_os_str().as_bytes()))?;
            let connection = Arc::new(connection);
            let state = State {
                copies: Copies::new(connection.clone()),
                sent: HashSet::new(),
                scratch_users: HashMap::new(),
                changed_here: false,
                changed_there: false,
            };
            Ok(Session {
                connection,
                home,
                state: Mutex::new(state),
            })
        });
        session.as_ref().map_err(Error::clone)
    }
}

/// A row of tests that all run on one machine compares no folders.
impl State {
    fn send_shared_folders(&mut self) -> Result<(), Error> {
        if self.changed_here {
            for folder in self.copies.copied_shared_folders() {
                self.copies.send(&folder)?;
            }
        }
        self.changed_here = false;
        Ok(())
    }

    fn fetch_shared_folders(&mut self) -> Result<(), Error> {
        if self.changed_there {
            self.copies.fetch(&self.copies.copied_shared_folders())?;
        }
        self.changed_there = false;
        Ok(())
    }
}

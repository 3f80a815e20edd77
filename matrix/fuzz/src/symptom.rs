//! How a program failed, and when two programs fail in the same way.

use trimaran_model::{Cell, Phase, Reason, Status};

/// The exit code of a Tri program whose check of its own memory fails.
const MEMORY_ERROR: i32 = 97;

#[derive(Clone)]
pub struct Failure {
    pub symptom: Symptom,
    /// One line for people.
    pub message: String,
    /// There are none if the program got no further than the interpreter.
    pub cells: Vec<CellName>,
    /// Only the C back end and gcc show it.
    pub is_through_c: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct CellName {
    pub target: String,
    pub profile: String,
}

/// What must stay the same while a program shrinks.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Symptom {
    /// The checker's first error.
    Rejected(String),
    /// What a compiler, a linker or the interpreter said as it failed, without places and numbers.
    Crash(String),
    Memory,
    Output,
    Exit(Option<i32>),
    Signal(Option<String>),
    Endless,
    Diverged,
}

impl Failure {
    /// The failure of a case, if it has one. The cells that a plain `trimaran matrix` would run
    /// come first: the release profile, in the order of the targets.
    pub fn among(cells: &[Cell]) -> Option<Failure> {
        let mut failed: Vec<&Cell> = cells
            .iter()
            .filter(|c| c.status == Status::Failed)
            .collect();
        failed.sort_by_key(|cell| cell.profile != "release");
        let first = *failed.first()?;
        let symptom = Symptom::of(first);
        let message = match &symptom {
            Symptom::Memory => first.detail.stderr.trim().to_owned(),
            Symptom::Crash(_) => complaint(first),
            _ => first.detail.message.clone(),
        };
        failed.retain(|cell| Symptom::of(cell) == symptom);
        let name = |cell: &Cell| CellName {
            target: cell.target.clone(),
            profile: cell.profile.clone(),
        };
        Some(Failure {
            symptom,
            message: first_line(&message).to_owned(),
            cells: failed.into_iter().map(name).collect(),
            is_through_c: false,
        })
    }

    pub fn before_any_cell(symptom: fn(String) -> Symptom, message: &str) -> Failure {
        Failure {
            symptom: symptom(without_numbers(first_line(message))),
            message: first_line(message).to_owned(),
            cells: Vec::new(),
            is_through_c: false,
        }
    }

    /// The flags with which `trimaran matrix` shows it.
    pub fn flags(&self) -> Vec<String> {
        let needed = match self.symptom {
            Symptom::Diverged => self.cells.len(),
            _ => 1,
        };
        let cells = self.cells.iter().take(needed);
        let targets = cells.clone().map(|cell| ["--target", &cell.target]);
        let mut flags: Vec<[&str; 2]> = Vec::new();
        for flag in targets.chain(cells.map(|cell| ["--profile", &cell.profile])) {
            if !flags.contains(&flag) {
                flags.push(flag);
            }
        }
        if self.is_through_c {
            flags.push(["--cc", crate::tri::gcc::DRIVER]);
        }
        flags.concat().into_iter().map(String::from).collect()
    }
}

impl Symptom {
    fn of(cell: &Cell) -> Symptom {
        let detail = &cell.detail;
        match cell.reason {
            _ if !matches!(detail.phase, Some(Phase::Run | Phase::Compare)) => {
                Symptom::Crash(without_numbers(&complaint(cell)))
            }
            _ if detail.exit_code == Some(MEMORY_ERROR) && detail.stderr.starts_with("memory") => {
                Symptom::Memory
            }
            Some(Reason::Exit) => Symptom::Exit(detail.exit_code),
            Some(Reason::Signal) => Symptom::Signal(detail.signal.clone()),
            Some(Reason::Timeout | Reason::OutputLimit) => Symptom::Endless,
            Some(Reason::Diverged) => Symptom::Diverged,
            _ => Symptom::Output,
        }
    }

    /// It starts the name of a finding's file.
    pub fn word(&self) -> &'static str {
        match self {
            Symptom::Rejected(_) => "rejected",
            Symptom::Crash(_) => "build",
            Symptom::Memory => "memory",
            Symptom::Output => "output",
            Symptom::Exit(_) => "exit",
            Symptom::Signal(_) => "signal",
            Symptom::Endless => "endless",
            Symptom::Diverged => "diverged",
        }
    }

    /// Whether it alone tells one bug from another. A wrong output could come from any.
    pub fn names_its_cause(&self) -> bool {
        matches!(self, Symptom::Rejected(_) | Symptom::Crash(_))
    }
}

/// A failed build's message, with the first error in its log.
fn complaint(cell: &Cell) -> String {
    let log = &cell.detail.log;
    let error = log.find("error").map_or(&log[..], |start| &log[start..]);
    match first_line(error) {
        "" => cell.detail.message.clone(),
        error => format!("{}: {error}", cell.detail.message),
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

fn without_numbers(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

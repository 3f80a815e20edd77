//! `trimaran fmt`.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use similar::TextDiff;
use trimaran_files::{Encoding, extension_of};
use trimaran_format::FormatError;
use trimaran_model::terminal_text;
use trimaran_tri::{MAX_FILE_BYTES, Styling};
use walkdir::{DirEntry, WalkDir};

use crate::output;
use crate::problem::{FAILED, OK, Outcome, Problem};

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders in and below which every .tri file is meant; `-` for stdin and stdout
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing: show what would change, and exit with 1 if anything would
    #[arg(long)]
    check: bool,
    /// Leave out this file or folder
    #[arg(long, value_name = "PATH")]
    exclude: Vec<PathBuf>,
}

const STDIN: &str = "-";

pub fn run(args: &Args) -> Outcome {
    let files = find_files(args)?;
    trimaran_tri::on_big_stack(|| {
        let codes = files.iter().map(|file| format_file(file, args.check));
        let codes = codes.map(|outcome| outcome.unwrap_or_else(Problem::report));
        Ok(codes.max().unwrap_or(OK))
    })
}

/// A folder's hidden entries and symbolic links are left out, as they may be another project's.
fn find_files(args: &Args) -> Result<Vec<PathBuf>, Problem> {
    let real = |path: &PathBuf| path.canonicalize().map_err(|cause| unreadable(path, cause));
    let excluded: Vec<_> = args.exclude.iter().map(real).collect::<Result<_, _>>()?;
    let mut files = Vec::new();
    for path in &args.paths {
        if path == STDIN {
            files.push(path.clone());
            continue;
        }
        let real_root = real(path)?;
        let is_wanted = |entry: &DirEntry| {
            let real = real_root.join(entry.path().strip_prefix(path).unwrap_or(entry.path()));
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            (entry.depth() == 0 || !is_hidden) && !excluded.iter().any(|it| real.starts_with(it))
        };
        for entry in WalkDir::new(path)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
        {
            let entry = entry?;
            let is_named = entry.depth() == 0 && !real_root.is_dir();
            if is_named || (entry.file_type().is_file() && extension_of(entry.path()) == "tri") {
                files.push(
                    entry
                        .path()
                        .strip_prefix(".")
                        .unwrap_or(entry.path())
                        .to_owned(),
                );
            }
        }
    }
    if files.is_empty() {
        return Err(Problem::new("there is no .tri file to format"));
    }
    Ok(files)
}

fn format_file(path: &Path, only_checks: bool) -> Outcome {
    let is_stdin = path == STDIN;
    let name = if is_stdin {
        "stdin".into()
    } else {
        path.to_string_lossy()
    };
    let bytes = read(path).map_err(|cause| unreadable(path, cause))?;
    let text = match as_text(&bytes) {
        Ok(text) => text,
        Err(why) => {
            output::error(&format!("{name} {why}"));
            return Ok(FAILED);
        }
    };
    let formatted = match trimaran_format::format(&name, text) {
        Ok(formatted) => formatted,
        Err(FormatError::Syntax(errors)) => {
            let _ = write!(anstream::stderr(), "{}", errors.render(Styling::Colored));
            return Ok(FAILED);
        }
        Err(fault) => return Err(fault.into()),
    };
    if only_checks && formatted != text {
        output::emit(terminal_text(&difference(&name, text, &formatted)).as_bytes())?;
        return Ok(FAILED);
    } else if is_stdin && !only_checks {
        output::emit(formatted.as_bytes())?;
    } else if formatted != text {
        replace(path, &formatted)
            .map_err(|cause| Problem::new(format!("cannot write {name}: {cause}")))?;
    }
    Ok(OK)
}

/// Reads little more than the limit, so that a larger file is refused at once.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let input: Box<dyn Read> = if path == STDIN {
        Box::new(io::stdin())
    } else {
        Box::new(std::fs::File::open(path)?)
    };
    let mut bytes = Vec::new();
    input
        .take(MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn as_text(bytes: &[u8]) -> Result<&str, String> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("is larger than {} MiB", MAX_FILE_BYTES >> 20));
    }
    str::from_utf8(bytes).map_err(|error| match Encoding::of_mark(bytes) {
        Some(wide) if wide != Encoding::Utf8 => format!("is {wide}; save it as UTF-8"),
        _ => {
            let line = bytes[..error.valid_up_to()]
                .split(|&byte| byte == b'\n')
                .count();
            format!("is not valid UTF-8 in line {line}; save it as UTF-8")
        }
    })
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    trimaran_files::overwrite(path, text.as_bytes())
}

fn difference(name: &str, old: &str, new: &str) -> String {
    // The shortest diff takes quadratic time where most lines differ. A longer one is as true.
    let mut config = TextDiff::configure();
    let diff = config
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(old, new);
    diff.unified_diff().header(name, name).to_string()
}

fn unreadable(path: &Path, cause: io::Error) -> Problem {
    Problem::new(format!("cannot read {}: {cause}", path.display()))
}

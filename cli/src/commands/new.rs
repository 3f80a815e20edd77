//! `trimaran new`.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use trimaran_files::path_argument;
use trimaran_process::shell_line;

use crate::output;
use crate::problem::{OK, Outcome, Problem};

const FILES: [(&str, &str); 2] = [
    ("main.tri", include_str!("../../templates/main.tri")),
    ("expected.txt", "Hello, world!\n"),
];

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder, which may exist already
    folder: PathBuf,
}

pub fn run(args: &Args) -> Outcome {
    let files = FILES.map(|(name, text)| (args.folder.join(name), text));
    if let Some((path, _)) = files
        .iter()
        .find(|(path, _)| path.symlink_metadata().is_ok())
    {
        return Err(Problem::new(format!(
            "{} exists already, so nothing was written",
            path.display()
        )));
    }
    for (path, text) in &files {
        fs::create_dir_all(&args.folder)
            .and_then(|()| File::create_new(path)?.write_all(text.as_bytes()))
            .map_err(|error| Problem::new(format!("cannot write {}: {error}", path.display())))?;
        output::say(format!("wrote {}", path.display()));
    }
    let folder = shell_line([path_argument(&args.folder)]);
    output::say(format!(
        "next: `trimaran run {folder}`, then `test` or `matrix` in its place"
    ));
    Ok(OK)
}

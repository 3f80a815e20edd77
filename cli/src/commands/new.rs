//! `trimaran new`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use trimaran_files::{path_argument, paths};
use trimaran_packages::{LIBRARY_FILE, MAIN_FILE, MANIFEST, Manifest, check_name};
use trimaran_process::shell_line;

use crate::output;
use crate::problem::{OK, Outcome, Problem};
use crate::session::current_folder;

const PROGRAM: &[(&str, &str)] = &[
    (MAIN_FILE, include_str!("../../templates/main.tri")),
    ("expected.txt", "Hello, world!\n"),
];

const LIBRARY: &[(&str, &str)] = &[(LIBRARY_FILE, include_str!("../../templates/lib.tri"))];

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder, which may exist already
    folder: PathBuf,
    /// Start a library, which other packages can depend on
    #[arg(long)]
    lib: bool,
}

pub fn run(args: &Args) -> Outcome {
    let absolute = paths::tidy(&current_folder()?.join(&args.folder));
    let manifest = args.manifest_for(&absolute)?;
    let code = if args.lib { LIBRARY } else { PROGRAM };
    let files = manifest
        .iter()
        .map(|text| (MANIFEST, &**text))
        .chain(code.iter().copied());
    let files: Vec<_> = files
        .map(|(name, text)| (args.folder.join(name), text))
        .collect();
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
    if manifest.is_some() && is_left_out_of_workspace(&absolute) {
        output::say("add it to the `members` of the workspace around it");
    }
    let folder = shell_line([path_argument(&args.folder)]);
    output::say(if args.lib {
        format!("next: `trimaran test {folder}`")
    } else {
        format!("next: `trimaran run {folder}`, then `test` or `matrix` in its place")
    });
    Ok(OK)
}

impl Args {
    /// The text of a new manifest, if the folder has none. A program does without one where the
    /// folder's name cannot be a package's.
    fn manifest_for(&self, folder: &Path) -> Result<Option<String>, Problem> {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        match check_name(&name) {
            _ if Manifest::file_in(folder).is_some() => Ok(None),
            Ok(()) => Ok(Some(format!(
                "[package]\nname = \"{name}\"\n\n[dependencies]\n"
            ))),
            Err(error) if self.lib => Err(error.into()),
            Err(_) => Ok(None),
        }
    }
}

fn is_left_out_of_workspace(folder: &Path) -> bool {
    let members = Manifest::root_for(folder).and_then(|root| root.packages());
    members.is_ok_and(|members| members.iter().all(|it| it.folder != folder))
}

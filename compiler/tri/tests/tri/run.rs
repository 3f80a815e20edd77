//! Checks and interprets a program for a test.

use std::path::{Path, PathBuf};

use trimaran_tri::{
    Checked, Diagnostics, Ending, EvalError, LibraryCheck, Styling, World, check_text,
};

#[derive(Debug, PartialEq)]
pub struct Run {
    pub stdout: String,
    pub stderr: String,
    pub ending: Ending,
}

pub fn check(source: &str) -> Result<Checked, Diagnostics> {
    check_text("main.tri", source.as_bytes(), LibraryCheck::Reached)
}

/// The first line of each error.
#[track_caller]
pub fn errors(source: &str) -> Vec<String> {
    let rendered = check(source)
        .map(drop)
        .expect_err("it has errors")
        .to_string();
    let titles = rendered
        .lines()
        .filter_map(|line| line.strip_prefix("error: "));
    titles.map(str::to_owned).collect()
}

/// The first line of each warning of a program that has no error.
#[track_caller]
pub fn warnings(source: &str) -> Vec<String> {
    let rendered = check(source).unwrap().render_warnings(Styling::Plain);
    let titles = rendered
        .lines()
        .filter_map(|line| line.strip_prefix("warning: "));
    titles.map(str::to_owned).collect()
}

/// The stdout of a program that ends well.
#[track_caller]
pub fn output(source: &str) -> String {
    let run = eval(&check(source).unwrap(), None).unwrap();
    assert_eq!(run.ending, Ending::Exited(0));
    run.stdout
}

pub fn eval(checked: &Checked, fuel: Option<u64>) -> Result<Run, EvalError> {
    capture("", fuel, |world| checked.eval(world))
}

pub fn capture(
    stdin: &str,
    fuel: Option<u64>,
    start: impl FnOnce(World) -> Result<Ending, EvalError>,
) -> Result<Run, EvalError> {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let ending = start(World {
        stdin: &mut stdin.as_bytes(),
        stdout: &mut stdout,
        stderr: &mut stderr,
        arguments: vec!["main".into(), "first".into()],
        variables: vec![("NAME".into(), "value".into())],
        fuel,
    })?;
    Ok(Run {
        stdout: String::from_utf8_lossy(&stdout).into_owned(),
        stderr: String::from_utf8_lossy(&stderr).into_owned(),
        ending,
    })
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// The `.tri` files directly in `folder`, sorted.
pub fn sources_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .filter(|it| it.extension() == Some("tri".as_ref()))
        .collect();
    files.sort();
    files
}

//! The errors of the audit. Each gives the lines that mend it.

use std::path::{Path, PathBuf};

use trimaran_config::{Error, Suite};
use trimaran_files::{extension_of, paths};

use super::names::{Lookalike, Stream};
use super::owners::Chosen;
use crate::cases::is_main;

/// `file` looks like the expected output or the stdin of a case, and no case reads it.
pub fn unread(
    file: &Path,
    stream: Stream,
    (case, reads): Chosen,
    suite: Option<&Suite>,
    more: usize,
) -> Error {
    let (key, role) = match stream {
        Stream::Stdout => ("expected", "expected output"),
        Stream::Stdin => ("stdin", "stdin"),
    };
    let (name, shown) = (&case.name, file.display());
    let has_own_name = ["expected", "stdin"].contains(&extension_of(file).as_str());
    let reason = match reads.files(stream).first() {
        _ if reads.lacks(stream) && has_own_name => {
            format!("it has no source beside it with just that name, and {name} has no {role}")
        }
        _ if reads.lacks(stream) => {
            format!("{name} has no {role}, and does not look for it under that name")
        }
        Some(other) => format!("{name} reads {} instead", other.display()),
        None if case.is_meant_not_to_compile() => {
            format!("{name} has `compile-error`, so it never runs")
        }
        None => format!("the settings of {name} do not name it"),
    };
    let others = match more {
        0 => String::new(),
        1 => "\n1 more file is unread too".to_owned(),
        _ => format!("\n{more} more files are unread too"),
    };

    let beside = paths::relative(paths::folder_of(&case.source), file);
    let for_all = template_for(file, &case.source).map_or(String::new(), |template| {
        let setting = format!("`{key} = {template:?}`");
        match suite {
            Some(_) => format!(", or for all cases {setting} in the suite"),
            None => format!(
                ", or for all cases `[[suite]]`, `cases = [{:?}]` and {setting} in trimaran.toml",
                glob_for(&case.source)
            ),
        }
    });
    let marker = if extension_of(&case.source) == "ll" {
        ";@"
    } else {
        "//@"
    };
    let usual_name = case.source.with_extension(key);
    let rename = if reads.lacks(stream) {
        format!("rename it to {}, or ", usual_name.display())
    } else {
        String::new()
    };
    Error::new(format!(
        "{shown} is the {role} of no case: {reason}{others}"
    ))
    .help(format!(
        "to use it, {rename}write `{marker} {key} = {beside:?}` in {name}{for_all}\n\
         help: otherwise delete it, or {}",
        excluding(file, suite)
    ))
}

/// `source` looks like one more case, and is of no kind that is found without a suite.
pub fn passed_over(source: &Path, kinds: &str) -> Error {
    let message = format!(
        "{} looks like a case, but would not be built",
        source.display()
    );
    Error::new(message).help(format!(
        "Trimaran builds {kinds} files. For others, give a suite in trimaran.toml a `frontend`\n\
         help: if it is no case, {}",
        excluding(source, None)
    ))
}

fn excluding(file: &Path, suite: Option<&Suite>) -> String {
    let pattern = globset::escape(&file.to_string_lossy());
    let table = if suite.is_some() {
        "in the suite"
    } else {
        "under `[matrix]` in trimaran.toml"
    };
    format!("write `exclude = [{pattern:?}]` {table}")
}

/// The path of `file` with placeholders, if the cases like `source` can each have such a file.
fn template_for(file: &Path, source: &Path) -> Option<String> {
    let folder = paths::folder_of(source);
    let beside = paths::relative(folder, file).display().to_string();
    let around_stem = beside.rsplit_once(source.file_stem()?.to_str()?);
    let around_stem = around_stem.filter(|(before, after)| {
        !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    });
    if let Some((before, after)) = around_stem {
        Some(format!("{{dir}}/{before}{{stem}}{after}"))
    } else if paths::folder_of(file) == folder {
        let is_for_folder = Lookalike::of(file)?.case_names.contains(&String::new());
        is_for_folder.then(|| format!("{{dir}}/{beside}"))
    } else {
        let suffix = file.to_str()?.strip_prefix(folder.to_str()?)?;
        suffix.starts_with('.').then(|| format!("{{dir}}{suffix}"))
    }
}

/// A glob for `source` and the cases like it.
fn glob_for(source: &Path) -> PathBuf {
    let folder = paths::folder_of(source);
    match folder.parent().zip(source.file_name()) {
        Some((above, name)) if is_main(source) => above.join("*").join(name),
        _ => folder
            .join("*")
            .with_extension(source.extension().unwrap_or_default()),
    }
}

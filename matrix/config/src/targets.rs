//! The `[target.NAME]` tables, and the keys that name targets and drivers.

use std::env;
use std::path::{Path, PathBuf};

use trimaran_files::paths;
use trimaran_targets::TargetName;

use super::{Keys, Table, Template};
use crate::settings::parse::{OneOrMany, word};
use crate::{Error, Placed, TargetChoice, TargetOptions, TargetTable};

const KEYS: Keys = &[
    ("base", r#""aarch64-linux-musl""#),
    ("cc", r#""aarch64-linux-gnu-gcc""#),
    ("sysroot", r#""/usr/aarch64-linux-gnu""#),
    ("link", r#""driver""#),
    ("linker-script", r#""board.ld""#),
    ("cpu", r#""cortex-a72""#),
    ("features", r#"["+sve"]"#),
    ("runner", r#"["./run-on-board", "{exe}"]"#),
    ("runner-env", r#"["SSH_AUTH_SOCK"]"#),
    ("ssh", r#""pi@board.local""#),
    ("ssh-args", r#"["-p", "2222"]"#),
    ("qemu-args", r#"["-cpu", "max"]"#),
    ("timeout-factor", "10"),
];

pub(super) fn read(top: &Table, root: &Path) -> Result<TargetTable, Error> {
    let mut targets = TargetTable::default();
    for (name, table) in top.named_tables("target", &[KEYS])? {
        let choice = choice(&name, &table)?;
        if targets.entries.iter().any(|(known, _)| *known == choice) {
            return Err(name.error(format!("`{choice}` has a table already")));
        }
        targets.entries.push((choice, options(&table, root)?));
    }
    Ok(targets)
}

fn choice(name: &Placed<String>, table: &Table) -> Result<TargetChoice, Error> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_.+".contains(c);
    match (
        name.value.parse::<TargetName>(),
        table.get::<String>("base")?,
    ) {
        (Ok(known), None) => Ok(known.into()),
        (Err(unknown), None) => {
            let error = name.error(unknown.to_string());
            Err(error.help("a variant of a target needs `base`, such as `base = \"aarch64\"`"))
        }
        (Ok(_), Some(_)) => Err(table.wrong("base", "is for a variant, which needs a new name")),
        _ if !name.value.starts_with(char::is_alphanumeric)
            || !name.value.chars().all(is_plain) =>
        {
            Err(name.error("a variant's name is made of letters, digits and `-_.+`"))
        }
        (Err(_), Some(base)) => Ok(TargetChoice {
            name: base
                .value
                .parse::<TargetName>()
                .map_err(|e| base.error(e.to_string()))?,
            variant: Some(name.value.clone()),
        }),
    }
}

fn options(table: &Table, root: &Path) -> Result<TargetOptions, Error> {
    let link = table.get("link")?;
    let link = link.map(|link| word(&link, &[("driver", true), ("direct", false)]));
    let timeout_factor = table.value::<f64>("timeout-factor")?;
    if timeout_factor.is_some_and(|factor| !(0.001..=10_000.0).contains(&factor)) {
        return Err(table.wrong("timeout-factor", "is a number from 0.001 to 10000"));
    }
    let linker_script = path(table, "linker-script", root)?;
    if linker_script.as_ref().is_some_and(|path| !path.is_file()) {
        return Err(table.wrong("linker-script", "names no file"));
    }
    let sysroot = path(table, "sysroot", root)?;
    if sysroot.as_ref().is_some_and(|path| !path.is_dir()) {
        return Err(table.wrong("sysroot", "names no folder"));
    }
    Ok(TargetOptions {
        cc: driver(table, root)?,
        sysroot,
        linker_script,
        link_with_driver: link.transpose()?,
        cpu: table.value("cpu")?,
        features: table.value("features")?.map(features),
        cpu_places: ["cpu", "features"]
            .iter()
            .filter_map(|key| table.place_of(key))
            .collect(),
        runner: runner(table, root)?,
        runner_env: table.value("runner-env")?,
        ssh: ssh(table)?,
        ssh_args: ssh_args(table, root)?,
        qemu_args: table.value("qemu-args")?,
        timeout_factor,
    })
}

/// A key's path from the root, as an absolute one.
fn path(table: &Table, key: &'static str, root: &Path) -> Result<Option<PathBuf>, Error> {
    let path = table.get(key)?.map(|it| Template::parse(it, &["root"]));
    let absolute = |path: Template| paths::tidy(&root.join(path.expand_root(root)));
    Ok(path.transpose()?.map(absolute))
}

/// LLVM's own `"+a,-b"` or a list, in which a name with no sign is wanted.
fn features(written: OneOrMany<String>) -> Vec<String> {
    let joined = Vec::from(written).join(",");
    let names = joined
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    let signed = |name: &str| {
        if name.starts_with(['+', '-']) {
            name.to_owned()
        } else {
            format!("+{name}")
        }
    };
    names.map(signed).collect()
}

/// A runner starts in the test's own folder, so the files that it names get absolute paths.
fn runner(table: &Table, root: &Path) -> Result<Option<Vec<String>>, Error> {
    let Some(words) = table.filled_list("runner")? else {
        return Ok(None);
    };
    let anchor = |(index, word): (usize, &Template)| {
        let word = word.expand_root(root);
        let path = match index {
            0 => which::which_in(&word, env::var_os("PATH"), root).ok(),
            _ => None,
        };
        let path = path.or_else(|| Some(root.join(&word)).filter(|path| path.is_file()));
        path.map_or(word, |path| path.display().to_string())
    };
    let words = Template::parse_all(words, &["root", "exe", "target"])?;
    Ok(Some(words.iter().enumerate().map(anchor).collect()))
}

fn ssh(table: &Table) -> Result<Option<String>, Error> {
    let Some(destination) = table.value::<String>("ssh")? else {
        return Ok(None);
    };
    if table.place_of("runner").is_some() {
        return Err(table.wrong("ssh", "takes the place of `runner`, so only one can be set"));
    }
    if destination.is_empty() || destination.starts_with('-') || destination.contains(' ') {
        let error = table.wrong("ssh", "is one word, such as \"user@host\"");
        return Err(error.help("options go into `ssh-args`, such as [\"-p\", \"2222\"]"));
    }
    Ok(Some(destination))
}

fn ssh_args(table: &Table, root: &Path) -> Result<Option<Vec<String>>, Error> {
    let words = table.get::<Vec<String>>("ssh-args")?;
    words.map(|words| with_root(words, root)).transpose()
}

/// The words with `{root}` expanded.
fn with_root(words: Placed<Vec<String>>, root: &Path) -> Result<Vec<String>, Error> {
    let expand = |value| {
        let place = words.place.clone();
        Ok(Template::parse(Placed { value, place }, &["root"])?.expand_root(root))
    };
    words.value.iter().cloned().map(expand).collect()
}

pub(super) fn driver(table: &Table, root: &Path) -> Result<Option<Vec<String>>, Error> {
    let Some(Placed { value, place }) = table.get("cc")? else {
        return Ok(None);
    };
    let words = match value {
        OneOrMany::<String>::One(line) => shlex::split(&line).unwrap_or_default(),
        OneOrMany::Many(words) => words,
    };
    if words.is_empty() {
        return Err(table.wrong("cc", "is no command"));
    }
    with_root(
        Placed {
            value: words,
            place,
        },
        root,
    )
    .map(Some)
}

pub(super) fn choices(
    table: &Table,
    known: &TargetTable,
) -> Result<Option<Vec<TargetChoice>>, Error> {
    let choose = |name: &Placed<String>| {
        known
            .choose(&name.value)
            .map_err(|e| name.error(e.to_string()))
    };
    let names = table.filled_list("targets")?;
    names
        .map(|names| names.iter().map(choose).collect())
        .transpose()
}

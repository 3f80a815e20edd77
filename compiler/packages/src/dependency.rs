//! One entry of `[dependencies]`, as it is written.

use trimaran_toml::{Error, Keys, Placed, Table};

use crate::package::{check_placed_name, name_in_code};

const KEYS: Keys = &[
    ("path", r#""../shapes""#),
    ("git", r#""https://example.org/shapes.git""#),
    ("rev", r#""v1.2.0""#),
    ("branch", r#""main""#),
    ("tag", r#""v1.2.0""#),
];

/// The keys that choose a commit, each with what starts the name of its reference.
const REVISIONS: [(&str, &str); 3] = [
    ("rev", ""),
    ("branch", "refs/heads/"),
    ("tag", "refs/tags/"),
];

/// A package that another one uses.
#[derive(Clone, Debug)]
pub struct Dependency {
    /// What the code of the package that uses it calls it.
    pub name: Placed<String>,
    pub(crate) source: Source,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Path(Placed<String>),
    Git(GitSource),
}

#[derive(Clone, Debug)]
pub(crate) struct GitSource {
    pub url: Placed<String>,
    /// A branch, a tag or a commit. `HEAD` if none is written.
    pub rev: Placed<String>,
    /// The package's folder in the repository.
    pub path: Option<Placed<String>>,
}

impl Dependency {
    pub(crate) fn read_all(top: &Table) -> Result<Vec<Dependency>, Error> {
        let mut all: Vec<Dependency> = Vec::new();
        for (name, table) in top.named_tables("dependencies", &[KEYS])? {
            check_placed_name(&name)?;
            let name = name.map(|name| name_in_code(&name));
            if all.iter().any(|other| other.name.value == name.value) {
                return Err(name.error(format!("two dependencies are called `{}`", name.value)));
            }
            let source = Source::read(&table)?;
            all.push(Dependency { name, source });
        }
        Ok(all)
    }
}

impl Source {
    fn read(table: &Table) -> Result<Source, Error> {
        let (path, rev) = (table.get("path")?, revision(table)?);
        let Some(url) = table.get::<String>("git")? else {
            return match (path, rev) {
                (_, Some(_)) => Err(table.missing("git")),
                (Some(path), None) => Ok(Source::Path(path)),
                (None, None) => Err(table.missing("path")),
            };
        };
        let is_bad = |c: char| c.is_control();
        if url.value.is_empty() || url.value.starts_with('-') || url.value.contains(is_bad) {
            return Err(table.wrong("git", "is not the address of a repository"));
        }
        let rev = rev.unwrap_or_else(|| url.clone().map(|_| "HEAD".to_owned()));
        Ok(Source::Git(GitSource { url, rev, path }))
    }
}

fn revision(table: &Table) -> Result<Option<Placed<String>>, Error> {
    let mut found = None;
    for (key, prefix) in REVISIONS {
        let Some(written) = table.get::<String>(key)? else {
            continue;
        };
        if found.is_some() {
            return Err(written.error("only one of `rev`, `branch` and `tag` can be given"));
        }
        if !is_plain_reference(&written.value) {
            return Err(table.wrong(key, "is not the name of a branch, a tag or a commit"));
        }
        found = Some(written.map(|name| format!("{prefix}{name}")));
    }
    Ok(found)
}

/// Whether git takes it as a name, and not as an option, a refspec or an expression.
fn is_plain_reference(name: &str) -> bool {
    let is_special = |c: char| c.is_control() || c.is_whitespace() || ":~^?*[\\{".contains(c);
    !name.is_empty()
        && !name.starts_with(['-', '+'])
        && !name.contains(is_special)
        && !name.contains("..")
}

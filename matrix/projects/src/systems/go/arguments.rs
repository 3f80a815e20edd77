//! `project-args`, which are those of `go test`, and the packages that they mean.

use std::path::Path;

use crate::{Error, Site, Step};

/// Flags whose value is a path, which looks like a package where it is a word of its own.
const WITH_PATH: &[&str] = &[
    "blockprofile",
    "cpuprofile",
    "memprofile",
    "modfile",
    "mutexprofile",
    "outputdir",
    "overlay",
    "pgo",
    "pkgdir",
    "toolexec",
    "trace",
];

/// `project-args`, with all packages unless they name some. What follows `-args` is the tests'.
pub fn with_packages(site: &Site) -> Result<Vec<String>, Error> {
    let (own, for_tests) = site.args.split_at(for_go(site).len());
    if names_packages(own) {
        return Ok(site.args.to_vec());
    }
    Ok([own, &all_packages(site)?, for_tests].concat())
}

/// The names of the flags in `project-args` and GOFLAGS.
pub fn flags(site: &Site) -> Result<Vec<String>, Error> {
    let everywhere = ask(site, &["env", "GOFLAGS"])?;
    let words = for_go(site).iter().map(String::as_str);
    let words = words.chain(everywhere.split_whitespace());
    let names = words.filter_map(|word| flag(word)?.split('=').next());
    Ok(names.map(String::from).collect())
}

fn for_go<'a>(site: &Site<'a>) -> &'a [String] {
    let mut parts = site.args.split(|word| word == "-args");
    parts.next().unwrap_or_default()
}

/// A flag without its dashes or `test.`.
fn flag(word: &str) -> Option<&str> {
    let flag = word.trim_start_matches(['\'', '"']).strip_prefix('-')?;
    Some(flag.trim_start_matches('-').trim_start_matches("test."))
}

fn names_packages(words: &[String]) -> bool {
    let mut is_value = false;
    for word in words {
        if !is_value && (word.starts_with('.') || word.ends_with("/...")) {
            return true;
        }
        is_value = flag(word).is_some_and(|flag| WITH_PATH.contains(&flag));
    }
    false
}

/// `./...` ends where another module starts, so each of a workspace's needs its own pattern.
fn all_packages(site: &Site) -> Result<Vec<String>, Error> {
    if !site.source.join("go.work").is_file() {
        return Ok(vec!["./...".to_owned()]);
    }
    let folders = ask(site, &["list", "-m", "-f", "{{.Dir}}"])?;
    let inside = (folders.lines()).flat_map(|it| Path::new(it).strip_prefix(site.source));
    let pattern = |folder| {
        Path::new(".")
            .join(folder)
            .join("...")
            .display()
            .to_string()
    };
    Ok(inside.map(pattern).collect())
}

fn ask(site: &Site, words: &[&str]) -> Result<String, Error> {
    let answer = site.run(Step::Configure, site.command("go").args(words))?;
    Ok(String::from_utf8_lossy(&answer.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_value_of_a_flag_is_no_package() {
        for (line, names_some) in [
            ("-short ./a", true),
            ("example.com/a/...", true),
            ("-modfile ./test.mod", false),
            ("--overlay ./files.json -v", false),
            ("-modfile=./test.mod .", true),
        ] {
            let words: Vec<String> = line.split(' ').map(String::from).collect();
            assert_eq!(super::names_packages(&words), names_some, "{line}");
        }
    }
}

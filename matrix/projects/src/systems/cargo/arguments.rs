//! `project-args`, which are those of `cargo test`.

use crate::Error;

/// Options that would make Cargo build something else than the cell, or tell of it in another way.
const TAKEN: &[&str] = &[
    "--target",
    "--target-dir",
    "--message-format",
    "--no-run",
    "--release",
    "-r",
];

/// The user's arguments, split at `--`.
pub struct Arguments<'a> {
    /// Those before it.
    pub for_cargo: &'a [String],
    /// Those after it.
    pub for_harness: &'a [String],
    /// Whether they choose Cargo's profile, in place of the cell's.
    pub names_profile: bool,
    /// `--ignored` or `--include-ignored`, if one is given.
    pub ignored: Option<&'a str>,
    /// Whether they ask for one test at a time.
    pub is_serial: bool,
}

impl Arguments<'_> {
    pub fn parse(words: &[String]) -> Result<Arguments<'_>, Error> {
        let (for_cargo, for_harness) = match words.iter().position(|word| word == "--") {
            Some(index) => (&words[..index], &words[index + 1..]),
            None => (words, &[][..]),
        };
        let options = || for_cargo.iter().filter_map(|word| word.split('=').next());
        if let Some(option) = options().find(|option| TAKEN.contains(option)) {
            return Err(Error::Argument {
                word: option.to_owned(),
                reason: "Trimaran itself gives Cargo the target, the profile and the folder".into(),
            });
        }
        let mut arguments = Arguments {
            for_cargo,
            for_harness,
            names_profile: options().any(|option| option == "--profile"),
            ignored: None,
            is_serial: false,
        };
        for word in for_harness {
            match word.as_str() {
                "--ignored" | "--include-ignored" => arguments.ignored = Some(word),
                "--test-threads=1" => arguments.is_serial = true,
                _ => {
                    return Err(Error::Argument {
                        word: word.clone(),
                        reason: "only `--ignored`, `--include-ignored` and `--test-threads=1` may \
                                 follow `--`. To choose tests, give `trimaran matrix` a filter"
                            .into(),
                    });
                }
            }
        }
        Ok(arguments)
    }
}

//! Patterns for the names of cases and targets, in which `*` matches anything.

use globset::{Glob, GlobBuilder, GlobMatcher, GlobSet, GlobSetBuilder};
use trimaran_targets::{Target, TargetName};

use crate::{Error, Placed, TargetChoice, TargetTable};

/// The globs that together match what a pattern for case names does. A name matches itself, even
/// if it holds brackets.
pub fn name_patterns(pattern: &str) -> Result<[Glob; 2], globset::Error> {
    let pattern = pattern.trim_start_matches("./");
    let glob = |text: &str| GlobBuilder::new(text).literal_separator(false).build();
    Ok([glob(pattern)?, glob(&globset::escape(pattern))?])
}

/// Compiles patterns for names. Each gives two globs, so pattern `n` is globs `2n` and `2n + 1` of the set.
pub(crate) fn glob_set<'a>(
    patterns: impl Iterator<Item = &'a Placed<String>>,
) -> Result<GlobSet, Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        for glob in name_patterns(&pattern.value).map_err(|e| pattern.error(e.to_string()))? {
            set.add(glob);
        }
    }
    set.build().map_err(|error| Error::new(error.to_string()))
}

/// A list such as `riscv64*, *-gnu`, which limits a layer to some targets. A pattern after `!`
/// leaves its targets out.
#[derive(Debug, Clone)]
pub struct TargetPatterns {
    /// With none, every target is wanted.
    wanted: Vec<TargetPattern>,
    unwanted: Vec<TargetPattern>,
}

#[derive(Debug, Clone)]
enum TargetPattern {
    /// A name in any spelling. A bare architecture covers both C libraries.
    Name(TargetName),
    Glob(GlobMatcher),
}

impl TargetPatterns {
    /// Each pattern must fit some known target, or it would quietly never apply.
    pub fn parse(patterns: Vec<Placed<String>>, table: &TargetTable) -> Result<Self, Error> {
        let configured = table.entries.iter().map(|(choice, _)| choice);
        let configured = configured.flat_map(TargetChoice::candidates);
        let known: Vec<Target> = Target::all().chain(configured).collect();
        let parse = |placed: Placed<String>| {
            let text = placed.value.trim();
            let text = text.strip_prefix('!').unwrap_or(text).trim_start();
            if let Ok(name) = text.parse() {
                return Ok(TargetPattern::Name(name));
            }
            let glob = GlobBuilder::new(text).case_insensitive(true).build();
            let glob = glob.map_err(|error| placed.error(error.to_string()))?;
            let pattern = TargetPattern::Glob(glob.compile_matcher());
            if known.iter().any(|target| pattern.matches(target)) {
                return Ok(pattern);
            }
            let names = known
                .iter()
                .map(|t| [t.to_string(), format!("{}*", t.architecture.name)]);
            let names: Vec<String> = names.flatten().collect();
            let error = placed.error(format!("`{text}` fits no known target"));
            Err(
                match trimaran_targets::nearest(text, names.iter().map(String::as_str)) {
                    Some(near) => error.help(format!("did you mean `{near}`?")),
                    None => error.help(
                        "`trimaran print-targets` lists them; `riscv64*` and `*-musl` are patterns",
                    ),
                },
            )
        };
        let is_negated = |placed: &Placed<String>| placed.value.trim_start().starts_with('!');
        let (unwanted, wanted): (Vec<_>, Vec<_>) = patterns.into_iter().partition(is_negated);
        Ok(TargetPatterns {
            wanted: wanted.into_iter().map(parse).collect::<Result<_, _>>()?,
            unwanted: unwanted.into_iter().map(parse).collect::<Result<_, _>>()?,
        })
    }

    /// The targets that are named outright. They may have a glibc version that no table lists.
    pub fn named(&self) -> impl Iterator<Item = Target> {
        self.wanted
            .iter()
            .chain(&self.unwanted)
            .flat_map(|pattern| match pattern {
                TargetPattern::Name(name) => name.candidates(),
                TargetPattern::Glob(_) => Vec::new(),
            })
    }

    /// Whether the list covers the target.
    pub fn matches(&self, target: &Target) -> bool {
        let covers = |pattern: &TargetPattern| pattern.matches(target);
        (self.wanted.is_empty() || self.wanted.iter().any(covers))
            && !self.unwanted.iter().any(covers)
    }
}

impl TargetPattern {
    /// A variant is also covered by whatever covers its base.
    fn matches(&self, target: &Target) -> bool {
        match self {
            TargetPattern::Name(name) => {
                name.architecture == target.architecture
                    && name
                        .platform
                        .is_none_or(|platform| platform == target.platform)
                    && name.glibc.is_none_or(|floor| Some(floor) == target.glibc)
            }
            TargetPattern::Glob(glob) => {
                glob.is_match(target.to_string()) || glob.is_match(target.base_name())
            }
        }
    }
}

//! Hands the FileCheck directives of a source to LLVM.

use std::sync::Arc;

use regex::bytes::Regex;
use trimaran_judge::Fault;
use trimaran_judge::checks::Matcher;
use trimaran_model::{Phase, Reason};
use trimaran_targets::{ARCHITECTURES, TargetName, nearest};
use trimaran_worker::{Checked, FileCheck};

use crate::{Engine, PlannedCell};

/// The prefixes that hold for one cell.
struct Prefixes {
    own: Vec<String>,
    /// The source has directives for another architecture.
    has_others: bool,
}

impl Engine {
    /// Matches `what` against the directives in `source` that start with `prefix`, or with it and
    /// the cell's architecture.
    pub(crate) fn matcher(
        &self,
        cell: &PlannedCell,
        source: &[u8],
        prefix: &str,
        what: &str,
    ) -> Matcher {
        // These are faults of the test, which `xfail` does not excuse.
        let unusable = |message: String, log| Fault {
            log,
            excusable: false,
            ..Fault::new(Reason::Output, Phase::Compare, message)
        };
        let Prefixes { own, has_others } = match prefixes(cell, source, prefix) {
            Ok(prefixes) => prefixes,
            Err(why) => return Arc::new(move |_| Err(unusable(why.clone(), String::new()).into())),
        };
        let job = FileCheck {
            directives_name: cell.case.source.display().to_string(),
            directives: source.to_vec(),
            input_name: what.to_owned(),
            prefixes: own,
        };
        let (workers, timeout) = (self.workers.clone(), cell.setup.tool_timeout());
        Arc::new(move |text| {
            let fault = match workers.file_check(&job, text, timeout) {
                Ok(Checked::Matched) => return Ok(()),
                Ok(Checked::NoDirectives) if has_others => return Ok(()),
                Ok(Checked::NoDirectives) => unusable(
                    format!("the source has no `{}:` line", job.prefixes[0]),
                    String::new(),
                ),
                Ok(Checked::Malformed { log }) => {
                    unusable("FileCheck cannot read a directive".into(), log)
                }
                Ok(Checked::Mismatch { summary, log }) => Fault {
                    log,
                    ..Fault::new(Reason::Output, Phase::Compare, summary)
                },
                Err(error) => {
                    Fault::toolchain(Phase::Compare, &format!("FileCheck failed: {error}"))
                }
            };
            Err(fault.into())
        })
    }
}

/// An architecture may have any of its names. A near miss of one would never be checked.
fn prefixes(cell: &PlannedCell, source: &[u8], prefix: &str) -> Result<Prefixes, String> {
    let pattern = format!(r"(?-u)(?:^|[^\w-])({prefix}-(\w+))(?:-[\w-]+)?(?:\{{\w+\}})?:");
    let pattern = Regex::new(&pattern).expect("a prefix has no special characters");
    let mut found = Prefixes {
        own: vec![prefix.to_owned()],
        has_others: false,
    };
    for (_, words) in pattern.captures_iter(source).map(|found| found.extract()) {
        let [whole, name] = words.map(String::from_utf8_lossy);
        let name = name.to_lowercase();
        match name.parse::<TargetName>() {
            Ok(known) if known.architecture != cell.target().architecture => {
                found.has_others = true
            }
            Ok(_) if found.own.iter().any(|own| *own == whole) => {}
            Ok(_) => found.own.push(whole.into_owned()),
            Err(_) => {
                if let Some(near) = nearest(&name, ARCHITECTURES.iter().map(|row| row.name)) {
                    let near = near.to_uppercase();
                    return Err(format!(
                        "`{whole}` names no architecture; did you mean `{prefix}-{near}`?"
                    ));
                }
            }
        }
    }
    Ok(found)
}

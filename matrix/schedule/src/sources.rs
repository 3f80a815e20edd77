//! The files that a run's verdicts rest on, by which a merge tells parts from different sources.
//!
//! Programs and archives are not listed, since each job may well build its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use trimaran_cache::Digest;
use trimaran_config::Input;
use trimaran_engine::Engine;
use trimaran_files::{extension_of, paths};
use trimaran_model::{Oracle, Sources};
use trimaran_process::Command;

use crate::{Options, Plan};

/// Enough of a digest to tell two versions of one file apart.
const DIGITS: usize = 16;

/// `plan` holds the cases of all shards.
pub(crate) fn digests(engine: &Engine, plan: &Plan, options: &Options) -> Sources {
    let config = engine.config.file.as_ref();
    let config = config.map(|file| paths::relative(engine.root(), file));
    let mut files: BTreeSet<&Path> = config.as_deref().into_iter().collect();
    for (place, cells) in plan.cases.iter().enumerate() {
        for cell in cells {
            let setup = &cell.setup;
            files.extend([&cell.case.source, cell.case.built_from()]);
            let sources = setup.ingredients.sources.iter().map(AsRef::as_ref);
            files.extend(sources.filter(|s| !matches!(extension_of(s).as_str(), "o" | "a")));
            if let Some(Input::File(stdin)) = &setup.stdin {
                files.insert(stdin);
            }
            let looked_up = setup.looked_up.iter().map(AsRef::<Path>::as_ref);
            files.extend(looked_up.filter(|file| !options.bless || *file != setup.expected));
            // A verdict also rests on there being no expected file.
            let lacks_one = cell.oracle() == Oracle::Nothing && options.selector.takes(place);
            if (setup.has_expected || lacks_one) && !options.bless {
                files.insert(&setup.expected);
            }
        }
    }
    let mut digests = BTreeMap::new();
    for file in files {
        digests.insert(
            file.display().to_string(),
            digest(&engine.root().join(file)),
        );
    }
    Sources {
        commit: commit(engine),
        files: digests,
    }
}

/// Empty for a file that is not there.
pub(crate) fn digest(file: &Path) -> String {
    let bytes = file.is_file().then(|| fs::read(file).ok()).flatten();
    bytes.map_or(String::new(), |bytes| {
        Digest::of(&bytes).to_string()[..DIGITS].to_owned()
    })
}

/// The commit stands for all that is not listed, such as the sources of the user's compiler.
fn commit(engine: &Engine) -> Option<String> {
    let mut folders = engine.root().ancestors();
    folders.find(|folder| folder.join(".git").exists())?;
    let command = Command::from_words(&["git", "rev-parse", "--verify", "--quiet", "HEAD"]);
    let supervisors = &engine.context.supervisors;
    let answer = supervisors.run(&command.dir(engine.root())).ok()?;
    let commit = String::from_utf8_lossy(answer.stdout.trim_ascii()).into_owned();
    answer.succeeded().then_some(commit)
}

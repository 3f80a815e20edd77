//! Shares how zig links, and the C libraries that it builds for that, with other machines.
//!
//! The libraries arrive in Trimaran's cache, and the linker's line is pointed at them there. zig's
//! own cache is left alone, as only zig knows how to fill it.

use std::env;
use std::path::{Path, PathBuf};

use trimaran_cache::{Action, Digest, SharedFile};
use trimaran_context::{Installation, Sharing};

use super::line::LinkLine;
use super::linkage::Linkage;
use crate::{Error, LinkFlags, Toolchain};

impl Toolchain {
    /// Where zig is, if the driver is zig itself and other machines may want its results.
    pub(crate) fn installation(&self) -> Option<Installation> {
        let applies = self.driver.is_self_contained && self.context.cache.is_shared();
        let zig = Path::new(self.driver.compiler.as_ref().filter(|_| applies)?);
        let folder = zig.parent().filter(|folder| folder.parent().is_some())?;
        Some(Installation {
            program: self.driver.words[0].clone(),
            folder: format!("{}/", folder.to_str()?),
        })
    }

    /// Sends a linkage that was learnt here to the shared store, with its libraries.
    pub(super) fn share_linkage(&self, action: &Action, linkage: &Linkage) -> Option<()> {
        let context = &self.context;
        let applies = context.cache.is_sharing() && !linkage.is_borrowed;
        let (files, _) = linkage.inputs.as_ref().filter(|_| applies)?;
        let (zig, cache) = (self.installation()?, zigs_cache()?);
        let is_zigs = |path: &str| {
            let folder = context.root.join(path).parent().map(Path::canonicalize);
            folder.is_some_and(|folder| folder.is_ok_and(|it| it.starts_with(&cache)))
        };
        let (paths, libraries): (Vec<&str>, Vec<SharedFile>) = files
            .files()
            .filter(|(path, _)| is_zigs(path))
            .map(|(path, digest)| {
                let name = path.rsplit('/').next().unwrap_or(path).to_owned();
                (path, SharedFile { name, digest })
            })
            .unzip();
        let mut shared = linkage.respelt(|word| match paths.iter().position(|it| *it == word) {
            Some(number) => mark(number),
            None => zig.portable(word),
        });
        // What is left in zig's cache are places where it has no file, as it has none elsewhere.
        shared.inputs = shared
            .inputs
            .map(|(files, how)| (files.without(is_zigs), how));
        let names_cache = |word: &str| word.contains(&*cache.to_string_lossy());
        let recipe = shared.recipe.as_ref();
        if recipe.is_some_and(|line| line.fixed_words().any(names_cache)) {
            return None;
        }
        for (library, path) in libraries.iter().zip(&paths) {
            context.cache.share_file(library, &context.root.join(path));
        }
        let others = files.clone().without(is_zigs);
        let record = (shared, libraries);
        context.remember(&shared_action(action), &others, &record, &linkage.probe);
        Some(())
    }

    /// The linkage that another machine has learnt, with its libraries in place.
    pub(super) fn borrow_linkage(&self, action: &Action) -> Option<Linkage> {
        let (context, zig) = (&self.context, self.installation()?);
        let ((shared, libraries), probe): ((Linkage, Vec<SharedFile>), _) =
            context.recall(&shared_action(action))?;
        let paths = context.cache.fetch_files(&libraries)?;
        let paths: Vec<&str> = paths.iter().map(|it| it.to_str()).collect::<Option<_>>()?;
        let local = |word: &str| match (0..paths.len()).find(|&number| mark(number) == word) {
            Some(number) => paths[number].to_owned(),
            None => zig.local(word),
        };
        let linkage = Linkage {
            is_borrowed: true,
            probe,
            ..shared.respelt(local)
        };
        let (files, _) = linkage.inputs.as_ref()?;
        context.files.unchanged(files).then_some(())?;
        context.remember_for(
            Sharing::ThisMachine,
            action,
            files,
            &linkage,
            &linkage.probe,
        );
        Some(linkage)
    }

    /// Must come before zig itself links. If the libraries were borrowed, zig has yet to build its
    /// own, and no step's time limit allows for that.
    pub(crate) fn prepare_driver(&self, flags: &LinkFlags) -> Result<(), Error> {
        let linkage = self.installation().and_then(|_| self.linkage(flags).ok());
        let Some(linkage) = linkage.filter(|linkage| linkage.is_borrowed) else {
            return Ok(());
        };
        let learn = || self.learn_linkage(flags).map(drop);
        let prepare = || self.context.preparing(&self.target.to_string(), learn);
        linkage.driver_prepared.get_or_init(prepare).clone()
    }
}

impl Linkage {
    /// A copy with each path and each word of its line spelt as `respell` gives it.
    fn respelt(&self, respell: impl Fn(&str) -> String) -> Linkage {
        let line = |line: &LinkLine| LinkLine(line.0.iter().map(|it| respell(it)).collect());
        let inputs = self.inputs.as_ref();
        Linkage {
            recipe: self.recipe.as_ref().map(line),
            inputs: inputs.map(|(files, how)| (files.map_paths(&respell), *how)),
            suits_built_in: self.suits_built_in,
            parties: self.parties.as_ref().map(|it| it.respelt(&respell)),
            ..Linkage::default()
        }
    }
}

/// Stands for a library. No path or argument can hold a NUL.
fn mark(number: usize) -> String {
    format!("\0library {number}")
}

fn shared_action(action: &Action) -> Action {
    let mut action = action.clone();
    action.inputs.push(Digest::of_value(action.kind));
    action.kind = "shared linkage";
    action
}

/// Where zig keeps the libraries that it builds.
fn zigs_cache() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|it| !it.is_empty());
    let chosen = variable("ZIG_GLOBAL_CACHE_DIR").map(PathBuf::from);
    let folder = chosen
        .or_else(|| Some(Path::new(&variable("XDG_CACHE_HOME")?).join("zig")))
        .or_else(|| Some(env::home_dir()?.join(".cache/zig")))?;
    folder.canonicalize().ok()
}

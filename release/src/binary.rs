//! Builds the program for each target, fit to ship.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use object::Object;
use rayon::prelude::*;
use trimaran_engine::{Job, Resolver, Setup, TargetTools};
use trimaran_producers::{Request, Unit};
use trimaran_targets::{Profile, Target};

use crate::{Error, Release};

/// The program for one target.
pub struct Binary<'a> {
    pub tools: &'a TargetTools,
    pub setup: Setup,
    pub unit: Arc<Unit>,
    pub bytes: Arc<[u8]>,
    pub headers: Vec<PathBuf>,
}

impl<'a> Release<'a> {
    /// In the order of the targets.
    pub(crate) fn binaries(&self) -> Result<Vec<Binary<'a>>, Error> {
        let mut resolver = Resolver::new(self.root(), None);
        let mut translated: Vec<(&TargetTools, Setup, Arc<Unit>)> = Vec::new();
        let case = &self.package.case;
        for tools in self.tools {
            let target = tools.target();
            let setup = resolver.for_build(case, target, Profile::Release)?;
            let unit = match translated.first() {
                Some((_, _, unit)) if !case.front_end.varies_with_target() => unit.clone(),
                _ => case.front_end.translate(Request {
                    context: &self.builder.context,
                    source: &case.source,
                    target,
                    profile: Profile::Release,
                    timeout: setup.back_end_timeout(),
                })?,
            };
            translated.push((tools, setup, unit));
        }
        let build = |(tools, setup, unit)| self.build(tools, setup, unit);
        let built: Vec<_> = translated.into_par_iter().map(build).collect();
        Error::gather(self.tools.iter().map(TargetTools::target).zip(built))
    }

    fn build(
        &self,
        tools: &'a TargetTools,
        mut setup: Setup,
        unit: Arc<Unit>,
    ) -> Result<Binary<'a>, Error> {
        let flags = shipping_flags(self.root(), tools.target());
        setup.ingredients.cflags.splice(..0, flags);
        let built = self.builder.build(Job {
            unit: &unit,
            ingredients: &setup.ingredients,
            toolchain: &tools.toolchain,
            profile: Profile::Release,
            timeout: setup.back_end_timeout(),
        })?;
        check_linkage(tools.target(), &built.executable)?;
        Ok(Binary {
            tools,
            setup,
            unit,
            bytes: built.executable.into(),
            headers: built.headers,
        })
    }
}

impl Binary<'_> {
    pub fn target(&self) -> &Target {
        self.tools.target()
    }

    /// A front end or a flag can put it there, in ways that no setting of Trimaran's undoes.
    pub fn holds_path(&self, folder: &Path) -> bool {
        let path = folder.as_os_str().as_encoded_bytes();
        // A path as short as `/src` is found by chance.
        folder.components().count() > 2 && self.bytes.windows(path.len()).any(|text| text == path)
    }
}

fn shipping_flags(root: &Path, target: &Target) -> Vec<String> {
    // `__FILE__` is absolute in a header that was found through an absolute `-I`.
    let mut flags = vec![format!("-ffile-prefix-map={}/=", root.display())];
    flags.extend(target.system().ships_static.then(|| "-static".into()));
    flags
}

/// Drivers, wrappers and the user's flags all have their say, so only the result can tell.
fn check_linkage(target: &Target, program: &[u8]) -> Result<(), Error> {
    let file = object::File::parse(program).ok();
    let has = |name| file.iter().any(|file| file.section_by_name(name).is_some());
    let problem = if has(".symtab") || has(".debug_info") {
        "the program could not be stripped"
    } else if has(".interp") && target.system().ships_static {
        "the program is linked dynamically, and a release for musl must be static"
    } else {
        return Ok(());
    };
    let message = format!("{problem}. Check the driver, `cflags` and `libs`");
    Err(Error::Failed(message))
}

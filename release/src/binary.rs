//! Builds the program for each target, fit to ship.

use std::path::{Path, PathBuf};

use object::Object;
use rayon::prelude::*;
use trimaran_config::Emits;
use trimaran_engine::{BuiltCell, PlannedCell, Purpose, Resolver};
use trimaran_targets::{Profile, Target};

use crate::archive::Entry;
use crate::component::Component;
use crate::{Error, Release};

/// A component, built for one target.
pub struct Binary<'a> {
    pub component: &'a Component,
    pub built: BuiltCell<'a>,
    /// The program or the library.
    pub program: Entry,
    /// The further programs of a project.
    pub others: Vec<Entry>,
    pub headers: Vec<PathBuf>,
    /// Where it was built.
    pub folder: PathBuf,
}

impl<'a> Release<'a> {
    /// The component's cells, in the order of the targets.
    pub(crate) fn plan(&self, component: &Component) -> Result<Vec<PlannedCell<'a>>, Error> {
        let (config, all) = (&self.engine.config, &self.targets.tools);
        let release = config.release.iter().map(|release| &release.suite);
        let mut suites = release.chain(&config.suites);
        if let Some(suite) = suites.find(|suite| suite.name == component.case.suite) {
            let columns = all.iter().map(|t| (t.target().into(), Profile::Release));
            self.engine.prepare_suite(suite, &Vec::from_iter(columns))?;
        }
        let case = &component.case;
        let emits = case.front_end.as_ref().map(|front_end| front_end.emits);
        let links_by_itself = emits == Some(Emits::Executable);
        let mut resolver = Resolver::new(self.root(), None);
        let mut cells = Vec::new();
        for tools in all {
            let mut cell = resolver.plan(case, tools, Profile::Release, Purpose::Shipping)?;
            if !links_by_itself {
                let flags = shipping_flags(self.root(), tools.target(), component.is_library);
                cell.setup.ingredients.cflags.splice(..0, flags);
            }
            cells.push(cell);
        }
        Ok(cells)
    }

    pub(crate) fn binaries<'c>(
        &self,
        component: &'c Component,
        cells: &'c [PlannedCell],
    ) -> Result<Vec<Binary<'c>>, Error> {
        let fit_to_ship = |built: BuiltCell<'c>| {
            let (program, target) = (built.program.clone()?, built.planned.target());
            if !component.is_library {
                check_linkage(target, &program.executable)?;
            }
            Ok(Binary {
                component,
                program: Entry {
                    path: component.path_in_archive(target),
                    executable: !component.is_library,
                    bytes: program.executable,
                },
                others: Vec::new(),
                folder: self.root().to_owned(),
                headers: program.headers,
                built,
            })
        };
        let engine = self.engine;
        let built: Vec<BuiltCell> = if component.is_library {
            cells
                .par_iter()
                .map(|it| engine.build_library(it))
                .collect()
        } else {
            engine.build(&Vec::from_iter(cells))
        };
        let binaries = built.into_iter().map(fit_to_ship);
        Error::gather(cells.iter().map(PlannedCell::target).zip(binaries))
    }
}

impl Binary<'_> {
    pub fn target(&self) -> &Target {
        self.built.planned.target()
    }

    pub fn programs(&self) -> impl Iterator<Item = &Entry> {
        [&self.program].into_iter().chain(&self.others)
    }

    /// A front end or a flag can put it there, in ways that no setting of Trimaran's undoes.
    pub fn holds_its_folder(&self) -> bool {
        let path = self.folder.as_os_str().as_encoded_bytes();
        let holds_it = |entry: &Entry| entry.bytes.windows(path.len()).any(|text| text == path);
        // A path as short as `/src` is found by chance.
        self.folder.components().count() > 2 && self.programs().any(holds_it)
    }
}

fn shipping_flags(root: &Path, target: &Target, is_library: bool) -> Vec<String> {
    // `__FILE__` is absolute in a header that was found through an absolute `-I`.
    let mut flags = vec![format!("-ffile-prefix-map={}/=", root.display())];
    if is_library {
        // No link strips its objects.
        flags.push("-g0".into());
    } else if target.system().ships_static {
        flags.push("-static".into());
    }
    flags
}

/// Drivers, wrappers and the user's flags all have their say, so only the result can tell.
pub(crate) fn check_linkage(target: &Target, program: &[u8]) -> Result<(), Error> {
    let file = object::File::parse(program).ok();
    let has = |name| file.iter().any(|file| file.section_by_name(name).is_some());
    let problem = if has(".symtab") || has(".debug_info") {
        "the program could not be stripped"
    } else if has(".interp") && target.system().ships_static {
        "the program is linked dynamically, and a release for musl must be static"
    } else {
        return Ok(());
    };
    let message = format!("{problem}. Check the driver, and the flags and libraries of the link");
    Err(Error::Failed(message))
}

//! The first step of a build: from a source to IR or C.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use trimaran_files::extension_of;
use trimaran_targets::{Profile, Target};
use trimaran_toolchain::BuildContext;

use crate::{Failure, FailureKind, Step};

pub trait FrontEnd: Send + Sync {
    fn translate(&self, request: Request) -> Result<Arc<Unit>, Failure>;

    /// Whether each target needs a translation of its own.
    fn varies_with_target(&self) -> bool {
        false
    }

    fn varies_with_profile(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub context: &'a BuildContext,
    /// A path from the root.
    pub source: &'a Path,
    pub target: &'a Target,
    pub profile: Profile,
    pub timeout: Duration,
}

/// What a front end gives.
#[derive(Debug)]
pub struct Unit {
    /// The source, from the root.
    pub source: PathBuf,
    /// The file name that messages and kept artifacts give the code.
    pub name: String,
    pub code: Code,
    /// A compiler wrote the code, so an error in it is that compiler's and not the source's.
    pub generated: bool,
    /// What that compiler said while it succeeded.
    pub remarks: String,
    pub runtime: Option<Runtime>,
    /// The files that the front end read, if it can tell.
    pub modules: Vec<PathBuf>,
    /// More sources that belong to the program.
    pub parts: Vec<PathBuf>,
    /// The IR is right whatever the size of a pointer.
    pub any_pointer_width: bool,
    /// Many programs of this run are made from it, so its object is worth holding on to.
    pub shared: bool,
}

#[derive(Debug)]
pub enum Code {
    /// Text or bitcode.
    Ir(Vec<u8>),
    C(Vec<u8>),
    /// The source itself, which the C driver reads.
    ForDriver,
}

/// C files that a front end brings along, as names and texts. The first is compiled, with no flag
/// of the user's, and may include the others.
#[derive(Debug, Clone, Copy)]
pub struct Runtime {
    pub files: &'static [(&'static str, &'static str)],
}

impl Unit {
    pub fn new(source: &Path, code: Code) -> Unit {
        Unit {
            source: source.to_owned(),
            name: source.display().to_string(),
            code,
            generated: false,
            remarks: String::new(),
            runtime: None,
            modules: Vec::new(),
            parts: Vec::new(),
            any_pointer_width: false,
            shared: false,
        }
    }

    /// Code that a compiler made from `source`, to be known by the given extension.
    pub fn generated(source: &Path, extension: &str, code: Code) -> Unit {
        let stem = source.file_stem().unwrap_or_default().display();
        Unit {
            name: format!("{stem}.generated.{extension}"),
            generated: true,
            ..Unit::new(source, code)
        }
    }

    /// A source that is IR or C already.
    pub fn read(root: &Path, source: &Path) -> Result<Unit, Failure> {
        if !matches!(extension_of(source).as_str(), "ll" | "bc") {
            return Ok(Unit::new(source, Code::ForDriver));
        }
        let ir = fs::read(root.join(source)).map_err(|error| {
            let message = format!("cannot read {}: {error}", source.display());
            Failure::new(Step::FrontEnd, FailureKind::Toolchain, message)
        });
        Ok(Unit::new(source, Code::Ir(ir?)))
    }

    pub fn ir(&self) -> Option<trimaran_worker::Ir<'_>> {
        let name = &self.name;
        match &self.code {
            Code::Ir(bytes) => Some(trimaran_worker::Ir { name, bytes }),
            Code::C(_) | Code::ForDriver => None,
        }
    }
}

/// The front end of `.ll`, `.bc` and `.c` files, which need none.
pub struct Direct;

impl FrontEnd for Direct {
    fn translate(&self, request: Request) -> Result<Arc<Unit>, Failure> {
        Unit::read(&request.context.root, request.source).map(Arc::new)
    }
}

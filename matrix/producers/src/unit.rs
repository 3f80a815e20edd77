//! What a producer gives.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use trimaran_files::extension_of;

use crate::{Failure, FailureKind, Need, Recipe, Step};

/// The code of one program, without what its settings add.
#[derive(Debug)]
pub struct Unit {
    /// The source, from the root.
    pub source: PathBuf,
    /// The file name that messages and kept artifacts give the code.
    pub name: String,
    /// The code.
    pub code: Code,
    /// More code of the same program, each piece of which is built by itself.
    pub pieces: Vec<Unit>,
    /// More pieces, whose IR is written only when their object is not in the cache.
    pub recipes: Vec<Recipe>,
    /// The names and texts of the generated files that the code may include.
    pub headers: Arc<[(String, String)]>,
    /// A compiler wrote the code, so an error in it is that compiler's and not the source's.
    pub generated: bool,
    /// That compiler did not run, since its output was in the cache.
    pub cached: bool,
    /// What that compiler said while it succeeded.
    pub remarks: String,
    /// The C runtime that it needs.
    pub runtime: Option<Runtime>,
    /// What it needs of an operating system, if its front end can tell.
    pub needs: Vec<Need>,
    /// The files that the front end read, if it can tell.
    pub modules: Vec<PathBuf>,
    /// More sources that belong to the program.
    pub parts: Vec<PathBuf>,
    /// The IR is right whatever the size of a pointer.
    pub any_pointer_width: bool,
    /// Many programs of this run are made from it, so its object is worth holding on to.
    pub shared: bool,
}

/// A kind of code.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Code {
    /// Text or bitcode.
    Ir(Vec<u8>),
    /// C, C++ or assembly, as the extension of the unit's name says.
    Text(Vec<u8>),
    /// An object or an archive.
    Object(Vec<u8>),
    /// A whole program.
    Executable(Vec<u8>),
    /// The source itself, which the C driver reads.
    ForDriver,
}

/// C files that a front end brings along, as names and texts. The first is compiled, with no flag
/// of the user's, and may include the others.
#[derive(Debug, Clone, Copy)]
pub struct Runtime {
    /// The names and texts.
    pub files: &'static [(&'static str, &'static str)],
}

impl Unit {
    /// Code that a person wrote.
    pub fn new(source: &Path, code: Code) -> Unit {
        Unit {
            source: source.to_owned(),
            name: source.display().to_string(),
            code,
            pieces: Vec::new(),
            recipes: Vec::new(),
            headers: Arc::default(),
            generated: false,
            cached: false,
            remarks: String::new(),
            runtime: None,
            needs: Vec::new(),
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

    /// The unit itself, and then its pieces.
    pub fn with_pieces(&self) -> impl Iterator<Item = &Unit> {
        [self].into_iter().chain(&self.pieces)
    }

    /// The code, unless it is only in its source file.
    pub fn bytes(&self) -> Option<&[u8]> {
        match &self.code {
            Code::Ir(bytes) | Code::Text(bytes) | Code::Object(bytes) | Code::Executable(bytes) => {
                Some(bytes)
            }
            Code::ForDriver => None,
        }
    }

    /// The code, if it is IR.
    pub fn ir(&self) -> Option<trimaran_worker::Ir<'_>> {
        let name = &self.name;
        match &self.code {
            Code::Ir(bytes) => Some(trimaran_worker::Ir { name, bytes }),
            _ => None,
        }
    }
}

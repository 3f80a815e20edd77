//! `[release]`, `[[release.program]]` and `[[release.override]]`.

mod formats;
mod include;
mod labels;
mod program;
mod smoke;

use super::{Document, Keys, SECTIONS, Settings, Suite, Table};
use crate::project::PROJECT;
use crate::{Error, Placed, ProjectKind, TargetChoice, TargetTable};

pub use formats::{Metadata, ReleaseFormat};
pub use include::{Destination, Include};
pub use program::ReleaseProgram;
pub use smoke::{Smoke, SmokeTest};

const RELEASE: Keys = &[
    ("version", r#""1.2.0""#),
    ("programs", r#"["hello", "hello-admin"]"#),
    ("program", r#"[{ name = "hello", source = "hello.c" }]"#),
    ("targets", r#"["x86_64", "universal-macos"]"#),
    ("prepare", r#"[["make", "compiler"]]"#),
    ("include", r#"["README.md", "docs"]"#),
    ("headers", r#"["include"]"#),
];

/// The keys that `[release]` shares with each of its programs.
const PROGRAM: Keys = &[
    ("name", r#""hello""#),
    ("source", r#""main.tri""#),
    ("library", "true"),
    (
        "smoke",
        r#"{ args = ["--version"], stdout = "{name} {version}\n" }"#,
    ),
    (
        "frontend",
        r#"{ command = ["./mycc", "{file}"], emits = "ll" }"#,
    ),
    (
        "override",
        r#"[{ targets = ["*-windows-*"], libs = ["ws2_32"] }]"#,
    ),
];

const OVERRIDE: Keys = &[("targets", r#"["*-musl"]"#), ("build-only", "true")];

/// The `[release]` table.
#[derive(Debug)]
pub struct Release {
    /// The name of the program and its archives.
    pub name: Option<String>,
    /// The version in the archives' names.
    pub version: Option<String>,
    /// The program's source or folder, from the root.
    pub source: Option<Placed<String>>,
    /// Whether that source is a library's.
    pub is_library: bool,
    /// The programs and libraries that take the place of `source`.
    pub programs: Vec<ReleaseProgram>,
    /// The targets to ship for.
    pub targets: Option<Vec<ReleaseTarget>>,
    /// The files that ship beside the programs, with the headers of libraries.
    pub include: Vec<Include>,
    /// What is written for each target.
    pub formats: Option<Vec<ReleaseFormat>>,
    /// What packages say of themselves.
    pub metadata: Metadata,
    /// How each binary is tried before it ships.
    pub smoke: Smoke,
    /// How the programs are built. This suite has no cases.
    pub suite: Suite,
    /// The config's name and text, which are read again once the command line has had its say.
    document: (String, String),
}

/// What one archive is for.
#[derive(Debug, Clone, PartialEq)]
pub enum ReleaseTarget {
    /// One target.
    One(TargetChoice),
    /// Every architecture of macOS, in one file.
    UniversalMacos,
}

impl ReleaseTarget {
    /// The name of [`ReleaseTarget::UniversalMacos`].
    pub const UNIVERSAL_MACOS: &str = "universal-macos";

    /// The one that is called `name`.
    pub fn choose(name: &str, known: &TargetTable) -> Result<ReleaseTarget, Error> {
        if name.eq_ignore_ascii_case(ReleaseTarget::UNIVERSAL_MACOS) {
            return Ok(ReleaseTarget::UniversalMacos);
        }
        let choice = known.choose(name).map(ReleaseTarget::One);
        choice.map_err(|unknown| Error::new(unknown.to_string()))
    }
}

impl Release {
    /// The same table, with these values for `{name}` and `{version}`.
    pub fn labelled(&self, name: &str, version: &str, known: &TargetTable) -> Result<Self, Error> {
        let document = Document::new(&self.document.0, &self.document.1);
        let release = read_labelled(&document.table(&[SECTIONS])?, Some((name, version)), known)?;
        Ok(release.expect("the table was there before"))
    }

    /// Its own smoke tests, and those of its programs.
    pub fn smoke_tests(&self) -> impl Iterator<Item = &SmokeTest> {
        let of_programs = self.programs.iter().flat_map(|it| it.smoke.tests());
        self.smoke.tests().iter().chain(of_programs)
    }
}

pub(super) fn read(top: &Table, known: &TargetTable) -> Result<Option<Release>, Error> {
    read_labelled(top, None, known)
}

fn read_labelled(
    top: &Table,
    labels: Option<(&str, &str)>,
    known: &TargetTable,
) -> Result<Option<Release>, Error> {
    let keys = [
        RELEASE,
        PROGRAM,
        formats::KEYS,
        PROJECT,
        Settings::BUILD_KEYS,
    ];
    let Some(mut table) = top.table("release", &keys)? else {
        return Ok(None);
    };
    let (name, version) = (
        labels::read(&table, "name")?,
        labels::read(&table, "version")?,
    );
    let written = (
        name.as_deref().unwrap_or("name"),
        version.as_deref().unwrap_or("0"),
    );
    labels::fill(&mut table, labels.unwrap_or(written));

    if table.place_of("programs").is_some() && table.place_of("project").is_none() {
        return Err(table.wrong("programs", "has no effect without a `project`"));
    }
    let suite = Suite::without_cases(&table, &[OVERRIDE, Settings::BUILD_KEYS], known)?;
    if let Some(ProjectKind::Commands { test, .. }) = suite.project.as_ref().map(|it| &it.kind)
        && let Some(program) = test.first()
    {
        let error = program.place.error("a release runs no `test`");
        return Err(error.help("`smoke` tries its program, and a `[[suite]]` tests the project"));
    }
    let (file, text) = top.document_text();
    Ok(Some(Release {
        name,
        version,
        source: table.get("source")?,
        is_library: program::is_library(&table)?,
        programs: program::read_all(&table, &suite, known)?,
        targets: targets(&table, known)?,
        include: include::read(&table, known)?,
        formats: formats::read(&table)?,
        metadata: Metadata::read(&table)?,
        smoke: Smoke::read(&table)?,
        suite,
        document: (file.to_owned(), text.to_owned()),
    }))
}

fn targets(table: &Table, known: &TargetTable) -> Result<Option<Vec<ReleaseTarget>>, Error> {
    let choose = |name: &Placed<String>| {
        ReleaseTarget::choose(&name.value, known).map_err(|error| name.error(error.kind))
    };
    let names = table.filled_list("targets")?;
    names.map(|it| it.iter().map(choose).collect()).transpose()
}

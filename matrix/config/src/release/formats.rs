//! `formats`, and what packages say of themselves.

use crate::settings::parse::word;
use crate::{Error, Keys, Placed, Table};

pub(super) const KEYS: Keys = &[
    ("formats", r#"["archive", "deb", "installer"]"#),
    ("description", r#""Greets the world""#),
    ("maintainer", r#""Ada Lovelace <ada@example.org>""#),
    ("homepage", r#""https://example.org""#),
    ("license", r#""MIT""#),
    ("depends", r#"["zlib1g (>= 1.2)"]"#),
    ("url", r#""https://example.org/releases/v{version}""#),
];

/// A kind of file that a release writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReleaseFormat {
    /// A `.tar.gz`, or for Windows a `.zip`.
    Archive,
    /// A Debian package, for each Linux target.
    Deb,
    /// `install.sh`, which installs the archives.
    Installer,
    /// A software bill of materials, in CycloneDX.
    Sbom,
    /// SLSA provenance, in an in-toto statement.
    Provenance,
}

impl ReleaseFormat {
    /// Each with its name in a config.
    pub const NAMED: [(&str, ReleaseFormat); 5] = [
        ("archive", ReleaseFormat::Archive),
        ("deb", ReleaseFormat::Deb),
        ("installer", ReleaseFormat::Installer),
        ("sbom", ReleaseFormat::Sbom),
        ("provenance", ReleaseFormat::Provenance),
    ];
}

/// What packages say of themselves. Only the description may have several lines.
#[derive(Debug, Clone, Default)]
pub struct Metadata {
    /// A summary, and perhaps more lines.
    pub description: Option<String>,
    /// Who answers for the package, with an email address.
    pub maintainer: Option<String>,
    /// The project's web page.
    pub homepage: Option<String>,
    /// The name of its licence.
    pub license: Option<String>,
    /// The Debian packages that it needs.
    pub depends: Vec<String>,
    /// Where the output folder will be published. It may still hold `{version}`.
    pub url: Option<String>,
}

impl Metadata {
    pub(super) fn read(table: &Table) -> Result<Metadata, Error> {
        let line = |key| table.get(key)?.map(|text| one_line(key, text)).transpose();
        let depends = table.list("depends")?.unwrap_or_default().into_iter();
        let description: Option<String> = table.value("description")?;
        let is_odd = |c: char| c.is_control() && !"\r\n\t".contains(c);
        if (description.as_ref()).is_some_and(|it| it.trim().is_empty() || it.contains(is_odd)) {
            return Err(table.wrong("description", "must be text, with no control character"));
        }
        Ok(Metadata {
            description: description.map(|text| text.trim().to_owned()),
            maintainer: line("maintainer")?,
            homepage: line("homepage")?,
            license: line("license")?,
            depends: depends
                .map(|it| one_line("depends", it))
                .collect::<Result<_, _>>()?,
            url: line("url")?,
        })
    }
}

/// In a package's control file, a second line would be a field of its own.
fn one_line(key: &str, text: Placed<String>) -> Result<String, Error> {
    let line = text.value.trim();
    if line.is_empty() || line.contains(char::is_control) {
        return Err(text.error(format!("`{key}` must be one line of text")));
    }
    Ok(line.to_owned())
}

pub(super) fn read(table: &Table) -> Result<Option<Vec<ReleaseFormat>>, Error> {
    let format = |name: &Placed<String>| word(name, &ReleaseFormat::NAMED);
    let names = table.filled_list("formats")?;
    names.map(|it| it.iter().map(format).collect()).transpose()
}

//! Reads what a front end wrote.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use regex::bytes::Regex;
use trimaran_config::{Emits, Template};
use trimaran_files::{extension_of, paths};
use walkdir::WalkDir;

use crate::{Code, Request, Unit, find_files};

/// The kinds of file that generated C or C++ may include.
const INCLUDED: &[&str] = &[
    "h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "def", "c", "cc", "cpp",
];

/// The kinds of file that are compiled or linked.
const LINKED: &[&str] = &["ll", "bc", "c", "cc", "cpp", "cxx", "s", "o", "a"];

/// The inode and the change time of each file that was there before the front end ran.
pub type Stamps = HashMap<PathBuf, (u64, i64, i64)>;

/// The outputs of one run of a front end. Each error is the message of the case's failure.
pub struct Outputs<'a> {
    pub request: Request<'a>,
    pub emits: Emits,
    /// Empty if the front end has none.
    pub outdir: &'a Path,
}

impl Outputs<'_> {
    /// The code that it wrote to one `place`.
    pub fn single(&self, bytes: Vec<u8>, place: &str) -> Result<Unit, String> {
        if bytes.trim_ascii().is_empty() {
            return Err(format!(
                "the front end exited with 0, but wrote nothing to {place}"
            ));
        }
        let source = self.request.source;
        Ok(match self.emits {
            Emits::Executable => Unit::generated(source, "exe", Code::Executable(bytes)),
            Emits::Code(extension) => Unit {
                headers: self
                    .headers(self.outdir, &[self.outdir.join(format!("out.{extension}"))])
                    .into(),
                ..Unit::generated(source, extension, self.code(extension, bytes))
            },
        })
    }

    /// The code amid other text: the first group of each match is one piece of it.
    pub fn of_matches(&self, pattern: &Regex, streams: [&[u8]; 2]) -> Result<Unit, String> {
        let matches = streams.iter().flat_map(|text| pattern.captures_iter(text));
        let codes = matches.filter_map(|groups| groups.iter().skip(1).flatten().next());
        let mut units = codes.map(|code| self.single(code.as_bytes().to_vec(), "a match"));
        let first = units.next().ok_or_else(|| {
            format!("the front end exited with 0, but printed nothing that `{pattern}` matches")
        })??;
        let numbered = |(unit, number): (Result<Unit, String>, usize)| {
            let name = first
                .name
                .replace(".generated.", &format!(".generated.{number}."));
            unit.map(|unit| Unit { name, ..unit })
        };
        let pieces = units.zip(2..).map(numbered).collect::<Result<_, _>>()?;
        Ok(Unit { pieces, ..first })
    }

    /// What the globs match before the front end runs in `folder`.
    pub fn earlier_files<'g>(
        &self,
        globs: impl Iterator<Item = (&'g Template, &'g str)>,
        folder: &Path,
    ) -> Stamps {
        let files = globs.flat_map(|(template, glob)| matching(template, glob, folder));
        files
            .flatten()
            .filter_map(|file| Some((file.clone(), stamp(&file)?)))
            .collect()
    }

    /// The files that it named itself. One that it left as it was may be from another source.
    pub fn of_globs<'g>(
        &self,
        globs: impl Iterator<Item = (&'g Template, &'g str)>,
        folder: &Path,
        earlier: &Stamps,
    ) -> Result<Unit, String> {
        let mut files: Vec<PathBuf> = Vec::new();
        for (template, glob) in globs {
            let mut found = matching(template, glob, folder)?;
            found.retain(|file| earlier.get(file) != stamp(file).as_ref());
            if found.is_empty() {
                let glob = &template.text;
                return Err(format!(
                    "the front end exited with 0, but wrote no file that `{glob}` matches"
                ));
            }
            found.retain(|file| !files.contains(file));
            files.extend(found);
        }
        if self.emits == Emits::Executable {
            let [program] = &files[..] else {
                return Err(format!(
                    "`outputs` must name one program, and match {} files",
                    files.len()
                ));
            };
            return self.single(read(program)?, "its program");
        }

        let (linked, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|f| has_kind(f, LINKED));
        let name = |file: &Path| match file.strip_prefix(self.outdir) {
            Ok(name) => name.display().to_string(),
            Err(_) => file.file_name().unwrap_or_default().display().to_string(),
        };
        if let Some(file) = others.iter().find(|file| !has_kind(file, INCLUDED)) {
            let kinds = LINKED.join(", .");
            return Err(format!(
                "`outputs` matches {}, which is not one of .{kinds}",
                name(file)
            ));
        }
        let mut headers = self.headers(self.outdir, &linked);
        for file in others.iter().filter(|file| !file.starts_with(self.outdir)) {
            headers.push((
                name(file),
                String::from_utf8_lossy(&read(file)?).into_owned(),
            ));
        }
        let headers = std::sync::Arc::<[_]>::from(headers);
        let mut units = Vec::new();
        for file in &linked {
            units.push(Unit {
                name: name(file),
                headers: headers.clone(),
                ..Unit::generated(
                    self.request.source,
                    "",
                    self.code(&extension_of(file), read(file)?),
                )
            });
        }
        // An archive only gives what the objects before it need.
        units.sort_by_key(|unit| unit.name.ends_with(".a"));
        let mut units = units.into_iter();
        let first = units.next().ok_or("`outputs` matches only headers")?;
        Ok(Unit {
            pieces: units.collect(),
            ..first
        })
    }

    fn code(&self, extension: &str, bytes: Vec<u8>) -> Code {
        match extension {
            "o" | "a" => Code::Object(bytes),
            "bc" => Code::Ir(bytes),
            "ll" => Code::Ir(self.without_outdir(bytes)),
            _ => Code::Text(self.without_outdir(bytes)),
        }
    }

    /// The files below `folder` that the `linked` ones may include, by their paths from there.
    fn headers(&self, folder: &Path, linked: &[PathBuf]) -> Vec<(String, String)> {
        let files = WalkDir::new(folder)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let files = files.map(walkdir::DirEntry::into_path);
        let header = |file: PathBuf| {
            let text = self.without_outdir(fs::read(&file).ok()?);
            let name = file.strip_prefix(folder).ok()?.display().to_string();
            Some((name, String::from_utf8_lossy(&text).into_owned()))
        };
        let is_header = |file: &PathBuf| has_kind(file, INCLUDED) && !linked.contains(file);
        files.filter(is_header).filter_map(header).collect()
    }

    /// The folder is new in each run, and would keep the code from ever being found in the cache.
    /// `.////` of the same length takes its place, by which an `#include` still finds its file.
    fn without_outdir(&self, mut text: Vec<u8>) -> Vec<u8> {
        let folder = self.outdir.as_os_str().as_encoded_bytes();
        if folder.is_empty() || text.starts_with(b"BC") {
            return text;
        }
        let places: Vec<usize> = memchr::memmem::find_iter(&text, folder).collect();
        for at in places {
            text[at] = b'.';
            text[at + 1..at + folder.len()].fill(b'/');
        }
        text
    }
}

/// The files that a glob matches, as absolute paths. A relative glob starts in `folder`.
fn matching(template: &Template, glob: &str, folder: &Path) -> Result<Vec<PathBuf>, String> {
    let found = find_files(folder, glob, &template.place).map_err(|error| error.to_string())?;
    let found = found.iter().map(|file| paths::tidy(&folder.join(file)));
    Ok(found.filter(|file| file.is_file()).collect())
}

fn stamp(file: &Path) -> Option<(u64, i64, i64)> {
    let found = fs::metadata(file).ok()?;
    Some((found.ino(), found.ctime(), found.ctime_nsec()))
}

fn read(file: &Path) -> Result<Vec<u8>, String> {
    fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))
}

fn has_kind(file: &Path, extensions: &[&str]) -> bool {
    extensions.contains(&extension_of(file).as_str())
}

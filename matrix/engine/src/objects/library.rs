//! Static libraries: the objects of a program, archived instead of linked.

use std::path::{Path, PathBuf};
use std::{fs, io};

use object::read::archive::ArchiveFile;
use trimaran_config::Tools;
use trimaran_context::Error;
use trimaran_model::Timings;
use trimaran_process::Command;
use trimaran_producers::{Failure, Step, Unit};

use crate::{Built, BuiltCell, Engine, Job, PlannedCell};

impl Engine {
    /// Builds a cell as a static library, whose bytes take the place of the executable's.
    pub fn build_library<'a>(&self, planned: &'a PlannedCell<'a>) -> BuiltCell<'a> {
        let unit = self.produce(planned, false);
        let program = unit.clone().and_then(|unit| self.library(planned, &unit));
        BuiltCell {
            planned,
            unit: unit.ok(),
            program,
            timings: Timings::default(),
        }
    }

    fn library(&self, planned: &PlannedCell, unit: &Unit) -> Result<Built, Failure> {
        let ingredients = &*self.ingredients(planned)?;
        let job = Job {
            ingredients,
            ..planned.job(unit)
        };
        let (own, others) = (self.own_objects(job)?, self.shared_objects(job)?);
        let archive = || -> Result<Vec<u8>, Error> {
            let folder = self.context.scratch()?;
            let mut members = Vec::new();
            for object in &own {
                add_members(&mut members, &object.bytes, &folder)?;
            }
            for object in &others {
                add_members(&mut members, &fs::read(&object.path)?, &folder)?;
            }
            let archiver = planned.tools.path("ar").map_err(Error::Toolchain)?;
            let library = folder.join("library.a");
            // `D` leaves out times and owners.
            let command = Command::new(archiver).arg("rcsD").arg(&library);
            (self.context).run_tool(command.args(members).timeout(job.timeout))?;
            Ok(fs::read(library)?)
        };
        let bytes = archive().map_err(|it| Failure::of_tool(Step::Link, "the archiver", it))?;
        let own_headers = own.iter().flat_map(|own| &own.headers);
        let headers = own_headers.chain(others.iter().flat_map(|other| &other.headers));
        let own_warnings = own.iter().flat_map(|own| &own.warnings);
        let warnings = own_warnings.chain(others.iter().flat_map(|other| &other.warnings));
        Ok(Built {
            executable: bytes.into(),
            headers: headers.cloned().collect(),
            warnings: warnings.cloned().collect(),
            ..Built::default()
        })
    }
}

/// Writes an object into `folder`, or each object of an archive: no linker reads nested archives.
fn add_members(members: &mut Vec<PathBuf>, bytes: &[u8], folder: &Path) -> io::Result<()> {
    let Ok(archive) = ArchiveFile::parse(bytes) else {
        let path = folder.join(format!("{}.o", members.len()));
        fs::write(&path, bytes)?;
        members.push(path);
        return Ok(());
    };
    if archive.is_thin() {
        return Err(io::Error::other(
            "a thin archive cannot be part of a library",
        ));
    }
    for member in archive.members() {
        let object = member.and_then(|member| member.data(bytes));
        add_members(members, object.map_err(io::Error::other)?, folder)?;
    }
    Ok(())
}

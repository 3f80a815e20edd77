//! The files that ship for one target, whatever they are packed in.

use std::collections::BTreeMap;
use std::path::Path;

use trimaran_producers::Unit;
use trimaran_targets::{System, Target};

use crate::archive::Entry;
use crate::binary::Binary;
use crate::include::Included;
use crate::manifest::{Artifact, File, Sha256, Status, Tool};
use crate::targets::Group;
use crate::{Error, Package, universal};

/// All that one archive holds.
pub struct Bundle<'a> {
    /// The name of its target.
    pub target: String,
    /// The archive's one folder, whose name starts that of each of its files in the output folder.
    pub folder: String,
    /// Each component, for each architecture. The main one comes first.
    pub binaries: Vec<&'a Binary<'a>>,
    /// The programs and libraries, as they ship.
    pub products: Vec<Entry>,
    /// Those, and then all other files.
    pub entries: Vec<Entry>,
}

impl<'a> Bundle<'a> {
    pub fn new(package: &Package, group: &Group, all: &'a [Binary<'a>]) -> Result<Self, Error> {
        let is_its = |binary: &&Binary| group.targets.contains(binary.target());
        let binaries: Vec<&Binary> = all.iter().filter(is_its).collect();
        let products = products(group, &binaries)?;
        let mut entries = products.clone();

        let is_wanted = |file: &&Included| {
            let patterns = file.include.targets.as_ref();
            patterns.is_none_or(|it| group.targets.iter().any(|target| it.matches(target)))
        };
        let mut taken: BTreeMap<&Path, &Included> = BTreeMap::new();
        for file in package.included.iter().filter(is_wanted) {
            let path = Path::new(&file.entry.path);
            // Windows and macOS do not tell letter cases apart.
            let lower = file.entry.path.to_lowercase();
            let is_there = |it: &Entry| Path::new(&lower).starts_with(it.path.to_lowercase());
            if products.iter().any(is_there) {
                let error = file.refuse("it would take the program's place in the archive");
                return Err(error.into());
            }
            match path.ancestors().find_map(|place| taken.get(place)) {
                None => entries.push(file.entry.clone()),
                Some(other)
                    if other.source == file.source && other.entry.path == file.entry.path => {}
                Some(other) => {
                    let (source, place) = (other.source.display(), &other.entry.path);
                    let error = file.refuse(format!("{source} ships as {place} already"));
                    return Err(error.help("an `as` that ends in `/` is a folder").into());
                }
            }
            taken.insert(path, file);
        }
        for library in binaries.iter().filter(|it| it.component.is_library) {
            let file = pkg_config(package, library);
            if entries.iter().all(|entry| entry.path != file.path) {
                entries.push(file);
            }
        }
        Ok(Bundle {
            target: group.name.clone(),
            folder: format!("{}-{}-{}", package.name, package.version, group.name),
            binaries,
            products,
            entries,
        })
    }

    /// Its target, or the first of a universal binary's.
    pub fn first_target(&self) -> &Target {
        self.binaries[0].target()
    }

    pub fn system(&self) -> &'static System {
        self.first_target().system()
    }

    /// Its entry in the manifest. `files` are in the output folder, with its archive first.
    pub fn describe(&self, mut files: Vec<File>, status: Status, driver: Tool) -> Artifact {
        let describe = |entry: &Entry| File {
            name: format!("{}/{}", self.folder, entry.path),
            sha256: Sha256::of(&entry.bytes),
        };
        let units = self.binaries.iter().flat_map(|binary| &binary.built.unit);
        let units = units.filter(|unit| unit.bytes().is_some());
        let code = units.flat_map(|unit| unit.with_pieces().filter_map(Unit::bytes));
        let code: Vec<&[u8]> = code.collect();
        Artifact {
            target: self.target.clone(),
            status,
            archive: files.remove(0),
            other_files: files,
            executable: describe(&self.products[0]),
            other_executables: self.products[1..].iter().map(describe).collect(),
            ir_sha256: (!code.is_empty()).then(|| Sha256::of(&code.concat())),
            driver,
        }
    }
}

/// The programs and libraries. For several targets, each is a universal file.
fn products(group: &Group, binaries: &[&Binary]) -> Result<Vec<Entry>, Error> {
    let built_for = |target: &Target| {
        let own = binaries.iter().filter(|binary| binary.target() == target);
        Vec::from_iter(own.flat_map(|binary| binary.programs()))
    };
    let slices: Vec<Vec<&Entry>> = group.targets.iter().map(built_for).collect();
    if let [only] = &slices[..] {
        return Ok(only.iter().copied().cloned().collect());
    }
    let paths = |entries: &[&Entry]| Vec::from_iter(entries.iter().map(|it| it.path.clone()));
    if slices.iter().any(|it| paths(it) != paths(&slices[0])) {
        let message = format!(
            "the architectures of {} have different programs",
            group.name
        );
        return Err(Error::Failed(message));
    }
    let join = |(index, first): (usize, &&Entry)| {
        let bytes = slices.iter().map(|slice| &*slice[index].bytes);
        let joined = universal::join(&Vec::from_iter(group.targets.iter().zip(bytes)));
        let too_large = || Error::Failed(format!("{} would pass 4 GiB", first.path));
        Ok(Entry {
            bytes: joined.ok_or_else(too_large)?.into(),
            ..Entry::clone(first)
        })
    };
    slices[0].iter().enumerate().map(join).collect()
}

/// A library's file for pkg-config, which holds wherever it is unpacked.
fn pkg_config(package: &Package, library: &Binary) -> Entry {
    let name = library.component.link_name();
    let needed = library.built.planned.setup.ingredients.libs.iter();
    let flags = needed.filter_map(|lib| match lib.strip_prefix("-l") {
        Some(name) => Some(format!(" -l{name}")),
        None if lib.contains(['/', '.', ' ']) || lib.starts_with('-') => None,
        None => Some(format!(" -l{lib}")),
    });
    let text = format!(
        "prefix=${{pcfiledir}}/../..\n\nName: {name}\nDescription: {}\nVersion: {}\n\
         Cflags: -I${{prefix}}/include\nLibs: -L${{prefix}}/lib -l{name}{} -lm\n",
        package.name,
        package.version,
        flags.collect::<String>()
    );
    Entry {
        path: format!("lib/pkgconfig/{name}.pc"),
        executable: false,
        bytes: text.as_bytes().into(),
    }
}

//! The names in folders, each folder read once.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use trimaran_config::Error;

pub struct Listings<'a> {
    root: &'a Path,
    read: HashMap<PathBuf, Rc<Listing>>,
}

/// Paths from the root, sorted, and without hidden ones.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// The files by their names in lower case.
    by_name: BTreeMap<String, Vec<PathBuf>>,
}

impl<'a> Listings<'a> {
    pub fn new(root: &'a Path) -> Self {
        let read = HashMap::new();
        Listings { root, read }
    }

    pub fn of(&mut self, folder: &Path) -> Result<Rc<Listing>, Error> {
        if let Some(listing) = self.read.get(folder) {
            return Ok(listing.clone());
        }
        let unreadable = |error| Error::unreadable(folder, error);
        let mut listing = Listing::default();
        for entry in fs::read_dir(self.root.join(folder)).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let (name, kind) = (entry.file_name(), entry.file_type().map_err(unreadable)?);
            let path = folder.join(&name);
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            } else if kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()) {
                listing.folders.push(path);
            } else {
                let name = name.to_string_lossy().to_lowercase();
                listing.by_name.entry(name).or_default().push(path.clone());
                listing.files.push(path);
            }
        }
        listing.files.sort();
        listing.folders.sort();
        let listing = Rc::new(listing);
        self.read.insert(folder.to_owned(), listing.clone());
        Ok(listing)
    }

    /// The folders that were read so far.
    pub fn known(&self) -> impl Iterator<Item = (&PathBuf, &Rc<Listing>)> {
        self.read.iter()
    }
}

impl Listing {
    /// The file called `stem` and then `suffix`, whose letter case is free.
    pub fn find(&self, stem: &str, suffix: &str) -> Option<&PathBuf> {
        let named = self
            .by_name
            .get(&format!("{stem}{suffix}").to_lowercase())?;
        let name = |path: &PathBuf| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        named
            .iter()
            .filter(|path| name(path).starts_with(stem))
            .max()
    }

    /// The files whose name in lower case is `name`.
    pub fn called(&self, name: &str) -> &[PathBuf] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether a folder called `name` lies here.
    pub fn has_folder(&self, name: &str) -> bool {
        let by_name = |folder: &PathBuf| folder.file_name().cmp(&Some(name.as_ref()));
        self.folders.binary_search_by(by_name).is_ok()
    }

    /// The files called `stem` and then one extension.
    pub fn with_stem(&self, stem: &str) -> impl Iterator<Item = &PathBuf> {
        let stem = stem.to_lowercase();
        let named = self.by_name.range(format!("{stem}.")..format!("{stem}/"));
        let named = named.filter(move |(name, _)| !name[stem.len() + 1..].contains('.'));
        named.flat_map(|(_, paths)| paths)
    }
}

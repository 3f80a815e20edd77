//! A tarball's symbolic links, which must all stay inside it.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use super::{at_entry, escapes};

/// Linux follows no more than this in one path.
const MOST_HOPS: usize = 40;

/// Each link's path from the top, and its destination as written.
#[derive(Default)]
pub struct Links(pub BTreeMap<PathBuf, PathBuf>);

impl Links {
    /// The same links, seen from a folder that holds them all.
    pub fn below(self, folder: &Path) -> Links {
        let moved = |(name, destination): (PathBuf, _)| {
            Some((name.strip_prefix(folder).ok()?.to_owned(), destination))
        };
        Links(self.0.into_iter().filter_map(moved).collect())
    }

    /// Makes the links, with absolute destinations made relative.
    pub fn create_in(&self, top: &Path) -> io::Result<()> {
        // The folders of every entry exist by now, so an entry below a link shows as a folder in
        // that link's place. It is refused before any link is made.
        for name in self.0.keys() {
            if top.join(name).exists() {
                let problem = "it is a symbolic link, and other entries are written through it";
                return Err(at_entry(name, io::Error::other(problem)));
            }
            let followed = self.follow(&mut PathBuf::new(), name, &mut 0);
            followed.map_err(|error| at_entry(name, error))?;
        }
        for (name, destination) in &self.0 {
            let created = symlink(relative(name, destination), top.join(name));
            created.map_err(|error| at_entry(name, error))?;
        }
        Ok(())
    }

    /// Moves `place` along `path` as the kernel would. It is not enough to count the `..`, because
    /// one that follows a link starts from where that link leads.
    fn follow(&self, place: &mut PathBuf, path: &Path, hops: &mut usize) -> io::Result<()> {
        for part in path.components() {
            match part {
                // A loop leads nowhere, and so not outside.
                _ if *hops > MOST_HOPS => break,
                Component::RootDir => place.clear(),
                Component::ParentDir if !place.pop() => return Err(escapes()),
                Component::Normal(name) => match self.0.get(&place.join(name)) {
                    Some(destination) => {
                        *hops += 1;
                        self.follow(place, destination, hops)?;
                    }
                    None => place.push(name),
                },
                _ => {}
            }
        }
        Ok(())
    }
}

fn relative(link: &Path, destination: &Path) -> PathBuf {
    let Ok(from_top) = destination.strip_prefix("/") else {
        return destination.to_owned();
    };
    let up = link.components().skip(1).map(|_| Component::ParentDir);
    let relative: PathBuf = up.chain(from_top.components()).collect();
    if relative.as_os_str().is_empty() {
        ".".into()
    } else {
        relative
    }
}

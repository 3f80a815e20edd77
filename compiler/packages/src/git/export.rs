//! Writes a commit's files exactly as they were committed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use super::repository::{GitError, Repository};

const MOST_GIBIBYTES: u64 = 2;

/// The time of change that each exported file is given, by which a later change shows.
pub fn export_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

/// A file or a symbolic link of the commit.
struct Blob {
    path: PathBuf,
    hash: String,
    size: u64,
    is_link: bool,
}

/// Fills the empty folder with this real path. Submodules are left out, and so is each link that
/// does not lead to something in the folder.
pub fn export(repository: &Repository, folder: &Path) -> Result<(), GitError> {
    let blobs = list(repository)?;
    if blobs.iter().map(|blob| blob.size).sum::<u64>() > MOST_GIBIBYTES << 30 {
        let gibibytes = MOST_GIBIBYTES;
        return Err(GitError::TooLarge { gibibytes });
    }
    // With all folders made first, no link can stand in the way of a later file.
    for blob in &blobs {
        fs::create_dir_all(folder.join(blob.path.parent().unwrap_or(Path::new(""))))?;
    }
    let mut git = repository.git();
    git.args(["cat-file", "--batch"]);
    let git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut git = git.map_err(GitError::NotStarted)?;
    let mut requests = git.stdin.take().expect("it is piped");
    let mut answers = BufReader::new(git.stdout.take().expect("it is piped"));
    let written = blobs.iter().try_for_each(|blob| {
        writeln!(requests, "{}", blob.hash)?;
        write_blob(blob, &mut answers, &folder.join(&blob.path))
    });
    drop((requests, answers));
    git.wait()?;
    written?;

    let links = blobs.iter().filter(|blob| blob.is_link);
    let leads_inside = |link: &PathBuf| link.canonicalize().is_ok_and(|it| it.starts_with(folder));
    let links = links.map(|blob| folder.join(&blob.path));
    let strays: Vec<PathBuf> = links.filter(|link| !leads_inside(link)).collect();
    Ok(strays.iter().try_for_each(fs::remove_file)?)
}

fn list(repository: &Repository) -> Result<Vec<Blob>, GitError> {
    let listing = repository.run(&["ls-tree", "-r", "-z", "--long", &repository.commit])?;
    let mut blobs = Vec::new();
    for record in listing.split(|&byte| byte == 0) {
        // A record is `MODE TYPE HASH SIZE`, a tab and the path.
        let Some(tab) = record.iter().position(|&byte| byte == b'\t') else {
            continue;
        };
        let fields = String::from_utf8_lossy(&record[..tab]);
        let [mode, "blob", hash, size] = fields.split_whitespace().collect::<Vec<_>>()[..] else {
            continue;
        };
        let path = Path::new(OsStr::from_bytes(&record[tab + 1..]));
        let is_plain =
            |step| matches!(step, Component::Normal(it) if !it.eq_ignore_ascii_case(".git"));
        let (Ok(size), true) = (size.parse(), path.components().all(is_plain)) else {
            let path = path.display().to_string();
            return Err(GitError::BadPath { path });
        };
        blobs.push(Blob {
            path: path.to_owned(),
            hash: hash.to_owned(),
            size,
            is_link: mode == "120000",
        });
    }
    Ok(blobs)
}

/// Takes one answer of `git cat-file --batch`: a line, the contents and a line feed.
fn write_blob(blob: &Blob, answers: &mut impl BufRead, path: &Path) -> io::Result<()> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    if header.trim_end() != format!("{} blob {}", blob.hash, blob.size) {
        return Err(io::Error::other(format!(
            "git lacks {}",
            blob.path.display()
        )));
    }
    let mut contents = answers.by_ref().take(blob.size);
    if blob.is_link {
        let mut target = Vec::new();
        contents.read_to_end(&mut target)?;
        symlink(OsStr::from_bytes(&target), path)?;
    } else {
        let mut file = File::options()
            .write(true)
            .create_new(true)
            .mode(0o444)
            .open(path)?;
        io::copy(&mut contents, &mut file)?;
        file.set_modified(export_time())?;
    }
    answers.read_exact(&mut [0])
}

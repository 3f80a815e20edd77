//! A sysroot that is made of Debian packages.
//!
//! It is always made anew, from all the packages that were ever asked for, so that their versions
//! fit together. It takes the old one's place in one step.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use trimaran_targets::{Platform, Target, TargetName};

use crate::apt::Apt;
use crate::{Registered, Registry, tarball};

/// The file in the sysroot that lists the packages which were asked for, one on each line.
const LIST: &str = "trimaran-packages";

/// The C library's packages.
const LIBC: [&str; 2] = ["libc6", "libc6-dev"];

/// The outcome of [`Registry::install`].
#[derive(Debug)]
pub struct Installed {
    /// The sysroot.
    pub registered: Registered,
    /// How many packages were unpacked. None are if it had all that were asked for.
    pub unpacked: usize,
}

/// Why no package was installed.
#[derive(Debug, thiserror::Error)]
#[allow(
    missing_docs,
    reason = "the messages say what the variants and their fields are"
)]
pub enum PackageError {
    #[error("interrupted")]
    Interrupted,
    #[error("Debian's packages are for glibc: name a target such as aarch64-linux-gnu")]
    NotGlibc,
    #[error("`{}` is not the name of a Debian package", name.escape_debug())]
    BadName { name: String },
    #[error(
        "{target} has a sysroot of your own, {}, which Trimaran does not change. Run `trimaran \
         sysroot remove {target}` first", path.display()
    )]
    UsersOwn { target: String, path: PathBuf },
    #[error("cannot run `{tool}`: {cause}. Without apt, use `trimaran sysroot add`")]
    NoTool { tool: String, cause: io::Error },
    #[error("`{tool}` failed, and nothing was changed:\n{said}")]
    Failed { tool: String, said: String },
    #[error("apt could fetch no list of packages:\n{said}")]
    NoLists { said: String },
    #[error(
        "this machine's apt sources have no packages for {architecture}, nor `{package}` among \
         their own. Debian has riscv64 from release 13 on. Run this on a system whose sources have \
         {architecture}, or build the library and use `trimaran sysroot add`\n{said}"
    )]
    NoArchive {
        architecture: &'static str,
        package: String,
        said: String,
    },
    #[error(
        "this machine's apt sources have neither qemu-user-static nor qemu-user. Ubuntu keeps them \
         in `universe`\n{said}"
    )]
    NoQemu { said: String },
    #[error("this machine's apt sources have no {package}. Ubuntu keeps it in `universe`\n{said}")]
    NoPackage { package: String, said: String },
    #[error("the package {package} does not hold {what}, and nothing was changed")]
    NotInPackage { package: String, what: String },
    #[error("cannot unpack the packages: {0}")]
    Files(#[from] io::Error),
}

impl Registry {
    /// Adds packages and their dependencies to a target's sysroot. If that fails, nothing has
    /// changed.
    pub fn install(
        &self,
        name: TargetName,
        packages: &[String],
    ) -> Result<Installed, PackageError> {
        let mut targets = name.candidates().into_iter();
        let target = targets.find(|target| target.platform == Platform::Glibc);
        let target = target.ok_or(PackageError::NotGlibc)?;
        if let Some(name) = packages.iter().find(|name| !is_package_name(name)) {
            return Err(PackageError::BadName { name: name.clone() });
        }
        fs::create_dir_all(&self.folder)?;
        // Of two at once, the later would drop the packages of the earlier.
        let turn = File::open(&self.folder)?;
        turn.lock()?;

        let mut wanted = BTreeSet::new();
        if let Some(registered) = self.get(&target) {
            wanted = packages_of(&registered)?;
            if packages.iter().all(|package| wanted.contains(package)) {
                return Ok(Installed {
                    registered,
                    unpacked: 0,
                });
            }
        }
        wanted.extend(packages.iter().cloned());
        let wanted: Vec<String> = wanted.into_iter().collect();

        let staging = tempfile::tempdir_in(&self.folder)?;
        let (top, unpacked) = assemble(&target, &wanted, staging.path())?;
        fs::write(top.join(LIST), wanted.join("\n") + "\n")?;
        let registered = self.replace(&target, &top, staging.path())?;
        Ok(Installed {
            registered,
            unpacked,
        })
    }
}

/// apt would take anything else for an option, a pattern, a file or a package to remove.
fn is_package_name(name: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    name.starts_with(is_plain)
        && !name.ends_with('-')
        && name
            .chars()
            .all(|letter| is_plain(letter) || "+-.".contains(letter))
}

fn packages_of(registered: &Registered) -> Result<BTreeSet<String>, PackageError> {
    let path = &registered.sysroot.path;
    match fs::read_to_string(path.join(LIST)) {
        Ok(list) if registered.is_unpacked => Ok(list.lines().map(String::from).collect()),
        _ => Err(PackageError::UsersOwn {
            target: registered.target.to_string(),
            path: path.clone(),
        }),
    }
}

/// Gives the new sysroot's top, which is below `staging`, and the number of its packages.
fn assemble(
    target: &Target,
    wanted: &[String],
    staging: &Path,
) -> Result<(PathBuf, usize), PackageError> {
    let architecture = target.architecture.debian;
    let mut packages = [wanted, &LIBC.map(String::from)].concat();
    let new = staging.join("new");
    let mut top = new.clone();
    let mut apt = Apt::open(staging.join("apt"), Some(architecture))?;
    if !apt.has(LIBC[0]) {
        // The machine's own archive still has the C library and gcc's libraries for it.
        let said = apt.complaints;
        apt = Apt::open(staging.join("own-apt"), None)?;
        if !apt.has(LIBC[0]) {
            return Err(PackageError::NoLists {
                said: apt.complaints,
            });
        }
        packages = packages
            .iter()
            .map(|name| format!("{name}-{architecture}-cross"))
            .collect();
        if let Some(package) = packages.iter().find(|name| !apt.has(name)).cloned() {
            return Err(PackageError::NoArchive {
                architecture,
                package,
                said,
            });
        }
        top = new.join("usr").join(target.gnu_triple());
    }
    let mut tarballs = apt.download(&packages)?;
    // A native program is started by the machine's loader, which only fits the machine's C library.
    if target.is_native() {
        tarballs.retain(|(name, _)| !LIBC.contains(&name.as_str()));
    }
    let tarballs: Vec<PathBuf> = tarballs.into_iter().map(|(_, file)| file).collect();
    tarball::unpack_packages(&tarballs, &new)?;
    // From Debian 13 on, these links belong to no library's package.
    for name in ["lib", "lib64"] {
        let real = Path::new("usr").join(name);
        if top.join(&real).is_dir() && !top.join(name).exists() {
            symlink(real, top.join(name))?;
        }
    }
    Ok((top, tarballs.len()))
}

//! Installs the pinned zig from its makers' `ziglang` wheel.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use trimaran_context::{BuildContext, Error};
use trimaran_files::folders;
use trimaran_process::Command;

/// The version that [`install`] installs.
pub const ZIG_VERSION: &str = "0.17.1";

/// The SHA-256 of the wheel for each kind of Linux host.
const WHEELS: &[(&str, &str)] = &[
    (
        "x86_64",
        "ea6cc5d87b033cf0aedfbc8f9549a908cae6c50ac31f1698188fa48a74524b54",
    ),
    (
        "aarch64",
        "b7c5f02fccd40f89b999ee16a1f5ddced56e6182370f8affe494bcf8a28cf07e",
    ),
    (
        "riscv64",
        "d65ae4223b0c351cb3b4596262b8d9773acc9ca94ef8ea9b5fe3ddfa07dd204f",
    ),
];

/// Where that zig belongs, if the user has a data folder.
pub fn zig_folder() -> Option<PathBuf> {
    Some(folders::data()?.join(format!("zig-{ZIG_VERSION}")))
}

/// The zig that [`install`] installed, if it did.
fn installed() -> Option<PathBuf> {
    Some(zig_folder()?.join("zig")).filter(|zig| zig.is_file())
}

/// The pinned zig, from [`install`] or else from pip, which brings it with Trimaran's own wheel.
pub fn pinned() -> Option<PathBuf> {
    installed().or_else(|| beside(&std::env::current_exe().ok()?))
}

/// pip puts programs into `PREFIX/bin`, and packages into `PREFIX/lib/pythonX.Y`. Python itself is
/// not asked, since the one on the `PATH` need not be that prefix's.
fn beside(program: &Path) -> Option<PathBuf> {
    let prefix = program.parent()?.parent()?;
    let libraries = ["lib", "lib64"].map(|name| prefix.join(name));
    let entries = libraries.iter().flat_map(fs::read_dir).flatten().flatten();
    let mut packages = entries
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"python3"))
        .flat_map(|python| ["site-packages", "dist-packages"].map(|it| python.path().join(it)));
    let record = format!("ziglang-{ZIG_VERSION}.dist-info");
    let packages = packages.find(|folder| folder.join(&record).is_dir())?;
    which::which(packages.join("ziglang/zig")).ok()
}

/// Installs from `wheel`, or else from the package index that the user's pip is set up for.
/// The folder appears whole or not at all.
pub fn install(context: &BuildContext, wheel: Option<&Path>) -> Result<(), Error> {
    let no_home = || Error::Toolchain("there is no data folder: set HOME or XDG_DATA_HOME".into());
    let folder = zig_folder().ok_or_else(no_home)?;
    let scratch = context.scratch()?;
    let wheel = match wheel {
        Some(wheel) => wheel.to_owned(),
        None => download(context, &scratch)?,
    };
    verify(&wheel)?;
    unpack(&wheel, &folder).map_err(|error| {
        Error::Toolchain(format!(
            "cannot unpack zig into {}: {error}",
            folder.display()
        ))
    })
}

fn download(context: &BuildContext, into: &Path) -> Result<PathBuf, Error> {
    let failed = |cause: String| {
        Error::Toolchain(format!(
            "cannot download zig with pip: {cause}\nInstall pip (`apt-get install python3-pip`), or \
             get the wheel of ziglang {ZIG_VERSION} and run `trimaran setup --from FILE`"
        ))
    };
    let python = which::which("python3").map_err(|_| failed("there is no python3".into()))?;
    let command = Command::new(python)
        .args([
            "-m",
            "pip",
            "download",
            "--quiet",
            "--no-deps",
            "--no-input",
        ])
        .args(["--only-binary", ":all:", &format!("ziglang=={ZIG_VERSION}")])
        .timeout(std::time::Duration::from_secs(3600));
    match Error::unless_succeeded(context.supervisors.run(&command.dir(into))?) {
        Err(error @ Error::Failed { .. }) => return Err(failed(error.to_string())),
        other => other?,
    };
    let wheel = fs::read_dir(into)?.next();
    Ok(wheel
        .ok_or_else(|| failed("it saved no file".into()))??
        .path())
}

/// Checks that a file is the pinned wheel for this machine.
pub fn verify(wheel: &Path) -> Result<(), Error> {
    let host = std::env::consts::ARCH;
    let Some((_, pinned)) = WHEELS.iter().find(|(name, _)| *name == host) else {
        let message = format!("no zig is pinned for {host}: put zig {ZIG_VERSION} on the PATH");
        return Err(Error::Toolchain(message));
    };
    let mut hasher = Sha256::new();
    File::open(wheel)
        .and_then(|mut file| io::copy(&mut file, &mut hasher))
        .map_err(|error| Error::Toolchain(format!("cannot read {}: {error}", wheel.display())))?;
    let found = format!("{:x}", hasher.finalize());
    if found != *pinned {
        return Err(Error::Toolchain(format!(
            "{} is not the wheel of ziglang {ZIG_VERSION} for {host} Linux: its SHA-256 hash is \
             {found}, not {pinned}. Nothing was installed",
            wheel.display()
        )));
    }
    Ok(())
}

fn unpack(wheel: &Path, folder: &Path) -> io::Result<()> {
    let data = folder.parent().expect("zig is inside the data folder");
    fs::create_dir_all(data)?;
    let staging = tempfile::tempdir_in(data)?;
    zip::ZipArchive::new(BufReader::new(File::open(wheel)?))?.extract(&staging)?;
    let unpacked = staging.path().join("ziglang");
    fs::set_permissions(unpacked.join("zig"), fs::Permissions::from_mode(0o755))?;
    if installed().is_none() && folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    // Another `setup` may have finished first, which is as good.
    fs::rename(unpacked, folder).or_else(|error| installed().map(drop).ok_or(error))
}

//! apt with package lists of its own, which needs neither root nor a foreign architecture in dpkg.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use crate::PackageError;

/// The machine's hooks are about its own lists and caches.
const SETTINGS: &str = r#"
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Acquire::Languages "none";
APT::Cmd::Pattern-Only "true";
APT::Install-Recommends "false";
APT::Install-Suggests "false";
APT::Sandbox::User "root";
Debug::NoLocking "true";
Dir::Cache::archives "archives";
Dir::State::Lists "lists";
Dir::State::status "/dev/null";
"#;

/// The machine's apt sources, as a system with nothing installed would see them.
pub(crate) struct Apt {
    folder: PathBuf,
    options: Vec<String>,
    /// What apt said of the lists that it could not fetch.
    pub complaints: String,
}

impl Apt {
    /// Fetches the lists for an architecture, or for the machine's own, into a new folder.
    pub fn open(folder: PathBuf, architecture: Option<&str>) -> Result<Apt, PackageError> {
        for name in ["lists/partial", "archives/partial"] {
            fs::create_dir_all(folder.join(name))?;
        }
        let settings = folder.join("apt.conf");
        fs::write(&settings, SETTINGS)?;
        let mut options = vec![format!("--config-file={}", settings.display())];
        for name in ["Cache", "Log", "State"] {
            options.push(format!("-oDir::{name}={}", folder.display()));
        }
        if let Some(architecture) = architecture {
            options.push(format!("-oAPT::Architecture={architecture}"));
            options.push(format!("-oAPT::Architectures={architecture}"));
        }
        let mut apt = Apt {
            folder,
            options,
            complaints: String::new(),
        };
        // A source that fails may not be the one that is needed.
        apt.complaints = match run(apt.command("apt-get").args(["-qq", "update"])) {
            Ok(said) | Err(PackageError::Failed { said, .. }) => said,
            Err(other) => return Err(other),
        };
        Ok(apt)
    }

    /// apt also succeeds for a name that other packages only provide, but shows no record.
    pub fn has(&self, package: &str) -> bool {
        run(self.command("apt-cache").args(["show", package]))
            .is_ok_and(|said| said.starts_with("Package:"))
    }

    /// Gives a tarball for each of the packages and their dependencies, by its name.
    pub fn download(&self, packages: &[String]) -> Result<Vec<(String, PathBuf)>, PackageError> {
        // `install --download-only` would leave a local mirror's files where they are.
        let names = self.plan(&[], packages)?;
        self.download_alone(&Vec::from_iter(names.iter().map(String::as_str)))
    }

    /// The same without their dependencies.
    pub fn download_alone(&self, names: &[&str]) -> Result<Vec<(String, PathBuf)>, PackageError> {
        let mut tarballs = Vec::new();
        for (name, file) in self.fetch(names)? {
            let tarball = file.with_extension("tar");
            run(contents_of(&file).stdout(File::create(&tarball)?))?;
            fs::remove_file(&file)?;
            tarballs.push((name, tarball));
        }
        Ok(tarballs)
    }

    /// The package and those of its dependencies that this machine lacks, or has too old.
    pub fn lacking_for(&self, package: &str) -> Result<Vec<String>, PackageError> {
        self.plan(
            &["-oDir::State::status=/var/lib/dpkg/status"],
            &[package.to_owned()],
        )
    }

    /// Shows `visit` each file of the packages, with its path, and unpacks none by itself.
    pub fn read_files(
        &self,
        names: &[&str],
        mut visit: impl FnMut(&Path, &mut tar::Entry<ChildStdout>) -> io::Result<()>,
    ) -> Result<(), PackageError> {
        for (name, file) in self.fetch(names)? {
            let mut child = contents_of(&file).stdout(Stdio::piped()).spawn()?;
            let mut archive = tar::Archive::new(child.stdout.take().expect("it is piped"));
            let read = archive.entries()?.try_for_each(|entry| {
                let mut entry = entry?;
                let path = entry.path()?.into_owned();
                visit(&path, &mut entry)
            });
            // The pipe closes in any case, so that the wait ends.
            let read = read.and_then(|()| io::copy(&mut archive.into_inner(), &mut io::sink()));
            let status = child.wait()?;
            if trimaran_process::interrupted() {
                return Err(PackageError::Interrupted);
            }
            read?;
            if !status.success() {
                let (tool, said) = ("dpkg-deb".to_owned(), format!("{name} is damaged"));
                return Err(PackageError::Failed { tool, said });
            }
            fs::remove_file(&file)?;
        }
        Ok(())
    }

    /// What apt would install. Nothing is changed.
    fn plan(&self, options: &[&str], packages: &[String]) -> Result<Vec<String>, PackageError> {
        let mut simulate = self.command("apt-get");
        let plan = run(simulate
            .args(options)
            .args(["--simulate", "install"])
            .args(packages))?;
        let names = plan
            .lines()
            .filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
        Ok(names.map(String::from).collect())
    }

    /// Gives each package's file, by its name. The caller deletes the files.
    fn fetch(&self, names: &[&str]) -> Result<Vec<(String, PathBuf)>, PackageError> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let mut download = self.command("apt-get");
        download.current_dir(self.folder.join("archives"));
        run(download.args(["-qq", "download"]).args(names))?;
        let mut files = Vec::new();
        for entry in fs::read_dir(self.folder.join("archives"))? {
            let file = entry?.path();
            if let Some(name) = package_in(&file) {
                files.push((name.to_owned(), file.clone()));
            }
        }
        files.sort();
        Ok(files)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(&self.options);
        command
    }
}

/// Prints a package's files as a tarball.
fn contents_of(package: &Path) -> Command {
    let mut command = Command::new("dpkg-deb");
    command.arg("--fsys-tarfile").arg(package);
    command
}

fn package_in(file: &Path) -> Option<&str> {
    let name = file.file_name()?.to_str()?.strip_suffix(".deb")?;
    name.split('_').next()
}

/// Gives what the tool said.
fn run(command: &mut Command) -> Result<String, PackageError> {
    let tool = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    if trimaran_process::interrupted() {
        return Err(PackageError::Interrupted);
    }
    let output = match output {
        Ok(output) => output,
        Err(cause) => return Err(PackageError::NoTool { tool, cause }),
    };
    let said = [output.stdout, output.stderr].concat();
    let said = String::from_utf8_lossy(&said).trim_end().to_owned();
    if output.status.success() {
        Ok(said)
    } else {
        Err(PackageError::Failed { tool, said })
    }
}

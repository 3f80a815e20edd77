//! What other systems call the packages that `setup` would get with apt.

use trimaran_targets::Target;

/// The program that installs this machine's packages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PackageManager {
    /// Debian and Ubuntu. It is the only one that Trimaran runs.
    Apt,
    /// Fedora.
    Dnf,
    /// Arch Linux.
    Pacman,
    /// openSUSE.
    Zypper,
    /// Alpine.
    Apk,
    /// Any other, or none.
    Unknown,
}

impl PackageManager {
    /// The one on the `PATH`.
    pub fn of_this_machine() -> PackageManager {
        // Some systems of RPMs have an `apt-get` too, so dpkg must be there as well.
        let known: [(&[&str], PackageManager); 5] = [
            (&["apt-get", "dpkg-deb"], Self::Apt),
            (&["dnf"], Self::Dnf),
            (&["pacman"], Self::Pacman),
            (&["zypper"], Self::Zypper),
            (&["apk"], Self::Apk),
        ];
        let is_here = |programs: &[&str]| programs.iter().all(|name| which::which(name).is_ok());
        let found = known.into_iter().find(|(programs, _)| is_here(programs));
        found.map_or(Self::Unknown, |(_, manager)| manager)
    }

    /// Tells the user how to get the target's emulator.
    pub fn advice_on_qemu(self, target: &Target) -> String {
        let emulator = target.emulator();
        match self {
            _ if target.board().is_some() => format!("install the package that has `{emulator}`"),
            Self::Apt => "run `apt-get install qemu-user`".to_owned(),
            Self::Dnf => "run `dnf install qemu-user-static`".to_owned(),
            Self::Pacman => "run `pacman -S qemu-user-static`".to_owned(),
            Self::Zypper => "run `zypper install qemu-linux-user`".to_owned(),
            Self::Apk => format!("run `apk add {emulator}`"),
            Self::Unknown => format!("install the package that has `{emulator}`"),
        }
    }

    /// Tells the user how to get the target's glibc.
    pub fn advice_on_glibc(self, target: &Target) -> String {
        let (architecture, debian) = (target.architecture.name, target.architecture.debian);
        let add = format!("trimaran sysroot add {}", target.base_name());
        match (self, architecture) {
            (Self::Apt, _) => format!("run `apt-get install libc6-{debian}-cross`"),
            (Self::Dnf, "aarch64") => format!(
                "run `dnf install 'sysroot-aarch64-fc*-glibc'`, and then `{add} \
                 /usr/aarch64-redhat-linux/sys-root/fc*`"
            ),
            (Self::Pacman, "aarch64" | "riscv64") => {
                format!("run `pacman -S {architecture}-linux-gnu-glibc`")
            }
            (Self::Zypper, "aarch64") => format!(
                "run `zypper install cross-aarch64-glibc-devel`, and then `{add} \
                 /usr/aarch64-suse-linux/sys-root`"
            ),
            _ => format!("get a root file system for it, and run `{add} TARBALL`"),
        }
    }
}

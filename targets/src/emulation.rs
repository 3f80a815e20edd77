//! The CPU that QEMU emulates for a target, and the QEMU that can.

use std::fmt;

use crate::Target;

/// A release of QEMU, such as 7.2.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QemuVersion(pub u32, pub u32);

impl QemuVersion {
    /// Reads the first line of an emulator's `--version`.
    pub fn in_banner(line: &str) -> Option<QemuVersion> {
        let (name, version) = line.split_once(" version ")?;
        let mut numbers = version.split(['.', ' ']).map(str::parse);
        let version = QemuVersion(numbers.next()?.ok()?, numbers.next()?.ok()?);
        name.to_lowercase().starts_with("qemu").then_some(version)
    }
}

impl fmt::Display for QemuVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl Target {
    /// The first QEMU that runs its programs, where a system in use may have an older one.
    pub fn oldest_qemu(&self) -> Option<QemuVersion> {
        let row = self.architecture;
        let is_used = |name: &str| {
            let mut added = self.features.iter().filter_map(|f| f.strip_prefix('+'));
            [self.llvm_cpu(), self.platform.label()].contains(&name)
                || added.any(|feature| feature == name)
        };
        let used = row
            .oldest_qemu_with
            .iter()
            .filter(|(name, _)| is_used(name));
        used.map(|(_, version)| *version)
            .chain(row.oldest_qemu)
            .max()
    }

    /// The name of the QEMU program that runs it.
    pub fn emulator(&self) -> String {
        let kind = if self.board().is_some() {
            "system-"
        } else {
            ""
        };
        format!("qemu-{kind}{}", self.architecture.qemu)
    }

    /// The value of QEMU's `-cpu`. A target that adds nothing to a CPU that QEMU models gets that
    /// CPU, so an instruction from beyond it fails as it would on the real machine.
    pub fn qemu_cpu(&self) -> String {
        let row = self.architecture;
        let added = || self.features.iter().filter_map(|f| f.strip_prefix('+'));
        let model = row
            .qemu_cpus
            .iter()
            .find(|(llvm, _)| *llvm == self.llvm_cpu());
        if let Some((_, model)) = model.filter(|_| added().next().is_none()) {
            return (*model).to_owned();
        }
        // RISC-V's `zvl256b` promises vectors of at least that many bits.
        let bits = |feature: &str| feature.strip_prefix("zvl")?.strip_suffix('b')?.parse().ok();
        let fullest = self.complete_qemu_cpu(row.qemu_fullest_cpu);
        match added().filter_map(bits).max() {
            Some(bits @ 256u32..) => format!("{fullest},vlen={bits}"),
            _ => fullest,
        }
    }

    /// A value of `-cpu` with the properties that it leaves open and that QEMU would choose badly.
    pub fn complete_qemu_cpu(&self, cpu: &str) -> String {
        let has = |part| cpu.split(',').any(|own| own == part);
        let property = match self.architecture.qemu {
            // The architecture's own cipher for pointer authentication makes calls 12 times slower.
            "aarch64" if has("max") && !cpu.contains("pauth") => ",pauth-impdef=on",
            // Unless it is told the version, QEMU 7.2 warns on the guest's stderr.
            _ if (has("v=true") || has("v=on")) && !cpu.contains("vext_spec") => ",vext_spec=v1.0",
            _ => "",
        };
        format!("{cpu}{property}")
    }
}

#[cfg(test)]
mod tests {
    use crate::{QemuVersion, TargetName};

    #[test]
    fn a_version_is_read_from_either_kind_of_emulator() {
        for (banner, wanted) in [
            (
                "qemu-ppc64 version 7.2.22 (Debian 1:7.2+dfsg-7)",
                Some(QemuVersion(7, 2)),
            ),
            ("QEMU emulator version 10.0.2", Some(QemuVersion(10, 0))),
            ("wine version 8.0", None),
        ] {
            assert_eq!(QemuVersion::in_banner(banner), wanted);
        }
    }

    #[test]
    fn the_emulated_cpu_has_what_the_target_asks_for_and_else_no_more() {
        for (name, cpu, features, wanted) in [
            ("aarch64", None, "", "cortex-a53"),
            ("aarch64", None, "-neon", "cortex-a53"),
            ("aarch64", None, "+sve", "max,pauth-impdef=on"),
            ("aarch64", Some("cortex-a72"), "", "cortex-a72"),
            ("aarch64", Some("cortex-a72"), "+lse", "max,pauth-impdef=on"),
            ("aarch64", Some("neoverse-v2"), "", "max,pauth-impdef=on"),
            ("x86_64", None, "+avx2", "max"),
            ("powerpc64le", Some("pwr9"), "", "power9"),
            ("riscv64", None, "", "sifive-u54"),
            (
                "riscv64",
                None,
                "+v +zvl512b",
                "rv64,v=true,vext_spec=v1.0,vlen=512",
            ),
        ] {
            let mut target = name.parse::<TargetName>().unwrap().candidates().remove(0);
            target.cpu = cpu.map(String::from);
            target.features = features.split_whitespace().map(String::from).collect();
            assert_eq!(target.qemu_cpu(), wanted, "{name} {cpu:?} {features}");
        }
    }

    #[test]
    fn a_users_cpu_keeps_the_properties_that_it_names() {
        let target = "aarch64"
            .parse::<TargetName>()
            .unwrap()
            .candidates()
            .remove(0);
        for (typed, wanted) in [
            ("max,sve256=on", "max,sve256=on,pauth-impdef=on"),
            ("max,pauth=off", "max,pauth=off"),
            ("cortex-a72", "cortex-a72"),
        ] {
            assert_eq!(target.complete_qemu_cpu(typed), wanted);
        }
    }
}

//! Which targets a user means, and what their config says about each.

use std::fmt;
use std::path::PathBuf;

use trimaran_targets::{Target, TargetName, UnknownTarget};

use crate::Place;

/// A target as the user named it: one from the table, or a variant from their config.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TargetChoice {
    /// The target, or the base of the variant.
    pub name: TargetName,
    /// The variant's own name.
    pub variant: Option<String>,
}

/// One `[target.NAME]` table.
#[derive(Debug, Clone, Default)]
pub struct TargetOptions {
    /// The C driver's command.
    pub cc: Option<Vec<String>>,
    /// The absolute path of a folder with the target's headers and libraries.
    pub sysroot: Option<PathBuf>,
    /// The absolute path of the script that lays out a program for bare metal.
    pub linker_script: Option<PathBuf>,
    /// Whether every link goes through the driver.
    pub link_with_driver: Option<bool>,
    /// The CPU, by LLVM's name.
    pub cpu: Option<String>,
    /// LLVM's features, each with `+` or `-` before it.
    pub features: Option<Vec<String>>,
    /// Where the config gives `cpu` and `features`, for an error that blames them.
    pub cpu_places: Vec<Place>,
    /// The command that runs programs instead of QEMU.
    pub runner: Option<Vec<String>>,
    /// The names of the caller's variables that the runner gets.
    pub runner_env: Option<Vec<String>>,
    /// The machine that runs programs instead.
    pub ssh: Option<String>,
    /// More arguments for `ssh`.
    pub ssh_args: Option<Vec<String>>,
    /// More arguments for QEMU.
    pub qemu_args: Option<Vec<String>>,
    /// What each `timeout` is multiplied by.
    pub timeout_factor: Option<f64>,
}

/// All that the config and the command line say about targets.
#[derive(Debug, Clone, Default)]
pub struct TargetTable {
    /// The driver from a flag or the environment, which beats every other.
    pub forced_cc: Option<Vec<String>>,
    /// The driver for targets that name none.
    pub default_cc: Option<Vec<String>>,
    /// The `[target.NAME]` tables, in the file's order.
    pub entries: Vec<(TargetChoice, TargetOptions)>,
}

impl TargetTable {
    /// The variant or the target that a user's name means.
    pub fn choose(&self, typed: &str) -> Result<TargetChoice, UnknownTarget> {
        let variants = self.variants();
        let is_it = |choice: &&TargetChoice| choice.to_string().eq_ignore_ascii_case(typed);
        match variants.into_iter().find(is_it) {
            Some(variant) => Ok(variant.clone()),
            None => typed.parse::<TargetName>().map(TargetChoice::from),
        }
    }

    /// The targets that the config defines with `base`.
    pub fn variants(&self) -> impl Iterator<Item = &TargetChoice> {
        let choices = self.entries.iter().map(|(choice, _)| choice);
        choices.filter(|choice| choice.variant.is_some())
    }

    /// Merges the tables that apply. A variant's beats its base's, which beats the architecture's.
    pub fn options(&self, target: &Target) -> TargetOptions {
        let applies = |choice: &TargetChoice| match &choice.variant {
            Some(_) => choice.variant == target.variant,
            None => {
                let same_base = |candidate: &Target| candidate.base_name() == target.base_name();
                choice.name.candidates().iter().any(same_base)
                    && choice.name.glibc.is_none_or(|v| Some(v) == target.glibc)
            }
        };
        let mut entries: Vec<_> = self.entries.iter().filter(|(c, _)| applies(c)).collect();
        entries
            .sort_by_key(|(c, _)| (c.variant.is_some(), c.name.glibc, c.name.platform.is_some()));
        let base = TargetOptions {
            cc: self.default_cc.clone(),
            ..TargetOptions::default()
        };
        let overlay = |below, (_, above): &(_, TargetOptions)| above.clone().over(below);
        let mut options = entries.into_iter().fold(base, overlay);
        options.cc = self.forced_cc.clone().or(options.cc);
        options
    }
}

impl TargetOptions {
    fn over(self, below: TargetOptions) -> TargetOptions {
        // Either of these replaces both.
        let names_runner = self.runner.is_some() || self.ssh.is_some();
        TargetOptions {
            cc: self.cc.or(below.cc),
            sysroot: self.sysroot.or(below.sysroot),
            linker_script: self.linker_script.or(below.linker_script),
            link_with_driver: self.link_with_driver.or(below.link_with_driver),
            cpu: self.cpu.or(below.cpu),
            features: self.features.or(below.features),
            cpu_places: [below.cpu_places, self.cpu_places].concat(),
            runner: self.runner.or(below.runner.filter(|_| !names_runner)),
            ssh: self.ssh.or(below.ssh.filter(|_| !names_runner)),
            ssh_args: self.ssh_args.or(below.ssh_args),
            runner_env: self.runner_env.or(below.runner_env),
            qemu_args: self.qemu_args.or(below.qemu_args),
            timeout_factor: self.timeout_factor.or(below.timeout_factor),
        }
    }
}

impl TargetChoice {
    /// The targets of a run that names none.
    pub fn defaults() -> Vec<TargetChoice> {
        let choose = |name: &str| {
            name.parse::<TargetName>()
                .expect("it is in the table")
                .into()
        };
        ["x86_64", "aarch64", "riscv64"].map(choose).into()
    }

    /// The targets that this can mean, the preferred one first.
    pub fn candidates(&self) -> Vec<Target> {
        let mut candidates = self.name.candidates();
        for candidate in &mut candidates {
            candidate.variant.clone_from(&self.variant);
        }
        candidates
    }
}

impl From<TargetName> for TargetChoice {
    fn from(name: TargetName) -> TargetChoice {
        let variant = None;
        TargetChoice { name, variant }
    }
}

impl From<&Target> for TargetChoice {
    fn from(target: &Target) -> TargetChoice {
        let name = TargetName {
            architecture: target.architecture,
            platform: Some(target.platform),
            glibc: target.glibc,
        };
        let variant = target.variant.clone();
        TargetChoice { name, variant }
    }
}

impl fmt::Display for TargetChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.variant, self.name.platform) {
            (None, None) => f.pad(self.name.architecture.name),
            _ => self.candidates()[0].fmt(f),
        }
    }
}

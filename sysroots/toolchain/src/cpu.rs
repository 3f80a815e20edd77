//! Tells each driver of a target's CPU and features, which have LLVM's names.

use trimaran_targets::Target;

use crate::DriverKind;

/// Features that gcc has another name for.
const GCC_NAMES: &[(&str, &str, &str)] = &[
    ("aarch64", "fp-armv8", "fp"),
    ("aarch64", "fullfp16", "fp16"),
    ("aarch64", "mte", "memtag"),
    ("aarch64", "neon", "simd"),
    ("aarch64", "rand", "rng"),
    ("aarch64", "rdm", "rdma"),
    ("s390x", "vector", "vx"),
];

pub(crate) fn flags(kind: DriverKind, target: &Target) -> Vec<String> {
    // Debian's clang and gcc would compute i686's doubles in x87's extended precision.
    let is_usual = target.architecture.name != "i686" || kind == DriverKind::Zig;
    let cpu = target.cpu.as_deref();
    let cpu = cpu.or((!is_usual).then_some(target.architecture.cpu));
    if cpu.is_none() && target.features.is_empty() {
        return Vec::new();
    }
    match kind {
        DriverKind::Zig => vec![for_zig(cpu, target)],
        DriverKind::Clang => {
            let features = target.features.iter();
            let features = features.flat_map(|f| ["-Xclang", "-target-feature", "-Xclang", f]);
            let cpu = cpu.map(|cpu| cpu_flag(cpu, target));
            cpu.into_iter().chain(features.map(String::from)).collect()
        }
        DriverKind::Gcc => for_gcc(cpu, target),
    }
}

/// A named CPU takes the place of zig's baseline, and so of the features that the ABI needs.
fn for_zig(cpu: Option<&str>, target: &Target) -> String {
    let features = match cpu {
        Some(_) => target.llvm_features(),
        None => target.features.join(","),
    };
    let baseline = target.architecture.zig_cpu.unwrap_or("baseline");
    zig_flag(cpu.unwrap_or(baseline), features.split_terminator(','))
}

/// zig's spelling of one of LLVM's CPUs, and of features with their signs.
pub(crate) fn zig_flag<'a>(cpu: &str, features: impl Iterator<Item = &'a str>) -> String {
    let spell = |name: &str| name.replace(['-', '.'], "_");
    let features = features.map(|feature| feature.split_at(1));
    let features: String = features
        .map(|(sign, name)| format!("{sign}{}", spell(name)))
        .collect();
    format!("-mcpu={}{features}", spell(cpu))
}

fn cpu_flag(cpu: &str, target: &Target) -> String {
    match target.architecture.name {
        "x86_64" | "i686" | "s390x" | "loongarch64" | "mips64el" => format!("-march={cpu}"),
        _ => format!("-mcpu={cpu}"),
    }
}

fn for_gcc(cpu: Option<&str>, target: &Target) -> Vec<String> {
    let architecture = target.architecture.name;
    let features = target.features.iter().map(|feature| {
        let (sign, name) = feature.split_at(1);
        let renamed = GCC_NAMES
            .iter()
            .find(|row| (row.0, row.1) == (architecture, name));
        (sign == "+", renamed.map_or(name, |row| row.2))
    });
    let mut features: Vec<(bool, &str)> = features.collect();
    let spell = |features: &[(bool, &str)], on: &str, off: &str| -> Vec<String> {
        let spell = |&(wanted, name): &_| format!("{}{name}", if wanted { on } else { off });
        features.iter().map(spell).collect()
    };
    let cpu = cpu.map(|cpu| cpu_flag(&cpu.replace("pwr", "power"), target));
    let rest = match architecture {
        // Here the features are suffixes, and LLVM's `v8.2a` is gcc's `armv8.2-a`.
        "aarch64" => {
            let is_level = |name: &str| name.starts_with('v') && name.ends_with('a');
            let level = features.extract_if(.., |(_, name)| is_level(name)).last();
            let level =
                level.map(|(_, name)| format!("-march=arm{}-a", name.trim_end_matches('a')));
            let base = level.or(cpu).unwrap_or("-march=armv8-a".into());
            return vec![base + &spell(&features, "+", "+no").concat()];
        }
        "riscv64" | "riscv32" if !features.is_empty() => vec![riscv_isa(&features, target)],
        "armv7" => {
            let neon = features.extract_if(.., |(_, name)| *name == "neon").last();
            let unit = neon.map(|(wanted, _)| if wanted { "neon" } else { "vfpv3-d16" });
            let unit = unit.map(|unit| format!("-mfpu={unit}"));
            unit.into_iter()
                .chain(spell(&features, "-m", "-mno-"))
                .collect()
        }
        "i686" => [vec!["-mfpmath=sse".into()], spell(&features, "-m", "-mno-")].concat(),
        _ => spell(&features, "-m", "-mno-"),
    };
    cpu.into_iter().chain(rest).collect()
}

/// gcc takes the whole instruction set as one word, with the one-letter extensions first.
fn riscv_isa(features: &[(bool, &str)], target: &Target) -> String {
    let mut extensions = vec!["m", "a", "f", "d", "c", "zicsr", "zifencei"];
    for &(wanted, name) in features {
        if !wanted {
            extensions.retain(|known| *known != name);
        } else if !extensions.contains(&name) {
            extensions.push(name);
        }
    }
    extensions.sort_by_key(|name| name.len() > 1);
    let width = target.architecture.pointer_width;
    format!("-march=rv{width}i_{}", extensions.join("_"))
}

#[cfg(test)]
mod tests {
    use trimaran_targets::TargetName;

    use super::*;

    #[test]
    fn each_driver_gets_its_own_spelling() {
        use DriverKind::{Clang, Gcc, Zig};
        for (kind, name, cpu, features, wanted) in [
            (Zig, "aarch64", None, "", ""),
            (
                Zig,
                "x86_64",
                Some("x86-64-v2"),
                "-sse4.2",
                "-mcpu=x86_64_v2-sse4_2",
            ),
            (
                Zig,
                "armv7",
                Some("cortex-a9"),
                "",
                "-mcpu=cortex_a9+vfp3d16",
            ),
            (Clang, "i686", None, "", "-march=pentium4"),
            (
                Gcc,
                "i686",
                None,
                "+avx",
                "-march=pentium4 -mfpmath=sse -mavx",
            ),
            (
                Gcc,
                "aarch64",
                None,
                "+v8.2a +fullfp16 -neon",
                "-march=armv8.2-a+fp16+nosimd",
            ),
            (
                Gcc,
                "riscv64",
                None,
                "+zbb +v -c",
                "-march=rv64i_m_a_f_d_v_zicsr_zifencei_zbb",
            ),
            (Gcc, "powerpc64le", Some("pwr9"), "", "-mcpu=power9"),
        ] {
            let mut target = name.parse::<TargetName>().unwrap().candidates().remove(0);
            target.cpu = cpu.map(String::from);
            target.features = features.split_whitespace().map(String::from).collect();
            assert_eq!(flags(kind, &target).join(" "), wanted);
        }
    }
}

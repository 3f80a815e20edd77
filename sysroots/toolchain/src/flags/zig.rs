//! Makes `zig cc` do what clang would with the same flags.
//!
//! zig reads many of clang's flags into coarser settings of its own, and tells clang only those.
//! What it would round off is said again behind `-Xclang`, which it passes on unread and last.

use trimaran_cache::Key;
use trimaran_process::Command;

use super::parse;
use crate::{Error, LinkFlags, Toolchain, cpu};

/// Left alone, zig drops asserts and forbids `__DATE__` when it optimises, and adds checks when it
/// does not.
const UNDO: [&str; 4] = [
    "-UNDEBUG",
    "-Wno-date-time",
    "-fno-sanitize=undefined",
    "-fno-stack-protector",
];

/// zig has no runtime library for these.
const SANITIZERS: &[&str] = &[
    "address",
    "dataflow",
    "hwaddress",
    "leak",
    "memory",
    "realtime",
    "safe-stack",
    "scudo",
    "type",
];
const PROFILING: &[&str] = &[
    "--coverage",
    "-fprofile-arcs",
    "-fprofile-generate",
    "-fprofile-instr-generate",
    "-pg",
];

/// zig accepts these when it links, and does nothing about them.
const DROPPED: &[&str] = &["--ld-path", "-fuse-ld", "-nostartfiles", "-static-pie"];

/// What to do about a flag that zig cannot serve.
pub const OTHER_DRIVER: &str = "leave it out, or name a clang or a gcc in place of zig, with `cc` under `[target.NAME]` or with --cc";

impl Toolchain {
    pub(crate) fn arguments_for_zig(
        &self,
        [level, debug]: [String; 2],
        cflags: &[String],
    ) -> Result<Vec<String>, Error> {
        let last = |starts: &[&str]| {
            let names = parse(cflags).map(|flag| flag.name());
            names
                .filter(|name| starts.iter().any(|start| name.starts_with(start)))
                .last()
        };
        let mut arguments = vec![level];
        // To zig, `-g0` and `-fno-stack-protector` beat whatever comes later.
        if last(&["-g"]).is_none() {
            arguments.push(debug);
        }
        let protector = last(&["-fstack-protector", "-fno-stack-protector"]);
        let undo = UNDO
            .iter()
            .filter(|flag| protector.is_none() || **flag != "-fno-stack-protector");
        arguments.extend(undo.map(|&flag| flag.into()));
        // zig would ask for fixed addresses, which this ABI lacks, and clang would warn of that.
        if self.target.architecture.abi == "n64" {
            arguments.push("-fPIC".into());
        }
        arguments.extend_from_slice(&self.compile_flags);

        let mut machine = Vec::new();
        let mut for_clang = Vec::new();
        for flag in parse(cflags) {
            refuse_if_no_runtime(flag.name())?;
            if let Some(folder) = self.other_libc_headers(flag) {
                arguments.extend(["-idirafter", folder].map(String::from));
                continue;
            }
            match flag.name().split_once('=') {
                Some(("-march" | "-mcpu", _)) => machine.push(flag.name()),
                // zig would take it for the CPU whose instructions may be used.
                Some(("-mtune", cpu)) => for_clang.extend(["-tune-cpu", cpu]),
                None if flag.name() == "-fno-stack-protector" && protector != Some(flag.name()) => {
                }
                _ => arguments.extend_from_slice(flag.0),
            }
        }
        match self.cpu_for_zig(&machine) {
            Some(flag) => arguments.push(flag),
            None => arguments.extend(machine.into_iter().map(String::from)),
        }
        match last(&["-O"]) {
            Some("-Ofast") => {
                arguments.push("-ffast-math".into());
                for_clang.push("-O3");
            }
            Some("-O3" | "-O4") => for_clang.push("-O3"),
            Some(level @ ("-O1" | "-Og" | "-Oz")) => for_clang.push(level),
            _ => {}
        }
        match protector {
            Some("-fstack-protector") => for_clang.extend(["-stack-protector", "1"]),
            Some("-fstack-protector-strong") => for_clang.extend(["-stack-protector", "2"]),
            Some("-fstack-protector-all") => for_clang.extend(["-stack-protector", "3"]),
            _ => {}
        }
        arguments.extend(
            for_clang
                .into_iter()
                .flat_map(|word| ["-Xclang".into(), word.into()]),
        );
        Ok(arguments)
    }

    /// zig's spelling of `-march` and `-mcpu`, from what the clang inside it makes of them. Gives
    /// nothing for a spelling that is zig's own or nobody's.
    fn cpu_for_zig(&self, flags: &[&str]) -> Option<String> {
        let is_zigs = |flag: &&str| {
            flag.contains("=baseline")
                || flag.contains("=native")
                || (flag.contains('_') && !flag.contains("=rv"))
        };
        if flags.is_empty() || flags.iter().any(is_zigs) {
            return None;
        }
        let (zig, cache) = (self.driver.compiler.as_ref()?, &self.context.cache);
        let target = format!("--target={}", self.target.llvm_triple());
        let key = self
            .driver
            .identity
            .map(|zig| Key::new("cpu", (zig, &target, flags)));
        if let Some((known, _)) = key.and_then(|key| cache.get_value(key)) {
            return Some(known);
        }
        let command = Command::new(zig).args(["clang", &target]).args(flags);
        let answer = self
            .context
            .run_tool(command.args(["-###", "-c", "-x", "c", "/dev/null"]));
        let words = shlex::split(
            answer
                .ok()?
                .said()
                .lines()
                .find(|line| line.contains("\"-cc1\""))?,
        )?;
        let values = |name| {
            words
                .windows(2)
                .filter(move |pair| pair[0] == name)
                .map(|pair| pair[1].as_str())
        };
        // That one is clang's way to choose an ABI, and no feature of LLVM's.
        let features =
            values("-target-feature").filter(|feature| !feature.ends_with("soft-float-abi"));
        let flag = cpu::zig_flag(values("-target-cpu").next()?, features);
        key.inspect(|&key| cache.put_value(key, &flag, &[]));
        Some(flag)
    }
}

/// Refuses the flags that zig would accept for a link and then drop. `line` is its linker's.
pub fn check_link(flags: &LinkFlags, line: Option<&[String]>) -> Result<(), Error> {
    for flag in parse(&flags.0) {
        let name = flag.name();
        refuse_if_no_runtime(name)?;
        // zig respells what it passes on, but keeps the name.
        let is_missing = |argument: &str| {
            let name = argument
                .trim_start_matches('-')
                .split('=')
                .next()
                .unwrap_or_default();
            let holds = |word: &String| word.to_lowercase().contains(&name.to_lowercase());
            line.is_some_and(|line| !line.iter().any(holds))
        };
        if (DROPPED.iter().any(|start| name.starts_with(start)) && name != "-fuse-ld=lld")
            || flag.unknown_linker_argument().is_some_and(is_missing)
        {
            return Err(refusal(
                &flag.0.join(" "),
                "zig does not pass it on to its linker",
            ));
        }
    }
    Ok(())
}

/// zig links UBSan's runtime only for `-fsanitize=undefined`, and not for its single checks.
pub fn sanitizer_runtime(flags: &LinkFlags) -> Option<String> {
    let lists = flags
        .0
        .iter()
        .filter_map(|flag| flag.strip_prefix("-fsanitize="));
    let mut names = lists.flat_map(|list| list.split(','));
    let is_check = |name| !["fuzzer", "thread", "undefined"].contains(&name);
    names.any(is_check).then(|| "-fsanitize=undefined".into())
}

fn refuse_if_no_runtime(flag: &str) -> Result<(), Error> {
    let mut sanitizers = flag
        .strip_prefix("-fsanitize=")
        .unwrap_or_default()
        .split(',');
    let name = flag.split('=').next().unwrap_or(flag);
    if sanitizers.any(|name| SANITIZERS.contains(&name)) || PROFILING.contains(&name) {
        return Err(refusal(flag, "zig has no runtime library for it"));
    }
    Ok(())
}

pub fn refusal(flag: &str, reason: &str) -> Error {
    Error::Refused {
        flag: flag.into(),
        reason: reason.into(),
        remedy: OTHER_DRIVER.into(),
    }
}

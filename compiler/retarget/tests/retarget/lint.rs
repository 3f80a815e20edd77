//! Lints each file in `lint/`. Its `;=` comments list every finding that it must give, as
//! `RULE in FUNCTION: TARGETS`.

use std::fs;
use std::path::Path;
use std::process::Command;

use trimaran_worker::Finding;

use super::*;

fn summary(finding: &Finding) -> String {
    let function = finding.function.as_deref().unwrap_or("the module");
    let breaks = finding.breaks.join(" ");
    format!("{} in {function}: {breaks}", finding.rule)
}

#[test]
fn each_file_gives_the_findings_that_it_lists() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/retarget/lint");
    let files: Vec<_> = fs::read_dir(folder).unwrap().collect();
    assert!(!files.is_empty());
    for file in files {
        let path = file.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let listed = text.lines().filter_map(|l| l.trim().strip_prefix(";= "));
        let mut listed: Vec<_> = listed.collect();
        let findings = Llvm::new().lint(ir(&text)).unwrap();
        let mut found: Vec<_> = findings.iter().map(summary).collect();
        listed.sort();
        found.sort();
        assert_eq!(found, listed, "{}", path.display());
    }
}

#[test]
fn a_finding_says_where_what_and_how_to_mend_it() {
    let text = "
        declare void @put(ptr, i32)
        define void @show(i32 %x) {
          call void @put(ptr null, i32 %x)
          ret void
        }";
    let findings = Llvm::new().lint(ir(text)).unwrap();
    assert_eq!(
        findings[0].to_string(),
        "in `show`: argument 2 of `put` is an `i32` with no `signext` or `zeroext` \
         [missing-extension]\n  \
         breaks: riscv64, s390x, powerpc64le, loongarch64, powerpc64, mips64el\n  \
         mend: mark it `signext` or `zeroext` as its C type is signed or not, and give the \
         function the attribute \"trimaran-c-abi\"; or pass an `i64`"
    );
}

/// Whether `llc` builds the file at both levels. It is a process, so it may abort.
fn llc_builds(file: &Path, target: &Target) -> bool {
    ["-O0", "-O2"].iter().all(|level| {
        let mut llc = Command::new("llc-22");
        llc.args([level, "--disable-symbolication", "-o", "-"])
            .arg(file);
        llc.arg(format!("-mtriple={}", target.llvm_triple()));
        llc.arg(format!("-mcpu={}", target.llvm_cpu()));
        llc.arg(format!("-mattr={}", target.llvm_features()));
        llc.output().unwrap().status.success()
    })
}

#[test]
fn a_convention_breaks_the_very_targets_whose_back_end_lacks_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let conventions = "fastcc coldcc ghccc preserve_mostcc preserve_allcc swiftcc cxx_fast_tlscc \
        tailcc swifttailcc preserve_nonecc graalcc";
    for cc in conventions.split(' ') {
        for (result, value) in [("void", ""), ("i64", "%n")] {
            let text = format!(
                "define {cc} {result} @f(i64 %n) {{ ret {result} {value} }}
                define void @g(ptr %f, i64 %n) {{
                  call {cc} {result} %f(i64 %n)
                  call {cc} {result} @f(i64 %n)
                  ret void
                }}"
            );
            fs::write(&file, &text).unwrap();
            let findings = Llvm::new().lint(ir(&text)).unwrap();
            for target in trimaran_targets::ARCHITECTURES
                .iter()
                .map(|row| target(row.name))
            {
                let is_listed = findings.iter().any(|f| f.breaks_target(&target));
                assert_ne!(
                    is_listed,
                    llc_builds(file.path(), &target),
                    "{cc} {result} {target}"
                );
            }
        }
    }
}

//! The `"trimaran-c-abi"` attribute, with clang as the referee.

use std::process::Command;

use super::*;

const IN_C: &str = "
    _Bool f0(_Bool); signed char f1(signed char); unsigned char f2(unsigned char);
    short f3(short); unsigned short f4(unsigned short); int f5(int); unsigned f6(unsigned);
    long long f7(long long);
    void *all[] = {f0, f1, f2, f3, f4, f5, f6, f7};";

const IN_IR: &str = r#"
    declare zeroext i1 @f0(i1 zeroext) #0
    declare signext i8 @f1(i8 signext) #0
    declare zeroext i8 @f2(i8 zeroext) #0
    declare signext i16 @f3(i16 signext) #0
    declare zeroext i16 @f4(i16 zeroext) #0
    declare signext i32 @f5(i32 signext) #0
    declare zeroext i32 @f6(i32 zeroext) #0
    declare signext i64 @f7(i64 signext) #0
    attributes #0 = { "trimaran-c-abi" }"#;

fn declarations(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|line| line.starts_with("declare"));
    // On MIPS clang also marks an `i64`, which fills its register anyway.
    let plain = |line: &str| {
        line.replace(" noundef", "")
            .replace(" dso_local", "")
            .replace("(i64 signext)", "(i64)")
    };
    lines.map(plain).collect()
}

#[test]
fn every_target_gets_what_clang_gives_it() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("all.c");
    std::fs::write(&source, IN_C).unwrap();
    for target in Target::all() {
        let clang = Command::new("clang-22")
            .arg(format!("--target={}", target.llvm_triple()))
            .args(["-S", "-emit-llvm", "-o", "-"])
            .arg(&source)
            .output()
            .expect("this test needs clang-22");
        let wanted = declarations(&String::from_utf8_lossy(&clang.stdout));
        assert_eq!(wanted.len(), 8, "{clang:?}");
        assert_eq!(declarations(&target_ir(IN_IR, &target)), wanted, "{target}");
    }
}

#[test]
fn calls_follow_and_nothing_else_is_touched() {
    let text = r#"
        declare void @marked(i32 zeroext, i32) "trimaran-c-abi"
        declare void @unmarked(i32 zeroext, i32)
        define void @f(i32 %x, ptr %pointer) {
          call void @marked(i32 zeroext %x, i32 %x)
          call void @unmarked(i32 zeroext %x, i32 %x)
          call void %pointer(i32 zeroext %x) "trimaran-c-abi"
          ret void
        }"#;
    let text = target_ir(text, &target("riscv64"));
    for line in [
        "declare void @marked(i32 signext, i32)",
        "declare void @unmarked(i32 zeroext, i32)",
        "call void @marked(i32 signext %x, i32 %x)",
        "call void @unmarked(i32 zeroext %x, i32 %x)",
        "call void %pointer(i32 signext %x)",
    ] {
        assert!(text.contains(line), "no `{line}` in:\n{text}");
    }
}

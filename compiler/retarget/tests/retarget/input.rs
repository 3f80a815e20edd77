//! What is accepted as IR, and how the rest is refused.

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn bitcode(text: &str) -> Vec<u8> {
    let context = Context::create();
    let buffer = MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "module");
    let module = context.create_module_from_ir(buffer).unwrap();
    module.write_bitcode_to_memory().as_slice().to_vec()
}

#[test]
fn bitcode_a_byte_order_mark_and_crlf_change_nothing() {
    let text = format!("@two_lines = constant [3 x i8] c\"a\nb\"\n{MAIN}");
    let target = target("aarch64");
    let plain = object(&text, &target).unwrap();
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(object(&saved, &target).unwrap(), plain);
    assert_eq!(object(&bitcode(&text), &target).unwrap(), plain);
}

#[test]
fn what_is_not_ir_is_refused_with_its_cause() {
    let whole = bitcode(MAIN);
    for (bytes, cause) in [
        (&b""[..], "empty"),
        (b"\xEF\xBB\xBF \r\n", "empty"),
        (b"\xFF\xFEd\0e\0", "UTF-16"),
        (&whole[..whole.len() / 8 * 4], "bitcode"),
    ] {
        let message = invalid(object(bytes, &target("x86_64")));
        assert!(message.starts_with("case.ll"), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_syntax_error_has_its_true_place_and_excerpt() {
    let target = target("riscv64");
    let message = invalid(object("@g = global oops\n", &target));
    assert!(message.starts_with("case.ll:1:13: error:"), "{message}");
    assert!(message.ends_with("\n@g = global oops\n            ^"));
    let message = invalid(object(&MAIN.replace("i32 0", "i32 %x"), &target));
    assert!(message.starts_with("case.ll:2:11: error:"), "{message}");
}

#[test]
fn a_module_that_does_not_verify_is_invalid() {
    let late = "define i32 @f() {\n %a = add i32 %b, 1\n %b = add i32 1, 1\n ret i32 %a\n}\n";
    let version = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n";
    let not_a_subprogram = "define void @f() !dbg !1 {\n ret void\n}\n!1 = !{}\n";
    for (text, cause) in [
        (late.to_owned(), "does not dominate"),
        (format!("{late}{version}"), "does not dominate"),
        (format!("{not_a_subprogram}{version}"), "subprogram"),
    ] {
        let message = invalid(object(&text, &target("x86_64")));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn bad_assembly_is_invalid_and_spoils_no_later_job() {
    let inline =
        "define void @f() {\n call void asm sideeffect \"frobnicate\", \"\"()\n ret void\n}";
    let mut llvm = Llvm::new();
    for name in ["x86_64", "aarch64", "riscv64"] {
        let how = how(&target(name), Profile::Release, Product::Object);
        for text in [inline, "module asm \"frobnicate\""] {
            let message = invalid(llvm.retarget(ir(text), &how, None));
            assert!(message.contains("frobnicate"), "{message}");
        }
        let after = llvm.retarget(ir(MAIN), &how, None).unwrap().bytes;
        assert_eq!(after, object(MAIN, &how.target).unwrap());
    }
}

#[test]
fn the_layout_is_in_place_before_parsing() {
    let text = "define i64 @f(ptr %p) {\n %v = load i64, ptr %p\n ret i64 %v\n}";
    assert!(target_ir(text, &target("riscv64")).contains("ptr %p, align 8"));
    assert!(target_ir(text, &target("i686")).contains("ptr %p, align 4"));
}

#[test]
fn a_triple_or_layout_is_refused_only_where_it_is_untrue() {
    for (header, name, fits) in [
        (
            "triple = \"x86_64-pc-linux-gnu\"",
            "x86_64-linux-musl",
            true,
        ),
        ("triple = \"x86_64-linux-gnu\"", "x86_64-linux-musl", true),
        ("triple = \"x86_64-unknown-unknown\"", "x86_64-macos", true),
        ("triple = \"arm64-apple-darwin23\"", "aarch64-macos", true),
        (
            "triple = \"i586-alpine-linux-musl\"",
            "i686-linux-gnu",
            true,
        ),
        ("triple = \"thumbv7-linux-gnueabihf\"", "armv7", true),
        ("triple = \"x86_64-pc-linux-gnu\"", "aarch64", false),
        ("triple = \"x86_64-linux-gnu\"", "x86_64-windows-gnu", false),
        ("triple = \"x86_64-linux-gnux32\"", "x86_64", false),
        ("triple = \"arm64-apple-macosx14\"", "aarch64", false),
        ("triple = \"aarch64_be-linux-gnu\"", "aarch64", false),
        ("triple = \"armv7-linux-gnueabi\"", "armv7", false),
        ("triple = \"mips64-linux-gnu\"", "riscv64", false),
        ("datalayout = \"e-m:o-i64:64\"", "riscv64", true),
        ("datalayout = \"\"", "s390x", true),
        ("datalayout = \"e-i64:64\"", "s390x", false),
        ("datalayout = \"e-i64:64\"", "armv7", false),
        ("datalayout = \"e-p:32:32\"", "x86_64", false),
    ] {
        match object(&format!("target {header}\n{MAIN}"), &target(name)) {
            Ok(bytes) if fits => assert_eq!(bytes, object(MAIN, &target(name)).unwrap()),
            Err(Refusal::OtherTarget(message)) if !fits => assert!(message.contains("{target}")),
            other => panic!("{header} on {name}: {other:?}"),
        }
    }
}

#[test]
fn every_target_accepts_its_own_target_ir() {
    for target in Target::all() {
        let again = object(&target_ir(MAIN, &target), &target);
        assert_eq!(again.unwrap(), object(MAIN, &target).unwrap(), "{target}");
    }
}

#[test]
fn the_text_of_a_module_is_not_kept() {
    // SAFETY: this only reads the allocator's counts.
    let in_use = || unsafe { libc::mallinfo2().uordblks + libc::mallinfo2().hblkhd };
    let text = format!("{MAIN};{}", " ".repeat(8 << 20));
    let (mut llvm, before) = (Llvm::new(), in_use());
    for _ in 0..40 {
        llvm.symbols(ir(&text)).unwrap();
    }
    // That is half of what was read, and leaves room for the tests on other threads.
    assert!(in_use() < before + (160 << 20));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn damaged_text_is_read_or_refused_by_name(at in 0..MAIN.len(), byte: u8) {
        let mut text = MAIN.as_bytes().to_vec();
        text[at] = byte;
        if let Err(refusal) = Llvm::new().lint(ir(&text)) {
            prop_assert!(refusal.to_string().starts_with("case.ll:"), "{refusal}");
        }
    }
}

#[test]
fn an_ignored_triple_gives_the_object_of_a_module_that_names_no_target() {
    let attributes = r#"() "target-cpu"="znver3" "target-features"="+avx2" "tune-cpu"="znver3""#;
    let named = format!(
        "target triple = \"x86_64-pc-linux-gnu\"\ntarget datalayout = \"e-m:e-i64:64-S128\"\n{}",
        MAIN.replace("()", attributes)
    );
    let ignoring = |target: &Target| {
        let how = Retarget {
            ignore_triple: true,
            ..how(target, Profile::Release, Product::Object)
        };
        Llvm::new().retarget(ir(&named), &how, None).unwrap().bytes
    };
    for target in ["aarch64", "riscv64", "s390x", "i686"].map(target) {
        let refused = object(&named, &target);
        assert!(matches!(refused, Err(Refusal::OtherTarget(_))), "{target}");
        assert_eq!(
            ignoring(&target),
            object(MAIN, &target).unwrap(),
            "{target}"
        );
    }
    let own = target("x86_64");
    assert_eq!(ignoring(&own), object(&named, &own).unwrap());
}

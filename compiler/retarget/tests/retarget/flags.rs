//! A module's code model, and what LLVM says beside its product.

use super::*;

fn with_model(number: u32) -> String {
    format!(
        "@far = internal global [100000 x i8] zeroinitializer
        define ptr @address() {{ ret ptr @far }}
        !llvm.module.flags = !{{!0}}
        !0 = !{{i32 1, !\"Code Model\", i32 {number}}}"
    )
}

#[test]
fn a_code_model_takes_effect_in_its_own_module_alone() {
    for (name, number, sign) in [
        ("x86_64", 3, ".lbss"),
        ("x86_64", 4, "movabsq"),
        ("aarch64", 4, "abs_g3"),
        ("riscv64", 4, ".quad\tfar"),
    ] {
        let how = how(&target(name), Profile::Release, Product::Assembly);
        let mut llvm = Llvm::new();
        let mut has_sign = |text: &str| {
            let bytes = llvm.retarget(ir(text), &how, None).unwrap().bytes;
            String::from_utf8(bytes).unwrap().contains(sign)
        };
        assert!(has_sign(&with_model(number)), "{name} {number}");
        assert!(!has_sign(
            &with_model(number).replace("Code Model", "Other")
        ));
    }
}

#[test]
fn a_model_that_the_target_lacks_is_refused_and_linted() {
    for number in 0..=5 {
        let text = with_model(number);
        let findings = Llvm::new().lint(ir(&text)).unwrap();
        for target in Target::all() {
            let is_listed = findings.iter().any(|f| f.breaks_target(&target));
            match object(&text, &target) {
                Ok(_) => assert!(!is_listed, "{number} {target}"),
                Err(refusal) => assert!(is_listed && refusal.to_string().contains("`Code Model`")),
            }
        }
    }
    assert!(object(&with_model(3), &target("aarch64")).is_err());
}

#[test]
fn assembly_and_its_warnings_are_reported() {
    let how = how(&target("x86_64"), Profile::Release, Product::Object);
    let plain = Llvm::new().retarget(ir(MAIN), &how, None).unwrap();
    assert!(!plain.has_assembly && plain.warnings.is_empty());
    let warns = r#"".warning \22look\22""#;
    for text in [
        format!("module asm {warns}"),
        format!("define void @f() {{ call void asm sideeffect {warns}, \"\"()\n ret void }}"),
    ] {
        let compiled = Llvm::new().retarget(ir(&text), &how, None).unwrap();
        assert!(compiled.has_assembly);
        let warning = &compiled.warnings[0];
        assert!(warning.starts_with("case.ll: warning: ") && warning.contains("look"));
    }
}

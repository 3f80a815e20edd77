//! What comes out for each target and profile.

use object::{Architecture, BinaryFormat, FileFlags, Object, ObjectSection};
use trimaran_targets::Platform;

use super::*;

const PROFILES: [Profile; 2] = [Profile::Debug, Profile::Release];

/// Something of everything that a back end treats specially.
const MIXED: &str = r#"
@counter = thread_local global i64 1
@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] [
  {i32, ptr, ptr} {i32 65535, ptr @count, ptr null},
  {i32, ptr, ptr} {i32 101, ptr @count, ptr null}]
@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [
  {i32, ptr, ptr} {i32 65535, ptr @count, ptr null}]
declare void @sink(double, ptr)
define internal void @count() {
  %old = atomicrmw add ptr @counter, i64 1 seq_cst
  %float = sitofp i64 %old to double
  call void @sink(double %float, ptr @counter)
  ret void
}
"#;

#[test]
fn each_object_is_in_its_targets_format() {
    for target in Target::all() {
        let bytes = object(MIXED, &target).unwrap();
        let format = match target.platform {
            Platform::Musl | Platform::Glibc | Platform::BareMetal => BinaryFormat::Elf,
            Platform::Windows => BinaryFormat::Coff,
            Platform::Macos => BinaryFormat::MachO,
            Platform::Wasi => {
                assert!(bytes.starts_with(b"\0asm"));
                continue;
            }
        };
        let architecture = match target.architecture.name {
            "x86_64" => Architecture::X86_64,
            "aarch64" => Architecture::Aarch64,
            "riscv64" => Architecture::Riscv64,
            "s390x" => Architecture::S390x,
            "riscv32" => Architecture::Riscv32,
            "loongarch64" => Architecture::LoongArch64,
            "mips64el" => Architecture::Mips64,
            "powerpc64le" | "powerpc64" => Architecture::PowerPc64,
            "armv7" | "thumbv7m" => Architecture::Arm,
            "i686" => Architecture::I386,
            other => panic!("add {other} to this test"),
        };
        let file = object::File::parse(&*bytes).unwrap();
        assert_eq!((file.format(), file.architecture()), (format, architecture));
    }
}

#[test]
fn the_abi_is_the_c_librarys() {
    // The bits of `e_flags` for doubles in float registers, and for ELFv2.
    for (name, mask, wanted) in [
        ("riscv64", 0b110, 0b100),
        ("riscv32", 0b110, 0b100),
        ("loongarch64", 0b111, 3),
        ("powerpc64le", 0b11, 2),
        ("powerpc64", 0b11, 2),
    ] {
        let bytes = object(MIXED, &target(name)).unwrap();
        let FileFlags::Elf { e_flags, .. } = object::File::parse(&*bytes).unwrap().flags() else {
            panic!("not ELF");
        };
        assert_eq!(e_flags.0 & mask, wanted, "{name}");
    }
    let double = "define double @f(double %x) {\n %y = fadd double %x, %x\n ret double %y\n}";
    assert!(assembly(double, &target("armv7")).contains("vadd.f64\td0, d0, d0"));
    assert!(assembly(double, &target("i686")).contains("addsd"));
}

#[test]
fn constructors_are_where_the_c_library_looks() {
    for target in Target::all().filter(|target| target.platform.is_linux()) {
        let bytes = object(MIXED, &target).unwrap();
        let file = object::File::parse(&*bytes).unwrap();
        let word = u64::from(target.architecture.pointer_width / 8);
        for name in [".init_array", ".init_array.101", ".fini_array"] {
            let section = file.section_by_name(name).unwrap();
            assert_eq!((section.size(), section.align()), (word, word), "{target}");
        }
        assert!(file.section_by_name(".ctors").is_none());
    }
}

#[test]
fn constructors_are_listed_in_the_order_that_each_platform_runs_them() {
    let text = "
        @llvm.global_ctors = appending global [3 x {i32, ptr, ptr}] [
          {i32, ptr, ptr} {i32 65535, ptr @second, ptr null},
          {i32, ptr, ptr} {i32 65535, ptr @third, ptr null},
          {i32, ptr, ptr} {i32 101, ptr @first, ptr null}]
        declare void @first()
        declare void @second()
        declare void @third()";
    for (name, order) in [
        ("aarch64-macos", &["first", "second", "third"][..]),
        ("s390x", &["second", "third"]),
        ("wasm32", &["second", "third"]),
        ("x86_64-windows-gnu", &["third", "second"]),
    ] {
        let text = assembly(text, &target(name));
        let places = order.iter().map(|name| text.rfind(name).unwrap());
        assert!(places.is_sorted(), "{text}");
    }
}

#[test]
fn the_product_depends_on_neither_the_name_nor_earlier_jobs() {
    let earlier = r#"
        @kept = global i32 1
        @llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
        define void @f() minsize optsize { ret void }"#;
    let mut used = Llvm::new();
    for target in Target::all() {
        for profile in PROFILES {
            let how = how(&target, profile, Product::Object);
            let fresh = Llvm::new().retarget(ir(MIXED), &how, None).unwrap();
            used.retarget(ir(earlier), &how, None).unwrap();
            used.retarget(ir(MAIN), &how, None).unwrap();
            let renamed = Ir {
                name: "else/where.ll",
                ..ir(MIXED)
            };
            assert!(
                used.retarget(renamed, &how, None).unwrap() == fresh,
                "{target}"
            );
        }
    }
}

#[test]
fn floats_are_fused_only_on_request() {
    let text = "define double @f(double %a, double %b, double %c) {
        %product = fmul FLAGS double %a, %b
        %sum = fadd FLAGS double %product, %c
        ret double %sum
    }";
    for (name, fused) in [
        ("aarch64", "fmadd"),
        ("riscv64", "fmadd"),
        ("s390x", "madb"),
        ("powerpc64le", "madd"),
    ] {
        let with = |flags| assembly(&text.replace("FLAGS", flags), &target(name));
        assert!(!with("").contains(fused), "{name}");
        assert!(with("contract").contains(fused), "{name}");
    }
}

#[test]
fn release_vectorises_loops_and_straight_lines() {
    let looped = "define void @f(ptr %p) {
          br label %loop
        loop:
          %i = phi i64 [0, %0], [%next, %loop]
          %at = getelementptr i32, ptr %p, i64 %i
          %old = load i32, ptr %at
          %new = add i32 %old, 7
          store i32 %new, ptr %at
          %next = add i64 %i, 1
          %done = icmp eq i64 %next, 4096
          br i1 %done, label %end, label %loop
        end:
          ret void
    }";
    let straight = "define void @f(ptr %p) {
        %q = getelementptr double, ptr %p, i64 1
        %a = load double, ptr %p
        %b = load double, ptr %q
        %c = fmul double %a, 3.0
        %d = fmul double %b, 5.0
        store double %c, ptr %p
        store double %d, ptr %q
        ret void
    }";
    let target = target("x86_64");
    assert!(assembly(looped, &target).contains("paddd"));
    assert!(assembly(straight, &target).contains("mulpd"));
    assert!(!printed(straight, &target, Profile::Debug, Product::Assembly).contains("mulpd"));
}

#[test]
fn debug_still_inlines_what_it_must_and_splits_coroutines() {
    let text = "
        declare ptr @allocate()
        define internal void @forced() alwaysinline { ret void }
        define internal void @optional() { ret void }
        define ptr @coroutine() presplitcoroutine {
          call void @forced()
          call void @optional()
          %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
          %memory = call ptr @allocate()
          %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
          %state = call i8 @llvm.coro.suspend(token none, i1 false)
          br label %end
        end:
          call void @llvm.coro.end(ptr %handle, i1 false, token none)
          ret ptr %handle
        }";
    let text = printed(text, &target("aarch64"), Profile::Debug, Product::Assembly);
    assert!(!text.contains("forced"));
    assert!(text.contains("bl\toptional"));
    assert!(text.contains("coroutine.resume:"));
}

#[test]
fn a_cpu_or_feature_is_used_or_refused() {
    let variant = |name, cpu: Option<&str>, features: &[&str]| Target {
        cpu: cpu.map(str::to_owned),
        features: features.iter().map(|&name| name.to_owned()).collect(),
        ..target(name)
    };
    let count = "define i64 @f(i64 %x) {\n %n = call i64 @llvm.ctpop(i64 %x)\n ret i64 %n\n}";
    assert!(!assembly(count, &target("riscv64")).contains("cpop"));
    assert!(assembly(count, &variant("riscv64", None, &["+zbb"])).contains("cpop"));
    assert!(!assembly(count, &target("x86_64")).contains("popcnt"));
    assert!(assembly(count, &variant("x86_64", Some("haswell"), &[])).contains("popcnt"));

    for (target, cause) in [
        (variant("x86_64", Some("haswel"), &[]), "'haswel' is not"),
        (variant("riscv64", Some("haswell"), &[]), "'haswell' is not"),
        (variant("aarch64", None, &["+svee"]), "'+svee' is not"),
        (variant("aarch64", None, &["sve"]), "write `+sve`"),
    ] {
        let Err(Refusal::Unsupported(message)) = object(MAIN, &target) else {
            panic!("{target:?} was not refused");
        };
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn main_has_the_name_that_wasi_calls() {
    let wasm = target("wasm32");
    assert!(target_ir(MAIN, &wasm).contains("@__main_void = alias i32 (), ptr @main"));
    let with_arguments = MAIN.replace("()", "(i32 %argc, ptr %argv)");
    assert!(target_ir(&with_arguments, &wasm).contains("define i32 @__main_argc_argv("));
    assert!(target_ir(&with_arguments, &target("i686")).contains("define i32 @main("));
    let message = invalid(object("define void @main() { ret void }", &wasm));
    assert!(message.contains("`void ()`"), "{message}");
}

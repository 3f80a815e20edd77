//! A flag takes effect, or is refused with the remedy.

use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project, c_main};

const EXCUSED: &str = "xfail = 'why'\n//@ xfail-on = ['compile', 'link']";

#[test]
fn zig_does_what_clang_does_with_a_flag() {
    let project = Project::new(&[]);
    for (index, (settings, condition)) in [
        ("cflags = ['-fstack-protector']", "__SSP__"),
        (
            "cflags = ['-fno-stack-protector', '-fstack-protector-strong']",
            "__SSP_STRONG__",
        ),
        ("cflags = ['-fstack-protector-all']", "__SSP_ALL__"),
        (
            "cflags = ['-fstack-protector-all', '-fno-stack-protector']",
            "!__SSP_ALL__ && !__SSP_STRONG__",
        ),
        ("cflags = ['-Ofast']", "__FAST_MATH__ && __OPTIMIZE__"),
        ("cflags = ['-Og']", "__OPTIMIZE__"),
        ("cflags = ['-funsigned-char']", "'\\xff' > 0"),
        ("cflags = ['-fsigned-char']", "'\\xff' < 0"),
        (
            "[x86_64] cflags = ['-march=x86-64-v2', '-mtune=znver2']",
            "!__x86_64__ || (__SSE4_2__ && !__AVX2__)",
        ),
        (
            "[x86_64] cflags = ['-mcpu=x86_64_v2']",
            "!__x86_64__ || __SSE4_2__",
        ),
        (
            "[aarch64] cflags = ['-march=armv8-a+crc']",
            "!__aarch64__ || __ARM_FEATURE_CRC32",
        ),
        (
            "[aarch64] cflags = ['-mcpu=cortex-a72']",
            "!__aarch64__ || __ARM_FEATURE_CRC32",
        ),
        (
            "[riscv64] cflags = ['-march=rv64gc_zbb']",
            "!__riscv || __riscv_zbb",
        ),
    ]
    .into_iter()
    .enumerate()
    {
        let source = format!(
            "//@ {settings}\n#if !({condition})\n#error no effect\n#endif\nint main(void) {{}}"
        );
        project.write(&format!("{index}.c"), source);
    }
    project.matrix("").exits(0);
    project
        .matrix(&format!("{NATIVE} --profile debug"))
        .exits(0);
}

#[test]
fn zig_optimises_at_the_level_that_is_asked_for() {
    // Only `-O3` passes what a pointer leads to in the pointer's place.
    let source = "__attribute__((noinline)) static int f(int *p) { return *p * 3; }\n\
                  int main(int argc, char **argv) { return f(&argc); }";
    let loads_in_callee = |level: &str| {
        let project = Project::new(&[("a.c", &format!("//@ cflags = ['{level}']\n{source}"))]);
        let ran = project
            .run("build a.c --release --emit asm --target x86_64")
            .exits(0);
        ran.stdout.contains("(%rdi), %eax")
    };
    assert_eq!(["-O2", "-O3"].map(loads_in_callee), [true, false]);
}

#[test]
fn a_single_check_of_ubsan_gets_its_runtime_from_zig() {
    let flags = "//@ cflags = ['-fsanitize=signed-integer-overflow']\n";
    let source =
        flags.to_owned() + &c_main("volatile int big = 2147483647; return big + argc > 0;");
    let ran = Project::new(&[("a.c", &source)]).matrix(NATIVE).exits(1);
    ran.judges("a.c", &["failed:signal"])
        .says("signed integer overflow");
}

#[test]
fn what_zig_cannot_do_is_an_error_that_nothing_excuses() {
    for (flag, remedy) in [
        ("-fsanitize=undefined,address", "a clang or a gcc"),
        ("--coverage", "a clang or a gcc"),
        ("-Wl,--icf=all", "a clang or a gcc"),
        ("-Wl,--sort-common", "a clang or a gcc"),
        ("-fuse-ld=gold", "a clang or a gcc"),
        ("-march=none", "`cpu` and `features`"),
        ("-fno-such-flag", "does not know the flag"),
    ] {
        let source = format!("//@ {EXCUSED}\n//@ cflags = ['{flag}']\n{HELLO_C}");
        let ran = Project::new(&[("a.c", &source)]).matrix(NATIVE).exits(2);
        ran.judges("a.c", &["error:toolchain"]).says(remedy);
    }
}

#[test]
fn a_flag_that_would_be_lost_on_ir_is_refused_unless_it_serves_c() {
    let marked = HELLO_LL.replace("@main()", "@main() sanitize_address");
    for (settings, ir, code) in [
        (
            "cflags = ['-Wall', '-Iinc', '-O2', '-fwrapv', '-pthread']",
            HELLO_LL,
            0,
        ),
        ("cflags = ['-O3']", HELLO_LL, 2),
        ("cflags = ['-O3']\n;@ codegen = 'driver'", HELLO_LL, 0),
        (
            "cflags = ['-fstack-protector-all']\n;@ codegen = 'driver'",
            HELLO_LL,
            2,
        ),
        (
            "cflags = ['-O3', '-fstack-protector-all']\n;@ sources = ['rt.c']",
            HELLO_LL,
            0,
        ),
        (
            "cflags = ['-fsanitize=address']\n;@ sources = ['rt.c']",
            &marked,
            2,
        ),
    ] {
        let project = Project::new(&[
            ("a.ll", &format!(";@ {settings}\n{ir}")),
            ("rt.c", "int r;"),
        ]);
        let ran = project.matrix(&format!("a.ll {NATIVE}")).exits(code);
        assert_eq!(
            ran.said().contains("codegen = \"driver\""),
            code == 2,
            "{settings}"
        );
    }
}

#[test]
fn tests_of_one_file_share_no_object_across_settings() {
    let suite = |name, more| format!("[[suite]]\nname = '{name}'\ncases = ['a.tri']\n{more}\n");
    let config = suite("built-in", "") + &suite("driver", "codegen = 'driver'");
    let project = Project::new(&[
        ("trimaran.toml", &config),
        ("a.tri", "#[test]\nfn works() {}\nfn main() {}"),
    ]);
    project
        .run(&format!("test {NATIVE} --verbose --no-cache"))
        .exits(0)
        .says("module.ll");
}

#[test]
fn ir_with_a_landing_pad_links_unaided() {
    let ir = ";@ sources = ['throw.c']\n;@ exit = 7
        declare void @throw()\ndeclare void @exit(i32)\ndeclare i32 @__gcc_personality_v0(...)
        define i32 @main() uwtable personality ptr @__gcc_personality_v0 {
          invoke void @throw() to label %done unwind label %pad
        done:\n  ret i32 0
        pad:\n  %e = landingpad { ptr, i32 } cleanup\n  call void @exit(i32 7)\n  resume { ptr, i32 } %e\n}";
    let throw = "#include <unwind.h>\nstatic struct _Unwind_Exception e;\nstatic int go_on(void) { return _URC_NO_REASON; }
        void throw(void) { _Unwind_ForcedUnwind(&e, (_Unwind_Stop_Fn)go_on, 0); }";
    let project = Project::new(&[("a.ll", ir), ("throw.c", throw)]);
    for cached in [false, true] {
        let ran = project.matrix(&format!("a.ll {NATIVE}")).exits(0);
        assert_eq!(ran.cells()[0]["build_cached"], cached);
    }
}

#[test]
fn a_shared_library_that_is_named_by_its_path_is_found_at_run_time() {
    let source = "//@ libs = ['my lib/libf.so', 'libg.so.1']\n//@ exit = 3\nint f(void), g(void);\n"
        .to_owned() + &c_main("return f() + g();");
    let project = Project::new(&[("a.c", &source)]);
    let build = "mkdir 'my lib'; cc='aarch64-linux-gnu-gcc -shared -xc -'
        echo 'int f(void) { return 1; }' | $cc -o 'my lib/libf.so'
        echo 'int g(void) { return 2; }' | $cc -o libg.so.1 -Wl,-soname,libg.so.1";
    project.shell(build).exits(0);
    for driver in ["'zig cc'", "clang-22", "aarch64-linux-gnu-gcc"] {
        project
            .matrix(&format!("--target aarch64-linux-gnu --cc {driver}"))
            .exits(0);
    }
}

#[test]
fn a_sysroot_that_holds_nothing_for_the_target_is_refused() {
    for (sysroot, problem) in [
        ("/usr/riscv64-linux-gnu/lib", "has nothing for"),
        ("/usr/aarch64-linux-gnu", "for aarch64"),
    ] {
        let config = format!("[target.riscv64]\nsysroot = '{sysroot}'");
        let project = Project::new(&[("trimaran.toml", &config), ("a.c", HELLO_C)]);
        project
            .matrix("--target riscv64")
            .exits(2)
            .says("is of no use")
            .says(problem);
    }
}

#[test]
fn gcc_is_understood_in_any_language() {
    let translating = "#!/bin/sh\n[ \"$LANGUAGE\" = C ] && exec gcc \"$@\"\necho 'gcc-Version 12'";
    let project = Project::new(&[("cc", translating), ("a.c", HELLO_C)]).env("LANGUAGE", "de");
    project.matrix(&format!("{NATIVE} --cc ./cc")).exits(0);
}

#[test]
fn a_tools_own_failure_is_never_the_cases() {
    for (step, failure, cause) in [
        ("*' a.c'", "kill -KILL $$", "killed from outside"),
        ("*' a.c'", "kill -SEGV $$", "SIGSEGV"),
        (
            "*' a.c'",
            "echo 'virtual memory exhausted'; exit 1",
            "memory ran out",
        ),
        (
            "*/0.o*",
            "echo 'ld: No space left on device'; exit 1",
            "the disk is full",
        ),
        (
            "*/0.o*",
            "echo 'collect2: ld terminated with signal 7'; exit 1",
            "signal 7",
        ),
    ] {
        let project = Project::new(&[
            (
                "trimaran.toml",
                "[target.x86_64]\ncc = './cc'\nlink = 'driver'",
            ),
            (
                "cc",
                &format!("#!/bin/sh\ncase \"$*\" in {step}) {failure};; esac\nexec gcc \"$@\""),
            ),
            ("a.c", &format!("//@ {EXCUSED}\n{HELLO_C}")),
        ]);
        project
            .matrix(NATIVE)
            .exits(2)
            .judges("a.c", &["error:toolchain"])
            .says(cause);
    }
    let quoted = "//@ compile-error = 'undeclared'\nint main(void) { return no(\"No space left on device\", x); }";
    Project::new(&[("a.c", quoted)]).matrix(NATIVE).exits(0);
}

#[test]
fn a_later_run_removes_only_the_scratch_folder_of_a_killed_one() {
    let config = "[[suite]]\ncases = ['*.my']\nfrontend = { command = ['sh', '{file}'] }";
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("a.c", HELLO_C),
        ("../tmp/trimaran-mine/notes", ""),
    ]);
    let folder = project.outside("tmp");
    let project = project.env("TMPDIR", &folder);
    // A run beside the first must leave its folder alone.
    project.write(
        "a.my",
        "trimaran run a.c; ls $TMPDIR >seen; kill -KILL $(cat pid)",
    );
    project
        .shell(&format!("echo $$ >pid; exec trimaran matrix {NATIVE}"))
        .exits(-1);
    let count = || std::fs::read_dir(&folder).unwrap().count();
    assert_eq!((project.read("seen").lines().count(), count()), (2, 2));
    project.run("run a.c").exits(0);
    assert!(count() == 1 && folder.join("trimaran-mine/notes").exists());
}

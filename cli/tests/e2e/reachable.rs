//! Leaving out the functions that cannot run changes no verdict.

use crate::project::Project;

const VETTING: &str = "unreachable functions of";

/// A function that is long enough to be left out, which ends with `ending`.
fn function(head: &str, ending: &str) -> String {
    let stores: String = (0..70)
        .map(|number| format!("  store volatile i32 {number}, ptr %slot\n"))
        .collect();
    format!("define {head} {{\n  %slot = alloca i32\n{stores}  {ending}\n}}\n")
}

fn unused() -> String {
    function("void @unused()", "ret void")
}

fn main_returning(code: u8) -> String {
    format!("define i32 @main() {{\n  ret i32 {code}\n}}\n")
}

fn times_vetted(project: &Project, arguments: &str) -> usize {
    let ran = project
        .matrix(&format!("--verbose --jobs 1 {arguments}"))
        .exits(0);
    ran.said().matches(VETTING).count()
}

#[test]
fn each_distinct_function_meets_each_back_end_once() {
    let case = |code| format!(";@ exit = {code}\n{}{}", unused(), main_returning(code));
    let project = Project::new(&[("a.ll", &case(0)), ("b.ll", &case(1))]);
    assert_eq!(times_vetted(&project, ""), 3);
    project.write("c.ll", case(2));
    assert_eq!(times_vetted(&project, ""), 0);
    project.write("c.ll", case(2).replace("i32 69,", "i32 -1,"));
    assert_eq!(times_vetted(&project, ""), 3);
}

#[test]
fn a_function_that_cannot_run_still_fails_its_back_end() {
    let crash = "call void @llvm.x86.sse2.pause()\n  ret void";
    let module = function("void @unused()", crash) + &main_returning(0);
    let project = Project::new(&[("a.ll", &module)]);
    for _run in 0..2 {
        project.matrix("--target x86_64").exits(0);
        let said = project.matrix("--target riscv64").exits(1).said();
        assert!(said.contains("llvm.x86.sse2.pause"), "{said}");
    }
}

#[test]
fn a_function_that_cannot_run_still_needs_its_symbols() {
    let call = "call void @absent()\n  ret void";
    let module = function("void @unused()", call) + "declare void @absent()\n" + &main_returning(0);
    let project = Project::new(&[("a.ll", &module)]);
    for _run in 0..2 {
        let said = project.matrix("--profile debug,release").exits(1).said();
        assert!(said.contains("`absent`, called from `unused`"), "{said}");
        assert!(said.contains("6 failed"), "{said}");
    }
}

#[test]
fn a_helper_that_only_the_back_end_asks_for_is_needed_too() {
    let head = "void @unused() \"probe-stack\"=\"absent_probe\"";
    let module =
        function(head, "ret void").replace("%slot = alloca i32", "%slot = alloca [9000 x i32]");
    let project = Project::new(&[("a.ll", &(module + &main_returning(0)))]);
    for _run in 0..2 {
        let said = project
            .matrix("--target x86_64 --profile debug")
            .exits(1)
            .said();
        assert!(said.contains("undefined symbol `absent_probe`"), "{said}");
    }
}

#[test]
fn a_call_that_the_optimiser_removes_needs_no_symbol() {
    let never = "br i1 false, label %call, label %end\ncall:\n  call void @absent()\n  \
                 br label %end\nend:\n  ret void";
    let module =
        function("void @unused()", never) + "declare void @absent()\n" + &main_returning(0);
    let project = Project::new(&[("a.ll", &module)]);
    project.matrix("--target x86_64 --profile release").exits(0);
}

#[test]
fn what_c_names_stays_even_if_it_does_so_later_or_weakly() {
    let module = function("i32 @hook()", "ret i32 7")
        + &unused()
        + "declare i32 @runtime()\n"
        + "define i32 @main() {\n  %code = call i32 @runtime()\n  ret i32 %code\n}\n";
    let config = "[[suite]]\ncases = ['a.ll']\nsources = ['runtime.c']\nexit = 7";
    let project = Project::new(&[("a.ll", &module), ("trimaran.toml", config)]);
    for runtime in [
        "int runtime(void) { return 7; }",
        "__attribute__((weak)) int hook(void);\nint runtime(void) { return hook ? hook() : 1; }",
        "__attribute__((weak)) int hook(void) { return 2; }\nint runtime(void) { return hook(); }",
    ] {
        project.write("runtime.c", runtime);
        project.matrix("--target x86_64").exits(0);
    }
    project.write(
        "runtime.c",
        "void unused(void) {}\nint runtime(void) { return 7; }",
    );
    let said = project.matrix("--target x86_64").exits(1).said();
    assert!(said.contains("duplicate symbol: unused"), "{said}");
}

#[test]
fn what_the_c_library_calls_stays() {
    // `strdup` gets its memory from `malloc`, which ends the program.
    let module = function(
        "ptr @malloc(i64 %size)",
        "call void @_exit(i32 7)\n  ret ptr null",
    ) + &unused()
        + "declare void @_exit(i32)\ndeclare ptr @strdup(ptr)\n@kept = global ptr null\n"
        + "define i32 @main(i32 %count, ptr %words) {\n  %word = load ptr, ptr %words\n  \
           %copy = call ptr @strdup(ptr %word)\n  store ptr %copy, ptr @kept\n  ret i32 0\n}\n";
    let project = Project::new(&[("a.ll", &format!(";@ exit = 7\n{module}"))]);
    assert_eq!(times_vetted(&project, "--target x86_64-linux-gnu"), 1);
}

#[test]
fn constructors_and_tables_keep_their_functions() {
    let module = function(
        "internal void @early()",
        "store i32 3, ptr @code\n  ret void",
    ) + &function(
        "i32 @listed()",
        "%code = load i32, ptr @code\n  ret i32 %code",
    ) + &function(
        "internal void @placed()",
        "store i32 7, ptr @code\n  ret void",
    ) + &unused()
        + "@code = global i32 0\n@table = internal global [1 x ptr] [ptr @listed]\n\
           @entry = constant ptr @placed, section \".init_array\"\n\
           @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] \
           [{ i32, ptr, ptr } { i32 200, ptr @early, ptr null }]\n\
           define i32 @main() {\n  %listed = load volatile ptr, ptr @table\n  \
           %code = call i32 %listed()\n  ret i32 %code\n}\n";
    let project = Project::new(&[("a.ll", &format!(";@ exit = 7\n{module}"))]);
    assert_eq!(times_vetted(&project, "--profile debug,release"), 6);
}

#[test]
fn dlsym_finds_what_a_flag_exports() {
    let module = function("i32 @found()", "ret i32 7")
        + "@name = constant [6 x i8] c\"found\\00\"\ndeclare ptr @dlsym(ptr, ptr)\n\
           define i32 @main() {\n  %found = call ptr @dlsym(ptr null, ptr @name)\n  \
           %code = call i32 %found()\n  ret i32 %code\n}\n";
    for flag in ["-rdynamic", "-Wl,-E"] {
        let case = format!(";@ exit = 7\n;@ libs = ['{flag}']\n{module}");
        let project = Project::new(&[("a.ll", &case)]);
        assert_eq!(times_vetted(&project, "--target x86_64-linux-gnu"), 0);
    }
}

#[test]
fn the_program_does_not_depend_on_what_the_cache_holds() {
    let divide = "%n = load volatile i128, ptr %slot\n  %q = sdiv i128 7, %n\n  \
                  store volatile i128 %q, ptr %slot\n  ret void";
    let other = function("void @divide()", divide) + &unused() + &main_returning(0);
    let case = unused() + &main_returning(1);
    let program = |files: &[(&str, &str)]| {
        let project = Project::new(files);
        project.matrix("--target aarch64 --jobs 1").exits(1);
        project
            .shell("sha256sum <$(find .trimaran/failed -name program)")
            .exits(0)
            .stdout
    };
    assert!(program(&[("b.ll", &case)]) == program(&[("a.ll", &other), ("b.ll", &case)]));
}

#[test]
fn what_the_cxx_library_calls_stays() {
    // The library's `new[]` gets its memory from `new`, which ends the program.
    let module = function(
        "ptr @_Znwm(i64 %size)",
        "call void @_exit(i32 7)\n  ret ptr null",
    ) + &unused()
        + "declare void @_exit(i32)\ndeclare ptr @_Znam(i64)\n@kept = global ptr null\n\
           define i32 @main() {\n  %array = call ptr @_Znam(i64 8)\n  \
           store ptr %array, ptr @kept\n  ret i32 0\n}\n";
    let project = Project::new(&[("a.ll", &format!(";@ exit = 7\n{module}"))]);
    assert!(times_vetted(&project, "--target x86_64-linux-gnu --cc gcc") > 0);
}

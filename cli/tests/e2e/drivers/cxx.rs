//! C++ with each driver. zig builds its C++ library for each target, so it gets only one.

use crate::project::Project;

const THROWS: &str = r#"#include <cstdio>
#include <stdexcept>
#include <string>
#if __has_include("later.h")
#define WORD "later"
#endif
static_assert(__cplusplus == 202002L);
extern "C" int from_c(void);
int main() {
    try { throw std::runtime_error(WORD + std::to_string(from_c())); }
    catch (const std::exception &error) { std::puts(error.what()); }
}"#;

const CATCHES: &str = r#"@_ZTIi = external constant ptr
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)
define i32 @main() personality ptr @__gxx_personality_v0 {
  %thrown = call ptr @__cxa_allocate_exception(i64 4)
  invoke void @__cxa_throw(ptr %thrown, ptr @_ZTIi, ptr null) to label %returned unwind label %caught
returned:
  ret i32 1
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  ret i32 0
}"#;

const CONFIG: &str = r#"[[suite]]
cases = ["a.cpp", "b.ll"]
sources = ["part.c"]
cflags = ["-std=c11", '-DWORD="first"', "-Wstrict-prototypes"]
cxxflags = ["-std=c++20"]"#;

fn exceptions_work_with(flags: &str) -> Project {
    let project = Project::new(&[
        ("trimaran.toml", CONFIG),
        ("a.cpp", THROWS),
        ("a.expected", "first7\n"),
        ("b.ll", CATCHES),
        (
            "part.c",
            "int from_c(void) { int class = 7; return class; }",
        ),
    ]);
    let ran = project.matrix(flags).exits(0);
    ran.judges("a.cpp", &["passed"]).judges("b.ll", &["passed"]);
    project
}

#[test]
fn zig_builds_cxx_and_a_cached_run_does_not_preprocess() {
    let project = exceptions_work_with("--target aarch64");
    let again = project.matrix("--target aarch64 --verbose");
    again.exits(0).never_says("zig cc -target");
    project.write("later.h", "");
    project.write("a.expected", "later7\n");
    project.matrix("--target aarch64").exits(0);
}

#[test]
fn clang_and_gcc_build_cxx() {
    for driver in ["clang-22", "gcc"] {
        let target = format!("{}-linux-gnu", std::env::consts::ARCH);
        exceptions_work_with(&format!("--cc {driver} --target {target}"));
    }
}

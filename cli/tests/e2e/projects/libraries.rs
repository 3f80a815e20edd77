//! What a project finds when it looks for headers and libraries.

use super::cmake_project;
use crate::project::{Project, c_main};

/// With no sysroot, zig builds for glibc 2.31. Debian's headers are of a later one.
const OLD_GLIBC_C: &str = "#include <math.h>\n#include <stdio.h>
_Static_assert(__GLIBC_MINOR__ == 31, \"another C library's headers\");
int main(int argc, char **argv) { return cos(argc - 1) != 1; }\n";

#[test]
fn cmake_finds_the_compilers_own_c_library_and_the_projects_own_files() {
    let project = cmake_project(
        "find_path(ICONV iconv.h REQUIRED)
find_library(MATH m REQUIRED)
find_path(VENDOR vendored.h HINTS ${CMAKE_SOURCE_DIR}/vendor REQUIRED)
add_executable(math math.c)
target_include_directories(math PRIVATE ${ICONV} ${VENDOR})
target_link_libraries(math ${MATH})
add_test(NAME math COMMAND math)
",
    );
    let source = format!("#include <vendored.h>\n{OLD_GLIBC_C}");
    project.write("math.c", source);
    let for_musl = "#include <features.h>\n#ifndef __GLIBC__\n#define __GLIBC_MINOR__ 31\n#endif\n";
    project.write("vendor/vendored.h", for_musl);
    let line = "--project cmake --target aarch64-linux-gnu,aarch64-linux-musl";
    let ran = project.matrix(line).exits(0);
    ran.judges("math", &["passed", "passed"]);
}

#[test]
fn naming_another_c_librarys_folders_hides_nothing_of_the_compilers() {
    let debian = "/usr/aarch64-linux-gnu";
    let package = format!(
        "Name: n\nDescription: d\nVersion: 1\n\
         Cflags: -I{debian}/lib/../include\nLibs: {debian}/lib/libm.so\n"
    );
    let project = Project::new(&[("main.c", OLD_GLIBC_C), ("n.pc", &package)]);
    let flags = "$(pkg-config --cflags --libs ./n.pc) -isystem /usr/include";
    let line = format!("exec --target aarch64-linux-gnu -- sh -c '$CC main.c {flags} && ./a.out'");
    project.run(&line).exits(0);
}

#[test]
fn a_sysroots_libraries_are_found_but_not_its_copy_of_the_c_librarys_headers() {
    let package = "Name: n\nDescription: d\nVersion: 1\nCflags: -I/usr/include/n/..\n";
    let config = "[target.aarch64-linux-musl]\nsysroot = 'root'\n";
    let build = "project('p', 'c')
test('t', executable('t', 'main.c', dependencies: dependency('n')))";
    let main = "#include <n/n.h>\n#include <stdio.h>\nint main(void) { return N; }\n";
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("meson.build", build),
        ("main.c", main),
        ("root/usr/include/n/n.h", "#define N 0\n"),
        ("root/usr/include/stdio.h", "#error the sysroot's\n"),
        ("root/usr/share/pkgconfig/n.pc", package),
    ]);
    let line = "--project meson --target aarch64-linux-musl";
    project.matrix(line).exits(0);
}

#[test]
fn the_compiler_tells_meson_of_no_library_folder_of_this_machine() {
    let project = Project::new(&[("main.c", &c_main(""))]);
    let target = format!("{}-linux-gnu", std::env::consts::ARCH);
    let line = format!("exec --target {target} -- sh -c '$CC main.c -c --print-search-dirs'");
    let ran = project.run(&line).exits(0);
    ran.says("libraries: ")
        .never_says(&format!("/lib/{target}"));
}

//! Files of `sources` that the front end itself makes.

use super::scripted;
use crate::project::NATIVE;

/// A case that replaces what is in `gen` by one file, which makes it exit with `code`.
fn case(code: u8) -> String {
    format!(
        "mkdir -p gen; rm -f gen/*; echo 'int code(void) {{ return {code}; }}' > gen/part{code}.c\n\
         echo 'declare i32 @code()\ndefine i32 @main() {{ %c = call i32 @code()\nret i32 %c }}'\n\
         #@ exit = {code}\n"
    )
}

#[test]
fn they_are_found_in_a_clean_tree_and_old_ones_are_not() {
    let project = scripted("sources = ['gen/*.c']", &[]);
    for code in [3, 4] {
        project.write("a.my", case(code));
        project.matrix(NATIVE).exits(0).judges("a.my", &["passed"]);
    }
}

#[test]
fn a_glob_that_still_finds_nothing_is_no_expected_failure() {
    let settings = "sources = ['gen/*.c']\nxfail = 'why'\nxfail-on = ['compile', 'link']";
    let project = scripted(settings, &[("a.my", "cat hello.ir")]);
    let ran = project
        .matrix(NATIVE)
        .says("UNTRUSTED")
        .says("`gen/*.c` matches no file");
    ran.judges("a.my", &["error:toolchain"]);
}

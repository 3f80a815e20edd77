//! A Tri program that needs what its target lacks.

use crate::project::Project;

#[test]
fn it_is_refused_when_it_is_built_with_the_functions_name() {
    let program = "use std::fs;
        fn save() { fs::create_dir_all(\"a/b\").unwrap(); }
        fn unused() { fs::remove_file(\"c\").unwrap(); }
        fn main() { save(); println(\"saved\"); }";
    let project = Project::new(&[("a.tri", program), ("a.expected", "saved\n")]);
    project
        .matrix("--target wasm32,thumbv7m --profile release")
        .judges("a.tri", &["passed", "failed:compile"])
        .says("`std::fs::create_dir_all` needs a file system, which thumbv7m-none does not have")
        .says("`save` calls it")
        .never_says("`std::fs::remove_file`");
    let built = project.run("build a.tri --target riscv64-none").exits(1);
    built.says("`std::fs::create_dir_all` needs a file system");
}

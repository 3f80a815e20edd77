//! The sources that cases share, and those that a front end generates.

use crate::project::{NATIVE, Project};

const PRINTS: &str =
    "#include <stdio.h>\nint value(void);\nint main(void) { printf(\"%d\\n\", value()); }";

#[test]
fn a_cases_header_folder_only_counts_where_it_holds_a_header() {
    let config = "[[suite]]\ncases = ['*/t.c']\ncflags = ['-I{dir}', '-Iinc']\n\
                  sources = [{ files = ['runtime.c'], cflags = ['-DMORE=10'] }]";
    let project = Project::new(&[
        ("trimaran.toml", config),
        (
            "runtime.c",
            "#include <v.h>\nint value(void) { return V + MORE; }",
        ),
        ("inc/v.h", "#define V 1"),
        ("c/v.h", "#define V 2"),
    ]);
    for (case, value) in [("a", "11\n"), ("b", "11\n"), ("c", "12\n"), ("d", "11\n")] {
        project.write(&format!("{case}/t.c"), PRINTS);
        project.write(&format!("{case}/t.expected"), value);
    }
    let ran = project.matrix(&format!("{NATIVE} --verbose --no-cache"));
    let said = ran.exits(0).said();
    let compiles = said.lines().filter(|line| line.ends_with("runtime.c"));
    assert_eq!(compiles.count(), 2, "{said}");
}

#[test]
fn a_source_or_header_that_a_front_end_rewrites_is_compiled_again() {
    let config = "[[suite]]\ncases = ['*.sh']\nsources = ['runtime.c']\n\
                  frontend = { command = ['sh', '{file}'], emits = 'c' }";
    let source = "#include \"v.h\"\nint value(void) { return V + 0; }";
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("runtime.c", source),
        ("main.txt", PRINTS),
    ]);
    for (case, edit, value) in [
        ("a", "echo '#define V 1' >v.h", "1\n"),
        ("b", "echo '#define V 2' >v.h", "2\n"),
        ("c", "sed -i 's/+ 0/+ 5/' runtime.c", "7\n"),
    ] {
        project.write(&format!("{case}.sh"), format!("{edit}; cat main.txt"));
        project.write(&format!("{case}.expected"), value);
    }
    project.matrix(&format!("{NATIVE} --jobs 1")).exits(0);
}

#[test]
fn generated_code_in_a_subfolder_finds_its_headers() {
    let config = "[[suite]]\ncases = ['a.sh']\n\
                  frontend = { command = ['sh', '{file}', '{outdir}'], outputs = ['{outdir}/sub/*.c'] }";
    let script = r#"cd $1; mkdir sub
for name in sub/beside top angled absolute; do echo "enum { $(basename $name) };" >$name.h; done
echo '#error not the system header' >stdio.h
printf '#include %s\n' '"beside.h"' '"top.h"' '<angled.h>' "\"$1/absolute.h\"" '<stdio.h>' >sub/m.c
echo 'int main(void) { return beside + top + angled + absolute; }' >>sub/m.c"#;
    let project = Project::new(&[("trimaran.toml", config), ("a.sh", script)]);
    project.matrix(NATIVE).exits(0);
}

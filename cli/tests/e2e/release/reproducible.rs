//! The same inputs give the same bytes, wherever and whenever.

use super::{config, hello, unpack};
use crate::project::{Project, c_main};

const SETTINGS: &str = "include = [\"docs\"]\ncflags = [\"-I{root}/inc\"]\n";

/// Releases two copies of a project, which differ in all that should not matter.
fn check(files: &[(&str, &str)], targets: &str) {
    let documents = [
        ("docs/b", "b"),
        ("docs/a", "a"),
        ("docs/run", "#!/bin/sh\n"),
    ];
    let mut files = [files, &documents].concat();
    let first = Project::new(&files);
    files.reverse();
    let second = Project::new(&files);

    let release = format!("trimaran release --target {targets} >&2 && sha256sum dist/*");
    let first = first.shell(&release).exits(0).stdout;
    let elsewhere = "cd .. && mkdir 'tëmp orary' further && export TMPDIR=$PWD/'tëmp orary' &&
        mv project 'further/ö ther' && cd 'further/ö ther' && umask 077 &&
        chmod -R go= . && find . -exec touch -d 2001-02-03 {} + && export TZ=XXX-13";
    let second = second.shell(&format!("{elsewhere} && {release}"));
    assert_eq!(second.exits(0).never_says("warning").stdout, first);
    assert_eq!(first.lines().count(), targets.split(',').count() + 2);
}

#[test]
fn c_is_reproduced_for_every_kind_of_target() {
    let source = "#include <stdio.h>\n#include <where.h>\n\
        int main(void) { puts(__FILE__ __DATE__ __TIME__ __TIMESTAMP__); puts(header); }";
    let through_driver =
        |name: &str, base: &str| format!("[target.{name}]\nbase = \"{base}\"\nlink = \"driver\"\n");
    let variants = through_driver("elf", "x86_64") + &through_driver("pe", "x86_64-windows-gnu");
    let files = [
        ("main.c", source),
        ("inc/where.h", "static const char *header = __FILE__;"),
        ("trimaran.toml", &config(&format!("{SETTINGS}{variants}"))),
    ];
    let targets = "x86_64,riscv64,aarch64-linux-gnu.2.17,x86_64-windows-gnu,wasm32,aarch64-macos,\
                   x86_64-macos,elf,pe";
    check(&files, targets);
}

#[test]
fn tri_is_reproduced() {
    let main = "use std::env;\nfn main() { println(env::args()[0]); }";
    check(
        &[("main.tri", main), ("trimaran.toml", &config(SETTINGS))],
        "aarch64,x86_64-macos",
    );
}

#[test]
fn source_date_epoch_dates_the_program_and_the_archives() {
    let project = hello("");
    project.write("main.c", c_main("puts(__DATE__ \" \" __TIME__);"));
    for (epoch, compiled, packed) in [
        ("", "Jan  1 1980 00:00:00\n", "1980-01-01 00:00:00"),
        (
            "1000000000",
            "Sep  9 2001 01:46:40\n",
            "2001-09-09 01:46:40",
        ),
    ] {
        let release = "trimaran release --no-smoke --target x86_64,x86_64-windows-gnu";
        project
            .shell(&format!("SOURCE_DATE_EPOCH={epoch} {release}"))
            .exits(0);
        assert_eq!(project.shell(&unpack(&project)[0]).stdout, compiled);
        let listing = project.shell("tar --utc --full-time -tvf dist/*.tar.gz");
        listing.says(packed).says("-rwxr-xr-x 0/0");
        project
            .shell("unzip -Z -T dist/*.zip")
            .says(&packed.replace(['-', ':'], "").replace(' ', "."));
    }
}

#[test]
fn a_path_that_the_user_built_in_is_pointed_out() {
    let project = hello(r#"cflags = ['-DHOME="{root}"']"#);
    project.write("main.c", c_main("puts(HOME);"));
    project
        .run("release")
        .exits(0)
        .says("a release from another folder will differ");
}

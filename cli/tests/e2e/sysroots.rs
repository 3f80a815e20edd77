//! `trimaran sysroot`, with Debian's zlib for arm64.

pub mod packages;

use std::path::Path;

use crate::drivers::zig;
use crate::project::Project;

/// 0xcbf43926 is the check value of CRC-32.
const USES_ZLIB: &str = r#"//@ libs = ["z"]
#include <stdio.h>
#include <zlib.h>
int main(void) {
    Bytef packed[99], text[99] = "";
    uLongf packed_size = sizeof packed, size = sizeof text;
    compress(packed, &packed_size, (const Bytef *)"123456789", 9);
    uncompress(text, &size, packed, packed_size);
    printf("%s %lx\n", text, crc32(0, text, size));
}"#;

const GLIBC: &str = "aarch64-linux-gnu";

/// A project with a data folder of its own, and the packages' files in `../zlib`.
fn project() -> Project {
    let packages = Path::new(env!("CARGO_TARGET_TMPDIR")).join("arm64-packages");
    assert!(
        packages.is_dir(),
        "`./dev test` downloads {}",
        packages.display()
    );
    let project = Project::new(&[("a.c", USES_ZLIB), ("a.expected", "123456789 cbf43926\n")]);
    let data = project.outside("data");
    let project = project
        .env("XDG_DATA_HOME", data)
        .env("TRIMARAN_CC", format!("{} cc", zig().display()))
        .env("PACKAGES", packages);
    let unpack = r#"for deb in "$PACKAGES"/*.deb; do dpkg-deb -x "$deb" ../zlib; done"#;
    project.shell(unpack).exits(0);
    project
}

#[test]
fn a_foreign_library_links_and_runs_with_each_driver_and_no_config() {
    let project = project();
    let matrix = format!("a.c --target {GLIBC}");
    project.matrix(&matrix).exits(1);

    // Without the archive, only the shared library behind the absolute link can serve.
    project
        .shell("tar -C ../zlib --exclude libz.a -cJf ../z.tar.xz .")
        .exits(0);
    project
        .run(&format!("sysroot add {GLIBC} ../z.tar.xz"))
        .exits(0)
        .never_says("warning");
    project.shell("rm -r ../zlib ../z.tar.xz").exits(0);
    project.matrix(&matrix).exits(0);
    for driver in ["clang-22", "aarch64-linux-gnu-gcc"] {
        project.matrix(&format!("{matrix} --cc {driver}")).exits(0);
    }
    project
        .run(&format!("run {matrix}"))
        .exits(0)
        .says("cbf43926");

    project
        .run("sysroot list")
        .exits(0)
        .says("unpacked")
        .says("/usr/aarch64-linux-gnu");
    project.run("sysroot remove arm64").exits(0).says("deleted");
    assert_eq!(project.shell("ls -A ../data/trimaran/sysroots").stdout, "");
    project.matrix(&matrix).exits(1);
}

#[test]
fn a_whole_c_library_in_a_tarball_serves_each_driver() {
    let project = project();
    let pack = "mkdir -p ../root/usr && cp -a /usr/aarch64-linux-gnu/include ../root/usr &&
        cp -a /usr/aarch64-linux-gnu/lib ../root/usr && ln -s /usr/lib ../root/lib &&
        sed -i 's|/usr/aarch64-linux-gnu||g' ../root/usr/lib/libc.so &&
        cp -a ../zlib/usr/. ../root/usr && cp -a ../zlib/lib/. ../root/usr/lib &&
        echo '#define FROM_THE_SYSROOT 1' >>../root/usr/include/stdio.h &&
        tar -C .. -cf ../root.tar root";
    project.shell(pack).exits(0);
    let refused = project.run("sysroot add aarch64-linux-musl ../root.tar");
    refused.exits(2).says("it holds glibc");
    project
        .run("sysroot add aarch64 ../root.tar")
        .exits(0)
        .says(GLIBC);
    project.matrix(&format!("a.c --target {GLIBC}")).exits(0);
    project.write(
        "a.c",
        format!("{USES_ZLIB}\nint marker = FROM_THE_SYSROOT;"),
    );
    for driver in ["--cc clang-22", "--cc aarch64-linux-gnu-gcc"] {
        project
            .matrix(&format!("a.c --target {GLIBC} {driver}"))
            .exits(0);
    }
}

#[test]
fn a_users_folder_is_never_changed_or_deleted() {
    let project = project();
    let listing = || {
        project
            .shell("find ../zlib -printf '%p %l %s\n' | sort")
            .stdout
    };
    let (before, add) = (listing(), format!("sysroot add {GLIBC}"));
    project
        .run(&format!("{add} ../zlib"))
        .exits(0)
        .says("libz.so is an absolute link");
    project.run("sysroot list").exits(0).says("registered");
    project
        .run(&format!("sysroot remove {GLIBC}"))
        .exits(0)
        .says("left it as it is");
    project
        .run(&format!("sysroot remove {GLIBC}"))
        .exits(2)
        .says("no sysroot was added");

    project.run(&format!("{add} ../zlib")).exits(0);
    project.shell("tar -C ../zlib -czf ../z.tgz .").exits(0);
    project.run(&format!("{add} ../z.tgz")).exits(0);
    assert_eq!(listing(), before);
    let own_copy = format!("{add} ../data/trimaran/sysroots/{GLIBC}/usr");
    project
        .run(&own_copy)
        .exits(2)
        .says("Trimaran's own copies");
}

#[test]
fn a_registered_folder_that_is_gone_is_exit_2() {
    let project = project();
    project
        .run("sysroot add aarch64 ../zlib")
        .exits(0)
        .says(GLIBC);
    project.shell("rm -r ../zlib").exits(0);
    project.run("sysroot list").exits(0).says("MISSING");
    let ran = project.matrix(&format!("a.c --target {GLIBC}"));
    ran.exits(2)
        .says(&format!("trimaran sysroot remove {GLIBC}"));
}

#[test]
fn what_is_refused_leaves_the_earlier_sysroot_as_it_was() {
    let project = project();
    let make = "cd .. && tar -C zlib -czf good.tar.gz . && tar -C zlib -cJf good.tar.xz . &&
        head -c -9 good.tar.gz >short.tar.gz && head -c 9999 good.tar.xz >short.tar.xz &&
        tar -C zlib -P --transform 's|^usr|../escaped|' -cf escapes.tar usr &&
        mkdir -p empty host/lib && cp /bin/true host/lib/libtrue.so";
    project.shell(make).exits(0);
    project
        .run(&format!("sysroot add {GLIBC} ../good.tar.gz"))
        .exits(0);
    let listing = || project.shell("find ../data | sort").stdout;
    let before = listing();
    for (path, why) in [
        ("../short.tar.gz", "cut short"),
        ("../short.tar.xz", "../short.tar.xz"),
        ("../escapes.tar", "escapes the sysroot"),
        ("../empty", "it has nothing for"),
        ("../host", "for x86_64, and not for aarch64-linux-gnu"),
        ("a.c", "no folder, .tar, .tar.gz or .tar.xz"),
        ("absent", "No such file"),
    ] {
        project
            .run(&format!("sysroot add {GLIBC} {path}"))
            .exits(2)
            .says(why);
        assert_eq!(listing(), before);
    }
}

#[test]
fn another_machines_static_libraries_are_refused() {
    let project = Project::new(&[("g.c", "int g;")]);
    let data = project.outside("data");
    let project = project.env("XDG_DATA_HOME", data);
    let make = "mkdir -p root/lib && clang-22 --target=aarch64-linux-musl -c g.c && ar rcs root/lib/libg.a g.o";
    project.shell(make).exits(0);
    project
        .run("sysroot add riscv64 root")
        .exits(2)
        .says("for aarch64");
    project.run("sysroot add aarch64 root").exits(0);
}

//! `trimaran setup` on a machine without QEMU, with the real apt and an archive of the test's own.

use std::fs;
use std::os::unix::fs::symlink;

use trimaran_sysroots::install::ZIG_VERSION;

use crate::drivers::zig;
use crate::project::{HELLO_C, Project, Ran, TRIMARAN};

const APT: &str = "apt-get apt-cache dpkg dpkg-deb";

/// The machine's QEMU as Debian 12 packs it, and its C library for aarch64.
const DEBIAN_12: &str = r#"
add qemu-user-static amd64 usr/bin/qemu-aarch64-static "$(command -v qemu-aarch64)"
add qemu-user-static amd64 usr/bin/qemu-m68k-static /bin/true
add libc6 arm64 lib/ld-linux-aarch64.so.1 /usr/aarch64-linux-gnu/lib/ld-linux-aarch64.so.1
add libc6 arm64 lib/libc.so.6 /usr/aarch64-linux-gnu/lib/libc.so.6
add libc6-dev arm64 usr/share/nothing /dev/null"#;

/// Here the package of the old name holds only links.
const DEBIAN_13: &str = r#"
add qemu-user amd64 usr/bin/qemu-aarch64 "$(command -v qemu-aarch64)"
add qemu-user-static amd64 usr/bin/nothing /dev/null
ln -s qemu-aarch64 qemu-user-static/usr/bin/qemu-aarch64-static"#;

/// Takes a package, its architecture, a path in it, and the file to put there.
const ADD: &str = r#"set -e; mkdir ../archive; cd ../archive
add() {
    mkdir -p $1/DEBIAN $1/${3%/*}; cp $4 $1/$3
    printf 'Package: %s\nVersion: 9\nArchitecture: %s\nMaintainer: m\nDescription: d\n' $1 $2 >$1/DEBIAN/control
}"#;

const PUBLISH: &str = r#"
for name in *; do chmod -R 755 $name; dpkg-deb -Znone --build $name; done
for deb in *.deb; do
    dpkg-deb --field $deb
    printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' $deb $(wc -c <$deb) "$(sha256sum $deb)"
done >Packages
echo "deb [trusted=yes] file:$PWD ./" >sources.list
printf 'Dir::Etc::SourceList "%s/sources.list";\nDir::Etc::SourceParts "/dev/null";\n' "$PWD" >apt.conf"#;

/// Gives the project a data folder of its own, which holds nothing but zig.
pub fn with_only_zig(project: Project) -> Project {
    let data = project.outside("data");
    fs::create_dir_all(data.join("trimaran")).unwrap();
    let link = data.join(format!("trimaran/zig-{ZIG_VERSION}"));
    symlink(zig().parent().unwrap(), link).unwrap();
    project.env("XDG_DATA_HOME", data)
}

fn with_archive(packages: &str) -> Project {
    let project = with_only_zig(Project::new(&[("a.c", HELLO_C), ("a.expected", "hello\n")]));
    project.shell(&[ADD, packages, PUBLISH].concat()).exits(0);
    let settings = project.outside("archive/apt.conf");
    project.env("APT_CONFIG", settings)
}

/// Runs `trimaran` where the PATH has only `programs`, and Debian's glibc for aarch64 is hidden.
fn run_with(project: &Project, programs: &str, arguments: &str) -> Ran {
    project.shell(&format!(
        r#"bin=$(mktemp -d "$PWD/../bin.XXXX")
        for name in {programs}; do ln -s "$(command -v $name || echo /bin/false)" $bin/$name; done
        unshare -rm sh -c "mount -t tmpfs none /usr/aarch64-linux-gnu &&
            PATH=$bin '{TRIMARAN}' {arguments}""#
    ))
}

#[test]
fn qemu_and_a_targets_glibc_come_from_apt_once() {
    let project = with_archive(DEBIAN_12);
    let run = |command: &str| {
        let arguments = format!("{command} --target aarch64,aarch64-linux-gnu");
        run_with(&project, APT, &arguments)
    };
    run("matrix").exits(2).says("run `trimaran setup`");
    run("setup")
        .exits(0)
        .says("installing QEMU")
        .says("installing the C library of aarch64-linux-gnu");
    let unpacked = project.shell("ls ../data/trimaran/qemu");
    assert_eq!(unpacked.stdout, "qemu-aarch64-static\n");
    run("setup").exits(0).never_says("installing");
    run("matrix").exits(0).says("2 passed");
}

/// Only the files' places are of interest. The emulator depends on a package that no machine has.
const BARE_METAL: &str = r#"
add qemu-system-misc amd64 usr/bin/qemu-system-riscv64 /bin/true
add qemu-system-misc amd64 usr/bin/qemu-system-m68k /bin/true
echo 'Depends: librare1' >>qemu-system-misc/DEBIAN/control
add librare1 amd64 usr/lib/librare-1.0.so /dev/null
ln -s librare-1.0.so librare1/usr/lib/librare.so.1
for file in include/picolibc.h lib/release/libc.a lib/release/libsemihost.a lib/rv32i/libc.a; do
    add picolibc-riscv64-unknown-elf all usr/lib/picolibc/riscv64-unknown-elf/$file /dev/null
done"#;

#[test]
fn of_the_packages_for_bare_metal_only_what_the_target_needs_is_unpacked() {
    let project = with_archive(BARE_METAL);
    let run = |command: &str| run_with(&project, APT, &format!("{command} --target riscv64-none"));
    run("doctor")
        .exits(2)
        .says("run `trimaran setup --target riscv64-none`");
    // The probe fails on the empty library.
    run("setup")
        .says("installing qemu-system-riscv64")
        .says("installing the C library of riscv64-none");
    let unpacked =
        project.shell("cd ../data/trimaran && find picolibc qemu ! -type d | LC_ALL=C sort");
    assert_eq!(
        unpacked.stdout,
        "picolibc/riscv64-unknown-elf/include/picolibc.h\n\
         picolibc/riscv64-unknown-elf/lib/libc.a\n\
         picolibc/riscv64-unknown-elf/lib/libsemihost.a\n\
         qemu/system/librare-1.0.so\n\
         qemu/system/librare.so.1\n\
         qemu/system/qemu-system-riscv64\n"
    );
    run("setup").never_says("installing");
}

#[test]
fn the_emulator_on_the_path_comes_first_and_makes_a_download_needless() {
    let project = with_archive(DEBIAN_13);
    let (own, with_qemu) = ("trimaran/qemu/qemu-aarch64 ", format!("{APT} qemu-aarch64"));
    run_with(&project, &with_qemu, "setup --target aarch64")
        .exits(0)
        .never_says("installing");
    run_with(&project, &with_qemu, "setup --qemu --target aarch64")
        .exits(0)
        .says("installing QEMU")
        .never_says(own);
    run_with(&project, "", "doctor --target aarch64")
        .exits(0)
        .says(own);
}

#[test]
fn an_archive_with_only_the_name_of_qemu_leaves_nothing_behind() {
    let project = with_archive(
        "
        add other amd64 usr/share/nothing /dev/null
        echo 'Provides: qemu-user-static' >>other/DEBIAN/control",
    );
    run_with(&project, APT, "setup --target aarch64")
        .exits(2)
        .says("neither qemu-user-static nor qemu-user");
    let kept = project.shell("ls -A ../data/trimaran");
    assert_eq!(kept.stdout, format!("zig-{ZIG_VERSION}\n"));
}

#[test]
fn other_systems_are_told_their_own_packages() {
    let project = with_only_zig(Project::new(&[]));
    for (manager, qemu, glibc) in [
        ("dnf", "dnf install qemu-user-static", "sysroot-aarch64-fc"),
        ("pacman", "-S qemu-user-static", "aarch64-linux-gnu-glibc"),
        ("zypper", "qemu-linux-user", "cross-aarch64-glibc-devel"),
        ("apk", "apk add qemu-aarch64", "trimaran sysroot add"),
        ("", "that has `qemu-aarch64`", "trimaran sysroot add"),
    ] {
        run_with(&project, manager, "setup --target aarch64-linux-gnu")
            .exits(2)
            .says(qemu)
            .says(glibc)
            .never_says("apt-get");
    }
    run_with(&project, "dnf", "setup --target x86_64-linux-gnu").exits(0);
}

#[test]
fn the_zig_that_pip_put_beside_trimaran_is_used_without_python() {
    let project = Project::new(&[]);
    let packages = "../venv/lib/python3.99/site-packages";
    let install = format!(
        "mkdir -p ../venv/bin {packages}/ziglang-{ZIG_VERSION}.dist-info &&
        ln -s '{}' {packages}/ziglang &&
        (ln '{TRIMARAN}' ../venv/bin || cp '{TRIMARAN}' ../venv/bin)",
        zig().parent().unwrap().display()
    );
    project.shell(&install).exits(0);
    project
        .shell("PATH=/nowhere XDG_DATA_HOME=$PWD/data ../venv/bin/trimaran setup --target x86_64")
        .exits(0)
        .says("site-packages/ziglang/zig")
        .never_says("installing");
}

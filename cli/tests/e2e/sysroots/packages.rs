//! `sysroot install`, with the real apt and an archive of the test's own.

use super::{GLIBC, project};
use crate::project::Project;

/// Debian's zlib, and an empty C library, for which the system's own stands in.
const MAKE_ARCHIVE: &str = r#"set -e; mkdir ../archive; cd ../archive; cp "$PACKAGES"/*.deb .
for name in libc6 libc6-dev libother; do
    mkdir -p $name/DEBIAN $name/usr/share/$name
    printf 'Package: %s\nVersion: 9\nArchitecture: arm64\nProvides: libc-dev\nMaintainer: m\nDescription: d\n' $name >$name/DEBIAN/control
    chmod -R 755 $name; dpkg-deb --build $name
done
for deb in *.deb; do
    plain=$(echo $deb | tr -d %); [ $plain = $deb ] || mv $deb $plain
    dpkg-deb --field $plain
    printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' $plain $(wc -c <$plain) "$(sha256sum $plain)"
done >Packages
echo "deb [trusted=yes] file:$PWD ./" >sources.list
printf 'Dir::Etc::SourceList "%s/sources.list";\nDir::Etc::SourceParts "/dev/null";\n' "$PWD" >apt.conf"#;

/// A project with a data folder of its own, whose apt knows only that archive.
pub fn with_archive() -> Project {
    let project = project();
    project.shell(MAKE_ARCHIVE).exits(0);
    let settings = project.outside("archive/apt.conf");
    project.env("APT_CONFIG", settings)
}

#[test]
fn packages_come_with_their_dependencies_and_all_or_nothing() {
    let project = with_archive();
    let install = |names: &str| project.run(&format!("sysroot install aarch64 {names}"));
    let sysroot = project.outside("data/trimaran/sysroots").join(GLIBC);
    install("zlib1g-dev").exits(0).says("unpacked 4 packages");
    install("libother libnowhere").exits(2).says("libnowhere");
    assert!(!sysroot.join("usr/share/libother").exists());
    install("libother").exits(0).says("unpacked 5 packages");
    assert!(sysroot.join("usr/share/libother").exists());

    project.shell("rm -r ../archive/*.deb").exits(0);
    install("zlib1g-dev libother").exits(0).says("already has");
    project.matrix(&format!("a.c --target {GLIBC}")).exits(0);
    install("'zlib*'")
        .exits(2)
        .says("not the name of a Debian package");
}

#[test]
fn a_users_sysroot_and_a_target_without_glibc_are_refused() {
    let project = with_archive();
    project
        .run(&format!("sysroot add {GLIBC} ../zlib"))
        .exits(0);
    let refused = project.run("sysroot install aarch64 libother");
    refused.exits(2).says("a sysroot of your own");
    assert!(!project.outside("zlib/usr/share/libother").exists());
    let refused = project.run("sysroot install aarch64-linux-musl libother");
    refused.exits(2).says("are for glibc");
}

//! Debian packages, which the real dpkg installs into a root of the test's own.

use super::{config, hello};
use crate::project::c_main;

const DPKG: &str = "PATH=$PATH:/usr/sbin:/sbin dpkg --root=$PWD/../root --log=$PWD/../log \
                    --force-not-root";

#[test]
fn dpkg_installs_upgrades_and_removes_it() {
    let project = hello(
        r#"formats = ["deb"]
        description = "Says \"hello\"\n\nEssential: yes"
        maintainer = "Zoë O'Neil <z@example.org>"
        include = ["share"]"#,
    );
    let long = format!("share/hello/it's {}.txt", "long ".repeat(30));
    project.write(&long, "data");
    let root = "mkdir -p ../root/var/lib/dpkg/updates && touch ../root/var/lib/dpkg/status";
    project.shell(root).exits(0);
    for (version, spelt) in [("v1.2.0-rc.1", "1.2.0~rc.1"), ("1.2.0", "1.2.0")] {
        project
            .run(&format!("release --version {version}"))
            .exits(0);
        let installed = project.shell(&format!("{DPKG} --install dist/*.deb"));
        installed.exits(0).never_says("warning");
        let status = project.shell(&format!("{DPKG} --status hello")).exits(0);
        status
            .says(&format!("Version: {spelt}\n"))
            .says("Maintainer: Zoë O'Neil <z@example.org>\n")
            .says("Description: Says \"hello\"\n .\n Essential: yes\n");
    }
    assert_eq!(
        project.shell("LC_ALL=C ls dist").stdout,
        "SHA256SUMS\nhello-1.2.0-x86_64-linux-musl.deb\nmanifest.json\n"
    );
    assert_eq!(project.shell("../root/usr/bin/hello").stdout, "hello\n");
    assert_eq!(project.read(&format!("../root/usr/{long}")), "data");
    project.shell(&format!("{DPKG} --remove hello")).exits(0);
    assert!(!project.outside("root/usr").exists());
}

#[test]
fn it_names_its_architecture_and_the_glibc_that_it_needs() {
    let project = hello("formats = [\"archive\", \"deb\"]\ndepends = [\"less\"]");
    project
        .run("release --target aarch64-linux-gnu.2.17")
        .exits(0);
    let fields = project.shell("dpkg-deb --field dist/*.deb Architecture Depends");
    assert_eq!(
        fields.stdout,
        "Architecture: arm64\nDepends: libc6 (>= 2.17), less\n"
    );
}

#[test]
fn the_smoke_test_runs_on_what_each_format_installs() {
    let project = hello("");
    for (format, place, file) in [
        ("deb", "/usr/lib/hello/", "musl.deb installs it"),
        ("installer", "/opt/hello/", "install.sh installs it"),
    ] {
        let body = format!(
            r#"char path[4096] = "";
            return readlink("/proc/self/exe", path, 4095) < 0 || strstr(path, "{place}");"#
        );
        project.write("main.c", c_main(&body));
        let released = project.run(&format!("release --format archive,{format}"));
        released.exits(1).says(file);
    }
    assert!(!project.path("dist").exists());
}

#[test]
fn what_debian_cannot_say_is_refused() {
    let project = hello("formats = [\"deb\"]");
    project
        .run("release --version nightly")
        .exits(2)
        .says("starts with a digit");
    project
        .run("release --target aarch64-macos")
        .exits(2)
        .says("would get nothing");
    project.write(
        "trimaran.toml",
        config(r#"maintainer = "a\nEssential: yes""#),
    );
    project.run("release").exits(2).says("one line");
}

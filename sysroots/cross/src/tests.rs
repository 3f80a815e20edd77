use std::fs;
use std::path::Path;
use std::process::Command;

use trimaran_targets::Target;

use crate::{Environment, Inherited, Toolchain};

fn toolchain(target: &str, cc: &Path) -> Toolchain {
    Toolchain {
        target: Target::all().find(|it| it.base_name() == target).unwrap(),
        cc: cc.into(),
        cxx: "/t/c++".into(),
        ar: "/t/ar".into(),
        ranlib: "/t/ranlib".into(),
        bundled_headers: None,
        sysroot: None,
        project: None,
        emulator: Some(vec!["echo".into(), "it's run:".into()]),
    }
}

fn inherited(variables: &[(&str, &str)]) -> Inherited {
    let variables = variables.iter();
    variables.map(|(n, v)| (n.into(), v.into())).collect()
}

fn shell(environment: &Environment, script: &str) -> String {
    let mut command = Command::new("/bin/sh");
    let variables = environment.variables.iter().cloned();
    let command = command.args(["-ec", script]).env_clear().envs(variables);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn variables_stay_one_word_in_a_folder_with_spaces() {
    let folder = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
    let cc = folder.path().join("cc");
    std::os::unix::fs::symlink("/bin/echo", &cc).unwrap();
    let toolchain = toolchain("riscv64-linux-gnu", &cc);
    let environment = toolchain.set_up_with(folder.path(), &inherited(&[]));
    let script = "$CC one; $CARGO_TARGET_RISCV64GC_UNKNOWN_LINUX_GNU_RUNNER two
                  go_linux_riscv64_exec three";
    let printed = shell(&environment.unwrap(), script);
    assert_eq!(printed, "one\nit's run: two\nit's run: three\n");
}

#[test]
fn rust_flags_reach_only_the_target_and_pass_through_the_users_wrapper() {
    let folder = tempfile::tempdir().unwrap();
    let mut toolchain = toolchain("aarch64-linux-musl", Path::new("/t/cc"));
    toolchain.target.features = vec!["+sve".into()];
    let inherited = inherited(&[("RUSTC_WRAPPER", "echo")]);
    let environment = toolchain.set_up_with(folder.path(), &inherited).unwrap();
    let script = "$RUSTC_WRAPPER rustc build.rs
                  $RUSTC_WRAPPER rustc --target $CARGO_BUILD_TARGET";
    assert_eq!(
        shell(&environment, script),
        "rustc build.rs\nrustc --target aarch64-unknown-linux-musl \
         -Clink-self-contained=no -Ctarget-feature=+crt-static -Ctarget-feature=+sve\n"
    );
}

#[test]
fn pkg_config_sees_the_sysroot_and_the_build_machines_sees_the_callers_path() {
    let folder = tempfile::tempdir().unwrap();
    let (root, own) = (folder.path().join("root"), folder.path().join("own"));
    fs::create_dir_all(root.join("usr/include")).unwrap();
    for (place, name) in [
        (root.join("usr/lib/s390x-linux-gnu/pkgconfig"), "foreign"),
        (own.clone(), "native"),
    ] {
        fs::create_dir_all(&place).unwrap();
        let text = format!("Name: n\nDescription: d\nVersion: 1\nCflags: -I/usr/include/{name}\n");
        fs::write(place.join(format!("{name}.pc")), text).unwrap();
    }
    let mut toolchain = toolchain("s390x-linux-gnu", Path::new("/t/cc"));
    toolchain.sysroot = Some(root.clone());
    let inherited = inherited(&[("PKG_CONFIG_PATH", own.to_str().unwrap())]);
    let environment = toolchain.set_up_with(&folder.path().join("cross"), &inherited);
    let script = "echo $(pkg-config --cflags foreign); pkg-config native || echo hidden
                  echo $($PKG_CONFIG_FOR_BUILD --cflags native)";
    let root = root.display();
    assert_eq!(
        shell(&environment.unwrap(), script),
        format!("-I{root}/usr/include/foreign\nhidden\n-I/usr/include/native\n")
    );
}

#[test]
fn rustc_knows_every_target() {
    let mut rustc = Command::new("rustc");
    let list = rustc.arg("--print=target-list").output().unwrap().stdout;
    let list = String::from_utf8(list).unwrap();
    for triple in Target::all().map(|target| target.rust_triple()) {
        assert!(list.lines().any(|known| known == triple), "{triple}");
    }
}

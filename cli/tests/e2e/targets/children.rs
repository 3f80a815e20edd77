//! Foreign programs that start other foreign programs.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use trimaran_process::{Command, Ending, Launcher, Supervisors};
use trimaran_runners::{Runner, RunnerOptions};
use trimaran_targets::TargetName;

use crate::project::{HELLO_C, NATIVE, Project, Ran, TRIMARAN, c_main};

/// Starts itself behind a shell, and then directly, with a name and an environment of its choice.
const AGAIN: &str = r#"
    extern char **environ;
    if (argc > 1) {
        printf("%s %s", argv[1], argc > 2 ? argv[0] : "");
        for (char **it = environ; argc > 2 && *it; it++) printf(" %s", *it);
        return puts("") < 0;
    }
    char line[4096];
    sprintf(line, "env -i '%s' shell", argv[0]);
    if (system(line)) return 1;
    execve(argv[0], (char *[]){"name", "-direct", "", 0}, (char *[]){"QEMU_STRACE=1", 0});
    return 2;"#;

const AGAIN_PRINTS: &str = "shell \n-direct name QEMU_STRACE=1\n";

fn again() -> Project {
    Project::new(&[("a.c", &c_main(AGAIN)), ("a.expected", AGAIN_PRINTS)])
}

fn is_root(project: &Project) -> bool {
    fs::metadata(&project.root).unwrap().uid() == 0
}

#[test]
fn a_test_starts_itself_on_each_target_and_the_machine_is_unchanged() {
    let project = again();
    let machine = || {
        project
            .shell("ls /proc/sys/fs/binfmt_misc; grep binfmt /proc/mounts")
            .stdout
    };
    let before = machine();
    let targets =
        "x86_64,aarch64,riscv64,s390x,powerpc64le,armv7,i686,aarch64-linux-gnu,s390x-linux-gnu";
    // With one job, one supervisor goes from target to target.
    project
        .matrix(&format!("--target {targets} --jobs 1"))
        .exits(0)
        .judges("a.c", &["passed"]);
    assert_eq!(
        project
            .run("run a.c --target riscv64-linux-gnu")
            .exits(0)
            .stdout,
        AGAIN_PRINTS
    );
    assert_eq!(machine(), before);
    project
        .run("doctor --target aarch64")
        .exits(0)
        .never_says("note");
}

#[test]
fn a_sibling_has_the_cells_cpu_and_libraries_with_no_environment() {
    let config = "[target.plain]\nbase = 'aarch64-linux-gnu'\nsysroot = 'extra'\n\
        [target.wide]\nbase = 'aarch64-linux-gnu'\nsysroot = 'extra'\n\
        qemu-args = ['-cpu', 'max,sve512=on']";
    let sibling = "#include <stdio.h>\n#include <sys/prctl.h>\nint seven(void);\n\
        int main(void) { int n = prctl(PR_SVE_GET_VL); printf(\"%d %d\", seven(), n < 0 ? 0 : n & 255); }";
    let starter = c_main(r#"execve("sibling", argv, (char *[]){0}); return 1;"#);
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("sibling.c", sibling),
        ("seven.c", "int seven(void) { return 7; }"),
        ("a.c", &starter),
    ]);
    let build = "mkdir -p extra/lib && aarch64-linux-gnu-gcc -shared seven.c -o extra/lib/libseven.so \
        && aarch64-linux-gnu-gcc sibling.c -Lextra/lib -lseven -o sibling";
    project.shell(build).exits(0);
    assert_eq!(project.run("run a.c --target plain").exits(0).stdout, "7 0");
    assert_eq!(project.run("run a.c --target wide").exits(0).stdout, "7 64");

    let runner = runner_for(
        "aarch64-linux-gnu",
        RunnerOptions {
            loader_roots: vec![project.path("extra"), "/usr/aarch64-linux-gnu".into()],
            library_path: vec![project.path("extra/lib")],
            ..RunnerOptions::default()
        },
    );
    let prefix = runner.prefix().unwrap();
    let ran = Ran::of(
        project
            .command(&prefix[0])
            .args(&prefix[1..])
            .arg("sibling"),
    );
    assert_eq!(ran.exits(0).stdout, "7 0");
}

fn runner_for(name: &str, options: RunnerOptions) -> Runner {
    let target = name.parse::<TargetName>().unwrap().candidates().remove(0);
    Runner::find(&target, options).unwrap().unwrap()
}

#[test]
fn a_host_command_starts_the_targets_programs_and_other_commands_stay_outside() {
    let project = Project::new(&[("a.c", HELLO_C)]);
    project.run("build a.c --target s390x -o hello").exits(0);
    let supervisors = Supervisors::new(Launcher {
        program: TRIMARAN.into(),
        subcommand: "__supervisor",
    });
    let runner = runner_for("s390x", RunnerOptions::default());
    assert!(runner.why_no_exec().is_none());
    let hello = Command::from_words(&["sh", "-c", "./hello && ./hello"]).dir(&project.root);
    let finished = supervisors.run(&runner.host_command(hello)).unwrap();
    assert_eq!(
        (finished.ending, &*finished.said()),
        (Ending::Exited(0), "hello\nhello\n")
    );

    let namespace = Command::from_words(&["readlink", "-n", "/proc/self/ns/user"]);
    let own = fs::read_link("/proc/self/ns/user").unwrap();
    let native = runner_for(std::env::consts::ARCH, RunnerOptions::default());
    let finished = supervisors.run(&native.host_command(namespace)).unwrap();
    assert_eq!(finished.said(), own.to_string_lossy());
}

#[test]
fn a_prefix_puts_the_program_where_a_runner_wants_it() {
    let command = ["echo", "it's", "--file={exe}", "end"]
        .map(String::from)
        .to_vec();
    let options = RunnerOptions {
        command: Some(command),
        ..RunnerOptions::default()
    };
    let prefix = runner_for("aarch64", options).prefix().unwrap();
    let ran = Ran::of(
        std::process::Command::new(&prefix[0])
            .args(&prefix[1..])
            .args(["a  b", "$c"]),
    );
    assert_eq!(ran.stdout, "it's --file=a  b end $c\n");
}

#[test]
fn a_child_keeps_the_users_ids_capabilities_and_files() {
    let facts = "id -u; id -g; grep -E '^Cap(Prm|Eff|Bnd|Amb)' /proc/self/status; cat private; pwd";
    let body = format!(
        r#"if (argc > 1) return system("{facts}") < 0; execl(argv[0], "", "again", (char *)0); return 1;"#
    );
    let project = Project::new(&[("a.c", &c_main(&body)), ("private", "of another user\n")]);
    project.run("build a.c --target aarch64 -o a").exits(0);
    let mut users = vec![""];
    if is_root(&project) {
        let permit =
            |path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        chown(project.path("private"), Some(4000), Some(4000)).unwrap();
        permit(project.path("private"), 0o600);
        permit(project.outside(""), 0o755);
        users.push("setpriv --bounding-set -sys_admin,-net_admin");
        users.push("setpriv --reuid 1234 --regid 5678 --clear-groups");
    }
    put_binary_outside(&project);
    for user in users {
        let outside = project.shell(&format!("{user} sh -c \"{facts}\"")).stdout;
        let inside = project.shell(&format!("{user} ../trimaran run --no-cache a"));
        assert_eq!(inside.exits(0).stdout, outside, "{user}");
        assert_eq!(outside.contains("of another user"), !user.contains("reuid"));
    }
}

#[test]
fn an_ordinary_users_cell_starts_itself() {
    let project = again();
    let mut user = "";
    if is_root(&project) {
        project.shell("chown -R 1234 ..").exits(0);
        user = "setpriv --reuid 1234 --regid 5678 --clear-groups env HOME=$PWD/..";
    }
    put_binary_outside(&project);
    let matrix = "matrix --target aarch64-linux-gnu --cc aarch64-linux-gnu-gcc";
    project
        .shell(&format!("{user} ../trimaran {matrix}"))
        .exits(0)
        .says("1 passed");
}

/// The binary may be in a folder that only its owner can enter.
fn put_binary_outside(project: &Project) {
    let copy = project.outside("trimaran");
    if fs::hard_link(TRIMARAN, &copy).is_err() {
        trimaran_process::write_executable(&copy, &fs::read(TRIMARAN).unwrap()).unwrap();
    }
}

#[test]
fn a_timeout_ends_the_children_too() {
    let body = r#"if (argc == 1 && !fork()) { setsid(); execl(argv[0], "", getenv("MARK"), (char *)0); _exit(1); }
        if (argc > 1) fclose(fopen(argv[1], "w"));
        for (;;) pause();"#;
    let project = Project::new(&[]);
    let mark = project.path("started").display().to_string();
    let settings = format!("//@ timeout = 0.5\n//@ env = {{ MARK = '{mark}' }}\n");
    project.write("a.c", settings + &c_main(body));
    project
        .matrix("--target aarch64")
        .exits(1)
        .says("timed out");
    assert!(project.path("started").exists());
    Ran::of(project.command("pgrep").args(["-f", &mark])).exits(1);
}

#[test]
fn where_namespaces_are_forbidden_other_tests_run_and_the_remedy_is_given() {
    let project = again();
    project.write("plain.c", HELLO_C);
    // The limit is that of the namespace which `unshare` makes, and goes with it.
    let confined = |line: &str| {
        let script = format!("echo 0 > /proc/sys/user/max_user_namespaces && trimaran {line}");
        Ran::of(
            project
                .command("unshare")
                .args(["--user", "--map-root-user", "sh", "-c", &script]),
        )
    };
    let remedy = "sysctl user.max_user_namespaces";
    confined("matrix plain.c --target aarch64").exits(0);
    confined("run plain.c --target aarch64").exits(0);
    confined("doctor --target aarch64")
        .exits(0)
        .says("forbids user namespaces")
        .says(remedy);
    confined(&format!("doctor {NATIVE}"))
        .exits(0)
        .never_says(remedy);

    // Where the machine's own binfmt_misc knows QEMU, the exec works, but the case fails anyway.
    project.write("a.expected", "something else\n");
    confined("matrix a.c --target aarch64")
        .exits(1)
        .says("qemu-user-binfmt");
    confined(&format!("matrix a.c {NATIVE}"))
        .exits(1)
        .never_says("qemu-user-binfmt");
    let project = project.env("TRIMARAN_NO_NAMESPACE", "1");
    project
        .run("doctor --target aarch64")
        .says("TRIMARAN_NO_NAMESPACE is set");
}

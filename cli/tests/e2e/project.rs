//! A user's project in a temporary folder, and what `trimaran` does there.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const TRIMARAN: &str = env!("CARGO_BIN_EXE_trimaran");

/// The flags of a run that needs no more than one target, and wants it quick.
pub const NATIVE: &str = "--target x86_64";

pub const HELLO_C: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); return 0; }\n";

pub const HELLO_LL: &str = r#"@text = private constant [6 x i8] c"hello\00"
declare i32 @puts(ptr)
define i32 @main() {
  call i32 @puts(ptr @text)
  ret i32 0
}
"#;

/// Has a cache of its own, and shares zig and zig's cache with the machine.
pub struct Project {
    temporary: TempDir,
    pub root: PathBuf,
    env: Vec<(String, String)>,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// The results file of [`Project::matrix`].
    pub results: Value,
}

/// A C program with the usual headers, whose `main` has this body.
pub fn c_main(body: &str) -> String {
    let headers = ["assert", "signal", "stdio", "stdlib", "string", "unistd"];
    let headers = headers
        .map(|name| format!("#include <{name}.h>\n"))
        .concat();
    format!("{headers}int main(int argc, char **argv) {{\n{body}\n}}\n")
}

/// The same without `signal.h`, which WASI lacks.
pub fn portable_main(body: &str) -> String {
    c_main(body).replace("#include <signal.h>\n", "")
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

impl Project {
    /// Files are given by their paths and texts. One that starts with `#!` is executable.
    pub fn new(files: &[(&str, &str)]) -> Project {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let env = Vec::new();
        let project = Project {
            temporary,
            root,
            env,
        };
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    /// A copy of one of the repository's folders.
    pub fn copy_of(folder: &str) -> Project {
        let project = Project::new(&[]);
        let source = repository().join(folder).join(".");
        let copy = Command::new("cp")
            .arg("-r")
            .args([&source, &project.root])
            .status();
        assert!(copy.unwrap().success());
        project
    }

    pub fn env(mut self, name: &str, value: impl AsRef<Path>) -> Project {
        self.env
            .push((name.into(), value.as_ref().to_str().unwrap().into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// A place outside the project that goes away with it.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.temporary.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let (path, contents) = (self.path(name), contents.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if contents.starts_with(b"#!") {
            let _ = fs::remove_file(&path);
            return trimaran_process::write_executable(&path, contents).unwrap();
        }
        fs::write(&path, contents).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, started in the project with `trimaran` on its PATH.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let binaries = Path::new(TRIMARAN).parent().unwrap().display();
        command.env(
            "PATH",
            format!("{binaries}:{}", std::env::var("PATH").unwrap()),
        );
        for name in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "TRIMARAN_CC",
            "TRIMARAN_CACHE_SIZE",
        ] {
            command.env_remove(name);
        }
        command.env("TRIMARAN_CACHE", self.outside("cache"));
        command.envs(self.env.iter().cloned());
        command.current_dir(&self.root).stdin(Stdio::null());
        command
    }

    /// `trimaran` with the arguments of a line, which is split as a shell would.
    pub fn trimaran(&self, line: &str) -> Command {
        let mut command = self.command(TRIMARAN);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.trimaran(line))
    }

    pub fn shell(&self, script: &str) -> Ran {
        Ran::of(self.command("/bin/sh").args(["-c", script]))
    }

    /// `trimaran matrix` with these arguments, and its results.
    pub fn matrix(&self, line: &str) -> Ran {
        self.with_results(&format!("matrix {line}"))
    }

    /// Any command that takes `--json`, and its results.
    pub fn with_results(&self, line: &str) -> Ran {
        let file = tempfile::tempdir_in(&self.temporary)
            .unwrap()
            .keep()
            .join("results.json");
        let mut ran = Ran::of(self.trimaran(line).arg("--json").arg(&file));
        if let Ok(json) = fs::read(&file) {
            ran.results = serde_json::from_slice(&json).unwrap();
        }
        ran
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            results: Value::Null,
        }
    }

    /// Both streams.
    pub fn said(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, code, "{}", self.said());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(
            self.said().contains(text),
            "no {text:?} in:\n{}",
            self.said()
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Ran {
        assert!(!self.said().contains(text), "{text:?} in:\n{}", self.said());
        self
    }

    pub fn cells(&self) -> &[Value] {
        self.results["cells"]
            .as_array()
            .expect("the run wrote its results")
    }

    /// In the order of the run's targets, and then of its profiles.
    #[track_caller]
    pub fn cells_of(&self, case: &str) -> Vec<&Value> {
        let cells: Vec<&Value> = self.cells().iter().filter(|c| c["case"] == case).collect();
        assert!(!cells.is_empty(), "no case {case} in:\n{}", self.said());
        cells
    }

    /// Checks a case's cells, each as `status` or `status:reason`. One verdict stands for all.
    #[track_caller]
    pub fn judges(self, case: &str, wanted: &[&str]) -> Ran {
        let verdict = |cell: &&Value| {
            let words = [&cell["status"], &cell["reason"]].map(Value::as_str);
            words.into_iter().flatten().collect::<Vec<_>>().join(":")
        };
        let mut verdicts: Vec<String> = self.cells_of(case).iter().map(verdict).collect();
        if wanted.len() == 1 {
            verdicts.dedup();
        }
        assert_eq!(verdicts, wanted, "{case}:\n{}", self.said());
        self
    }
}

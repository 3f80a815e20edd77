//! A real sshd on loopback, with a `/tmp` of its own, that runs x86_64 and aarch64 programs.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use crate::project::{Project, repository};

pub struct Board {
    sshd: Child,
    folder: TempDir,
}

/// Waits for up to ten minutes, as zig may first have to build a C library on a busy machine.
#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    for _ in 0..30_000 {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(20));
    }
    panic!("it never came true");
}

impl Board {
    pub fn start() -> Board {
        loop {
            if let Some(board) = Board::on_a_free_port() {
                return board;
            }
        }
    }

    /// Nothing if another process takes the port before sshd does.
    fn on_a_free_port() -> Option<Board> {
        let folder = tempfile::tempdir().unwrap();
        let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr();
        let port = free.unwrap().port();
        let own = Path::new(env!("CARGO_TARGET_TMPDIR")).join("openssh/bin/sshd");
        let sshd = which::which("sshd").unwrap_or(own);
        let qemu = trimaran_sysroots::qemu::folder().unwrap();
        let mut sshd = Command::new(repository().join("qemu/ssh/loopback-board.sh"))
            .arg(sshd)
            .arg(folder.path())
            .arg(port.to_string())
            .arg(qemu.join("qemu-aarch64-static"))
            .stderr(File::create(folder.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        let log = || fs::read_to_string(folder.path().join("log")).unwrap();
        let listens = || log().contains("Server listening");
        wait_until(|| listens() || sshd.try_wait().unwrap().is_some());
        if listens() {
            return Some(Board { sshd, folder });
        }
        assert!(log().contains("Address already in use"), "{}", log());
        None
    }

    /// A project whose x86_64 and aarch64 run here. `config` comes before those tables.
    pub fn project(&self, config: &str, files: &[(&str, &str)]) -> Project {
        let project = Project::new(files);
        let settings = format!(
            "ssh = 'board'\nssh-args = ['-F', '{}']\ntimeout-factor = 50\n",
            self.path("ssh_config").display()
        );
        let tables = format!("[target.x86_64]\n{settings}[target.aarch64]\n{settings}");
        project.write("trimaran.toml", format!("{config}\n{tables}"));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Makes a script the account's login shell.
    pub fn set_shell(&self, script: &str) {
        let script = format!("#!/bin/sh\n{script}");
        let _ = fs::remove_file(self.path("shell"));
        trimaran_process::write_executable(&self.path("shell"), script.as_bytes()).unwrap();
        fs::write(self.path("passwd"), "board:x:1000:1000::/mnt:/mnt/shell\n").unwrap();
    }

    pub fn logins(&self) -> usize {
        let log = fs::read_to_string(self.path("log")).unwrap();
        log.matches("Accepted publickey").count()
    }

    /// The processes that run there, but for sshd itself, each with its name.
    pub fn processes(&self) -> Vec<(String, String)> {
        let namespace = |pid: &str| fs::read_link(format!("/proc/{pid}/ns/mnt")).ok();
        let sshd = self.sshd.id().to_string();
        let pids = fs::read_dir("/proc").unwrap().flatten();
        pids.map(|entry| entry.file_name().into_string().unwrap())
            .filter(|pid| *pid != sshd && namespace(pid) == namespace(&sshd))
            .filter_map(|pid| Some((fs::read_to_string(format!("/proc/{pid}/comm")).ok()?, pid)))
            .collect()
    }

    #[track_caller]
    pub fn becomes_clean(&self) {
        let is_trimarans =
            |entry: fs::DirEntry| entry.file_name().to_string_lossy().contains("trimaran");
        wait_until(|| {
            let mut entries = fs::read_dir(self.path("tmp")).unwrap().flatten();
            !entries.any(is_trimarans) && self.processes().is_empty()
        });
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        let _ = self.sshd.kill();
        let _ = self.sshd.wait();
    }
}

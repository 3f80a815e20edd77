//! The prompt, through a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::ptr::null_mut;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::project::Project;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";
const LEFT: &str = "\x1b[D";

/// The editor turns this mode on just before it draws a new prompt.
const READY: &str = "\x1b[?2004h";

struct Terminal {
    child: Child,
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    unread: String,
}

impl Terminal {
    fn open(project: &Project) -> Terminal {
        let (mut ours, mut theirs) = (0, 0);
        let mut size = libc::winsize {
            ws_row: 24,
            ws_col: 80,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        // SAFETY: the pointers are valid or null, and both descriptors are new.
        let (keyboard, line) = unsafe {
            assert_eq!(
                libc::openpty(
                    &mut ours,
                    &mut theirs,
                    null_mut(),
                    null_mut(),
                    &raw mut size
                ),
                0
            );
            (File::from_raw_fd(ours), File::from_raw_fd(theirs))
        };
        let mut command = project.trimaran("repl");
        command
            .env("TERM", "xterm")
            .env("XDG_DATA_HOME", project.outside("data"));
        command
            .stdin(line.try_clone().unwrap())
            .stdout(line.try_clone().unwrap())
            .stderr(line);
        // SAFETY: both calls are async-signal-safe.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY, 0);
                Ok(())
            })
        };
        let (sender, screen) = mpsc::channel();
        let mut display = keyboard.try_clone().unwrap();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = display.read(&mut bytes) {
                let _ = sender.send(bytes[..count].to_vec());
            }
        });
        let child = command.spawn().unwrap();
        let mut terminal = Terminal {
            child,
            keyboard,
            screen,
            unread: String::new(),
        };
        terminal.until(READY);
        terminal
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// Gives what is shown before `text` next is.
    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        loop {
            if let Some((before, after)) = self.unread.split_once(text) {
                let before = before.to_owned();
                self.unread = after.to_owned();
                return before;
            }
            let more = self.screen.recv_timeout(PATIENCE);
            let more = more.unwrap_or_else(|_| panic!("no {text:?} after {:?}", self.unread));
            self.unread += &String::from_utf8_lossy(&more);
        }
    }

    /// Types, and waits for the next prompt, before which `printed` must be shown.
    #[track_caller]
    fn enter(&mut self, keys: &str, printed: &str) {
        self.press(keys);
        let shown = self.until(READY);
        assert!(shown.contains(printed), "no {printed:?} in {shown:?}");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn cells_are_edited_recalled_and_interrupted() {
    let project = Project::new(&[]);
    let mut terminal = Terminal::open(&project);
    terminal.enter("let mut n = 100\r", "");
    terminal.enter(&format!("n + 23{LEFT}{LEFT}4\r"), "523\r\n");
    terminal.enter("fn double(n: i64) -> i64 {\rn * 2\r}\r", "");
    terminal.enter("n = double(n); n\r", "200\r\n");
    terminal.enter(&format!("{UP}\r"), "400\r\n");

    terminal.press("n = 0; println(6 * 7); loop {}\r");
    terminal.until("42\r\n");
    terminal.enter(CTRL_C, "interrupted");
    terminal.enter(&format!("n = 1{CTRL_C}"), "");
    terminal.enter("n + 1\r", "401\r\n");

    terminal.press("println(7 * 8); std::io::read_line()\r");
    terminal.until("56\r\n");
    terminal.enter("typed\r", "Some(\"typed\")");
    terminal.enter("111 * 3\r", "333\r\n");
    terminal.press(CTRL_D);
    assert_eq!(terminal.child.wait().unwrap().code(), Some(0));

    Terminal::open(&project).enter(&format!("{UP}\r"), "333\r\n");
}

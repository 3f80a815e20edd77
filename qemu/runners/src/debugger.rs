//! A debugger's way to QEMU.
//!
//! Given a port, QEMU listens on every interface, and whoever connects can run anything as this
//! user. So QEMU gets a socket in a private folder, and only this machine can reach the port.

use std::io;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

/// Passes connections to the loopback `port` on to `socket`, for as long as this process lives.
pub fn relay(port: u16, socket: PathBuf) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    thread::spawn(move || {
        for debugger in listener.incoming().flatten() {
            let _ = converse(&debugger, &socket);
        }
    });
    Ok(())
}

fn converse(debugger: &TcpStream, socket: &Path) -> io::Result<()> {
    // QEMU takes one connection, which is not for a script that only looks if the port is open.
    if debugger.peek(&mut [0])? == 0 {
        return Ok(());
    }
    debugger.set_nodelay(true)?;
    let qemu = loop {
        match UnixStream::connect(socket) {
            Ok(qemu) => break qemu,
            Err(_) => thread::sleep(Duration::from_millis(10)),
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            let _ = io::copy(&mut &qemu, &mut &*debugger);
            debugger.shutdown(Shutdown::Both)
        });
        let _ = io::copy(&mut &*debugger, &mut &qemu);
        qemu.shutdown(Shutdown::Both)
    })
}

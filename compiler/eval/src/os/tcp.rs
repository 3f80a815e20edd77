//! TCP clients and servers.

use std::io::ErrorKind;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use rustix::event::PollFlags;
use trimaran_check::{Intrinsic, OsError};

use super::errors::Outcome;
use super::handles::{Native, Resource};
use super::{Os, lock, unless_blocked};
use crate::value::{Value, ill_typed};

impl Os<'_> {
    pub(super) fn on_socket(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Outcome {
        use Intrinsic::*;
        match (intrinsic, arguments) {
            (OsTcpListen, [host, port]) => {
                let listener = TcpListener::bind(&addresses(host, port)?[..])?;
                listener.set_nonblocking(true)?;
                let resource = Resource::new(Native::Listener(Arc::new(listener)));
                Ok(lock(&self.shared.handles).add(resource))
            }
            (OsTcpConnect, [host, port, nanoseconds]) => {
                self.flush_for_now();
                let timeout = Duration::from_nanos(nanoseconds.as_int() as u64);
                self.add_socket(connect(&addresses(host, port)?, timeout)?)
            }
            (OsTcpAccept, [listener]) => {
                let (socket, client) =
                    self.patiently(listener.as_int(), PollFlags::IN, try_to_accept)?;
                self.fetch_address(client);
                self.add_socket(socket)
            }
            (OsTcpAddress, [socket, of_peer]) => {
                let address = match &lock(&self.shared.handles).get(socket.as_int())?.native {
                    Native::Socket(socket) if of_peer.as_bool() => socket.peer_addr()?,
                    Native::Socket(socket) => socket.local_addr()?,
                    Native::Listener(listener) => listener.local_addr()?,
                    _ => ill_typed(),
                };
                self.fetch_address(address);
                Ok(0)
            }
            (OsTcpShutdown, [socket]) => {
                match &lock(&self.shared.handles).get(socket.as_int())?.native {
                    Native::Socket(socket) => socket.shutdown(Shutdown::Write)?,
                    _ => ill_typed(),
                }
                Ok(0)
            }
            _ => ill_typed(),
        }
    }

    fn add_socket(&self, socket: TcpStream) -> Outcome {
        socket.set_nonblocking(true)?;
        socket.set_nodelay(true)?;
        let resource = Resource::new(Native::Socket(Arc::new(socket)));
        Ok(lock(&self.shared.handles).add(resource))
    }

    fn fetch_address(&mut self, address: SocketAddr) {
        self.fetch_words(&[address.port().into()]);
        self.fetched.extend(address.ip().to_string().bytes());
    }
}

fn addresses(host: &Value, port: &Value) -> Result<Vec<SocketAddr>, OsError> {
    let [host, port] = [host, port].map(|it| String::from_utf8_lossy(it.as_bytes()));
    let port: u16 = port.parse().unwrap_or_else(|_| ill_typed());
    match (&*host, port).to_socket_addrs() {
        Ok(found) => Ok(found.collect()),
        Err(_) if host.contains('\0') => Err(OsError::InvalidInput),
        Err(_) => Err(OsError::HostNotFound),
    }
}

/// A timeout of zero is none.
fn connect(addresses: &[SocketAddr], timeout: Duration) -> Outcome<TcpStream> {
    let mut outcome = Err(OsError::HostNotFound.into());
    for address in addresses {
        let connected = if timeout.is_zero() {
            TcpStream::connect(address)
        } else {
            TcpStream::connect_timeout(address, timeout)
        };
        match connected {
            Ok(socket) => return Ok(socket),
            Err(error) => outcome = Err(error.into()),
        }
    }
    outcome
}

fn try_to_accept(resource: &mut Resource) -> Outcome<Option<(TcpStream, SocketAddr)>> {
    let Native::Listener(listener) = &resource.native else {
        ill_typed()
    };
    match listener.accept() {
        // A client that has given up already is no failure of the server.
        Err(error) if error.kind() == ErrorKind::ConnectionAborted => Ok(None),
        other => unless_blocked(other),
    }
}

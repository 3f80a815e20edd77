//! Messages between this process and a helper: a small header and any number of raw bytes.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// One end of the socket between this process and a helper.
pub struct Channel(pub(crate) UnixStream);

impl Channel {
    /// A helper's end of the channel, which is its stdin.
    pub fn to_parent() -> io::Result<Channel> {
        Ok(Channel(io::stdin().as_fd().try_clone_to_owned()?.into()))
    }

    /// Sends one message.
    pub fn send(&self, header: &impl Serialize, body: &[u8]) -> io::Result<()> {
        let header = postcard::to_stdvec(header).map_err(io::Error::other)?;
        let lengths = [header.len(), body.len()].map(usize::to_le_bytes);
        // One write, so that the other side wakes once.
        (&self.0).write_all(&[lengths.as_flattened(), &header, body].concat())
    }

    /// Waits for one message, and gives its header and body.
    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<u8>)> {
        let mut lengths = [[0; size_of::<usize>()]; 2];
        (&self.0).read_exact(lengths.as_flattened_mut())?;
        let [mut header, mut body] = lengths.map(|length| vec![0; usize::from_le_bytes(length)]);
        (&self.0).read_exact(&mut header)?;
        (&self.0).read_exact(&mut body)?;
        let header = postcard::from_bytes(&header).map_err(io::Error::other)?;
        Ok((header, body))
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

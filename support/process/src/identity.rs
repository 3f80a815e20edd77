//! Keeps a process's ids and capabilities as they were when it moves into a user namespace.

use std::{fs, io};

use libc::{c_int, c_ulong};
use rustix::process::{Pid, getegid, geteuid};

/// The header of `capget` and `capset`: version 3, for the calling thread.
const HEADER: [u32; 2] = [0x2008_0522, 0];

/// The effective, permitted and inheritable sets, for the lower and the upper 32 capabilities.
type Capabilities = [[u32; 3]; 2];

/// What a process may do. Entering a user namespace resets all of it but the ids.
pub struct Identity {
    user: u32,
    group: u32,
    capabilities: Capabilities,
    /// The capabilities that no exec may grant.
    out_of_bounds: Vec<c_ulong>,
    secure_bits: c_int,
}

impl Identity {
    pub fn of_this_process() -> io::Result<Identity> {
        let (mut header, mut capabilities) = (HEADER, Capabilities::default());
        // SAFETY: both arrays have the layout that this version of the call writes.
        checked(unsafe { libc::syscall(libc::SYS_capget, &mut header, &mut capabilities) } as _)?;
        let is_out_of_bounds = |&it: &c_ulong| matches!(prctl(libc::PR_CAPBSET_READ, it), Ok(0));
        Ok(Identity {
            user: geteuid().as_raw(),
            group: getegid().as_raw(),
            capabilities,
            out_of_bounds: (0..64).filter(is_out_of_bounds).collect(),
            secure_bits: prctl(libc::PR_GET_SECUREBITS, 0)?,
        })
    }

    pub fn is_root(&self) -> bool {
        self.user == 0
    }

    /// Makes this user the root of the new namespace that `child` is in.
    ///
    /// Root's capabilities reach only files whose owners are mapped, so for root every id is. The
    /// kernel lets an ordinary user map only their own.
    pub fn map_as_root(&self, child: Pid) -> io::Result<()> {
        let write =
            |file, text: &str| fs::write(format!("/proc/{}/{file}", child.as_raw_pid()), text);
        if !self.is_root() {
            write("setgroups", "deny")?;
            write("uid_map", &format!("0 {} 1", self.user))?;
            return write("gid_map", &format!("0 {} 1", self.group));
        }
        for file in ["uid_map", "gid_map"] {
            let own = fs::read_to_string(format!("/proc/self/{file}"))?;
            write(file, &each_to_itself(&own))?;
        }
        Ok(())
    }

    /// The files and texts that give the root of a namespace this process's ids in a nested one.
    pub fn maps_back_from_root() -> [(&'static str, String); 2] {
        [
            ("/proc/self/uid_map", format!("{} 0 1", geteuid().as_raw())),
            ("/proc/self/gid_map", format!("{} 0 1", getegid().as_raw())),
        ]
    }

    /// Gives up the capabilities that came with the namespace. This only makes system calls.
    pub fn restore_capabilities(&self) -> io::Result<()> {
        for &capability in &self.out_of_bounds {
            prctl(libc::PR_CAPBSET_DROP, capability)?;
        }
        prctl(libc::PR_SET_SECUREBITS, self.secure_bits as c_ulong)?;
        // What is inheritable must be within the bounds, and is of no use in the namespace.
        let sets = self
            .capabilities
            .map(|[effective, permitted, _]| [effective, permitted, 0]);
        let mut header = HEADER;
        // SAFETY: both arrays have the layout that this version of the call reads.
        checked(unsafe { libc::syscall(libc::SYS_capset, &mut header, &sets) } as _).map(drop)
    }
}

/// A map in which each id that `own` gives this namespace stands for itself.
fn each_to_itself(own: &str) -> String {
    let numbers: Vec<&str> = own.split_whitespace().collect();
    let (ranges, _) = numbers.as_chunks();
    let line = |[first, _, count]: &[&str; 3]| format!("{first} {first} {count}\n");
    ranges.iter().map(line).collect()
}

fn prctl(option: c_int, argument: c_ulong) -> io::Result<c_int> {
    let unused: c_ulong = 0;
    // SAFETY: the options that are used here take an integer.
    checked(unsafe { libc::prctl(option, argument, unused, unused, unused) })
}

/// The result of a call to the C library, which is -1 for an error.
pub fn checked(result: c_int) -> io::Result<c_int> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(result),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_containers_ranges_each_stand_for_themselves() {
        let own = "         0       1000          1\n         1     100000      65536\n";
        assert_eq!(super::each_to_itself(own), "0 0 1\n1 1 65536\n");
    }
}

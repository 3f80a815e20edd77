//! Which functions of Tri's runtime only some targets have.
//!
//! The runtime leaves them out by the `TRI_HAS_` macros of its `machine.h`.

use trimaran_targets::Facility;

/// How the names of each facility's functions start, after `tri_`.
const PREFIXES: &[(Facility, &[&str])] = &[
    (
        Facility::Files,
        &[
            "os_file_",
            "os_create_dir",
            "os_is_dir",
            "os_read_dir",
            "os_read_file",
            "os_remove_",
            "os_rename",
            "os_write_file",
        ],
    ),
    (Facility::Network, &["os_tcp_"]),
    (Facility::Processes, &["os_process_"]),
    (Facility::Threads, &["task_channel", "task_spawn"]),
];

/// What a function of the runtime needs. Those that only work on what one of these has opened, such
/// as `os_stream_read`, need nothing of their own.
pub fn needed_by(name: &str) -> Option<Facility> {
    let has_it = |row: &&(Facility, &[&str])| row.1.iter().any(|start| name.starts_with(start));
    PREFIXES.iter().find(has_it).map(|row| row.0)
}

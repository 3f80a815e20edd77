//! Calls shim.cpp, which declares the same types.

use std::ffi::{c_uint, c_void};
use std::slice;

use trimaran_worker::FileCheck;

#[repr(C)]
#[derive(Debug, Clone, Copy)]
#[expect(dead_code, reason = "the shim constructs these")]
pub enum Verdict {
    Matched,
    /// The reason is on stderr.
    Unreadable,
    Mismatch,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(dead_code, reason = "the shim constructs these")]
pub enum Kind {
    /// The pattern was not found. The place is where the search began.
    Missing,
    /// The pattern of a `-NOT` directive was found.
    Excluded,
    /// That of a `-NEXT`, `-SAME` or `-EMPTY` directive was found on another line.
    WrongLine,
    /// The pattern has no meaning here, as when it uses a variable that was never defined.
    Invalid,
    /// Text that is much like a missing pattern.
    NearMiss,
}

/// Both count from 1. FileCheck gives each run of blanks one column.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub line: c_uint,
    pub column: c_uint,
}

/// Something that FileCheck says of a directive that failed.
pub struct Diagnostic {
    pub kind: Kind,
    /// Where the directive's pattern starts.
    pub directive: Place,
    pub input: Place,
    /// Empty, or a detail such as the value of a variable.
    pub note: String,
}

#[repr(C)]
struct Bytes {
    start: *const u8,
    length: usize,
}

impl Bytes {
    fn of(bytes: &[u8]) -> Bytes {
        Bytes {
            start: bytes.as_ptr(),
            length: bytes.len(),
        }
    }
}

#[repr(C)]
struct Request {
    directives_name: Bytes,
    directives: Bytes,
    input: Bytes,
    prefixes: *const Bytes,
    prefix_count: usize,
}

#[repr(C)]
struct RawDiagnostic {
    kind: Kind,
    directive: Place,
    input: Place,
    note: Bytes,
}

type Receiver = unsafe extern "C" fn(*mut c_void, &RawDiagnostic);

unsafe extern "C" {
    fn trimaran_file_check(request: &Request, receive: Receiver, context: *mut c_void) -> Verdict;
}

pub fn check(check: &FileCheck, input: &[u8]) -> (Verdict, Vec<Diagnostic>) {
    let prefixes = check.prefixes.iter();
    let prefixes: Vec<Bytes> = prefixes
        .map(|prefix| Bytes::of(prefix.as_bytes()))
        .collect();
    let request = Request {
        directives_name: Bytes::of(check.directives_name.as_bytes()),
        directives: Bytes::of(&check.directives),
        input: Bytes::of(input),
        prefixes: prefixes.as_ptr(),
        prefix_count: prefixes.len(),
    };
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    // SAFETY: all that the request points to outlives the call, and `receive` gets its vector.
    let verdict = unsafe { trimaran_file_check(&request, receive, (&raw mut diagnostics).cast()) };
    (verdict, diagnostics)
}

unsafe extern "C" fn receive(context: *mut c_void, raw: &RawDiagnostic) {
    // SAFETY: `check` passed its vector, and does not use it meanwhile.
    let diagnostics = unsafe { &mut *context.cast::<Vec<Diagnostic>>() };
    // SAFETY: these are the bytes of a C++ string, which lives until this function returns.
    let note = unsafe { slice::from_raw_parts(raw.note.start, raw.note.length) };
    diagnostics.push(Diagnostic {
        kind: raw.kind,
        directive: raw.directive,
        input: raw.input,
        note: String::from_utf8_lossy(note).into_owned(),
    });
}

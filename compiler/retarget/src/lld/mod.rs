//! Runs lld's ELF linker in this process.

use std::ffi::{CString, c_char, c_void};
use std::{env, slice, thread};

use trimaran_worker::Link;

/// lld writes this variable's value into `.comment`, where it is set.
const SIGNATURE: &str = "LLD_VERSION";

/// What a main thread usually has.
const STACK: usize = 8 << 20;

unsafe extern "C" {
    fn trimaran_link(
        words: *const *const c_char,
        count: usize,
        receive: unsafe extern "C" fn(*mut c_void, *const u8, usize),
        context: *mut c_void,
    ) -> bool;
}

/// Links, and gives lld's warnings, or nothing if it failed.
///
/// # Safety
/// The process must have no other thread, as its folder and variables change. After a failure it
/// must not link again.
pub unsafe fn link(link: &Link) -> Option<String> {
    env::set_current_dir(&link.folder).ok()?;
    let arguments = link.arguments.iter();
    let arguments = arguments.map(|argument| CString::new(argument.as_encoded_bytes()).ok());
    let arguments: Vec<CString> = arguments.collect::<Option<_>>()?;
    // SAFETY: no other thread reads the variables.
    unsafe {
        match &link.signature {
            Some(signature) => env::set_var(SIGNATURE, signature),
            None => env::remove_var(SIGNATURE),
        }
    }
    // lld keeps sections and symbols in thread-local arenas, which only a thread's end frees.
    let thread = thread::Builder::new().stack_size(STACK);
    thread.spawn(move || run(&arguments)).ok()?.join().ok()?
}

fn run(arguments: &[CString]) -> Option<String> {
    let mut words = vec![c"ld.lld".as_ptr()];
    words.extend(arguments.iter().map(|argument| argument.as_ptr()));
    let mut said = String::new();
    // SAFETY: the words are C strings that outlive the call, and `receive` gets the string that it
    // expects.
    let succeeded =
        unsafe { trimaran_link(words.as_ptr(), words.len(), receive, (&raw mut said).cast()) };
    succeeded.then_some(said)
}

unsafe extern "C" fn receive(said: *mut c_void, text: *const u8, length: usize) {
    // SAFETY: the shim passes on the string that it was given, with that many bytes of text.
    let (said, text) = unsafe {
        (
            &mut *said.cast::<String>(),
            slice::from_raw_parts(text, length),
        )
    };
    *said = String::from_utf8_lossy(text).into_owned();
}

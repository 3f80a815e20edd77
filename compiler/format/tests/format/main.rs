//! The formatter's tests, in one binary.

mod comments;
mod files;
mod layout;
mod meaning;
mod noise;
mod properties;

/// Runs `work` on a stack that holds the deepest tree.
fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20);
        let running = thread.spawn_scoped(scope, work).unwrap();
        running
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn format(text: &str) -> String {
    on_big_stack(|| trimaran_format::format("test.tri", text))
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// `text` is formatted as `expected`, which then stays as it is. Both may start with a line break.
#[track_caller]
fn check(text: &str, expected: &str) {
    let expected = expected.strip_prefix('\n').unwrap_or(expected);
    let formatted = format(text);
    assert!(formatted == expected, "formatted as\n{formatted}");
    assert_eq!(format(expected), expected);
}

/// `expected` is the layout of its own tokens, also when they all stand on one line.
#[track_caller]
fn check_layout(expected: &str) {
    check(&expected.replace('\n', " "), expected);
}

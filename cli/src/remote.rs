//! The shared cache: its settings are taken once, and each session opens it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use trimaran_cache::{Cache, Remote, Traffic};
use trimaran_remote::Settings;

use crate::output;
use crate::problem::Problem;

static SETTINGS: OnceLock<Settings> = OnceLock::new();
static IS_RELEASE: AtomicBool = AtomicBool::new(false);

/// Takes the store's secrets out of the environment, whether or not this command will use it.
///
/// # Safety
///
/// The process must have no other thread yet.
pub unsafe fn take_settings(is_release: bool) {
    // SAFETY: the caller has no other thread.
    if let Some(settings) = unsafe { Settings::take_from_environment() } {
        SETTINGS.get_or_init(|| settings);
        IS_RELEASE.store(is_release, Ordering::Relaxed);
    }
}

/// The store that this command is to use.
pub fn open() -> Result<Option<Remote>, Problem> {
    let Some(settings) = SETTINGS.get() else {
        return Ok(None);
    };
    if IS_RELEASE.load(Ordering::Relaxed) && !settings.serves_releases().map_err(Problem::new)? {
        return Ok(None);
    }
    settings.open().map(Some).map_err(Problem::new)
}

/// The local cache with the shared one behind it.
pub fn behind(cache: Cache) -> Result<Cache, Problem> {
    let remote = cache.is_enabled().then(open).transpose()?;
    Ok(match remote.flatten() {
        Some(remote) => cache.with_remote(remote),
        None => cache,
    })
}

/// Sends what is left to send. Says what the run has had of the store if asked to, or if anything
/// went wrong.
pub fn finish(cache: &Cache, is_verbose: bool) {
    let Some(Traffic {
        received,
        sent,
        unsent,
        trouble,
    }) = cache.finish_sharing()
    else {
        return;
    };
    let mut line = format!("shared cache: {received} received, {sent} sent");
    if unsent > 0 {
        line += &format!(", {unsent} not sent");
    }
    match trouble {
        Some(trouble) => output::remark(format!("{line}; {trouble}")),
        None if is_verbose => output::remark(line),
        None => {}
    }
}

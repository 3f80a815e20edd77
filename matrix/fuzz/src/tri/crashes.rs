//! The Tri compiler runs in this process. Here its panics become findings, not the campaign's end.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use trimaran_producers::{Failure, FailureKind, FrontEnd, Request, Step, Unit};

/// Gives the message of a panic in `work`.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let fixed = payload.downcast_ref::<&str>().map(ToString::to_string);
        fixed
            .or(payload.downcast_ref().cloned())
            .unwrap_or_default()
    })
}

/// Shrinking meets the same panic hundreds of times.
pub fn report_each_once() {
    let report = panic::take_hook();
    let reported = Mutex::new(BTreeSet::new());
    panic::set_hook(Box::new(move |info| {
        let place = info.location().map(ToString::to_string);
        if reported.lock().is_ok_and(|mut places| places.insert(place)) {
            report(info);
        }
    }));
}

pub fn guarded(front_end: Arc<dyn FrontEnd>) -> Arc<dyn FrontEnd> {
    Arc::new(Guarded(front_end))
}

struct Guarded(Arc<dyn FrontEnd>);

impl FrontEnd for Guarded {
    /// To the matrix a bug in the built-in compiler is a broken tool. Here it is what is sought.
    fn translate(&self, request: Request) -> Result<Arc<Unit>, Failure> {
        let kind = FailureKind::Failed;
        let crash =
            |said| Failure::new(Step::FrontEnd, kind, "the compiler crashed").with_log(said);
        let translated = catch(|| self.0.translate(request)).map_err(crash)?;
        translated.map_err(|failure| Failure { kind, ..failure })
    }

    fn varies_with_target(&self) -> bool {
        self.0.varies_with_target()
    }

    fn varies_with_profile(&self) -> bool {
        self.0.varies_with_profile()
    }
}

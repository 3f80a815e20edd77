//! Here a crash of Tri's compiler or interpreter is a finding, and not the campaign's end.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use trimaran_producers::{Failure, FailureKind, Producer, Request, Unit};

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

pub fn guarded(front_end: Arc<dyn Producer>) -> Arc<dyn Producer> {
    Arc::new(Guarded(front_end))
}

struct Guarded(Arc<dyn Producer>);

impl Producer for Guarded {
    /// To the matrix a bug in the built-in compiler is a broken tool. Here it is what is sought.
    fn produce(&self, request: Request) -> Result<Arc<Unit>, Failure> {
        let kind = FailureKind::Failed;
        self.0
            .produce(request)
            .map_err(|failure| Failure { kind, ..failure })
    }

    fn varies_with_target(&self) -> bool {
        self.0.varies_with_target()
    }

    fn varies_with_profile(&self) -> bool {
        self.0.varies_with_profile()
    }
}

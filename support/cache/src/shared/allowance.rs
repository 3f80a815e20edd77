//! How much longer a run may wait for the shared store.
//!
//! A limit on each request would not do: a thousand slow answers add up. So all waits draw on one
//! allowance, and each entry that is used pays back the time that it has saved.

use std::time::{Duration, Instant};

pub struct Allowance {
    left: Duration,
    /// Savings are not kept beyond this, so that a store that turns slow is soon passed over.
    most: Duration,
    waiters: usize,
    counted_until: Instant,
}

impl Allowance {
    pub fn new(at_first: Duration) -> Allowance {
        Allowance {
            left: at_first,
            most: at_first * 2,
            waiters: 0,
            counted_until: Instant::now(),
        }
    }

    /// Time in which several threads wait counts once.
    pub fn left(&mut self, now: Instant) -> Duration {
        if self.waiters > 0 {
            self.left = self.left.saturating_sub(now - self.counted_until);
        }
        self.counted_until = now;
        self.left
    }

    pub fn start_waiting(&mut self, now: Instant) {
        self.left(now);
        self.waiters += 1;
    }

    pub fn stop_waiting(&mut self, now: Instant) {
        self.left(now);
        self.waiters -= 1;
    }

    pub fn add(&mut self, saved: Duration, now: Instant) {
        self.left = self.left(now).saturating_add(saved).min(self.most);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_add_up_overlaps_count_once_and_savings_are_capped() {
        let seconds = Duration::from_secs;
        let mut allowance = Allowance::new(seconds(10));
        let start = Instant::now();
        let at = |second| start + seconds(second);
        allowance.start_waiting(at(1));
        allowance.start_waiting(at(2));
        allowance.stop_waiting(at(3));
        allowance.stop_waiting(at(4));
        assert_eq!(allowance.left(at(50)), seconds(7));
        allowance.start_waiting(at(50));
        assert_eq!(allowance.left(at(60)), seconds(0));
        allowance.add(seconds(60), at(60));
        assert_eq!(allowance.left(at(61)), seconds(19));
    }
}

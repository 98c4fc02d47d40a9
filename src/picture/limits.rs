//! How large a picture may be, and how much memory all threads together may spend on pictures.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use super::PictureErrorKind;

/// The largest file that is read: 2 GiB.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// The most pixels that a picture may have: 300 million.
pub const MAX_PIXELS: u64 = 300_000_000;

/// The longest side. Resampling tables grow with it, whatever the area.
const MAX_SIDE: u64 = 1_000_000;

/// The most memory that decoding one picture may take.
const MAX_DECODING_BYTES: u64 = 4 << 30;

/// The largest metadata block or colour profile that is unpacked.
pub(super) const MAX_BLOCK_BYTES: usize = 32 << 20;

/// The bytes of files that are read and not yet decoded. Always taken before [`DECODING`].
pub(super) static FILES: Budget = Budget::new(512 << 20);

/// The decoders' buffers. Whoever holds a share waits for nothing else, not even a rayon task.
static DECODING: Budget = Budget::new(512 << 20);

pub(super) fn at_most(unit: &'static str, actual: u64, limit: u64) -> Result<(), PictureErrorKind> {
    if actual > limit {
        return Err(PictureErrorKind::TooLarge {
            unit,
            actual,
            limit,
        });
    }
    Ok(())
}

/// The number of pixels in a picture of an allowed size.
pub(super) fn checked_area(width: u32, height: u32) -> Result<u64, PictureErrorKind> {
    let area = u64::from(width) * u64::from(height);
    if area == 0 {
        return Err(PictureErrorKind::NoPixels { width, height });
    }
    at_most("pixels", area, MAX_PIXELS)?;
    at_most("pixels on a side", width.max(height).into(), MAX_SIDE)?;
    Ok(area)
}

/// Waits until a decoder may allocate this many bytes.
pub(super) fn room_to_decode(bytes: u64) -> Result<Share<'static>, PictureErrorKind> {
    at_most("bytes of memory to decode", bytes, MAX_DECODING_BYTES)?;
    Ok(DECODING.take(bytes))
}

/// Bytes that threads take shares of. A share larger than the whole budget is granted alone.
#[derive(Debug)]
pub(super) struct Budget {
    bytes: u64,
    shares: Mutex<Vec<(ThreadId, u64)>>,
    returned: Condvar,
    /// Held by the first in line, so that a stream of small shares cannot starve a large one.
    line: Mutex<()>,
}

/// A part of a [`Budget`], given back on drop.
#[derive(Debug)]
pub(super) struct Share<'a> {
    budget: &'a Budget,
    entry: Option<(ThreadId, u64)>,
}

/// No update of a budget can be left half done, so a poisoned lock is as good as any.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Budget {
    const fn new(bytes: u64) -> Self {
        Self {
            bytes,
            shares: Mutex::new(Vec::new()),
            returned: Condvar::new(),
            line: Mutex::new(()),
        }
    }

    pub fn take(&self, bytes: u64) -> Share<'_> {
        // Ordinary photos are not counted, so that they never queue behind a panorama.
        if bytes <= self.bytes / 32 {
            return Share {
                budget: self,
                entry: None,
            };
        }
        let thread = thread::current().id();
        // A thread that holds a share might be waiting for itself.
        let is_holder = lock(&self.shares).iter().any(|share| share.0 == thread);
        let _first_in_line = (!is_holder).then(|| lock(&self.line));
        let must_wait = |shares: &mut Vec<(ThreadId, u64)>| {
            let taken: u64 = shares.iter().map(|share| share.1).sum();
            !is_holder && taken > 0 && taken + bytes > self.bytes
        };
        let shares = self.returned.wait_while(lock(&self.shares), must_wait);
        shares
            .unwrap_or_else(PoisonError::into_inner)
            .push((thread, bytes));
        Share {
            budget: self,
            entry: Some((thread, bytes)),
        }
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        let Some(entry) = self.entry else { return };
        let mut shares = lock(&self.budget.shares);
        if let Some(at) = shares.iter().position(|share| *share == entry) {
            shares.swap_remove(at);
        }
        self.budget.returned.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    #[test]
    fn shares_stay_within_the_budget_unless_one_is_alone() {
        let (budget, in_use) = (Budget::new(100), AtomicU64::new(0));
        thread::scope(|scope| {
            for bytes in [10, 30, 40, 60, 90, 250] {
                let (budget, in_use) = (&budget, &in_use);
                scope.spawn(move || {
                    for _ in 0..50 {
                        let _share = budget.take(bytes);
                        let others = in_use.fetch_add(bytes, SeqCst);
                        assert!(others == 0 || others + bytes <= 100);
                        thread::yield_now();
                        in_use.fetch_sub(bytes, SeqCst);
                    }
                });
            }
        });
        assert!(lock(&budget.shares).is_empty());
    }

    #[test]
    fn a_thread_does_not_wait_for_itself() {
        let budget = Budget::new(100);
        let _shares = [budget.take(80), budget.take(80)];
        assert_eq!(lock(&budget.shares).len(), 2);
    }
}

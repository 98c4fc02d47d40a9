//! Memory that threads share, and allocation that fails without ending the process.

use std::hint::black_box;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use super::error::PictureErrorKind;

/// Needs up to this size are never counted, so that ordinary photos do not queue behind a panorama.
const SMALL_BYTES: u64 = 16 << 20;

/// What a large allocation must leave for the rest of the process.
const SPARE_BYTES: u64 = 128 << 20;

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
pub(super) struct Share(Option<(Arc<Budget>, (ThreadId, u64))>);

/// No update of a budget can be left half done, so a poisoned lock is as good as any.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Budget {
    pub fn new(bytes: u64) -> Arc<Self> {
        Arc::new(Self {
            bytes,
            shares: Mutex::default(),
            returned: Condvar::new(),
            line: Mutex::default(),
        })
    }

    /// Waits until the budget and the system both have this many bytes. Fails if the system lacks
    /// them although no other thread holds a share.
    pub fn take(self: &Arc<Self>, bytes: u64) -> Result<Share, PictureErrorKind> {
        if bytes <= SMALL_BYTES.min(self.bytes / 32) {
            return Ok(Share(None));
        }
        let thread = thread::current().id();
        // A thread that holds a share might be waiting for itself.
        let is_holder = lock(&self.shares).iter().any(|share| share.0 == thread);
        let _first_in_line = (!is_holder).then(|| lock(&self.line));
        let mut shares = lock(&self.shares);
        loop {
            // The holders may not have allocated their shares yet.
            let all = shares.iter().fold(bytes, |all, share| all + share.1);
            let is_alone = is_holder || shares.is_empty();
            if (is_alone || all <= self.bytes) && system_has(all) {
                shares.push((thread, bytes));
                return Ok(Share(Some((Arc::clone(self), (thread, bytes)))));
            } else if is_alone {
                return Err(PictureErrorKind::out_of_memory(bytes));
            }
            shares = (self.returned.wait(shares)).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let Some((budget, entry)) = &self.0 else {
            return;
        };
        let mut shares = lock(&budget.shares);
        if let Some(at) = shares.iter().position(|share| share == entry) {
            shares.swap_remove(at);
        }
        budget.returned.notify_all();
    }
}

/// Most decoders abort the process when an allocation fails, so the allocator is asked before they
/// start. The block is never touched.
fn system_has(bytes: u64) -> bool {
    let mut block = Vec::<u8>::new();
    let length = usize::try_from(bytes.saturating_add(bytes.min(SPARE_BYTES)));
    let has = length.is_ok_and(|length| block.try_reserve_exact(length).is_ok());
    black_box(block);
    has
}

/// A buffer of zeros, or an error where `vec!` would abort.
pub(super) fn zeros(length: u64) -> Result<Vec<u8>, PictureErrorKind> {
    let size = usize::try_from(length).ok();
    size.and_then(|size| bytemuck::try_zeroed_vec(size).ok())
        .ok_or_else(|| PictureErrorKind::out_of_memory(length))
}

/// Two parts of a file as one, or an error where `concat` would abort.
pub(super) fn joined(start: &[u8], end: &[u8]) -> Result<Vec<u8>, PictureErrorKind> {
    let mut bytes = zeros((start.len() + end.len()) as u64)?;
    bytes[..start.len()].copy_from_slice(start);
    bytes[start.len()..].copy_from_slice(end);
    Ok(bytes)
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
                        let _share = budget.take(bytes).unwrap();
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

    #[test]
    fn more_than_the_system_has_is_an_error() {
        let refusals = [Budget::new(100).take(1 << 60).err(), zeros(1 << 60).err()];
        for refusal in refusals {
            assert!(refusal.unwrap().to_string().contains("not enough memory"));
        }
    }
}

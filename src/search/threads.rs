//! Sharing one search among the threads of an index's executor.
//!
//! Who does what depends on the sizes of the segments alone, so that an approximate search gives the
//! same hits every time.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use rayon::ThreadPool;
use tantivy::{DocId, Executor};

#[derive(Debug, Clone)]
pub(super) struct Threads(Option<Arc<ThreadPool>>);

impl Threads {
    pub fn of(executor: &Executor) -> Self {
        Self(match executor {
            Executor::SingleThread => None,
            Executor::ThreadPool(pool) => Some(Arc::clone(pool)),
        })
    }

    /// How many threads `docs` documents keep busy, with at least `share` each.
    fn busy(&self, docs: u64, share: u32) -> u64 {
        let most = self.0.as_ref().map_or(1, |pool| pool.current_num_threads());
        (docs / u64::from(share)).clamp(1, most as u64)
    }

    /// Cuts a segment of `docs` documents into a part for each thread that it keeps busy.
    pub fn split(&self, docs: DocId, share: u32) -> Vec<Range<DocId>> {
        let parts = self.busy(docs.into(), share);
        let edge = |part: u64| (u64::from(docs) * part / parts) as DocId;
        Vec::from_iter((0..parts).map(|part| edge(part)..edge(part + 1)))
    }

    /// Gives `items` to the threads that they keep busy, evenly and the largest first.
    pub fn deal<T>(&self, mut items: Vec<T>, docs: fn(&T) -> u64, share: u32) -> Vec<Vec<T>> {
        items.sort_by_key(|item| Reverse(docs(item)));
        let count = self.busy(items.iter().map(docs).sum(), share) as usize;
        let mut hands = Vec::from_iter((0..count.min(items.len())).map(|_| (0, Vec::new())));
        for item in items {
            if let Some((load, hand)) = hands.iter_mut().min_by_key(|(load, _)| *load) {
                *load += docs(&item);
                hand.push(item);
            }
        }
        hands.into_iter().map(|(_, hand)| hand).collect()
    }

    /// Works on all `items` at once. This thread takes the first, so it does not wait for one to wake.
    pub fn map<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> tantivy::Result<R> + Sync,
    ) -> tantivy::Result<Vec<R>> {
        let Some(pool) = self.0.as_ref().filter(|_| items.len() > 1) else {
            return items.into_iter().map(work).collect();
        };
        let mut results = Vec::from_iter(items.iter().map(|_| None));
        pool.in_place_scope(|scope| {
            let (mut jobs, work) = (items.into_iter().zip(&mut results), &work);
            let own = jobs.next();
            jobs.for_each(|(item, result)| scope.spawn(move |_| *result = Some(work(item))));
            if let Some((item, result)) = own {
                *result = Some(work(item));
            }
        });
        results.into_iter().flatten().collect()
    }
}

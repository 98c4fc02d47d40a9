//! The threads that do the requests' work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::{io, thread};

use tokio::sync::oneshot;

use super::fault::Fault;

/// Runs one job a core, which bounds memory. A job whose client leaves while it waits is not run.
///
/// It has threads of its own, since an allocator keeps the most that each thread has ever needed.
/// They are not rayon's, which would start a second job while the first waits with a lock held.
pub(super) struct WorkerPool(mpsc::Sender<Box<dyn FnOnce() + Send>>);

impl WorkerPool {
    pub fn new() -> io::Result<Self> {
        let (pool, jobs) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        let jobs = Arc::new(Mutex::new(jobs));
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            let jobs = Arc::clone(&jobs);
            let next = move || jobs.lock().ok()?.recv().ok();
            // A job that panics drops its sender, which is how its request hears of it.
            thread::Builder::new()
                .name("likeness-worker".to_owned())
                .spawn(move || {
                    std::iter::from_fn(next)
                        .for_each(|job| drop(catch_unwind(AssertUnwindSafe(job))));
                })?;
        }
        Ok(Self(pool))
    }

    /// Waits for a turn to run `job` on `shared`.
    pub async fn run<S: Send + Sync + 'static, T: Send + 'static>(
        &self,
        shared: &Arc<S>,
        job: impl FnOnce(&S) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let (shared, (sender, outcome)) = (Arc::clone(shared), oneshot::channel());
        let _ = self.0.send(Box::new(move || {
            if !sender.is_closed() {
                let _ = sender.send(job(&shared));
            }
        }));
        let panicked = |_| Fault::internal("an unexpected failure; the index may be damaged");
        outcome.await.map_err(panicked)?
    }
}

//! When a model is loaded, and on which thread it runs.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use rten::ThreadPool;

use crate::describe::BoxError;

/// A model that is loaded once, when it is first needed. After a failure the next use tries again.
pub(super) struct Lazy<T> {
    model: OnceLock<T>,
    loading: Mutex<()>,
}

impl<T> Lazy<T> {
    pub fn new(loaded: Option<T>) -> Self {
        Self {
            model: loaded.map_or_else(OnceLock::new, OnceLock::from),
            loading: Mutex::new(()),
        }
    }

    pub fn get<E>(&self, load: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        let _turn = lock(&self.loading);
        match self.model.get() {
            Some(model) => Ok(model),
            None => load().map(|model| self.model.get_or_init(|| model)),
        }
    }
}

/// Pools of one thread each that are not in use.
static IDLE: Mutex<Vec<Arc<ThreadPool>>> = Mutex::new(Vec::new());

/// Does `work` in a pool of one thread, which it is given, and turns a panic into an error.
///
/// rten spreads over whichever rayon pool it is in, but callers describe one picture a thread. And
/// a rayon worker that waits for another pool takes up more jobs meanwhile, under any lock that it
/// holds, so the waiting is left to a plain thread.
pub(super) fn on_one_thread<T: Send>(
    work: impl FnOnce(&Arc<ThreadPool>) -> Result<T, BoxError> + Send,
) -> Result<T, BoxError> {
    let pool = lock(&IDLE)
        .pop()
        .unwrap_or_else(|| Arc::new(ThreadPool::with_num_threads(1)));
    let outcome = thread::scope(|scope| {
        let waiter = thread::Builder::new().spawn_scoped(scope, || pool.run(|| work(&pool)))?;
        waiter
            .join()
            .map_err(|_| "the inference library failed on it")?
    });
    lock(&IDLE).push(pool);
    outcome
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

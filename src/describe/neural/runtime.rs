//! When a model is loaded, and on which thread it runs.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{io, thread};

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

type Job = Box<dyn FnOnce(&Arc<ThreadPool>) + Send>;

/// The workers that are not in use. There are as many as have ever been needed at once.
static IDLE: Mutex<Vec<Sender<Job>>> = Mutex::new(Vec::new());

/// Does `work` in a pool of one thread, which it is given, and turns a panic into an error.
///
/// rten spreads over whichever rayon pool it is in, but callers describe one picture a thread. And
/// a rayon worker that waits for another pool takes up more jobs meanwhile, under any lock that it
/// holds, so the caller waits on a channel instead.
pub(super) fn on_one_thread<T: Send + 'static>(
    work: impl FnOnce(&Arc<ThreadPool>) -> Result<T, BoxError> + Send + 'static,
) -> Result<T, BoxError> {
    let idle = lock(&IDLE).pop();
    let worker = idle.map_or_else(start_worker, Ok)?;
    let (done, outcome) = channel();
    // A panic ends the worker and closes both channels.
    let _ = worker.send(Box::new(move |pool| drop(done.send(work(pool)))));
    let outcome = outcome
        .recv()
        .map_err(|_| "the inference library failed on it")?;
    lock(&IDLE).push(worker);
    outcome
}

fn start_worker() -> io::Result<Sender<Job>> {
    let (worker, jobs) = channel::<Job>();
    thread::Builder::new().spawn(move || {
        let pool = Arc::new(ThreadPool::with_num_threads(1));
        pool.run(|| jobs.into_iter().for_each(|job| job(&pool)));
    })?;
    Ok(worker)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! What a sync is asked to do.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// What a [`sync`](crate::library::Library::sync) is asked to do. With no path, it refreshes all
/// that the library knows.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SyncOptions {
    pub(super) paths: Vec<PathBuf>,
    pub(super) metadata: Option<PathBuf>,
    pub(super) metadata_key: Option<String>,
    pub(super) excludes: Vec<String>,
    pub(super) resets_excludes: bool,
    threads: Option<NonZeroUsize>,
    cancel: Arc<AtomicBool>,
}

impl SyncOptions {
    /// The most [`threads`](Self::threads). A sync with more is refused.
    pub const MAX_THREADS: usize = 256;

    /// Refreshes all that the library knows, on every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder or a single file to look at. One that has been deleted leaves the library,
    /// and a sidecar stands for its photos.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// Loads keywords and other columns from a CSV or JSON Lines file, which is remembered.
    pub fn metadata(mut self, file: impl Into<PathBuf>) -> Self {
        self.metadata = Some(file.into());
        self
    }

    /// Joins the [`metadata`](Self::metadata) file by this column of paths, file names or stems.
    pub fn metadata_key(mut self, column: impl Into<String>) -> Self {
        self.metadata_key = Some(column.into());
        self
    }

    /// Leaves out the files and folders that match a glob such as `*.gif` or `2019/drafts`, at any
    /// depth. It is remembered for the folders of this sync.
    pub fn exclude(mut self, glob: impl Into<String>) -> Self {
        self.excludes.push(glob.into());
        self
    }

    /// Forgets the globs that earlier syncs gave for the folders of this one.
    pub fn reset_excludes(mut self) -> Self {
        self.resets_excludes = true;
        self
    }

    /// Reads and describes on this many threads.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Makes the sync commit what it has done and return, once `flag` is set.
    pub fn cancel_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancel = flag;
        self
    }

    pub(super) fn thread_count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        (self.threads).map_or_else(|| cores().min(Self::MAX_THREADS), NonZeroUsize::get)
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }
}

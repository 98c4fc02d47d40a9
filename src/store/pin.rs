//! Keeps a segment's signatures open for as long as the segment is.
//!
//! tantivy opens a plugin's file only when asked, so a merge could delete it from under a live
//! `Searcher`. A segment reader does hold the segment's document store from the start, under the
//! lock that garbage collection takes. So this wrapper makes that handle own our file too.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    DirectoryLock, FileHandle, Lock, OwnedBytes, WatchCallback, WatchHandle, WritePtr,
};
use tantivy::{Directory, HasLen, SegmentReader};

use super::{EXTENSION, META};

/// The extension of a file that is never written, and that exists exactly while a segment is pinned.
/// It is how a question gets through the layer that tantivy puts around every directory.
const PIN: &str = "likeness-pin";

/// tantivy panics on a file that is shorter than the end of its footer.
const SHORTEST_FILE: usize = 8;

/// Whether `segment` was opened through a [`PinningDirectory`].
pub(super) fn is_pinned(segment: &SegmentReader) -> Result<bool, OpenReadError> {
    let name = segment.segment_id().uuid_string() + "." + PIN;
    segment.index().directory().exists(Path::new(&name))
}

#[derive(Debug, Clone)]
pub(super) struct PinningDirectory {
    inner: Box<dyn Directory>,
    pins: Arc<Mutex<HashMap<PathBuf, Weak<Pin>>>>,
    /// The bytes of `meta.json` as the index was opened, and those that readers get in their place.
    meta: Option<Arc<[Vec<u8>; 2]>>,
}

/// A file of signatures, unless it could not be opened. That failure waits for a search by image,
/// so that one by keywords still works.
type Pin = Option<Arc<dyn FileHandle>>;

#[derive(Debug)]
struct PinnedStore {
    store: Arc<dyn FileHandle>,
    _signatures: Arc<Pin>,
}

impl HasLen for PinnedStore {
    fn len(&self) -> usize {
        self.store.len()
    }
}

impl FileHandle for PinnedStore {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        self.store.read_bytes(range)
    }

    fn read_bytes_async<'own: 'future, 'future>(
        &'own self,
        range: Range<usize>,
    ) -> std::pin::Pin<Box<dyn Future<Output = io::Result<OwnedBytes>> + Send + 'future>>
    where
        Self: 'future,
    {
        self.store.read_bytes_async(range)
    }
}

impl PinningDirectory {
    pub fn new(inner: Box<dyn Directory>) -> Self {
        Self {
            inner,
            pins: Arc::default(),
            meta: None,
        }
    }

    /// Shows `upgraded` in place of `meta.json` for as long as that file is `stored`.
    pub fn with_meta(self, stored: Vec<u8>, upgraded: Vec<u8>) -> Self {
        Self {
            meta: Some(Arc::new([stored, upgraded])),
            ..self
        }
    }

    fn pins(&self) -> MutexGuard<'_, HashMap<PathBuf, Weak<Pin>>> {
        self.pins.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn pinned(&self, path: &Path) -> Option<Arc<Pin>> {
        self.pins().get(path)?.upgrade()
    }

    fn pin(&self, path: PathBuf) -> Arc<Pin> {
        let mut pins = self.pins();
        if let Some(pin) = pins.get(&path).and_then(Weak::upgrade) {
            return pin;
        }
        let pin = Arc::new(self.open_with_footer(&path).ok());
        pins.retain(|_, pin| pin.strong_count() > 0);
        pins.insert(path, Arc::downgrade(&pin));
        pin
    }

    fn open_with_footer(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        let file = self.inner.get_file_handle(path)?;
        if file.len() < SHORTEST_FILE {
            return Err(OpenReadError::wrap_io_error(
                ErrorKind::UnexpectedEof.into(),
                path.to_owned(),
            ));
        }
        Ok(file)
    }
}

impl Directory for PinningDirectory {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("store") => Ok(Arc::new(PinnedStore {
                store: self.open_with_footer(path)?,
                _signatures: self.pin(path.with_extension(EXTENSION)),
            })),
            Some(EXTENSION) => match self.pinned(path).as_deref() {
                Some(Some(file)) => Ok(Arc::clone(file)),
                _ => self.open_with_footer(path),
            },
            _ => self.open_with_footer(path),
        }
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        if path.extension().is_some_and(|extension| extension == PIN) {
            return Ok(self.pinned(&path.with_extension(EXTENSION)).is_some());
        }
        self.inner.exists(path)
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.inner.acquire_lock(lock)
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.inner.delete(path)
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        self.inner.open_write(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        let bytes = self.inner.atomic_read(path)?;
        Ok(match self.meta.as_deref() {
            Some([stored, upgraded]) if path == META && bytes == *stored => upgraded.clone(),
            _ => bytes,
        })
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        self.inner.atomic_write(path, data)
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.inner.sync_directory()
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.inner.watch(callback)
    }
}

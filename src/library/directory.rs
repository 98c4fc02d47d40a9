//! A library's folder as tantivy sees it: patient with locks, and readable on a read-only drive.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use tantivy::Directory;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    DirectoryLock, FileHandle, INDEX_WRITER_LOCK, Lock, META_LOCK, MmapDirectory, RamDirectory,
    WatchCallback, WatchHandle, WritePtr,
};

use super::{LibraryError, disk};

/// tantivy's file with the schema, the segments and the library's state.
pub(super) const META: &str = "meta.json";
/// A second copy of it, for a repair.
pub(super) const META_COPY: &str = "meta.copy.json";

#[derive(Clone, Debug)]
pub(super) struct LibraryDirectory {
    files: MmapDirectory,
    /// Whether the writer's lock is held already, by a [`WriteLock`].
    is_locked: bool,
    /// Where a rebuild keeps `meta.json` and tantivy's list of files until it is complete, and
    /// where a repair puts stand-ins for damaged files.
    draft: Option<RamDirectory>,
}

/// The right to change a library. It outlasts tantivy's writers, of which a rebuild needs two.
pub(super) struct WriteLock {
    directory: LibraryDirectory,
    _lock: DirectoryLock,
}

impl WriteLock {
    pub fn take(path: &Path) -> Result<Self, LibraryError> {
        let mut directory = LibraryDirectory::open(path)?;
        let lock = directory.acquire_lock(&INDEX_WRITER_LOCK);
        let _lock = lock.map_err(|cause| LibraryError::index(path, cause))?;
        directory.is_locked = true;
        Ok(Self { directory, _lock })
    }

    /// The folder, for one of tantivy's writers.
    pub fn directory(&self) -> LibraryDirectory {
        self.directory.clone()
    }

    /// The folder as if it had no index. Segments go to disk, where no commit names them yet.
    pub fn draft(&self) -> LibraryDirectory {
        LibraryDirectory {
            draft: Some(RamDirectory::create()),
            ..self.directory()
        }
    }
}

impl LibraryDirectory {
    pub fn open(path: &Path) -> Result<Self, LibraryError> {
        Ok(Self {
            files: MmapDirectory::open(path).map_err(|cause| LibraryError::index(path, cause))?,
            is_locked: false,
            draft: None,
        })
    }

    /// tantivy remembers every file that it has ever mapped, until it is asked this.
    pub fn forget_closed_files(&self) {
        self.files.get_cache_info();
    }

    /// Where the files that are replaced as a whole are kept.
    fn lists(&self) -> &dyn Directory {
        self.draft.as_ref().map_or(&self.files, |draft| draft)
    }
}

impl Directory for LibraryDirectory {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        match &self.draft {
            Some(draft) if draft.exists(path)? => draft.get_file_handle(path),
            _ => self.files.get_file_handle(path),
        }
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        match path == Path::new(META) {
            true => self.lists().exists(path),
            false => self.files.exists(path),
        }
    }

    /// A lock can outlast its holder for a moment: tantivy releases one by closing its file, and a
    /// process that another thread is starting has a copy of that file.
    ///
    /// Readers take the meta lock, which needs a file that they can write. Where they cannot, as on
    /// a read-only drive, they go without: the worst outcome is an error while another user's writer
    /// deletes a segment that they are opening.
    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        let no_lock = || Ok(Box::new(()).into());
        if self.is_locked && lock.filepath == INDEX_WRITER_LOCK.filepath {
            return no_lock();
        }
        let is_busy = |error: &LockError| matches!(error, LockError::LockBusy);
        match disk::patiently(|| self.files.acquire_lock(lock), is_busy) {
            Err(LockError::IoError(error))
                if lock.filepath == META_LOCK.filepath
                    && matches!(
                        error.kind(),
                        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
                    ) =>
            {
                no_lock()
            }
            outcome => outcome,
        }
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.files.delete(path)
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        self.files.open_write(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.lists().atomic_read(path)
    }

    /// Windows does not replace a file that is open, as `meta.json` is for a moment whenever a
    /// reader looks for a new commit.
    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        if path == Path::new(META) {
            self.atomic_write(Path::new(META_COPY), data)?;
        }
        disk::patiently(
            || self.lists().atomic_write(path, data),
            |error| {
                cfg!(windows) && error.kind() == ErrorKind::PermissionDenied
                    || disk::is_in_use(error)
            },
        )
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.files.sync_directory()
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.files.watch(callback)
    }
}

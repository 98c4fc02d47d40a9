//! A ready-made index of folders of photos, kept in step with them.
//!
//! ```no_run
//! use tantivy::collector::Count;
//! use tantivy_likeness::library::{Event, Library, SyncOptions};
//!
//! let library = Library::open_or_create("photos.index", None)?;
//! library.sync(&SyncOptions::new().path("Pictures"), |event| {
//!     if let Event::Skipped(file) = event {
//!         eprintln!("{}: {}", file.path.display(), file.reason);
//!     }
//! })?;
//!
//! let filter = library.filter("keywords:heron taken:>2019-06")?;
//! println!("{} photos", library.searcher().search(&filter, &Count)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caption;
mod check;
mod disk;
mod duplicates;
mod entries;
mod error;
pub mod fields;
#[cfg(feature = "unstable")]
mod fill;
mod home;
mod location;
mod lookup;
mod original;
mod photo;
mod record;
mod remove;
mod search;
mod skipped;
mod state;
mod sync;
mod table;
mod text_file;
mod words;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use tantivy::directory::MmapDirectory;
use tantivy::{Index, IndexReader, ReloadPolicy, Searcher, SegmentMeta, TantivyError};

pub use self::check::Health;
pub use self::duplicates::{Duplicate, DuplicateGroup};
pub use self::error::LibraryError;
use self::fields::Fields;
pub use self::original::PhotoError;
pub use self::photo::Photo;
pub use self::search::{Example, Found, Search, SearchError};
pub use self::skipped::Skipped;
use self::state::State;
pub use self::state::{Column, Folder};
pub use self::sync::{Absence, AbsentFolder, Event, Summary, SyncOptions};
pub use self::table::{TableError, TableReport};
use crate::describe::Descriptor;
use crate::store::ImageField;

/// Fewer photos than this are searched sooner than threads can be woken.
const WORTH_THREADS: u32 = 32_768;

/// An index of folders of photos. Share it between threads in an [`Arc`].
///
/// Opening one takes no lock and reads nothing about single photos, whatever its size.
pub struct Library {
    path: PathBuf,
    index: Index,
    directory: MmapDirectory,
    reader: IndexReader,
    fields: Fields,
    state: RwLock<Arc<State>>,
    reloading: Mutex<()>,
}

impl Library {
    /// Opens the library in the folder `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LibraryError> {
        let path = path.as_ref();
        let (index, directory) = home::open(path)?;
        Self::on(path, index, directory)
    }

    /// Opens the library in the folder `path`, or creates one if the folder is missing or empty.
    ///
    /// A library keeps the descriptor that it was created with, and naming another is an error.
    /// `None` accepts any, and creates with the default.
    pub fn open_or_create(
        path: impl AsRef<Path>,
        descriptor: Option<Descriptor>,
    ) -> Result<Self, LibraryError> {
        let path = path.as_ref();
        home::create_if_vacant(path, || descriptor.clone().unwrap_or_default())?;
        let mut library = Self::open(path)?;
        if let Some(asked) = descriptor {
            let own = library.field().descriptor().to_string();
            let other = || LibraryError::OtherDescriptor {
                path: path.to_owned(),
                own,
                asked: asked.to_string(),
            };
            let field = library.field().clone().with_descriptor(asked.clone());
            library.fields.image = field.map_err(|_| other())?;
        }
        Ok(library)
    }

    fn on(path: &Path, mut index: Index, directory: MmapDirectory) -> Result<Self, LibraryError> {
        let failed = |cause| LibraryError::index(path, cause);
        let fields = Fields::open(path, &index.schema())?;
        let metas = index.load_metas().map_err(failed)?;
        let state = State::read(path, &metas)?;
        if metas.segments.iter().map(SegmentMeta::max_doc).sum::<u32>() >= WORTH_THREADS {
            index.set_default_multithread_executor().map_err(failed)?;
        }
        let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual);
        Ok(Self {
            path: path.to_owned(),
            reader: reader
                .try_into()
                .map_err(|cause| LibraryError::unopened(path, cause))?,
            index,
            directory,
            fields,
            state: RwLock::new(Arc::new(state)),
            reloading: Mutex::new(()),
        })
    }

    /// The library's own folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The field that holds the signatures.
    pub fn field(&self) -> &ImageField {
        &self.fields.image
    }

    /// The photos as of the last [`reload`](Self::reload), or the last change made through `self`.
    pub fn searcher(&self) -> Searcher {
        self.reader.searcher()
    }

    /// Picks up what has been committed since, and says whether there was anything. With nothing
    /// new it reads one small file.
    pub fn reload(&self) -> Result<bool, LibraryError> {
        // One at a time, or an older state could be put over a newer one.
        let _turn = self
            .reloading
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let metas = self.index.load_metas().map_err(self.failed())?;
        let state = State::read(&self.path, &metas)?;
        let searcher = self.searcher();
        let loaded = searcher.generation().segments();
        let is_current = loaded.len() == metas.segments.len()
            && (metas.segments.iter()).all(|s| loaded.get(&s.id()) == Some(&s.delete_opstamp()));
        if is_current && state == *self.state() {
            return Ok(false);
        }
        self.reader.reload().map_err(self.failed())?;
        // The directory remembers every file that it has ever mapped, until it is asked this.
        self.directory.get_cache_info();
        *self.state.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(state);
        Ok(true)
    }

    fn state(&self) -> Arc<State> {
        Arc::clone(&self.state.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// For `map_err`: names the library in an error of tantivy's.
    fn failed<E: Into<TantivyError>>(&self) -> impl Fn(E) -> LibraryError + Copy {
        |cause| LibraryError::index(&self.path, cause)
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Library({})", self.path.display())
    }
}

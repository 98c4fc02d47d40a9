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
mod contents;
mod copies;
mod descriptors;
mod directory;
mod disk;
mod duplicates;
mod entries;
mod error;
pub mod fields;
#[cfg(feature = "unstable")]
mod fill;
mod home;
mod indexing;
mod location;
mod lookup;
mod original;
mod photo;
mod rebuild;
mod record;
mod remove;
mod repair;
mod seal;
mod search;
mod skipped;
mod state;
mod sync;
mod table;
mod text_file;
mod words;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};

use tantivy::{Index, IndexReader, ReloadPolicy, Searcher, SegmentMeta, TantivyError};

pub use self::check::Health;
pub use self::descriptors::Coverage;
use self::directory::LibraryDirectory;
pub use self::duplicates::{Duplicate, DuplicateGroup, DuplicateReport};
pub use self::error::LibraryError;
use self::fields::Fields;
pub use self::fields::NamedField;
pub use self::original::PhotoError;
pub use self::photo::Photo;
pub use self::repair::Repair;
pub use self::search::{Example, Found, Search, SearchError};
pub use self::skipped::Skipped;
use self::state::State;
pub use self::state::{Column, Folder};
pub use self::sync::{Absence, AbsentFolder, Event, Summary, SyncOptions};
pub use self::table::{TableError, TableReport};
use crate::describe::Descriptor;

/// Fewer photos than this are searched sooner than threads can be woken.
const WORTH_THREADS: u32 = 32_768;

/// An index of folders of photos. Share it between threads in an [`Arc`].
///
/// Opening one takes no lock and reads nothing about single photos, whatever its size.
pub struct Library {
    path: PathBuf,
    layouts: Layout,
    current: RwLock<(Searcher, Arc<State>)>,
    /// Held to reload, or an older commit could be put over a newer one.
    source: Mutex<Source>,
}

/// A schema that the library has had, and then the next. They are all kept, because searchers and
/// borrowed fields outlive a reload.
struct Layout {
    fields: Fields,
    next: OnceLock<Box<Layout>>,
}

/// The open index, which is good for one schema.
struct Source {
    index: Index,
    directory: LibraryDirectory,
    reader: IndexReader,
}

impl Source {
    fn open(path: &Path) -> Result<(Self, Fields, State), LibraryError> {
        let failed = |cause| LibraryError::index(path, cause);
        loop {
            let (mut index, directory) = home::open(path)?;
            let fields = Fields::open(path, &index.schema())?;
            let metas = index.load_metas().map_err(failed)?;
            let state = State::read(path, &metas)?;
            if metas.segments.iter().map(SegmentMeta::max_doc).sum::<u32>() >= WORTH_THREADS {
                index.set_default_multithread_executor().map_err(failed)?;
            }
            let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual);
            let reader = reader.try_into();
            // Otherwise a rebuild has ended meanwhile, and the reader may have the new segments.
            if index.load_metas().map_err(failed)?.schema == index.schema() {
                let reader = reader.map_err(|cause| LibraryError::unopened(path, cause))?;
                let source = Self {
                    index,
                    directory,
                    reader,
                };
                return Ok((source, fields, state));
            }
        }
    }
}

impl Library {
    /// Opens the library in the folder `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LibraryError> {
        let path = path.as_ref();
        let (source, fields, state) = Source::open(path)?;
        let next = OnceLock::new();
        Ok(Self {
            path: path.to_owned(),
            layouts: Layout { fields, next },
            current: RwLock::new((source.reader.searcher(), Arc::new(state))),
            source: Mutex::new(source),
        })
    }

    /// Opens the library in the folder `path`, or creates one if the folder is missing or empty.
    ///
    /// Naming a descriptor that an existing library lacks is an error; see
    /// [`add_descriptor`](Self::add_descriptor). `None` accepts any, and creates with the default.
    pub fn open_or_create(
        path: impl AsRef<Path>,
        descriptor: Option<Descriptor>,
    ) -> Result<Self, LibraryError> {
        let path = path.as_ref();
        home::create_if_vacant(path, || descriptor.clone().unwrap_or_default())?;
        let library = Self::open(path)?;
        match descriptor {
            Some(asked) if library.adopt(&asked).is_none() => Err(LibraryError::OtherDescriptor {
                path: path.to_owned(),
                own: library.field().descriptor().to_string(),
                asked: asked.to_string(),
            }),
            _ => Ok(library),
        }
    }

    /// The library's own folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The photos as of the last [`reload`](Self::reload), or the last change made through `self`.
    pub fn searcher(&self) -> Searcher {
        let current = self.current.read().unwrap_or_else(PoisonError::into_inner);
        current.0.clone()
    }

    /// Picks up what has been committed since, descriptors that were added or dropped included, and
    /// says whether there was anything. With nothing new it reads one small file.
    pub fn reload(&self) -> Result<bool, LibraryError> {
        let mut source = self.source();
        let metas = source.index.load_metas().map_err(self.failed())?;
        let mut state = State::read(&self.path, &metas)?;
        let (searcher, schema) = (self.searcher(), source.index.schema());
        let loaded = searcher.generation().segments();
        let is_current = loaded.len() == metas.segments.len()
            && (metas.segments.iter()).all(|s| loaded.get(&s.id()) == Some(&s.delete_opstamp()));
        if is_current && state == *self.state() && metas.schema == schema {
            return Ok(false);
        }
        let is_reloaded = metas.schema == schema
            && source.reader.reload().is_ok()
            && source.index.load_metas().map_err(self.failed())?.schema == schema;
        if !is_reloaded {
            let mut fields;
            (*source, fields, state) = Source::open(&self.path)?;
            // A loaded model stays loaded, and an application's descriptor keeps its code.
            for image in &self.fields().images {
                fields.adopt(image.field.descriptor());
            }
            self.push(fields);
        }
        source.directory.forget_closed_files();
        let mut current = self.current.write().unwrap_or_else(PoisonError::into_inner);
        *current = (source.reader.searcher(), Arc::new(state));
        Ok(true)
    }

    /// Describes with `descriptor` from now on, and gives its name, if the library has it.
    fn adopt(&self, descriptor: &Descriptor) -> Option<String> {
        let _turn = self.source();
        let mut fields = self.fields().clone();
        fields.adopt(descriptor).inspect(|_| self.push(fields))
    }

    fn source(&self) -> MutexGuard<'_, Source> {
        self.source.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn layouts(&self) -> impl Iterator<Item = &Layout> {
        std::iter::successors(Some(&self.layouts), |layout| Some(layout.next.get()?))
    }

    /// The caller holds [`Self::source`].
    fn push(&self, fields: Fields) {
        let (last, next) = (self.layouts().last(), OnceLock::new());
        last.inspect(|last| drop(last.next.set(Box::new(Layout { fields, next }))));
    }

    fn fields(&self) -> &Fields {
        &self.layouts().last().unwrap_or(&self.layouts).fields
    }

    /// The fields as they were when `searcher` was made.
    fn fields_of(&self, searcher: &Searcher) -> &Fields {
        let all = self.layouts().map(|layout| &layout.fields);
        let own = all.filter(|fields| fields.schema == *searcher.schema());
        own.last().unwrap_or_else(|| self.fields())
    }

    fn index(&self) -> Index {
        self.searcher().index().clone()
    }

    fn state(&self) -> Arc<State> {
        let current = self.current.read().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(&current.1)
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

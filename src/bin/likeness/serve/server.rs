//! What the requests share: the library, the caches and the cores.

use std::sync::{Arc, Mutex, PoisonError};

use tantivy_likeness::Signature;
use tantivy_likeness::library::{Library, Photo, SearchError};
use tokio::sync::Semaphore;

use super::fault::Fault;
use super::parameters::Crop;
use super::pictures::{self, Cache};
use crate::thumbnail::indexed_picture;

pub struct Server {
    /// Held to reload, so that each commit is loaded once however many requests notice it.
    library: Mutex<Arc<Library>>,
    /// For work on the index alone, which never waits behind a screenful of thumbnails.
    pub searching: Lane,
    /// For work that decodes a picture.
    pub decoding: Lane,
    pub pictures: Cache,
    /// The last few crops, by the hash of their file's bytes. Each further page, mark and move of a
    /// slider asks for the same one again.
    parts: quick_cache::sync::Cache<(u64, Crop), Signature>,
}

impl Server {
    pub fn new(library: Library) -> Self {
        Self {
            library: Mutex::new(Arc::new(library)),
            searching: Lane::new(),
            decoding: Lane::new(),
            pictures: pictures::cache(),
            parts: quick_cache::sync::Cache::new(64),
        }
    }

    /// The library as of its last commit.
    pub fn library(&self) -> Result<Arc<Library>, Fault> {
        let mut library = self.library.lock().unwrap_or_else(PoisonError::into_inner);
        if library.reload()? {
            // The index may have been deleted and made again. Otherwise its model stays loaded.
            let fresh = Library::open(library.path())?;
            if fresh.searcher().schema() != library.searcher().schema() {
                *library = Arc::new(fresh);
                self.parts.clear();
            }
        }
        Ok(Arc::clone(&library))
    }

    pub fn photo(&self, id: u64) -> Result<Photo, Fault> {
        let library = self.library()?;
        let searcher = library.searcher();
        let address = library.find(&searcher, id)?;
        Ok(library.photo(&searcher, address.ok_or(SearchError::NoPhoto(id))?)?)
    }

    /// The signature of a part of an indexed photo.
    pub fn part(&self, id: u64, crop: Crop) -> Result<Signature, Fault> {
        let photo = self.photo(id)?;
        self.parts.get_or_insert_with(&(photo.content, crop), || {
            let part = crop.of(&indexed_picture(&photo)?)?;
            Ok(self.library()?.field().describe(&part)?)
        })
    }
}

/// Runs one job a core, which bounds memory. A job whose client leaves while it waits is not run.
pub struct Lane(Arc<Semaphore>);

impl Lane {
    fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self(Arc::new(Semaphore::new(cores)))
    }

    pub async fn run<T: Send + 'static>(
        &self,
        server: &Arc<Server>,
        job: impl FnOnce(&Server) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let (server, turn) = (
            Arc::clone(server),
            Arc::clone(&self.0).acquire_owned().await,
        );
        let outcome = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            job(&server)
        });
        let panicked = |_| Fault::internal("the index may be damaged; run `likeness check`");
        outcome.await.map_err(panicked)?
    }
}

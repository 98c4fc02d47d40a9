//! What the requests share: the library, the caches and the cores.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::fault::Fault;
use super::pictures::{self, Cache};
use super::workers::WorkerPool;
use crate::library::{Library, Photo, SearchError};
use crate::picture::Window;
use crate::signature::Signature;
use crate::store::ImageField;

pub(super) struct Site {
    library: Arc<Library>,
    /// When the library was last reloaded.
    checked: Mutex<Instant>,
    /// For work on the index alone, which never waits behind a screenful of thumbnails.
    pub searching: WorkerPool,
    /// For work that decodes a picture.
    pub decoding: WorkerPool,
    /// For looking whether files are there.
    looking: WorkerPool,
    pub pictures: Cache,
    /// The last few crops, by the hash of their file's bytes and the descriptor's name. Each further
    /// page, mark and move of a slider asks for the same one again.
    parts: quick_cache::sync::Cache<(u64, Window, String), (ImageField, Signature)>,
}

impl Site {
    pub fn new(library: Arc<Library>) -> io::Result<Self> {
        Ok(Self {
            library,
            checked: Mutex::new(Instant::now()),
            looking: WorkerPool::new()?,
            searching: WorkerPool::new()?,
            decoding: WorkerPool::new()?,
            pictures: pictures::cache(),
            parts: quick_cache::sync::Cache::new(64),
        })
    }

    /// The library as of its last commit.
    pub fn library(&self) -> Result<Arc<Library>, Fault> {
        self.library_within(Duration::ZERO)
    }

    fn library_within(&self, age: Duration) -> Result<Arc<Library>, Fault> {
        let mut checked = self.checked.lock().unwrap_or_else(PoisonError::into_inner);
        if checked.elapsed() >= age {
            self.library.reload()?;
            *checked = Instant::now();
        }
        Ok(Arc::clone(&self.library))
    }

    /// A client that knows the photo's `content` has just searched, so a screenful of thumbnails
    /// need not each look for a newer commit.
    pub fn photo(&self, id: u64, content: Option<u64>) -> Result<Photo, Fault> {
        let find = |library: Arc<Library>| -> Result<Photo, Fault> {
            let searcher = library.searcher();
            let address = library.find(&searcher, id)?;
            Ok(library.photo(&searcher, address.ok_or(SearchError::NoPhoto(id))?)?)
        };
        let recent = content.and_then(|content| {
            let photo = self.library_within(Duration::from_secs(1)).and_then(find);
            photo.ok().filter(|photo| photo.content == content)
        });
        recent.map_or_else(|| find(self.library()?), Ok)
    }

    /// Whether each file has gone. A drive that is asleep or stalled is not waited for, and its
    /// files count as present.
    pub async fn missing(self: &Arc<Self>, paths: Vec<PathBuf>) -> Vec<bool> {
        let present = vec![false; paths.len()];
        let look = move |_: &Self| Ok(paths.iter().map(|path| !path.is_file()).collect());
        let looked = timeout(Duration::from_secs(1), self.looking.run(self, look)).await;
        looked.ok().and_then(Result::ok).unwrap_or(present)
    }

    /// The signature of a part of an indexed photo.
    pub fn part(&self, id: u64, crop: Window, by: Option<&str>) -> Result<Signature, Fault> {
        let (photo, library) = (self.photo(id, None)?, self.library()?);
        let image = library.descriptor(&library.searcher(), by)?;
        let key = (photo.content, crop, image.name.clone());
        // A name can pass to another descriptor while the server runs.
        if let Some((_, part)) = self
            .parts
            .get(&key)
            .filter(|(field, _)| *field == image.field)
        {
            return Ok(part);
        }
        let part = image.field.describe(&photo.part(crop)?)?;
        self.parts.insert(key, (image.field.clone(), part.clone()));
        Ok(part)
    }
}

//! What the requests share: the library, the caches and the cores.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::fault::Fault;
use super::lane::Lane;
use super::pictures::{self, Cache};
use crate::library::{Library, Photo, SearchError};
use crate::picture::Window;
use crate::signature::Signature;

pub(super) struct Site {
    /// Held to reload, so that each commit is loaded once however many requests notice it.
    loaded: Mutex<Loaded>,
    /// For work on the index alone, which never waits behind a screenful of thumbnails.
    pub searching: Lane,
    /// For work that decodes a picture.
    pub decoding: Lane,
    /// For looking whether files are there.
    looking: Lane,
    pub pictures: Cache,
    /// The last few crops, by the hash of their file's bytes. Each further page, mark and move of a
    /// slider asks for the same one again.
    parts: quick_cache::sync::Cache<(u64, Window), Signature>,
}

struct Loaded {
    library: Arc<Library>,
    checked: Instant,
    /// Since its schema was last compared with the index's.
    has_changed: bool,
}

impl Site {
    pub fn new(library: Arc<Library>) -> io::Result<Self> {
        Ok(Self {
            loaded: Mutex::new(Loaded {
                library,
                checked: Instant::now(),
                has_changed: false,
            }),
            looking: Lane::new()?,
            searching: Lane::new()?,
            decoding: Lane::new()?,
            pictures: pictures::cache(),
            parts: quick_cache::sync::Cache::new(64),
        })
    }

    /// The library as of its last commit.
    pub fn library(&self) -> Result<Arc<Library>, Fault> {
        self.library_within(Duration::ZERO)
    }

    fn library_within(&self, age: Duration) -> Result<Arc<Library>, Fault> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if loaded.checked.elapsed() >= age {
            loaded.has_changed |= loaded.library.reload()?;
            loaded.checked = Instant::now();
        }
        if loaded.has_changed {
            // The index may have been deleted and made again. Otherwise its model stays loaded.
            let fresh = Library::open(loaded.library.path())?;
            if fresh.searcher().schema() != loaded.library.searcher().schema() {
                loaded.library = Arc::new(fresh);
                self.parts.clear();
            }
            loaded.has_changed = false;
        }
        Ok(Arc::clone(&loaded.library))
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
    pub fn part(&self, id: u64, crop: Window) -> Result<Signature, Fault> {
        let photo = self.photo(id, None)?;
        self.parts.get_or_insert_with(&(photo.content, crop), || {
            let part = photo.part(crop)?;
            Ok(self.library()?.field().describe(&part)?)
        })
    }
}

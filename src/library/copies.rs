//! What is known of some bytes already, so that identical files are described once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tantivy::schema::IndexRecordOption;
use tantivy::{DocAddress, DocSet, Searcher, TERMINATED, Term};

use super::fields::Signatures;
use super::{Library, LibraryError};

/// What decoding and describing give.
pub(super) struct Described {
    pub dimensions: (u32, u32),
    pub signatures: Signatures,
}

/// The contents that have been read since the last commit, by hash and length. The index has the rest.
#[derive(Default)]
pub(super) struct Copies(Mutex<HashMap<(u64, u64), Slot>>);

type Slot = Arc<Mutex<Option<Described>>>;

impl Copies {
    /// Lets `complete` add to what is known of a file's bytes, while any thread with a copy waits.
    ///
    /// That starts from the photo with the id `own`, or else from any with the same bytes in the last
    /// commit or in `before`, which still has the photos that this sync has overwritten.
    pub fn with(
        &self,
        library: &Library,
        before: &Searcher,
        bytes: (u64, u64),
        own: Option<u64>,
        complete: impl FnOnce(&mut Described) -> Result<(), LibraryError>,
    ) -> Result<(), LibraryError> {
        let slot = Arc::clone(lock(&self.0).entry(bytes).or_default());
        let mut known = lock(&slot);
        let own = own.map(|id| (before, Term::from_field_u64(library.fields().id, id)));
        let content = Term::from_field_u64(library.fields().content, bytes.0);
        let latest = library.searcher();
        for (searcher, term) in
            (own.into_iter()).chain([&latest, before].map(|s| (s, content.clone())))
        {
            if known.is_none()
                && let Some(address) = first(searcher, &term).map_err(library.failed())?
                && let record = library.record(searcher, address)?
                && record.stamp.size == bytes.1
            {
                *known = Some(Described {
                    dimensions: (record.width, record.height),
                    signatures: library.signatures(searcher, address)?,
                });
            }
        }
        complete(known.get_or_insert_with(|| Described {
            dimensions: (0, 0),
            signatures: vec![None; library.descriptors().len()],
        }))
    }

    /// Forgets the bytes of photos that have been committed.
    pub fn forget(&self, committed: impl IntoIterator<Item = (u64, u64)>) {
        let mut slots = lock(&self.0);
        for bytes in committed {
            slots.remove(&bytes);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Any document with `term`. A collector would visit them all, for each of a thousand copies.
fn first(searcher: &Searcher, term: &Term) -> tantivy::Result<Option<DocAddress>> {
    for (ordinal, segment) in (0..).zip(searcher.segment_readers()) {
        let index = segment.inverted_index(term.field())?;
        if let Some(mut docs) = index.read_postings(term, IndexRecordOption::Basic)? {
            while docs.doc() != TERMINATED {
                if !segment.is_deleted(docs.doc()) {
                    return Ok(Some(DocAddress::new(ordinal, docs.doc())));
                }
                docs.advance();
            }
        }
    }
    Ok(None)
}

//! The one writer of a library.

use tantivy::{DocAddress, IndexWriter, Searcher, Term};

use super::directory::WriteLock;
use super::entries::{self, IndexedFile};
use super::fields::NamedField;
use super::record::Record;
use super::skipped::Failures;
use super::state::State;
use super::{Library, LibraryError, check, indexing, rebuild, words};
use crate::describe::Descriptor;
use crate::signature::Signature;
use crate::store;

/// Holds the writer's lock. Dropping it drops what has not been committed.
pub(super) struct Writer<'a> {
    library: &'a Library,
    writer: IndexWriter,
    /// Goes into the next commit.
    pub state: State,
    committed: State,
    has_changes: bool,
    /// Last, so that it is released after the writer has stopped.
    _lock: WriteLock,
}

impl<'a> Writer<'a> {
    pub fn new(library: &'a Library) -> Result<Self, LibraryError> {
        let lock = WriteLock::take(&library.path)?;
        library.reload()?;
        check::verify(library)?;
        if !library.fields().is_current() {
            let descriptors = library.descriptors().iter().map(NamedField::parts);
            convert(library, &lock, &Vec::from_iter(descriptors))?;
        }
        // An index reads its list of files once, and another process may have written since.
        let index = store::open(lock.directory());
        let index = index.map_err(|cause| LibraryError::unopened(&library.path, cause))?;
        words::register(index.tokenizers());
        let writer = indexing::writer(&index).map_err(library.failed())?;
        // A killed run can leave a file of deletes under the very name that this run will choose.
        writer
            .garbage_collect_files()
            .wait()
            .map_err(library.failed())?;
        let metas = index.load_metas().map_err(library.failed())?;
        rebuild::sweep(&library.path, &lock, &metas).map_err(library.failed())?;
        let state = State::read(&library.path, &metas)?;
        Ok(Self {
            library,
            writer,
            committed: state.clone(),
            state,
            has_changes: false,
            _lock: lock,
        })
    }

    /// The photos of the last commit.
    pub fn entries(&self) -> Result<(Searcher, Vec<IndexedFile>), LibraryError> {
        self.library.reload()?;
        let searcher = self.library.searcher();
        let mut entries = entries::load(&searcher).map_err(self.library.failed())?;
        // Deleting the spare entry of a photo that is there twice would delete both, as they have one
        // id. So they count as one that is incomplete, which a sync writes anew.
        entries.dedup_by(|spare, kept| {
            let is_twice = (&spare.location, spare.volume) == (&kept.location, kept.volume);
            kept.lacks_signature |= is_twice;
            is_twice
        });
        Ok((searcher, entries))
    }

    pub fn delete(&mut self, id: u64) {
        self.has_changes = true;
        self.writer
            .delete_term(Term::from_field_u64(self.library.fields().id, id));
    }

    pub fn add(
        &mut self,
        record: &Record,
        signatures: &[Option<Signature>],
    ) -> Result<(), LibraryError> {
        self.has_changes = true;
        let doc = self.library.fields().document(record, signatures)?;
        indexing::add(&mut self.writer, doc).map_err(self.library.failed())
    }

    /// Replaces an entry by an edited one with the same signatures.
    pub fn edit(
        &mut self,
        searcher: &Searcher,
        entry: &IndexedFile,
        edit: impl FnOnce(&mut Record) -> Result<(), LibraryError>,
    ) -> Result<(), LibraryError> {
        let mut record = self.library.record(searcher, entry.address)?;
        edit(&mut record)?;
        let signatures = self.library.signatures(searcher, entry.address)?;
        self.delete(entry.id());
        self.add(&record, &signatures)
    }

    /// Commits if anything has changed, and says whether it had.
    pub fn commit(&mut self) -> Result<bool, LibraryError> {
        if !self.has_changes && self.state == self.committed {
            return Ok(false);
        }
        indexing::commit(&mut self.writer, &self.state).map_err(self.library.failed())?;
        self.committed = self.state.clone();
        self.has_changes = false;
        self.library.reload()?;
        Ok(true)
    }

    /// Commits, and lets the merges end.
    pub fn finish(mut self) -> Result<(), LibraryError> {
        self.commit()?;
        self.writer
            .wait_merging_threads()
            .map_err(self.library.failed())?;
        self.library.reload().map(drop)
    }
}

/// Rebuilds a library that has just been reloaded, with these descriptors and all its photos.
pub(super) fn convert(
    library: &Library,
    lock: &WriteLock,
    descriptors: &[(String, Descriptor)],
) -> Result<(), LibraryError> {
    let (searcher, path) = (library.searcher(), &library.path);
    check::verify(library)?;
    let old = library.descriptors();
    let place = |(name, _): &(String, _)| old.iter().position(|image| image.name == *name);
    let places = Vec::from_iter(descriptors.iter().map(place));
    let photo = |address| {
        let mut had = library.signatures(&searcher, address)?;
        let signatures = places.iter().map(|&place| had[place?].take()).collect();
        Ok((library.record(&searcher, address)?, signatures))
    };
    let segments = (0..).zip(searcher.segment_readers());
    let addresses = segments.flat_map(|(ordinal, segment)| {
        (segment.doc_ids_alive()).map(move |doc| DocAddress::new(ordinal, doc))
    });
    rebuild::rebuild(
        path,
        lock,
        descriptors,
        &library.state(),
        addresses.map(photo),
    )?;
    // What one descriptor could not describe, another may.
    let mut failures = Failures::load(path);
    failures.forget(|_, _| true);
    failures.save(path)?;
    library.reload().map(drop)
}

//! The one writer of a library.

use std::ffi::OsStr;

use tantivy::merge_policy::LogMergePolicy;
use tantivy::{IndexWriter, Searcher, TantivyDocument, Term};

use super::entries::{self, Entry};
use super::record::Record;
use super::state::State;
use super::{Library, LibraryError, check, home};

/// Describing is far slower than indexing, so one indexing thread keeps up with many.
const THREADS: usize = 1;
const MEMORY: usize = 48 << 20;

/// Holds the writer's lock. Dropping it drops what has not been committed.
pub(super) struct Writer<'a> {
    library: &'a Library,
    writer: IndexWriter,
    /// Goes into the next commit.
    pub state: State,
    committed: State,
    has_changes: bool,
}

impl<'a> Writer<'a> {
    pub fn new(library: &'a Library) -> Result<Self, LibraryError> {
        // An index reads its list of files once, and another process may have written since.
        let (index, _) = home::open(&library.path)?;
        let writer = index.writer_with_num_threads(THREADS, MEMORY);
        let writer = writer.map_err(library.failed())?;
        let mut policy = LogMergePolicy::default();
        policy.set_del_docs_ratio_before_merge(0.25);
        writer.set_merge_policy(Box::new(policy));
        // A killed run can leave a file of deletes under the very name that this run will choose.
        writer
            .garbage_collect_files()
            .wait()
            .map_err(library.failed())?;
        // These files decide what is deleted, and a merge would give their damage a new checksum.
        let metas = index.load_metas().map_err(library.failed())?;
        let decides = |extension: &OsStr| extension == "fast" || extension == "del";
        if let Some(problem) = check::file_problems(&library.path, &index, &metas, decides).pop() {
            return Err(LibraryError::damaged(&library.path, problem));
        }
        let state = State::read(&library.path, &metas)?;
        Ok(Self {
            library,
            writer,
            committed: state.clone(),
            state,
            has_changes: false,
        })
    }

    /// The photos of the last commit.
    pub fn entries(&self) -> Result<(Searcher, Vec<Entry>), LibraryError> {
        self.library.reload()?;
        let searcher = self.library.searcher();
        let entries = entries::load(&searcher).map_err(self.library.failed())?;
        Ok((searcher, entries))
    }

    pub fn delete(&mut self, id: u64) {
        self.has_changes = true;
        self.writer
            .delete_term(Term::from_field_u64(self.library.fields.id, id));
    }

    pub fn add(&mut self, doc: TantivyDocument) -> Result<(), LibraryError> {
        self.has_changes = true;
        let Err(error) = self.writer.add_document(doc) else {
            return Ok(());
        };
        // That error only says that the indexing thread has died. Joining it tells why.
        let cause = self.writer.prepare_commit().err().unwrap_or(error);
        Err(self.library.failed()(cause))
    }

    /// Replaces an entry by an edited one with the same signature.
    pub fn edit(
        &mut self,
        searcher: &Searcher,
        entry: &Entry,
        edit: impl FnOnce(&mut Record),
    ) -> Result<(), LibraryError> {
        let mut record = self.library.record(searcher, entry.address)?;
        edit(&mut record);
        let signature = self.library.signature(searcher, entry.address)?;
        self.delete(entry.id());
        self.add(self.library.fields.document(&record, &signature)?)
    }

    /// Commits if anything has changed, and says whether it had.
    pub fn commit(&mut self) -> Result<bool, LibraryError> {
        if !self.has_changes && self.state == self.committed {
            return Ok(false);
        }
        let payload = serde_json::to_string(&self.state).expect("the state has no odd keys");
        let mut commit = self
            .writer
            .prepare_commit()
            .map_err(self.library.failed())?;
        commit.set_payload(&payload);
        commit.commit().map_err(self.library.failed())?;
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

//! Keeps a library in step with its folders.
//!
//! A sync lists the files (`walk`), works out which drives are here (`drives`, `relocation`),
//! compares the listing with the entries (`plan`), and reads and writes what differs (`work`).
//! Every commit on the way is a sound library, and deletions come last, so a sync that is cut off
//! has lost nothing, and the next one simply finds less to do.

mod drives;
mod ignore;
mod moves;
mod options;
mod plan;
mod read;
mod relocation;
mod report;
mod scope;
mod tables;
mod walk;
mod work;

use std::collections::HashSet;

use tantivy::Searcher;

use self::drives::Drives;
use self::ignore::Excludes;
use self::moves::Moves;
pub use self::options::SyncOptions;
use self::plan::{Fate, Survey};
use self::read::Reader;
pub use self::report::{Absence, AbsentFolder, Event, Summary};
use self::scope::Scope;
use self::tables::Tables;
use self::walk::{Listing, Walk};
use self::work::Work;
use super::copies::Copies;
use super::entries::IndexedFile;
use super::skipped::Failures;
use super::table::Rows;
use super::writer::Writer;
use super::{Library, LibraryError};

impl Library {
    /// Brings the library in step with some folders and files, or with all that it knows.
    ///
    /// Only new and changed pictures are described. It commits every few seconds, and other threads
    /// and processes can search meanwhile. `on_event` is called on the caller's thread.
    ///
    /// A file that cannot be indexed is an [`Event`], not an error. A second sync of one library
    /// fails with [`LibraryError::Busy`].
    pub fn sync(
        &self,
        options: &SyncOptions,
        mut on_event: impl FnMut(Event),
    ) -> Result<Summary, LibraryError> {
        if options.thread_count() > SyncOptions::MAX_THREADS {
            return Err(LibraryError::TooManyThreads(options.thread_count()));
        }
        let mut work = Work {
            library: self,
            options,
            writer: Writer::new(self)?,
            failures: Failures::load(&self.path),
            summary: Summary::default(),
            counted: HashSet::new(),
            on_event: &mut on_event,
        };
        work.summary.cancelled = work.sync()?.is_none();
        work.commit()?;
        if !work.summary.cancelled {
            work.writer.finish()?;
        }
        work.summary.photos = self.searcher().num_docs();
        Ok(work.summary)
    }
}

impl Work<'_> {
    /// Gives `None` if it is cancelled.
    fn sync(&mut self) -> Result<Option<()>, LibraryError> {
        let (mut searcher, mut entries) = self.writer.entries()?;
        let scope = Scope::new(self.options, &self.writer.state, &entries)?;
        let Some(mut listing) = self.list(&scope)? else {
            return Ok(None);
        };

        let state = &mut self.writer.state;
        let mut drives = Drives::survey(state, &entries);
        drives.extend(&scope, &listing);
        let relocations = relocation::find(&drives, &scope, &entries, &listing.files);
        if relocation::carry_over(&relocations, &mut drives, state) {
            let excludes = Excludes::new(&state.excludes)?;
            (listing.files).retain(|file| !excludes.covers(&file.location));
        }
        // The photos of a drive that returns may have missed the edits of a table.
        if state
            .roots
            .iter()
            .zip(&drives.roots)
            .any(|(then, now)| then.is_absent && !now.is_absent)
        {
            state
                .tables
                .iter_mut()
                .for_each(|table| (table.stamp, table.is_settled) = (None, false));
        }
        state.roots.clone_from(&drives.roots);

        let survey = Survey {
            scope: &scope,
            entries: &entries,
            listing: &listing,
            drives: &drives,
            relocations: &relocations,
        };
        let Some(tables) = self.update(&survey, &searcher)? else {
            return Ok(None);
        };
        self.forget_failures(&scope, &listing);
        self.commit()?;
        if self.library.searcher().generation() != searcher.generation() {
            drop(entries);
            (searcher, entries) = self.writer.entries()?;
        }
        if !tables.is_empty() && self.apply(tables, &drives, &searcher, &entries)?.is_none() {
            return Ok(None);
        }
        self.summary.absent = drives.settle(&scope, &mut self.writer.state, &entries);
        self.report_blind_spots(&scope, &listing, &entries);
        Ok(Some(()))
    }

    fn list(&mut self, scope: &Scope) -> Result<Option<Listing>, LibraryError> {
        let mut state = self.writer.state.clone();
        scope.remember_excludes(self.options, &mut state);
        let io = LibraryError::io(&self.library.path);
        let walk = Walk {
            options: self.options,
            excludes: &Excludes::new(&state.excludes)?,
            home: dunce::canonicalize(&self.library.path).map_err(io)?,
        };
        let on_progress = |files| (self.on_event)(Event::Listing { files });
        let listing = walk
            .list(&scope.folders, &scope.files, on_progress)
            .map_err(io)?;
        Ok(listing.inspect(|_| self.writer.state = state))
    }

    /// Writes the new and changed photos, and then deletes those that are gone. It gives the
    /// metadata files that it has read, or `None` if it is cancelled.
    fn update(
        &mut self,
        survey: &Survey,
        searcher: &Searcher,
    ) -> Result<Option<Vec<Rows>>, LibraryError> {
        let Survey {
            entries, drives, ..
        } = *survey;
        let (jobs, fates) = survey.plan(&self.failures, &mut self.summary);
        let has_changes = !jobs.is_empty() || fates.contains(&Fate::Gone);
        let on_skipped = |table| (self.on_event)(Event::Skipped(table));
        let (asked, state) = ((self.options, survey.scope), &mut self.writer.state);
        let mut tables = Tables::open(self.library, asked, has_changes, state, on_skipped)?;
        tables.prepare((self.library, searcher), survey, (&jobs, &fates))?;
        if !has_changes {
            return Ok(Some(tables.open));
        }
        let mut moves = Moves::new(entries, &fates);
        let reader = Reader {
            library: self.library,
            searcher,
            entries,
            copies: &Copies::default(),
            drives,
        };
        self.run(&jobs, &reader, &mut moves, &tables)?;
        if self.options.is_cancelled() {
            return Ok(None);
        }
        for entry in moves.deleted() {
            self.delete(entries[entry].id());
        }
        Ok(Some(tables.open))
    }

    /// Adds the folders that are not roots to the absent ones.
    fn report_blind_spots(&mut self, scope: &Scope, listing: &Listing, entries: &[IndexedFile]) {
        let absent = &mut self.summary.absent;
        let roots = absent.len();
        for (spot, &cause) in &listing.blind_spots {
            let inside = entries[spot.range_in(entries)].iter();
            let kept = inside
                .filter(|entry| scope.contains(&entry.location))
                .count() as u64;
            let path = spot.to_path();
            let is_told = absent[..roots].iter().any(|root| {
                root.path.starts_with(&path)
                    || root.cause != Absence::Replaced && path.starts_with(&root.path)
            });
            if !is_told && (kept > 0 || cause == Absence::Unreadable) {
                absent.push(AbsentFolder { path, cause, kept });
            }
        }
        absent.sort_by(|a, b| a.path.cmp(&b.path));
    }

    /// Forgets the failures of the files that have since changed or gone.
    fn forget_failures(&mut self, scope: &Scope, listing: &Listing) {
        let roots = &self.writer.state.roots;
        self.failures.forget(|location, failure| {
            let listed = listing.files[location.range_in(&listing.files)].first();
            let mut roots = roots
                .iter()
                .filter(|root| root.location.contains(location))
                .peekable();
            match (listed, roots.peek()) {
                (Some(file), _) => file.stamp != failure.stamp,
                (None, None) => !location.path().exists(),
                (None, Some(_)) => {
                    scope.contains(location)
                        && !listing.is_blind_to(location)
                        && roots.all(|root| !root.is_absent)
                }
            }
        });
    }
}

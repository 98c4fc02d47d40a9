//! Keeps the photos' rows in step with the metadata files.

use std::collections::HashMap;

use tantivy::Searcher;

use super::options::SyncOptions;
use super::plan::{Fate, Job, Prior, Survey};
use super::scope::Scope;
use crate::library::disk::Stamp;
use crate::library::location::Location;
use crate::library::record::{Record, Row};
use crate::library::state::State;
use crate::library::table::{self, Rows, TableCopy};
use crate::library::{Library, LibraryError, Skipped};

/// The metadata files whose rows this sync may change.
#[derive(Default)]
pub(super) struct Tables<'a> {
    pub open: Vec<Rows>,
    /// The rows that wait for a new file, so that it need not be written twice.
    waiting: HashMap<&'a Location, Vec<(usize, u64)>>,
}

impl<'a> Tables<'a> {
    /// Reads the file that was named and those that have changed. If `photos_change`, it opens the
    /// library's copies of the others. One that cannot be read is reported, and its copy serves.
    pub fn open(
        library: &Library,
        (options, scope): (&SyncOptions, &Scope),
        photos_change: bool,
        state: &mut State,
        mut on_skipped: impl FnMut(Skipped),
    ) -> Result<Self, LibraryError> {
        let home = library.path();
        table::sweep(home, state).map_err(LibraryError::io(home))?;
        let mut named = None;
        if let Some(path) = &options.metadata {
            let table = state.name_table(Location::resolve(path).map_err(LibraryError::io(path))?);
            table.key = options.metadata_key.clone().or(table.key.take());
            table.folders.extend(scope.folders.iter().cloned());
            (table.folders).extend(scope.files.iter().filter_map(Location::parent));
            let refusal = |cause| LibraryError::Table {
                path: path.clone(),
                cause,
            };
            let copy = TableCopy::make(home, table.number, path, table.key.as_deref());
            named = Some((table.number, copy.map_err(refusal)?));
        }
        let mut tables = Self::default();
        for table in &mut state.tables {
            let (path, key) = (table.location.to_path(), table.key.as_deref());
            let stamp = Stamp::at(&path);
            let mut keep = |cause: &dyn std::fmt::Display| {
                let reason = format!("the rows that it had before are kept, as {cause}");
                on_skipped(Skipped {
                    path: path.clone(),
                    reason,
                });
            };
            if stamp.is_none()
                && !state
                    .roots
                    .iter()
                    .any(|root| root.is_absent && table.is_near(root))
            {
                keep(&"it is missing; remove it from the index to drop them");
            }
            let mut copy = named
                .take_if(|(number, _)| *number == table.number)
                .map(|named| named.1);
            if copy.is_none() {
                if table.is_settled
                    && !photos_change
                    && stamp.is_none_or(|now| table.stamp == Some(now))
                {
                    continue;
                }
                copy = TableCopy::open(home, table.number);
                if stamp.is_some_and(|now| copy.as_ref().is_none_or(|copy| !copy.is_of(now, key))) {
                    // Windows does not replace a file that is open.
                    drop(copy);
                    let fresh = TableCopy::make(home, table.number, &path, key);
                    copy = fresh
                        .map_err(|cause| keep(&cause))
                        .ok()
                        .or_else(|| TableCopy::open(home, table.number));
                }
            }
            tables
                .open
                .extend(copy.map(|copy| Rows::open(home, table, copy)));
        }
        Ok(tables)
    }

    /// Notes whose the rows are before any photo changes, and which of them wait for a new file.
    pub fn prepare(
        &mut self,
        (library, searcher): (&Library, &Searcher),
        survey: &Survey<'a>,
        (jobs, fates): (&[Job], &[Fate]),
    ) -> Result<(), LibraryError> {
        let new = jobs.iter().filter(|job| matches!(job.prior, Prior::None));
        let new = Vec::from_iter(new.map(|job| &job.file.location));
        for (index, rows) in self.open.iter_mut().enumerate() {
            rows.recover(survey.entries, |entry| {
                library.record(searcher, entry.address)
            })?;
            for (file, key) in rows.waiting(&survey.pictures(fates), &new)? {
                self.waiting.entry(file).or_default().push((index, key));
            }
        }
        Ok(())
    }

    pub fn waiting_for(&self, new: &Record) -> Result<Vec<Row>, LibraryError> {
        let keys = self.waiting.get(&new.location).into_iter().flatten();
        let keys =
            keys.filter(|&&(table, _)| !self.open[table].knows(new.content, new.stamp.modified));
        keys.map(|&(table, key)| self.open[table].row(key))
            .collect()
    }
}

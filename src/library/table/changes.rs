//! Which photos have other rows than they should?

use std::collections::HashSet;

use super::owners::{Photos, Rows};
use super::report::TableReport;
use crate::library::LibraryError;
use crate::library::entries::IndexedFile;
use crate::library::record::Row;
use crate::library::state::State;

/// The rows that a photo should have.
pub(in crate::library) struct Change<'a> {
    pub entry: &'a IndexedFile,
    /// The mark of each, and for one that the photo lacks its table and key.
    rows: Vec<(u64, Option<(&'a Rows, u64)>)>,
}

impl Change<'_> {
    /// The new rows of a photo that `had` these.
    pub fn rows(&self, had: &[Row]) -> Result<Vec<Row>, LibraryError> {
        let row = |&(mark, source): &(u64, Option<(&Rows, u64)>)| match source {
            Some((table, key)) => Some(table.row(key)),
            None => had.iter().find(|row| row.mark() == mark).cloned().map(Ok),
        };
        self.rows.iter().filter_map(row).collect()
    }
}

/// Gives out the rows of `tables`, and lists what that changes in the order of the stored records.
/// `damaged` has the ids of the files that are there but cannot be read.
pub(in crate::library) fn changes<'a>(
    tables: &'a mut [Rows],
    state: &State,
    entries: &'a [IndexedFile],
    damaged: HashSet<u64>,
    reports: &mut Vec<TableReport>,
) -> Result<Vec<Change<'a>>, LibraryError> {
    let roots = state.owners(entries);
    let root = |entry: usize| roots[entry].map(|root| &state.roots[root]);
    let is_away = |entry: &usize| root(*entry).is_some_and(|root| root.is_absent);
    let mut nameable = Vec::from_iter(0..entries.len());
    nameable.sort_by_key(|entry| (&entries[*entry].location, is_away(entry)));
    nameable.dedup_by_key(|entry| &entries[*entry].location);
    let photos = Photos {
        entries,
        round: state.round,
        nameable,
        damaged,
    };
    // A table says nothing about the photos of a drive that has given way to the one it is on.
    let is_foreign =
        |table: &Rows, entry| root(entry).is_some_and(|root| state.is_foreign(&table.known, root));
    let mut given = Vec::new();
    for table in tables.iter_mut() {
        let foreign = Vec::from_iter((0..entries.len()).map(|entry| is_foreign(table, entry)));
        let (rows, report) = table.assign(&photos, |entry| foreign[entry])?;
        reports.extend(Some(report).filter(|report| table.is_news || !report.remarks.is_empty()));
        given.push((rows, foreign));
    }
    let mut changes = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        let mut rows = Vec::new();
        for number in state.tables.iter().map(|table| table.number) {
            let mut open = tables.iter().zip(&given);
            match open.find(|(table, (_, foreign))| table.known.number == number && !foreign[at]) {
                Some((table, (all, _))) => {
                    let own = all[all.partition_point(|row| row.0 < at)..].iter();
                    rows.extend(own.take_while(|row| row.0 == at).map(|&(_, key, mark)| {
                        (mark, (!entry.rows.contains(&mark)).then_some((table, key)))
                    }));
                }
                None => {
                    let kept = entry
                        .rows
                        .iter()
                        .filter(|&&mark| Row::table_of(mark) == number);
                    rows.extend(kept.map(|&mark| (mark, None)));
                }
            }
        }
        if !rows.iter().map(|row| &row.0).eq(&entry.rows) {
            changes.push(Change { entry, rows });
        }
    }
    changes.sort_unstable_by_key(|change| change.entry.address);
    Ok(changes)
}

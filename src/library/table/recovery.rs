//! Whose are the rows that photos have and no owner accounts for?
//!
//! They come from format 1, from a first run that was cut off, or from a list of owners that was lost.
//! A stored row has no key, only a mark that is made from its key and its cells.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::copy::{TableCopy, name_hash};
use super::ledger::Owner;
use crate::library::LibraryError;
use crate::library::entries::IndexedFile;
use crate::library::record::{Record, Row};

/// The most pairs of a key and a stored row that are tried although their file names differ.
const GUESSES: usize = 1_000_000;

/// The owners that `listed` lacks for the rows of the table `number`.
pub(super) fn owners(
    home: &Path,
    (number, copy): (u32, &TableCopy),
    listed: &[Owner],
    entries: &[IndexedFile],
    record: impl Fn(&IndexedFile) -> Result<Record, LibraryError>,
) -> Result<Vec<Owner>, LibraryError> {
    let io = LibraryError::io(home);
    let marks = HashSet::<_>::from_iter(listed.iter().map(|owner| owner.mark));
    let mut unlisted = HashMap::<_, Vec<_>>::new();
    for entry in entries {
        for &mark in &entry.rows {
            if Row::table_of(mark) == number && !marks.contains(&mark) {
                unlisted.entry(mark).or_default().push(entry);
            }
        }
    }
    let mut found = Vec::new();
    if unlisted.is_empty() {
        return Ok(found);
    }
    let stored = |entry, mark| {
        let mut rows = record(entry)?.rows.into_iter();
        Ok::<_, LibraryError>(rows.find(|row| row.mark() == mark))
    };

    // First the rows that stand unchanged in the table. Among millions, two can have one mark.
    let mut keys = HashSet::<_>::from_iter(listed.iter().map(|owner| owner.key));
    for lines in copy.keys().filter(|lines| !keys.contains(&lines[0].key)) {
        let row = copy.row(lines, &mut |_, _, _| {}).map_err(io)?;
        for entry in unlisted.get(&row.mark()).into_iter().flatten() {
            if stored(entry, row.mark())?.is_some_and(|own| own.is_same(&row)) {
                found.push(Owner::new(lines[0].key, &row).at(entry));
            }
        }
    }
    for owner in &found {
        keys.insert(owner.key);
        unlisted.remove(&owner.mark);
    }

    // The others have been edited since. Theirs is the key that gives their mark with the old cells.
    let open = || {
        copy.keys()
            .map(|lines| &lines[0])
            .filter(|place| !keys.contains(&place.key))
    };
    let tries_all = open().count().saturating_mul(unlisted.len()) <= GUESSES;
    let mut edited = HashMap::<_, Vec<_>>::new();
    for (&mark, &entry) in unlisted
        .iter()
        .filter_map(|(mark, all)| Some((mark, all.first()?)))
    {
        let name = (!tries_all).then(|| name_hash(entry.location.name()));
        edited
            .entry(name)
            .or_default()
            .extend(stored(entry, mark)?.map(|row| (row, entry)));
    }
    let most = GUESSES / open().count().max(1);
    edited.retain(|_, namesakes| namesakes.len() <= most.max(8));
    for place in open() {
        let Some(rows) = edited.get(&(!tries_all).then_some(place.name)) else {
            continue;
        };
        let (_, key) = copy.key(place).map_err(io)?;
        let own = rows.iter().find(|(row, _)| row.has_key(&key));
        found.extend(own.map(|(row, entry)| Owner::new(place.key, row).at(entry)));
    }
    Ok(found)
}

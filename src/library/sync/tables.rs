//! Keeps the photos' rows in step with the metadata files.
//!
//! A row is dropped only by a sync that names its file, and only once it is not in that file. Any
//! other sync adds and updates rows.

use std::collections::BTreeMap;
use std::fs;

use super::scope::Scope;
use super::{Summary, SyncOptions};
use crate::library::disk::Stamp;
use crate::library::entries::IndexedFile;
use crate::library::location::Location;
use crate::library::record::Row;
use crate::library::state::{self, State};
use crate::library::table::{Joined, Table};
use crate::library::{LibraryError, Skipped, TableError};

/// The metadata files that this sync has read.
#[derive(Default)]
pub(super) struct Tables(Vec<Loaded>);

struct Loaded {
    number: u32,
    table: Table,
    stamp: Stamp,
    is_named: bool,
    /// Whether it was named or has changed.
    is_news: bool,
}

/// The metadata file that a sync was given.
pub(super) struct Named {
    location: Location,
    key: Option<String>,
    table: Table,
    stamp: Stamp,
}

impl Named {
    pub fn read(options: &SyncOptions, state: &State) -> Result<Option<Self>, LibraryError> {
        let Some(path) = &options.metadata else {
            return Ok(None);
        };
        let location = Location::resolve(path).map_err(LibraryError::io(path))?;
        let known = state.tables.iter().find(|known| known.location == location);
        let key = options.metadata_key.clone().or_else(|| known?.key.clone());
        let refusal = |cause| LibraryError::Table {
            path: path.clone(),
            cause,
        };
        let stamp = Stamp::of(
            &fs::metadata(path)
                .map_err(TableError::Io)
                .map_err(refusal)?,
        );
        let table = Table::read(path, key.as_deref()).map_err(refusal)?;
        Ok(Some(Self {
            location,
            key,
            table,
            stamp,
        }))
    }

    /// Puts it last in the state, where it has the say.
    fn remember(self, scope: &Scope, state: &mut State) -> Loaded {
        let unused = state
            .tables
            .iter()
            .map(|known| known.number + 1)
            .max()
            .unwrap_or(0);
        let known = state
            .tables
            .iter()
            .position(|known| known.location == self.location);
        let known = known.map(|known| state.tables.remove(known));
        let number = known.as_ref().map_or(unused, |known| known.number);
        let (mut folders, mut columns) = known
            .map(|known| (known.folders, known.columns))
            .unwrap_or_default();
        columns.extend(self.table.columns.clone());
        folders.extend(scope.folders.iter().cloned());
        folders.extend(scope.files.iter().filter_map(Location::parent));
        state.tables.push(state::Table {
            number,
            location: self.location,
            key: self.key,
            folders,
            stamp: None,
            columns,
        });
        Loaded {
            number,
            table: self.table,
            stamp: self.stamp,
            is_named: true,
            is_news: true,
        }
    }
}

impl Tables {
    /// Reads the remembered files that have changed, or all of them if pictures have come or gone.
    /// One that is missing is left as it was, and one that cannot be used is also reported.
    pub fn load(
        named: Option<Named>,
        scope: &Scope,
        have_pictures_changed: bool,
        state: &mut State,
        mut on_skipped: impl FnMut(Skipped),
    ) -> Self {
        let named = named.map(|named| named.remember(scope, state));
        let remembered = state.tables.len() - usize::from(named.is_some());
        let mut loaded = Vec::new();
        for known in &mut state.tables[..remembered] {
            let path = known.location.to_path();
            let Some(stamp) = Stamp::at(&path) else {
                continue;
            };
            let is_news = known.stamp != Some(stamp);
            if !is_news && !have_pictures_changed {
                continue;
            }
            match Table::read(&path, known.key.as_deref()) {
                Ok(table) => {
                    known.stamp = None;
                    known.columns.extend(table.columns.clone());
                    loaded.push(Loaded {
                        number: known.number,
                        table,
                        stamp,
                        is_named: false,
                        is_news,
                    });
                }
                Err(cause) => {
                    let reason = format!("the rows that it had before are kept, as {cause}");
                    on_skipped(Skipped { path, reason });
                }
            }
        }
        Self(loaded.into_iter().chain(named).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Joins the tables with sorted, distinct pictures.
    pub fn join<'a>(
        &self,
        state: &State,
        pictures: Vec<&'a Location>,
        summary: &mut Summary,
    ) -> Rows<'a> {
        let mut tables = Vec::new();
        for known in &state.tables {
            let loaded = self.0.iter().find(|loaded| loaded.number == known.number);
            let (rows, replaces) = loaded.map_or_else(Default::default, |loaded| {
                let (rows, report) = loaded.table.join(known, &pictures);
                // Rows that all miss are a slip, such as the wrong key, and not a wish to drop.
                let is_amiss = report.matched == 0 && report.unmatched + report.ambiguous > 0;
                summary.metadata.extend(loaded.is_news.then_some(report));
                (rows, loaded.is_named && !is_amiss)
            });
            tables.push((known.number, replaces, rows));
        }
        Rows { pictures, tables }
    }

    /// The rows for all the entries, and the entries that have others, each with whether it is away.
    pub fn compare<'a>(
        &self,
        state: &State,
        entries: &'a [IndexedFile],
        summary: &mut Summary,
    ) -> (Rows<'a>, Vec<(&'a IndexedFile, bool)>) {
        let is_away = |owner: Option<usize>| owner.is_some_and(|root| state.roots[root].is_absent);
        // Where two drives have a file at one path, a row means the one that is here.
        let mut by_location = BTreeMap::new();
        for (entry, is_away) in entries
            .iter()
            .zip(state.owners(entries).into_iter().map(is_away))
        {
            if !is_away || !by_location.contains_key(&entry.location) {
                by_location.insert(&entry.location, (entry, is_away));
            }
        }
        let rows = self.join(state, by_location.keys().copied().collect(), summary);
        let stale = by_location.into_values().filter(
            |&(
                IndexedFile {
                    location,
                    rows: marks,
                    ..
                },
                is_away,
            )| {
                *rows.choose(location, is_away, marks, |&mark| mark, Row::mark) != **marks
            },
        );
        let stale = stale.collect();
        (rows, stale)
    }

    /// Notes that every entry has its `rows`.
    pub fn settle(self, rows: &Rows, state: &mut State) {
        for loaded in self.0 {
            let mut tables = state.tables.iter_mut().zip(&rows.tables);
            if let Some((known, &(_, replaces, _))) =
                tables.find(|(known, _)| known.number == loaded.number)
            {
                known.stamp = Some(loaded.stamp);
                if replaces {
                    known.columns = loaded.table.columns;
                }
            }
        }
    }
}

/// The rows that the metadata files have for some pictures.
pub(super) struct Rows<'a> {
    pictures: Vec<&'a Location>,
    /// For each of the state's tables: its number, whether its earlier rows go, and its rows.
    tables: Vec<(u32, bool, Joined)>,
}

impl Rows<'_> {
    /// The rows of a picture that had the rows `before`. One that `is_away` loses none.
    pub fn of(&self, picture: &Location, is_away: bool, before: &[Row]) -> Vec<Row> {
        self.choose(picture, is_away, before, Row::mark, Row::clone)
    }

    /// The same for rows in any form, so that their marks alone can show that nothing has changed.
    fn choose<T: Clone>(
        &self,
        picture: &Location,
        is_away: bool,
        before: &[T],
        mark: impl Fn(&T) -> u64,
        convert: impl Fn(&Row) -> T,
    ) -> Vec<T> {
        let picture = self.pictures.binary_search(&picture).ok();
        let choose = |(number, replaces, Joined { rows, strays }): &(u32, bool, Joined)| {
            let kept = before
                .iter()
                .find(|row| Row::table_of(mark(row)) == *number);
            let joined = picture.and_then(|picture| rows.get(&picture)).map(&convert);
            let stays = |row: &&T| is_away || !replaces || strays.contains(&mark(row));
            joined.or_else(|| kept.filter(stays).cloned())
        };
        self.tables.iter().filter_map(choose).collect()
    }
}

//! Which photo does each row belong to?
//!
//! A row belongs to the photo that its key named first, and follows that photo from then on. The table
//! as it now stands gives the values. Where photos have moved onto each other's keys, the table has
//! either been corrected for that or not, and the values that the photos had tell which.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::claims::{Claim, decide};
use super::copy::{self, Place, TableCopy, name_hash};
use super::join::{Join, Match};
use super::ledger::{self, Owner};
use super::recovery;
use super::report::{Fault, Remarks, TableReport};
use crate::library::LibraryError;
use crate::library::directory::LibraryDirectory;
use crate::library::entries::IndexedFile;
use crate::library::location::{Location, stem};
use crate::library::record::{Record, Row};
use crate::library::state;

/// The library's photos, once a sync has written them.
pub(super) struct Photos<'a> {
    pub entries: &'a [IndexedFile],
    pub round: u64,
    /// The entries that a key can name, sorted. Where two drives have one path, it is the one that is here.
    pub nameable: Vec<usize>,
    /// The ids of the files that are there but cannot be read, maybe because they are half written.
    pub damaged: HashSet<u64>,
}

/// The rows of one metadata file, and their owners.
pub(in crate::library) struct Rows {
    home: PathBuf,
    pub(super) known: state::Table,
    /// Whether the file was named or has changed.
    pub(super) is_news: bool,
    copy: TableCopy,
    owners: Vec<Owner>,
    /// The content and time of each owner, once that is asked for.
    files: OnceCell<HashSet<(u64, i64)>>,
}

/// An entry, and the key and mark of a row that it gets.
type Given = (usize, u64, u64);

impl Rows {
    /// Notes in `table` that its rows are about to change, for a sync that is cut off.
    pub fn open(home: &Path, table: &mut state::Table, copy: TableCopy) -> Self {
        table.stamp = table.stamp.filter(|&stamp| stamp == copy.stamp());
        table.is_settled = false;
        table.columns.extend(copy.columns());
        Self {
            home: home.to_owned(),
            known: table.clone(),
            is_news: table.stamp.is_none(),
            owners: ledger::load(&copy::path(home, table.number, "owners")),
            files: OnceCell::new(),
            copy,
        }
    }

    /// Notes that every photo has its rows.
    pub fn settle(self, state: &mut state::State) {
        let keeps_columns = state
            .roots
            .iter()
            .any(|root| state.is_foreign(&self.known, root));
        for table in state
            .tables
            .iter_mut()
            .filter(|table| table.number == self.known.number)
        {
            (table.stamp, table.is_settled) = (Some(self.copy.stamp()), true);
            if !keeps_columns {
                table.columns = self.copy.columns();
            }
        }
    }

    /// The row with this key.
    pub fn row(&self, key: u64) -> Result<Row, LibraryError> {
        let row = self.copy.row(self.copy.lines(key), &mut |_, _, _| {});
        row.map_err(LibraryError::io(&self.home))
    }

    /// Whether a file with this content and time may be an owner that has been renamed.
    pub fn knows(&self, content: u64, modified: i64) -> bool {
        let files = self
            .owners
            .iter()
            .map(|owner| (owner.content, owner.modified));
        (self.files.get_or_init(|| files.collect())).contains(&(content, modified))
    }

    /// Makes owners of the photos that have a row but are not listed.
    pub fn recover(
        &mut self,
        entries: &[IndexedFile],
        record: impl Fn(&IndexedFile) -> Result<Record, LibraryError>,
    ) -> Result<(), LibraryError> {
        let table = (self.known.number, &self.copy);
        match &*recovery::owners(&self.home, table, &self.owners, entries, record)? {
            [] => Ok(()),
            found => self.save([&self.owners, found].concat()),
        }
    }

    /// The keys that have no owner and name one of the `new` files among `pictures`, with that file.
    pub fn waiting<'a>(
        &self,
        pictures: &[&'a Location],
        new: &[&Location],
    ) -> Result<Vec<(&'a Location, u64)>, LibraryError> {
        let join = Join::new(&self.known, self.copy.has_paths(), pictures);
        let names = names(new.iter().copied());
        let owned = HashSet::<_>::from_iter(self.owners.iter().map(|owner| owner.key));
        let is_waiting =
            |place: &&Place| names.contains(&place.name) && !owned.contains(&place.key);
        let mut waiting = Vec::new();
        for place in self.copy.keys().map(|lines| &lines[0]).filter(is_waiting) {
            let (line, key) = self.copy.key(place).map_err(LibraryError::io(&self.home))?;
            if let Some(Match::One(picture)) = join.find(&key) {
                waiting.push((line, pictures[picture], place.key));
            }
        }
        waiting.sort_unstable();
        Ok(waiting
            .into_iter()
            .map(|(_, picture, key)| (picture, key))
            .collect())
    }

    /// Decides who has each row, and gives the entry, key and mark of each that has an owner,
    /// sorted by entry and then by line.
    ///
    /// Unless the table is news, only the rows that a changed photo may concern are read. The photos
    /// for which it `is_foreign` take no part.
    pub(super) fn assign(
        &mut self,
        photos: &Photos,
        is_foreign: impl Fn(usize) -> bool,
    ) -> Result<(Vec<Given>, TableReport), LibraryError> {
        let (entries, is_news) = (photos.entries, self.is_news);
        let places = ledger::locate(&self.owners, entries, photos.round, &photos.damaged);
        let mut before = Vec::from_iter(self.owners.iter().cloned().zip(places));
        let foreign =
            Vec::from_iter(before.extract_if(.., |(_, place)| place.is_some_and(&is_foreign)));
        let mut report = TableReport::default();
        let mut remarks = Remarks::default();
        let claims = self.claims(photos, &before, &mut report, &mut remarks);
        let mut claims = claims.map_err(LibraryError::io(&self.home))?;
        claims.retain(|claim| !claim.named.is_some_and(&is_foreign) || claim.owner.is_some());
        claims.sort_unstable_by_key(|claim| claim.line);

        let is_in_table = |owner: &Owner| !self.copy.lines(owner.key).is_empty();
        let winners = decide(&claims, &before, is_in_table, entries, is_news);
        let mut after = Vec::new();
        for (claim, winner) in claims.into_iter().zip(winners) {
            let is_fresh = |at: usize| is_news || entries[at].arrived == photos.round;
            if let Some(named) = claim.named.filter(|&named| Some(named) != winner)
                && (is_fresh(named) || winner.is_some_and(is_fresh))
            {
                remarks.add(Fault::Contested, claim.line, || {
                    contest(&claim.key, named, winner, entries)
                });
            }
            after.push((claim.row, winner));
        }
        let decided =
            HashMap::<_, _>::from_iter(after.iter().map(|(row, to)| (row.key, to.is_some())));
        after.retain(|(_, winner)| winner.is_some());
        for (mut owner, place) in before {
            owner.lacks_row |= !is_in_table(&owner);
            if decided
                .get(&owner.key)
                .is_some_and(|&is_given| is_given || place.is_some())
            {
                continue;
            }
            owner.lacks_photo = !owner.is_unreadable(&photos.damaged);
            after.push((owner, place));
        }

        let mut given = Vec::new();
        let mut owners = Vec::from_iter(foreign.into_iter().map(|(owner, _)| owner));
        for (owner, place) in after {
            if let Some(place) = place.filter(|_| !owner.lacks_row) {
                given.push((place, owner.key, owner.mark));
                report.matched += self.copy.lines(owner.key).len() as u64;
            }
            owners.push(match place {
                Some(place) => owner.at(&entries[place]),
                None => owner,
            });
        }
        given.sort_by_cached_key(|&(at, key, _)| {
            (at, self.copy.lines(key).first().map(|line| line.start))
        });
        self.save(owners)?;

        let lines = self.copy.keys().map(<[_]>::len).sum::<usize>() as u64;
        report.unmatched = lines.saturating_sub(report.matched + report.ambiguous);
        report.path = self.known.location.to_path();
        report.remarks = remarks.list();
        if is_news && report.matched == 0 && report.unmatched > 0 && self.copy.has_paths() {
            report.remarks.push(format!(
                "paths are taken from {}; to match file names wherever they are, name the column as the key",
                report.path.parent().unwrap_or(&report.path).display()
            ));
        }
        report
            .remarks
            .extend(self.copy.remarks().iter().filter(|_| is_news).cloned());
        Ok((given, report))
    }

    /// Reads the rows that are in question, and counts those that belong to no photo.
    fn claims(
        &self,
        photos: &Photos,
        before: &[(Owner, Option<usize>)],
        report: &mut TableReport,
        remarks: &mut Remarks,
    ) -> io::Result<Vec<Claim>> {
        let (entries, is_news) = (photos.entries, self.is_news);
        let pictures = Vec::from_iter(photos.nameable.iter().map(|&at| &entries[at].location));
        let join = Join::new(&self.known, self.copy.has_paths(), &pictures);
        let mut owners = HashMap::<_, Vec<_>>::new();
        let (mut is_settled, mut unsettled) = (vec![false; entries.len()], HashSet::new());
        let mut reserved = HashSet::new();
        for (owner, place) in before {
            if place.is_none() && !owner.lacks_row && owner.is_unreadable(&photos.damaged) {
                reserved.insert(owner.key);
            }
            owners
                .entry(owner.key)
                .or_default()
                .extend(place.map(|place| (owner, place)));
            match place.filter(|&at| {
                entries[at].arrived != photos.round && entries[at].rows.contains(&owner.mark)
            }) {
                Some(at) => is_settled[at] = true,
                None => drop(unsettled.insert(owner.key)),
            }
        }
        let open = entries
            .iter()
            .zip(is_settled)
            .filter(|(_, is_settled)| !is_settled);
        let names = names(open.map(|(entry, _)| &entry.location));

        let mut claims = Vec::new();
        for lines in self.copy.keys() {
            let place = &lines[0];
            if !is_news && !unsettled.contains(&place.key) && !names.contains(&place.name) {
                continue;
            }
            let (line, key) = self.copy.key(place)?;
            let found = join.find(&key).filter(|_| !reserved.contains(&place.key));
            let named = match found {
                Some(Match::One(picture)) => Some(photos.nameable[picture]),
                _ => None,
            };
            let owners = owners.get(&place.key).map_or(&[][..], Vec::as_slice);
            let mut claim = None;
            if named.is_some() || !owners.is_empty() {
                let is_told = is_news || owners.is_empty();
                let mut on_miss = |column, line, fault| {
                    if is_told {
                        remarks.add(Fault::Cell(column), line, || fault);
                    }
                };
                let row = Owner::new(place.key, &self.copy.row(lines, &mut on_miss)?);
                let owners = owners.iter().filter(|(owner, _)| owner.still_owns(&row));
                let owner = owners
                    .map(|&(_, at)| at)
                    .min_by_key(|&at| Some(at) != named);
                claim = owner.or(named).map(|_| (row, owner));
            }
            let (fault, what) = match (claim, found) {
                (Some((row, owner)), _) => {
                    claims.push(Claim {
                        line,
                        key,
                        row,
                        owner,
                        named,
                    });
                    continue;
                }
                (None, None) => (Fault::Unmatched, "no picture"),
                (None, Some(_)) => (Fault::Ambiguous, "several pictures; give its path"),
            };
            if fault == Fault::Ambiguous {
                report.ambiguous += lines.len() as u64;
            }
            if is_news {
                remarks.add(fault, line, || format!("`{key:.200}` matches {what}"));
            }
        }
        Ok(claims)
    }

    fn save(&mut self, mut owners: Vec<Owner>) -> Result<(), LibraryError> {
        owners.sort_by_key(|owner| (owner.lacks_row, owner.key));
        if owners != self.owners {
            let name = copy::path(Path::new(""), self.known.number, "owners");
            let saved = ledger::save(&LibraryDirectory::open(&self.home)?, &name, &owners);
            saved.map_err(|cause| LibraryError::index(&self.home, cause))?;
            self.owners = owners;
        }
        Ok(())
    }
}

/// The hashes of all that the last part of a key for one of these files can be.
fn names<'a>(files: impl Iterator<Item = &'a Location>) -> HashSet<u32> {
    let hashes = files.flat_map(|file| [file.name(), stem(file.name())].map(name_hash));
    hashes.collect()
}

fn contest(key: &str, named: usize, winner: Option<usize>, entries: &[IndexedFile]) -> String {
    let path = |entry: usize| entries[entry].location.path();
    match winner {
        Some(owner) => format!(
            "`{key:.200}` now names {}, but the row stays with its own photo, which has moved to {}",
            path(named).display(),
            path(owner).display()
        ),
        None => format!(
            "`{key:.200}` names {}, which keeps the row that it had before it moved there; delete one of the two rows",
            path(named).display()
        ),
    }
}

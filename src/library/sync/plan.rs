//! What differs between the files and the entries?

use super::drives::Drives;
use super::relocation::Relocation;
use super::report::Summary;
use super::scope::Scope;
use super::walk::{File, Listing};
use crate::library::entries::{self, IndexedFile};
use crate::library::location::Location;
use crate::library::skipped::Failures;

/// A file whose entry has to be written.
pub(super) struct Job<'a> {
    pub file: &'a File,
    pub prior: Prior,
}

/// The entry that a file may have had.
#[derive(Clone, Copy)]
pub(super) enum Prior {
    None,
    /// Its own, maybe from before its drive moved.
    Own(usize),
    /// That of the file at the same path on a drive that is away. It is its own if the content is.
    Lookalike(usize),
}

/// What the listing says of an entry.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    /// Its file is listed.
    Listed,
    /// Its file has been deleted, moved or excluded.
    Gone,
    /// Its file is outside the scope, or in a root that has been emptied. It stays unless it has moved.
    Unlooked,
    /// Its file is out of reach.
    Unreachable,
}

/// All that is known before any picture is read.
pub(super) struct Survey<'a> {
    pub scope: &'a Scope,
    pub entries: &'a [IndexedFile],
    pub listing: &'a Listing,
    pub drives: &'a Drives,
    pub relocations: &'a [Relocation],
}

impl<'a> Survey<'a> {
    /// The jobs, and the fate of each entry. The files that failed before are counted instead.
    pub fn plan(&self, failures: &Failures, summary: &mut Summary) -> (Vec<Job<'a>>, Vec<Fate>) {
        let mut jobs = Vec::new();
        let mut is_listed = vec![false; self.entries.len()];
        for file in &self.listing.files {
            let prior = self.prior(file);
            let own = match prior {
                Prior::Own(own) => Some((own, &self.entries[own])),
                _ => None,
            };
            let unchanged = own.filter(|&(own, entry)| self.drives.is_unchanged(own, entry, file));
            let failure = failures.get(&file.location, file.stamp);
            let is_current = unchanged.map_or(failure.is_some(), |(_, entry)| {
                entry.location == file.location
                    && (!entry.lacks_signature || failure.is_some())
                    && entry.surroundings
                        == file.surroundings(self.drives.folders_of(&file.location))
            });
            if let Some((own, _)) = own {
                is_listed[own] = unchanged.is_some() || !is_current;
            }
            match failure {
                _ if !is_current => jobs.push(Job { file, prior }),
                Some(failure) => summary.count(failure),
                None => {}
            }
        }
        summary.skipped_before = summary.skipped;
        let fate = |(entry, is_listed)| {
            if is_listed {
                Fate::Listed
            } else {
                self.fate(entry)
            }
        };
        (jobs, is_listed.into_iter().enumerate().map(fate).collect())
    }

    /// The pictures that the library will have if no file fails, sorted.
    pub fn pictures(&self, fates: &[Fate]) -> Vec<&'a Location> {
        let unlisted = self.entries.iter().zip(fates);
        let staying =
            unlisted.filter(|(_, fate)| matches!(fate, Fate::Unlooked | Fate::Unreachable));
        let mut pictures = Vec::from_iter(staying.map(|(entry, _)| &entry.location));
        pictures.extend(self.listing.files.iter().map(|file| &file.location));
        pictures.sort();
        pictures.dedup();
        pictures
    }

    fn prior(&self, file: &File) -> Prior {
        let relocated = |relocation: &Relocation| {
            let root = &self.drives.roots[relocation.root];
            let before = file.location.moved(&relocation.to, &root.location)?;
            let entry = entries::position(self.entries, &before, root.volume)?;
            let prior = match relocation.is_itself {
                true => Prior::Own(entry),
                false => Prior::Lookalike(entry),
            };
            (self.drives.owners[entry] == Some(relocation.root)).then_some(prior)
        };
        (self
            .drives
            .entry_at(self.entries, &file.location)
            .map(Prior::Own))
        .or_else(|| self.relocations.iter().find_map(relocated))
        .unwrap_or(Prior::None)
    }

    /// The fate of an entry whose file is not listed.
    fn fate(&self, entry: usize) -> Fate {
        let at = |location: &Location| match self.scope.contains(location) {
            true if self.listing.is_blind_to(location) => Fate::Unreachable,
            true => Fate::Gone,
            false => Fate::Unlooked,
        };
        let location = &self.entries[entry].location;
        if !self.drives.is_away(entry) {
            return at(location);
        }
        let relocated = self.relocations.iter().find_map(|relocation| {
            let is_there =
                relocation.is_itself && self.drives.owners[entry] == Some(relocation.root);
            let from = &self.drives.roots[relocation.root].location;
            location.moved(from, &relocation.to).filter(|_| is_there)
        });
        match relocated.as_ref().map(at) {
            Some(Fate::Gone) => Fate::Gone,
            _ if self.drives.is_emptied(entry) => Fate::Unlooked,
            _ => Fate::Unreachable,
        }
    }
}

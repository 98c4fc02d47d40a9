//! Are these new files a folder that is away, back under another path?

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::drives::{Drives, has_content};
use super::report::Absence;
use super::scope::Scope;
use super::walk::File;
use crate::library::disk::Identity;
use crate::library::entries::IndexedFile;
use crate::library::location::Location;
use crate::library::state::{Origin, Root, State};

/// How many places are tried for each root.
const PLACES: usize = 4;

/// How many entries of one name and size get a say in where their root may be.
const NAMESAKES: usize = 8;

/// A folder that has files of a root that is away, at the same paths below it.
pub(super) struct Relocation {
    pub root: usize,
    pub to: Location,
    /// Whether it is that very folder, so that a photo which it lacks has been deleted. Any other
    /// folder takes over only the entries whose content it has.
    pub is_itself: bool,
}

pub(super) fn find(
    drives: &Drives,
    scope: &Scope,
    entries: &[IndexedFile],
    files: &[File],
) -> Vec<Relocation> {
    let is_unindexed = |file: &Location| drives.entry_at(entries, file).is_none();
    let new =
        LazyCell::new(|| Vec::from_iter(files.iter().filter(|file| is_unindexed(&file.location))));
    let present = drives.roots.iter().filter(|root| !root.is_absent);
    let known = Vec::from_iter(scope.named.iter().chain(present.map(|root| &root.location)));
    let mut relocations = Vec::new();
    for root in (0..drives.roots.len()).filter(|&root| drives.roots[root].is_absent) {
        let Root {
            location, identity, ..
        } = &drives.roots[root];
        let itself = |place: &Location| {
            let agree = Identity::agree(*identity, Identity::of(&place.path()));
            (place != location && agree == Some(true)).then(|| (place.clone(), true))
        };
        let copy = |place: Location| {
            let is_there = |file: &Location, entry: &IndexedFile| {
                is_unindexed(file) && has_content(file, entry)
            };
            drives.resemblance(root, entries, &place, is_there)?;
            Some((place, false))
        };
        let elsewhere = known.iter().copied().find_map(itself).or_else(|| {
            let mut likely = likely_places(drives, root, entries, &new)
                .into_iter()
                .take(PLACES);
            likely.find_map(|place| itself(&place).or_else(|| copy(place)))
        });
        let is_replaced = drives.absences[root] == Some(Absence::Replaced);
        let in_place = is_replaced.then(|| (location.clone(), false));
        let places = elsewhere.into_iter().chain(in_place);
        relocations.extend(places.map(|(to, is_itself)| Relocation {
            root,
            to,
            is_itself,
        }));
    }
    relocations
}

/// The folders under which new files have the paths and sizes of a root's photos, with the one that
/// has the most first.
fn likely_places(
    drives: &Drives,
    root: usize,
    entries: &[IndexedFile],
    new: &[&File],
) -> Vec<Location> {
    if new.is_empty() {
        return Vec::new();
    }
    let from = &drives.roots[root].location;
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    for entry in drives.entries_of(root, entries) {
        let below = namesakes
            .entry((entry.location.name(), entry.stamp.size))
            .or_default();
        if below.len() < NAMESAKES {
            below.push(&entry.location.bytes()[from.bytes().len() - 1..]);
        }
    }
    let mut votes = BTreeMap::<_, usize>::new();
    for file in new {
        for below in namesakes
            .get(&(file.location.name(), file.stamp.size))
            .into_iter()
            .flatten()
        {
            if let Some(place) = file.location.bytes().strip_suffix(*below) {
                *votes.entry(place).or_default() += 1;
            }
        }
    }
    let mut places = Vec::from_iter(votes);
    places.sort_by_key(|&(_, votes)| Reverse(votes));
    let places = places
        .into_iter()
        .map(|(place, _)| Location::from_bytes(place));
    places.filter(|place| place != from).collect()
}

/// Gives each new place what the old one had: its globs, its metadata files and, unless it is inside
/// another, a root. It says whether there were globs.
pub(super) fn carry_over(
    relocations: &[Relocation],
    drives: &mut Drives,
    state: &mut State,
) -> bool {
    let (tables, excludes) = (state.tables.clone(), state.excludes.clone());
    for Relocation {
        root,
        to,
        is_itself,
    } in relocations
    {
        let from = drives.roots[*root].location.clone();
        for (table, old) in state.tables.iter_mut().zip(&tables) {
            (table.folders).extend(
                old.folders
                    .iter()
                    .filter_map(|folder| folder.moved(&from, to)),
            );
            // It may lie above the folder, as long as the way between the two is the same.
            let mut above = (from.lineage().rev().zip(to.lineage().rev()))
                .map(|(from, to)| (Location::from_bytes(from), Location::from_bytes(to)));
            let moved = above.find_map(|(from, to)| old.location.moved(&from, &to));
            let has_left =
                *is_itself && from.contains(&old.location) || !old.location.path().exists();
            if let Some(moved) = moved.filter(|moved| has_left && moved.path().is_file()) {
                table.location = moved;
            }
        }
        for (folder, glob) in &excludes {
            let exclude = folder.moved(&from, to).map(|folder| (folder, glob.clone()));
            (state.excludes).extend(exclude.filter(|exclude| !excludes.contains(exclude)));
        }
        if drives.roots[*root].origin == Origin::Named {
            drives.name(to);
        }
    }
    state.excludes.len() > excludes.len()
}

//! Are these new files a folder that is away, back under another path?

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::Absence;
use super::drives::Drives;
use super::scope::Scope;
use super::walk::File;
use crate::library::disk::Identity;
use crate::library::entries::Entry;
use crate::library::location::Location;
use crate::library::state::{Origin, State};

/// How many places are tried for each root.
const PLACES: usize = 4;

/// How many entries of one name and size get a say in where their root may be.
const NAMESAKES: usize = 8;

/// A folder that has files of a root that is away, at the same paths below it.
pub(super) struct Relocation {
    pub root: usize,
    pub to: Location,
    /// Whether it is that very folder. Then a photo that it lacks has been deleted; a mere copy or
    /// another drive only takes over the entries of the photos that it has.
    pub is_itself: bool,
}

pub(super) fn find(
    drives: &Drives,
    scope: &Scope,
    entries: &[Entry],
    files: &[File],
) -> Vec<Relocation> {
    if !drives.roots.iter().any(|root| root.is_absent) {
        return Vec::new();
    }
    let is_unindexed = |file: &Location| drives.entry_at(entries, file).is_none();
    let new = Vec::from_iter(files.iter().filter(|file| is_unindexed(&file.location)));
    let mut relocations = Vec::new();
    for (index, root) in drives
        .roots
        .iter()
        .enumerate()
        .filter(|(_, root)| root.is_absent)
    {
        let agree = |place: &Location| Identity::agree(root.identity, Identity::of(&place.path()));
        let others = drives
            .roots
            .iter()
            .filter(|other| !other.is_absent)
            .map(|other| &other.location);
        let mut known = scope
            .named
            .iter()
            .chain(others)
            .filter(|place| **place != root.location);
        let place = known
            .find(|place| agree(place) == Some(true))
            .cloned()
            .or_else(|| {
                let mut likely = likely_places(drives, index, entries, &new)
                    .into_iter()
                    .take(PLACES);
                likely.find(|place| {
                    agree(place) == Some(true)
                        || drives
                            .resemblance(index, entries, place, is_unindexed)
                            .is_some()
                })
            });
        let at = |to: Location, is_itself| Relocation {
            root: index,
            to,
            is_itself,
        };
        relocations.extend(place.map(|place| at(place.clone(), agree(&place) != Some(false))));
        if drives.absences[index] == Some(Absence::Replaced) {
            relocations.push(at(root.location.clone(), false));
        }
    }
    relocations
}

/// The folders under which new files have the paths and sizes of a root's photos, with the one that
/// has the most first.
fn likely_places(drives: &Drives, root: usize, entries: &[Entry], new: &[&File]) -> Vec<Location> {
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

impl Relocation {
    /// Gives the new place what the old one had: its globs, its metadata files and, unless it is
    /// inside another, a root. It says whether there were globs.
    pub fn carry_over(&self, drives: &mut Drives, state: &mut State) -> bool {
        let from = drives.roots[self.root].location.clone();
        for table in &mut state.tables {
            let folders = table
                .folders
                .iter()
                .filter_map(|folder| folder.moved(&from, &self.to));
            table.folders.extend(Vec::from_iter(folders));
            let moved = table.location.moved(&from, &self.to);
            if let Some(moved) =
                moved.filter(|moved| moved.path().is_file() && !table.location.path().exists())
            {
                table.location = moved;
            }
        }
        let known = state.excludes.len();
        for (folder, glob) in state.excludes.clone() {
            let exclude = folder.moved(&from, &self.to).map(|folder| (folder, glob));
            let exclude = exclude.filter(|exclude| !state.excludes.contains(exclude));
            state.excludes.extend(exclude);
        }
        if drives.roots[self.root].origin == Origin::Named {
            drives.name(&self.to);
        }
        state.excludes.len() > known
    }
}

//! Which of the known folders are here, which are away, and which have been replaced?

use std::collections::HashMap;
use std::fs;

use super::ignore;
use super::report::{Absence, AbsentFolder};
use super::scope::{self, Scope};
use super::walk::{File, Listing};
use crate::library::disk::{self, Identity, Stamp};
use crate::library::entries::{self, IndexedFile};
use crate::library::location::Location;
use crate::library::original;
use crate::library::state::{Origin, Root, State};

/// How many of a root's photos are looked for when only they can tell where it is.
const SAMPLE: usize = 16;

/// The share of them that makes a folder with no identity the root itself, and not a partial copy.
const SURELY_THE_SAME: f32 = 0.75;

/// The roots as they stand now. They are in the order of the state's.
pub(super) struct Drives {
    pub roots: Vec<Root>,
    /// For each root, why it is not here.
    pub absences: Vec<Option<Absence>>,
    /// For each entry, its root.
    pub owners: Vec<Option<usize>>,
    /// The roots that are empty although they are the very folders that were indexed.
    emptied: Vec<usize>,
    /// The roots that are here, by their place.
    present: HashMap<Location, usize>,
}

impl Drives {
    pub fn survey(state: &State, entries: &[IndexedFile]) -> Self {
        let mut state = state.clone();
        state
            .roots
            .retain(|root| root.origin != Origin::Link || !is_unlinked(root));
        let mut drives = Self {
            owners: state.owners(entries),
            roots: state.roots,
            absences: Vec::new(),
            emptied: Vec::new(),
            present: HashMap::new(),
        };
        let judged = (0..drives.roots.len()).map(|root| drives.judge(root, entries));
        let judged = Vec::from_iter(judged);
        // Only one drive can be at a place: the one that is surest to be.
        for (index, sureness) in judged
            .iter()
            .enumerate()
            .filter(|(_, judged)| judged.is_ok())
        {
            let best = drives
                .present
                .entry(drives.roots[index].location.clone())
                .or_insert(index);
            if sureness.ok() > judged[*best].ok() {
                *best = index;
            }
        }
        for (index, (root, judged)) in drives.roots.iter_mut().zip(judged).enumerate() {
            root.is_absent = drives.present.get(&root.location) != Some(&index);
            drives.absences.push(
                root.is_absent
                    .then(|| judged.err().unwrap_or(Absence::Replaced)),
            );
            let identity = Identity::of(&root.location.path());
            if !root.is_absent {
                root.is_renumbered |= Identity::agree(root.identity, identity) != Some(true);
                root.identity = identity;
            } else if judged == Err(Absence::Empty)
                && Identity::agree(root.identity, identity) == Some(true)
            {
                drives.emptied.push(index);
            }
        }
        drives
    }

    /// How sure it is, from 0 to 2, that a root is at its place.
    fn judge(&self, index: usize, entries: &[IndexedFile]) -> Result<f32, Absence> {
        let Root {
            location, identity, ..
        } = &self.roots[index];
        let is_bare = self.entries_of(index, entries).next().is_none();
        match ignore::vacancy(&location.path()) {
            Some(Absence::Empty) if is_bare => {}
            Some(absence) => return Err(absence),
            None => {}
        }
        match Identity::agree(*identity, Identity::of(&location.path())) {
            Some(true) => Ok(2.0),
            _ if is_bare => Ok(0.0),
            Some(false) => Err(Absence::Replaced),
            None => self
                .resemblance(index, entries, location, |file, entry| {
                    Stamp::at(&file.path()) == Some(entry.stamp) || has_content(file, entry)
                })
                .filter(|&share| share >= SURELY_THE_SAME)
                .ok_or(Absence::Replaced),
        }
    }

    pub fn entries_of<'a>(
        &'a self,
        root: usize,
        entries: &'a [IndexedFile],
    ) -> impl Iterator<Item = &'a IndexedFile> {
        let range = self.roots[root].location.range_in(entries);
        range
            .filter(move |&entry| self.owners[entry] == Some(root))
            .map(|entry| &entries[entry])
    }

    /// The share of a root's photos that are at their old paths below the folder `place`, if that is
    /// at least half.
    pub fn resemblance(
        &self,
        root: usize,
        entries: &[IndexedFile],
        place: &Location,
        is_there: impl Fn(&Location, &IndexedFile) -> bool,
    ) -> Option<f32> {
        let step = self
            .entries_of(root, entries)
            .count()
            .div_ceil(SAMPLE)
            .max(1);
        let sample = Vec::from_iter(self.entries_of(root, entries).step_by(step));
        let found = sample.iter().filter(|entry| {
            let moved = entry.location.moved(&self.roots[root].location, place);
            moved.is_some_and(|moved| is_there(&moved, entry))
        });
        Some(found.count() as f32 / sample.len() as f32).filter(|&share| share >= 0.5)
    }

    /// Gives a root to each folder of this sync that needs one.
    pub fn extend(&mut self, scope: &Scope, listing: &Listing) {
        let replaced = self
            .roots
            .iter()
            .zip(&self.absences)
            .filter(|(root, absence)| {
                **absence == Some(Absence::Replaced) && scope.touches(&root.location)
            });
        let mut wanted =
            Vec::from_iter(replaced.map(|(root, _)| (root.location.clone(), root.origin)));
        wanted.sort_by(|a, b| a.0.cmp(&b.0));
        for (location, origin) in wanted {
            self.add(location, origin);
        }
        for folder in &scope.named {
            self.name(folder);
        }
        for (location, origin) in &listing.junctions {
            self.add(location.clone(), *origin);
        }
    }

    /// Sees to it that a refresh comes to `folder`.
    pub fn name(&mut self, folder: &Location) {
        let leads_there =
            |root: &Root| root.origin == Origin::Named && scope::leads_to(&root.location, folder);
        if !self.above(folder).any(leads_there) {
            self.add(folder.clone(), Origin::Named);
        }
    }

    /// Makes a folder that is here a root, unless it is one or shows nothing of one that is away.
    fn add(&mut self, location: Location, origin: Origin) {
        if let Some(&root) = self.present.get(&location) {
            if origin == Origin::Named {
                self.roots[root].origin = origin;
            }
            return;
        }
        if self.roots.iter().any(|root| root.location == location)
            && ignore::vacancy(&location.path()).is_some()
        {
            return;
        }
        let is_free = |&volume: &u64| {
            let mut away = self.roots.iter().filter(|root| root.is_absent);
            !away.any(|root| root.volume == volume && root.location.contains(&location))
        };
        let volume = std::iter::once(self.volume_at(&location))
            .chain(0..)
            .find(is_free);
        self.present.insert(location.clone(), self.roots.len());
        self.absences.push(None);
        self.roots.push(Root {
            volume: volume.unwrap_or_default(),
            identity: Identity::of(&location.path()),
            location,
            origin,
            is_renumbered: false,
            is_absent: false,
        });
    }

    /// The roots that are here and hold `location`, from the top down.
    fn above<'a>(&'a self, location: &'a Location) -> impl Iterator<Item = &'a Root> {
        location
            .lineage()
            .filter_map(|part| Some(&self.roots[*self.present.get(part)?]))
    }

    /// The volume of a file that is here.
    pub fn volume_at(&self, location: &Location) -> u64 {
        self.above(location).last().map_or(0, |root| root.volume)
    }

    /// The folders whose names are searchable for a file: the outermost root's, and those below it.
    pub fn folders_of<'a>(&self, file: &'a Location) -> &'a [u8] {
        let top = match self.above(file).next() {
            Some(root) => root.location.name_start(),
            None => file.parent().map_or(0, |folder| folder.name_start()),
        };
        &file.bytes()[top.min(file.name_start())..file.name_start()]
    }

    /// The entry of a file that is here.
    pub fn entry_at(&self, entries: &[IndexedFile], file: &Location) -> Option<usize> {
        entries::position(entries, file, self.volume_at(file))
    }

    /// Whether `file` need not be read to know that it is what the entry `index` was made from.
    pub fn is_unchanged(&self, index: usize, entry: &IndexedFile, file: &File) -> bool {
        let keeps_numbers = self.owners[index].is_some_and(|root| !self.roots[root].is_renumbered);
        let (then, now) = (entry.stamp, file.stamp);
        // Moving a file to the cloud changes its inode.
        let is_untouched = then == now && (entry.inode == file.inode || !keeps_numbers);
        is_untouched || file.is_in_cloud && (then.size, then.modified) == (now.size, now.modified)
    }

    pub fn is_emptied(&self, entry: usize) -> bool {
        self.owners[entry].is_some_and(|root| self.emptied.contains(&root))
    }

    pub fn is_away(&self, entry: usize) -> bool {
        self.owners[entry].is_some_and(|root| self.roots[root].is_absent)
    }

    /// Drops the roots that are left with no purpose, and lists those of this sync that are away.
    /// `entries` are the library's now.
    pub fn settle(
        self,
        scope: &Scope,
        state: &mut State,
        entries: &[IndexedFile],
    ) -> Vec<AbsentFolder> {
        state.roots = self.roots;
        let mut counts = vec![0; state.roots.len()];
        for root in state.owners(entries).into_iter().flatten() {
            counts[root] += 1;
        }
        let mut absent = Vec::new();
        for (index, root) in std::mem::take(&mut state.roots).into_iter().enumerate() {
            let (absence, kept) = (self.absences[index], counts[index]);
            if let Some(cause) = absence.filter(|_| kept > 0 && scope.touches(&root.location)) {
                let path = root.location.to_path();
                absent.push(AbsentFolder { path, cause, kept });
            }
            // A folder may hold only other roots, and is needed all the same when its drive returns.
            let is_in_use = root.origin == Origin::Named
                && (!root.is_absent
                    || self.emptied.contains(&index)
                    || absence != Some(Absence::Replaced)
                        && !root.location.range_in(entries).is_empty());
            if kept > 0 || is_in_use {
                state.roots.push(root);
            }
        }
        let roots = &state.roots;
        state
            .excludes
            .retain(|(folder, _)| roots.iter().any(|root| root.location.contains(folder)));
        absent
    }
}

/// Whether the link that led to a root has been deleted, which a drive's absence does not do.
fn is_unlinked(root: &Root) -> bool {
    fs::symlink_metadata(root.location.path()).is_err_and(|error| disk::is_missing(&error))
}

/// Whether a file has the bytes that an entry was made from.
pub(super) fn has_content(file: &Location, entry: &IndexedFile) -> bool {
    Stamp::at(&file.path()).is_some_and(|stamp| stamp.size == entry.stamp.size)
        && original::read(&file.path()).is_ok_and(|(_, content)| content == entry.content)
}

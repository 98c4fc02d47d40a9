//! Which folders and files does this sync look at?

use std::collections::HashSet;
use std::fs;

use super::ignore;
use super::options::SyncOptions;
use crate::library::entries::IndexedFile;
use crate::library::location::{Location, loose, stem};
use crate::library::state::State;
use crate::library::{LibraryError, disk};

#[derive(Default)]
pub(super) struct Scope {
    /// The folders to list whole. Some may be missing.
    pub folders: Vec<Location>,
    /// The files to look at by themselves. Some may be missing.
    pub files: Vec<Location>,
    /// The folders that were asked for by name, and are there.
    pub named: Vec<Location>,
    all: HashSet<Location>,
}

impl Scope {
    pub fn new(
        options: &SyncOptions,
        state: &State,
        entries: &[IndexedFile],
    ) -> Result<Self, LibraryError> {
        let mut scope = Self::default();
        let roots = state.named_folders();
        if options.paths.is_empty() {
            let loose = entries
                .iter()
                .zip(state.owners(entries))
                .filter(|(_, root)| root.is_none());
            scope
                .files
                .extend(loose.map(|(entry, _)| entry.location.clone()));
            scope.folders.clone_from(&roots);
        }
        for path in &options.paths {
            let io = LibraryError::io(path);
            let is_sidecar = ignore::is_sidecar(path) && !path.is_dir();
            match fs::metadata(path) {
                _ if is_sidecar => {
                    let owner = Location::resolve(&path.with_extension("")).map_err(io)?;
                    scope.files.extend(namesakes(&owner, entries));
                }
                Ok(found) if found.is_dir() => {
                    scope.named.push(Location::resolve(path).map_err(io)?)
                }
                Ok(_) => scope.files.push(Location::resolve(path).map_err(io)?),
                Err(error) => {
                    let mut known = Location::spellings(path).map_err(io)?;
                    known.retain(|known| {
                        roots.contains(known) || !known.range_in(entries).is_empty()
                    });
                    if known.is_empty() {
                        return Err(io(error));
                    }
                    // Its own folder's listing tells whether it was deleted.
                    scope.files.extend(known);
                }
            }
        }
        scope.folders.extend_from_slice(&scope.named);
        scope.all = scope.folders.iter().chain(&scope.files).cloned().collect();
        // A folder that was named once is listed even if it is hidden.
        let inner = Vec::from_iter(roots.into_iter().filter(|root| scope.contains(root)));
        scope.folders.extend(inner);
        for list in [&mut scope.folders, &mut scope.named] {
            list.sort();
            list.dedup();
        }
        Ok(scope)
    }

    pub fn contains(&self, location: &Location) -> bool {
        location.lineage().any(|part| self.all.contains(part))
    }

    /// Whether it has any part of `folder`.
    pub fn touches(&self, folder: &Location) -> bool {
        self.contains(folder) || self.all.iter().any(|own| folder.contains(own))
    }

    /// Adds this sync's globs to the remembered ones.
    pub fn remember_excludes(&self, options: &SyncOptions, state: &mut State) {
        if options.resets_excludes {
            state.excludes.retain(|(folder, _)| !self.contains(folder));
        }
        for folder in &self.folders {
            for pattern in &options.excludes {
                let exclude = (folder.clone(), ignore::relative(folder, pattern));
                if !state.excludes.contains(&exclude) {
                    state.excludes.push(exclude);
                }
            }
        }
    }
}

/// The photos beside `owner` that have its name, with or without an extension and in any case.
fn namesakes(owner: &Location, entries: &[IndexedFile]) -> Vec<Location> {
    let (name, start) = (loose(owner.name()), owner.name_start());
    let near = &entries[owner
        .parent()
        .map_or(0..0, |folder| folder.range_in(entries))];
    let photos = near.iter().map(|entry| &entry.location);
    let is_named_so = |photo: &&Location| {
        photo.name_start() == start
            && [photo.name(), stem(photo.name())]
                .map(loose)
                .contains(&name)
    };
    photos.filter(is_named_so).cloned().collect()
}

/// Whether a walk from `root` comes to `folder`, and without crossing to another drive.
pub(super) fn leads_to(root: &Location, folder: &Location) -> bool {
    let steps = folder.lineage().map(Location::from_bytes);
    let mut steps = steps.filter(|step| root.contains(step) && step != root);
    let Ok(start) = fs::metadata(root.path()) else {
        return false;
    };
    steps.all(|step| {
        let is_plain = |own: fs::Metadata| !disk::is_hidden(&own) && !disk::is_mount(&start, &own);
        !ignore::is_clutter(step.name())
            && !ignore::holds_previews(&step)
            && fs::metadata(step.path()).is_ok_and(is_plain)
    })
}

//! Which folders and files does this sync look at?

use std::collections::HashSet;
use std::fs;

use bstr::ByteSlice;

use super::{SyncOptions, ignore};
use crate::library::LibraryError;
use crate::library::entries::Entry;
use crate::library::location::Location;
use crate::library::state::State;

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
        entries: &[Entry],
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
            match fs::metadata(path) {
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

/// Whether a walk from `root` comes to `folder`.
pub(super) fn leads_to(root: &Location, folder: &Location) -> bool {
    let Some(rest) = folder.bytes().strip_prefix(root.bytes()) else {
        return false;
    };
    !rest
        .split_str(std::path::MAIN_SEPARATOR_STR)
        .any(ignore::is_clutter)
}

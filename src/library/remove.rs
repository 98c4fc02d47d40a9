//! Drops photos, folders and metadata files from a library.

use std::collections::HashSet;
use std::path::Path;

use super::location::Location;
use super::record::Row;
use super::skipped::Failures;
use super::state::Root;
use super::writer::Writer;
use super::{Library, LibraryError, table};

impl Library {
    /// Forgets the photos, folders and metadata files at or under these paths, which need not be
    /// present, and says how many photos went. No file is touched.
    ///
    /// A path of which the library has nothing is an error, and then nothing is removed.
    pub fn remove(&self, paths: &[impl AsRef<Path>]) -> Result<u64, LibraryError> {
        let mut writer = Writer::new(self)?;
        let (searcher, entries) = writer.entries()?;
        let mut is_removed = vec![false; entries.len()];
        let mut targets = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let spellings = Location::spellings(path).map_err(LibraryError::io(path))?;
            let roots = writer.state.roots.iter().map(|root| &root.location);
            let mut known = roots.chain(writer.state.tables.iter().map(|table| &table.location));
            let mut is_known = known.any(|known| spellings.iter().any(|s| s.contains(known)));
            for target in &spellings {
                let range = target.range_in(&entries);
                is_known |= !range.is_empty();
                is_removed[range].fill(true);
            }
            if !is_known {
                return Err(LibraryError::NotIndexed(path.to_owned()));
            }
            targets.extend(spellings);
        }
        let is_target =
            |location: &Location| targets.iter().any(|target| target.contains(location));

        // A metadata file inside a removed folder stays while photos elsewhere have its rows.
        let staying = entries
            .iter()
            .zip(&is_removed)
            .filter(|(_, is_removed)| !**is_removed);
        let marks = staying.flat_map(|(entry, _)| &entry.rows);
        let in_use = HashSet::<u32>::from_iter(marks.map(|&mark| Row::table_of(mark)));
        let state = &mut writer.state;
        state.roots.retain(|root| !is_target(&root.location));
        state.excludes.retain(|(folder, _)| !is_target(folder));
        state.tables.retain(|table| {
            !targets.contains(&table.location)
                && (in_use.contains(&table.number) || !is_target(&table.location))
        });
        let tables = HashSet::<u32>::from_iter(state.tables.iter().map(|table| table.number));

        let mut removed = 0;
        for (entry, is_removed) in entries.iter().zip(is_removed) {
            if is_removed {
                writer.delete(entry.id());
                removed += 1;
            } else if entry
                .rows
                .iter()
                .any(|&mark| !tables.contains(&Row::table_of(mark)))
            {
                writer.edit(&searcher, entry, |record| {
                    record.rows.retain(|row| tables.contains(&row.table));
                    Ok(())
                })?;
            }
        }
        let mut failures = Failures::load(&self.path);
        failures.forget(|location, _| is_target(location));
        failures.save(&self.path)?;
        writer.commit()?;
        table::sweep(&self.path, &writer.state).map_err(LibraryError::io(&self.path))?;
        writer.finish()?;
        Ok(removed)
    }

    /// Forgets the folders that the last sync found [`absent`](super::Folder::absent), at or under
    /// these paths or, given none, anywhere. It says how many photos went. Another drive at the same
    /// path stays.
    pub fn remove_absent(&self, paths: &[impl AsRef<Path>]) -> Result<u64, LibraryError> {
        let mut writer = Writer::new(self)?;
        let mut targets = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            targets.extend(Location::spellings(path).map_err(LibraryError::io(path))?);
        }
        let is_removed = |root: &Root| {
            root.is_absent
                && (paths.is_empty()
                    || targets.iter().any(|target| target.contains(&root.location)))
        };
        let (_, entries) = writer.entries()?;
        let mut removed = 0;
        for (entry, owner) in entries.iter().zip(writer.state.owners(&entries)) {
            if owner.is_some_and(|root| is_removed(&writer.state.roots[root])) {
                writer.delete(entry.id());
                removed += 1;
            }
        }
        writer.state.roots.retain(|root| !is_removed(root));
        writer.finish()?;
        Ok(removed)
    }
}

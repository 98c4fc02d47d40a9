//! Verifies a library.

use std::path::{Path, PathBuf};

use serde::Serialize;
use tantivy::Index;

use super::{Library, LibraryError, entries, home};

/// What [`Library::check`] found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Health {
    /// How many photos were verified. None are once a checksum has failed.
    pub photos: u64,
    /// What is wrong. A sound library has none.
    pub problems: Vec<String>,
}

impl Library {
    /// Verifies the checksum of every file of the library in `path`, and then that each photo is
    /// there once, with its record and its signature.
    ///
    /// It takes a path because a damaged library may not open.
    pub fn check(path: impl AsRef<Path>) -> Result<Health, LibraryError> {
        let path = path.as_ref();
        let (index, damaged) = damaged_files(path)?;
        let mut health = Health::default();
        if !damaged.is_empty() {
            let problem = |file| format!("{} fails its checksum", path.join(file).display());
            health.problems.extend(damaged.iter().map(problem));
            return Ok(health);
        }
        let library = Self::on(path, index)?;
        let searcher = library.searcher();
        let mut entries = entries::load(&searcher).map_err(library.failed())?;
        let mut report = |entry: &entries::Entry, problem: &dyn std::fmt::Display| {
            health
                .problems
                .push(format!("{}: {problem}", entry.location.path().display()));
        };
        for pair in entries
            .windows(2)
            .filter(|pair| pair[0].id() == pair[1].id())
        {
            report(&pair[0], &"it is in the index twice");
        }
        entries.sort_unstable_by_key(|entry| entry.address);
        for entry in &entries {
            let record = library.signature(&searcher, entry.address);
            match record.and_then(|_| library.record(&searcher, entry.address)) {
                Ok(record) if record.id() == entry.id() => {}
                Ok(_) => report(entry, &"it has another photo's record"),
                Err(error) => report(entry, &error),
            }
        }
        health.photos = entries.len() as u64;
        Ok(health)
    }
}

fn damaged_files(path: &Path) -> Result<(Index, Vec<PathBuf>), LibraryError> {
    let version = |index: &Index| {
        let metas = index
            .load_metas()
            .map_err(|cause| LibraryError::index(path, cause))?;
        let segments = Vec::from_iter(metas.segments.iter().map(|segment| segment.id()));
        Ok::<_, LibraryError>((metas.opstamp, segments))
    };
    loop {
        let index = home::open(path)?;
        let before = version(&index)?;
        match index.validate_checksum() {
            Ok(damaged) => {
                let mut damaged = Vec::from_iter(damaged);
                damaged.sort();
                return Ok((index, damaged));
            }
            // A writer has merged a file away meanwhile.
            Err(_) if version(&index)? != before => {}
            Err(cause) => return Err(LibraryError::damaged(path, cause)),
        }
    }
}

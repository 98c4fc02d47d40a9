//! Verifies a library.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tantivy::directory::error::OpenReadError;
use tantivy::index::SegmentComponent;
use tantivy::{Index, IndexMeta};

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
        let (_, problems) = verified(path)?;
        let mut health = Health {
            photos: 0,
            problems,
        };
        if !health.problems.is_empty() {
            return Ok(health);
        }
        let library = Self::open(path)?;
        let searcher = library.searcher();
        let mut entries = entries::load(&searcher).map_err(library.failed())?;
        let mut report = |entry: &entries::IndexedFile, problem: &dyn std::fmt::Display| {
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
            let record = library.signatures(&searcher, entry.address).inspect(|all| {
                if all.contains(&None) != entry.lacks_signature {
                    report(entry, &"it has lost a signature");
                }
            });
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

/// The index, and what is wrong with the files of its last commit.
fn verified(path: &Path) -> Result<(Index, Vec<String>), LibraryError> {
    let metas = |index: &Index| {
        index
            .load_metas()
            .map_err(|cause| LibraryError::index(path, cause))
    };
    let (index, _) = home::open(path)?;
    loop {
        let before = metas(&index)?;
        let problems = file_problems(path, &index, &before);
        // Otherwise a writer may have merged a file away meanwhile.
        if problems.is_empty() || metas(&index)?.list_segment_files() == before.list_segment_files()
        {
            return Ok((index, problems));
        }
    }
}

/// Fails if any file of the library's last commit is damaged. A writer must not build on damage, since
/// whatever it copies gets a fresh checksum.
pub(super) fn verify(library: &Library) -> Result<(), LibraryError> {
    let index = library.index();
    let metas = index.load_metas().map_err(library.failed())?;
    match file_problems(&library.path, &index, &metas).pop() {
        Some(problem) => Err(LibraryError::damaged(&library.path, problem)),
        None => Ok(()),
    }
}

/// What is wrong with the files of a commit.
///
/// [`Index::validate_checksum`] would stop at the first file that is cut short, and pass over any
/// that its list of files has lost.
fn file_problems(path: &Path, index: &Index, metas: &IndexMeta) -> Vec<String> {
    let mut files = BTreeSet::from_iter(metas.list_segment_files());
    for segment in &metas.segments {
        files.remove(&segment.relative_path(SegmentComponent::TempStore));
        if !segment.has_deletes() {
            files.remove(&segment.relative_path(SegmentComponent::Delete));
        }
    }
    let problem = |file: &PathBuf| {
        let problem = match index.directory().validate_checksum(file) {
            Ok(true) => return None,
            Ok(false) => "fails its checksum".to_owned(),
            Err(OpenReadError::FileDoesNotExist(_)) => "is missing".to_owned(),
            Err(OpenReadError::IoError { io_error, .. }) if io_error.raw_os_error().is_some() => {
                format!("cannot be read: {io_error}")
            }
            Err(_) => "is cut short, or overwritten at its end".to_owned(),
        };
        Some(format!("{} {problem}", path.join(file).display()))
    };
    files.iter().filter_map(problem).collect()
}

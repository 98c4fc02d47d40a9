//! What a library remembers beside its photos. It is the commit payload, so it changes with them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tantivy::IndexMeta;

use super::disk::{Identity, Stamp};
use super::entries::Entry;
use super::location::{self, Location};
use super::{Library, LibraryError};
use crate::filter::ColumnKind;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct State {
    pub roots: Vec<Root>,
    /// Each pattern, with the folder that it was given for.
    pub excludes: Vec<(Location, String)>,
    /// The metadata files, with the one that was named last at the end.
    pub tables: Vec<Table>,
}

/// An indexed folder on one drive. A photo belongs to the deepest root that has its volume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Root {
    pub location: Location,
    /// Tells apart the drives that have been indexed at this path.
    pub volume: u64,
    /// Which folder of the file system it was when last seen.
    pub identity: Option<Identity>,
    pub origin: Origin,
    /// Whether the last sync that looked for it did not find it.
    pub is_absent: bool,
}

/// Why a folder is a root. A drive inside a named folder can come and go by itself, so it is one too.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Origin {
    Named,
    Mount,
    Link,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Table {
    pub number: u32,
    pub location: Location,
    /// The column to join by, if one was named.
    pub key: Option<String>,
    /// The folders that it was named with. A file name is looked for only there.
    pub folders: BTreeSet<Location>,
    /// Its size and time when a sync last applied all of it.
    pub stamp: Option<Stamp>,
    pub columns: BTreeMap<String, ColumnKind>,
}

impl State {
    pub fn read(path: &Path, metas: &IndexMeta) -> Result<Self, LibraryError> {
        let Some(payload) = &metas.payload else {
            return Ok(Self::default());
        };
        serde_json::from_str(payload).map_err(|cause| {
            LibraryError::damaged(
                path,
                format_args!("its list of folders is unreadable ({cause})"),
            )
        })
    }

    /// The index of each sorted entry's root. A file that was indexed by itself has none.
    pub fn owners(&self, entries: &[Entry]) -> Vec<Option<usize>> {
        let mut roots = Vec::from_iter(self.roots.iter().enumerate());
        roots.sort_by_key(|(_, root)| &root.location);
        let mut owners = vec![None; entries.len()];
        for (index, root) in roots {
            for entry in root.location.range_in(entries) {
                if entries[entry].volume == root.volume {
                    owners[entry] = Some(index);
                }
            }
        }
        owners
    }

    /// The folders that have been named, sorted and each once.
    pub fn named_folders(&self) -> Vec<Location> {
        let named = self
            .roots
            .iter()
            .filter(|root| root.origin == Origin::Named);
        let named = BTreeSet::from_iter(named.map(|root| &root.location));
        named.into_iter().cloned().collect()
    }
}

/// A folder that a library keeps in step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Folder {
    /// The absolute path. It is listed once for each drive that has been indexed there.
    #[serde(serialize_with = "location::lossy")]
    pub path: PathBuf,
    /// Whether the last sync that looked for it found it missing, empty or replaced.
    pub absent: bool,
    /// The patterns that leave out some of its files.
    pub exclude: Vec<String>,
}

/// A column of a metadata file that filters can name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Column {
    /// Its name in filters and in [`Photo::columns`](super::Photo::columns).
    pub name: String,
    /// How its values compare.
    pub kind: ColumnKind,
}

impl Library {
    /// The folders that have been indexed.
    pub fn folders(&self) -> Vec<Folder> {
        let state = self.state();
        let folder = |root: &Root| Folder {
            path: root.location.to_path(),
            absent: root.is_absent,
            exclude: (state.excludes.iter())
                .filter(|(folder, _)| folder.contains(&root.location))
                .map(|(_, pattern)| pattern.clone())
                .collect(),
        };
        let listed = state
            .roots
            .iter()
            .filter(|root| root.origin == Origin::Named || root.is_absent);
        listed.map(folder).collect()
    }

    /// The metadata files that have been loaded.
    pub fn metadata_files(&self) -> Vec<PathBuf> {
        Vec::from_iter(
            self.state()
                .tables
                .iter()
                .map(|table| table.location.to_path()),
        )
    }

    /// The columns of the metadata files, other than those that fill a built-in field.
    pub fn columns(&self) -> Vec<Column> {
        let state = self.state();
        let kinds = BTreeMap::from_iter(state.tables.iter().flat_map(|table| &table.columns));
        let column = |(name, &kind): (&String, _)| Column {
            name: name.clone(),
            kind,
        };
        kinds.into_iter().map(column).collect()
    }
}

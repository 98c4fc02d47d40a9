//! What a library remembers beside its photos. It is the commit payload, so it changes with them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tantivy::IndexMeta;

use super::LibraryError;
use super::disk::{Identity, Stamp};
use super::entries::IndexedFile;
use super::location::{self, Location};
use crate::filter::ColumnKind;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct State {
    pub roots: Vec<Root>,
    /// Each pattern, with the folder that it was given for.
    pub excludes: Vec<(Location, String)>,
    /// The metadata files, with the one that was named last at the end.
    pub tables: Vec<Table>,
    /// Goes up each time that the metadata rows have been brought in step with the photos.
    #[serde(default)]
    pub round: u64,
}

/// An indexed folder on one drive. A photo belongs to the deepest root that has its volume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Root {
    pub location: Location,
    /// Tells apart the drives that have been indexed at this path.
    pub volume: u64,
    /// Which folder of the file system it was when last seen.
    pub identity: Option<Identity>,
    /// Whether its drive has been seen to number its files anew when it is mounted.
    #[serde(default)]
    pub is_renumbered: bool,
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

/// A metadata file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Table {
    pub number: u32,
    pub location: Location,
    /// The column to join by, if one was named.
    pub key: Option<String>,
    /// The folders that it was named with. A file name is looked for only there.
    pub folders: BTreeSet<Location>,
    /// Its stamp when a sync last applied all of it.
    pub stamp: Option<Stamp>,
    /// Whether its rows have been given out since photos last changed.
    #[serde(default)]
    pub is_settled: bool,
    pub columns: BTreeMap<String, ColumnKind>,
}

impl Table {
    /// Whether it lies inside `root` or beside it, and so may be on its drive.
    pub fn is_near(&self, root: &Root) -> bool {
        root.location.contains(&self.location)
            || (self.location.parent()).is_some_and(|folder| folder.contains(&root.location))
    }
}

impl State {
    /// Makes the next sync read every metadata file again.
    pub fn reread_tables(&mut self) {
        for table in &mut self.tables {
            table.stamp = None;
        }
    }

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
    pub fn owners(&self, entries: &[IndexedFile]) -> Vec<Option<usize>> {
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

    /// Puts the metadata file at `location` last, where it has the say. A known one that has gone, and
    /// had the size and time of this, has been renamed.
    pub fn name_table(&mut self, location: Location) -> &mut Table {
        let facts = |stamp: Option<Stamp>| stamp.map(|stamp| (stamp.size, stamp.modified));
        let now = facts(Stamp::at(&location.path()));
        let is_renamed = |table: &Table| {
            now.is_some() && facts(table.stamp) == now && !table.location.path().exists()
        };
        let known = self
            .tables
            .iter()
            .position(|table| table.location == location);
        let table = match known.or_else(|| self.tables.iter().position(is_renamed)) {
            Some(known) => Table {
                location,
                stamp: None,
                ..self.tables.remove(known)
            },
            None => Table {
                number: (self.tables.iter().map(|table| table.number + 1).max()).unwrap_or(0),
                location,
                key: None,
                folders: BTreeSet::new(),
                stamp: None,
                is_settled: false,
                columns: BTreeMap::new(),
            },
        };
        self.tables.push_mut(table)
    }

    /// Whether another drive has taken the place of `root`, and may have brought its own `table`.
    pub fn is_foreign(&self, table: &Table, root: &Root) -> bool {
        let is_in_its_place = |other: &Root| !other.is_absent && other.location == root.location;
        root.is_absent && table.is_near(root) && self.roots.iter().any(is_in_its_place)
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
